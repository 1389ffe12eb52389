/* Tokens. The lexer also tracks nesting, which tells the < and > around fields from operators. */
%option reentrant bison-bridge bison-locations
%option noyywrap nounput nodefault never-interactive 8bit warn
%option prefix="idl_" extra-type="syntax *"

%top{
#include "base/bounds.h"
#include "parser.h"

#include <string.h>

#define YYSTYPE IDL_STYPE
#define YYLTYPE span

/* The code that flex writes is not ours to tidy. */
#pragma GCC diagnostic ignored "-Wshadow"
#pragma GCC diagnostic ignored "-Wconversion"
}

%{
#define YY_DECL static int scan(YYSTYPE *yylval_param, span *yylloc_param, yyscan_t yyscanner)
#define YY_USER_ACTION *yylloc = advance(yyextra, (size_t)yyleng);

/* Makes the token `count` bytes longer. */
#define TAKE(count)                                                                                \
    for (size_t left = (count); left > 0; left--) {                                                \
        input(yyscanner);                                                                          \
        yylloc->end = ++yyextra->offset;                                                           \
    }

static span advance(syntax *s, size_t length)
{
    s->offset += length;
    return (span){s->file, s->offset - length, s->offset};
}

static int with_text(syntax *s, int kind, ast_name *value, span place, size_t head, size_t tail)
{
    const size_t length = place.end - place.begin - head - tail;
    *value = (ast_name){substring(s->memory, s->file->text + place.begin + head, length), place};
    if (kind == TOKEN_NAME && length > MAX_NAME_LENGTH)
        report(s->log, place, "this name has too many characters; the limit is %d",
               MAX_NAME_LENGTH);
    return kind;
}

#define WITH_TEXT(kind, head, tail) with_text(yyextra, kind, &yylval->TOKEN_NAME, *yylloc, head, tail)

static bool in_expression(const syntax *s)
{
    return s->brackets > 0 || s->after_equals;
}
%}

blank   [ \t]
space   [ \t\n\f\v]
letter  [A-Za-z_]
name    {letter}[A-Za-z0-9_]*
number  \.?[0-9]([A-Za-z0-9_.]|[eEpP][+-])*
word    void|bool|_Bool|char|short|int|long|float|double|signed|unsigned|_Complex

%%

{space}+                ;
"//"[^\n]*              { APPEND(yyextra->memory, yyextra->comments, *yylloc); }
"/*"                    {
    const char *rest = yyextra->file->text + yyextra->offset;
    const char *end = rest;
    while (*end != '\0' && (end[0] != '*' || end[1] != '/'))
        end++;
    if (*end == '\0') {
        report(yyextra->log, *yylloc, "this comment never ends");
        advise(yyextra->log, "close it with */");
        yyextra->gave_up = true;
        return TOKEN_IDL_error;
    }
    TAKE((size_t)(end - rest) + 2)
    APPEND(yyextra->memory, yyextra->comments, *yylloc);
}

"#"{blank}*include{blank}*(\"[^\"\n]+\"|<[^>\n]+>) {
    return WITH_TEXT(TOKEN_INCLUDE, strcspn(yytext, "\"<"), 0);
}
"#"{blank}*{name}?      {
    TAKE(line_end(yyextra->file, yyextra->offset) - yyextra->offset)
    report_directive(yyextra, *yylloc);
}
(public|private|protected){blank}*":"/[^:] {
    if (yyextra->braces == 0) {
        report(yyextra->log, *yylloc, "access labels are not part of a description");
        advise(yyextra->log, "remove it; private fields are listed like any others");
    }
}

class                   { return TOKEN_CLASS; }
enum                    { return TOKEN_ENUM; }
extern                  { return TOKEN_EXTERN; }
sizeof                  { return TOKEN_SIZEOF; }
struct                  { return TOKEN_STRUCT; }
template                { return TOKEN_TEMPLATE; }
typedef                 { return TOKEN_TYPEDEF; }
union                   { return TOKEN_UNION; }
const                   { return TOKEN_CONST; }
volatile                { return TOKEN_VOLATILE; }
restrict|__restrict(__)? { return TOKEN_RESTRICT; }
{word}                  { return WITH_TEXT(TOKEN_WORD, 0, 0); }
until/{space}+({letter}|[0-9'~]|"-"[0-9])|{space}*("("|"!"[^=]) {
    return yyextra->brackets > 0 ? TOKEN_UNTIL : WITH_TEXT(TOKEN_NAME, 0, 0);
}
{name}                  { return WITH_TEXT(TOKEN_NAME, 0, 0); }
"@"{name}               { return WITH_TEXT(TOKEN_ATTRIBUTE, 1, 0); }
{number}|'([^'\\\n]|\\[^\n])+' { return WITH_TEXT(TOKEN_NUMBER, 0, 0); }
\"[^\"\n]*\"            { return WITH_TEXT(TOKEN_STRING, 1, 1); }

"<"                     {
    const size_t length =
        angle_arguments_left(yyextra, yyextra->latest.kind == TOKEN_NAME, in_expression(yyextra));
    if (length == 0)
        return in_expression(yyextra) ? '<' : TOKEN_OPEN;
    TAKE(length)
    return WITH_TEXT(TOKEN_ANGLE_ARGUMENTS, 0, 0);
}
">"                     { return in_expression(yyextra) ? '>' : TOKEN_CLOSE; }
"("{space}*"*"          { return TOKEN_PARENTHESIS_STAR; }
"::"                    { return TOKEN_SCOPE; }
"..."                   { return TOKEN_ELLIPSIS; }
"->"                    { return TOKEN_ARROW; }
"<<"                    { return TOKEN_SHIFT_LEFT; }
">>"                    { return TOKEN_SHIFT_RIGHT; }
"<="                    { return TOKEN_LESS_EQUAL; }
">="                    { return TOKEN_GREATER_EQUAL; }
"=="                    { return TOKEN_EQUAL; }
"!="                    { return TOKEN_NOT_EQUAL; }
"&&"                    { return TOKEN_AND; }
"||"                    { return TOKEN_OR; }
[-+*/%&|^~!?:;,.=()\[\]{}] { return yytext[0]; }

.                       {
    uint32_t character;
    TAKE(decode_character(yyextra->file->text + yylloc->begin, &character) - 1)
    if (!report_stray_character(yyextra, *yylloc))
        return TOKEN_IDL_error;
}

%%

static void track_nesting(syntax *s, int kind)
{
    s->braces += (kind == '{') - (kind == '}' && s->braces > 0);
    switch (kind) {
    case '(':
    case '[':
    case TOKEN_PARENTHESIS_STAR:
        s->brackets++;
        break;
    case ')':
    case ']':
        s->brackets -= s->brackets > 0;
        break;
    case '=':
        s->after_equals = true;
        break;
    case ':':
        s->in_bases |= s->bodies == 0 && !in_expression(s);
        break;
    case '{':
    case TOKEN_OPEN:
        s->in_bases = false;
        s->bodies++;
        break;
    case '}':
    case TOKEN_CLOSE:
        s->bodies -= s->bodies > 0;
        __attribute__((fallthrough));
    case ';':
        s->brackets = 0;
        s->after_equals = s->in_bases = false;
        break;
    default:
        break;
    }
}

static bool ends_line(int kind)
{
    return kind == TOKEN_END || kind == ';' || kind == '{' || kind == TOKEN_OPEN || kind == TOKEN_CLOSE ||
           kind == TOKEN_INCLUDE;
}

int idl_lex(IDL_STYPE *value, span *place, syntax *s)
{
    if (s->opening != 0) {
        const int opening = s->opening;
        s->opening = 0;
        *place = s->latest.place;
        s->line_start = s->latest = (token){opening, *place};
        return opening;
    }
    s->gave_up |= s->log->is_full;
    const int kind = s->gave_up ? TOKEN_END : scan(value, place, s->scanner);
    if (kind == TOKEN_END)
        *place = span_after(s->latest.place);
    s->before_previous = s->previous;
    s->previous = s->latest;
    s->latest = (token){kind, *place};
    if (ends_line(s->previous.kind))
        s->line_start = s->latest;

    track_nesting(s, kind);
    if (s->brackets + s->bodies > MAX_BRACKET_DEPTH && !s->gave_up) {
        report(s->log, *place, "brackets nest too deeply here; the limit is %d", MAX_BRACKET_DEPTH);
        s->gave_up = true;
    }
    return kind;
}

/* After an error outside any struct's fields: whether another item follows the broken one. */
static bool skip_item(syntax *s)
{
    IDL_STYPE value;
    span place;
    int kind = s->latest.kind;
    while (kind != TOKEN_END && (s->bodies > 0 || (kind != ';' && kind != TOKEN_CLOSE)))
        kind = idl_lex(&value, &place, s);
    return kind != TOKEN_END;
}

static bool start_scanner(syntax *s)
{
    if (yylex_init_extra(s, &s->scanner) != 0) {
        report_unplaced(s->log, "out of memory");
        return false;
    }
    yy_scan_bytes(s->file->text + s->offset, (int)(s->end - s->offset), s->scanner);
    return true;
}

ast_items parse(const source *file, diagnostics *log)
{
    syntax s = {log->memory, log, file, .end = file->size, .latest.place.file = file};
    if (!start_scanner(&s))
        return s.items;
    while (idl_parse(&s) != 0 && skip_item(&s))
        continue;
    yylex_destroy(s.scanner);
    attach_comments(&s);
    return s.items;
}

ast_argument parse_argument(span place, bool is_type, diagnostics *log)
{
    syntax s = {log->memory, log, place.file, .offset = place.begin, .end = place.end,
                .opening = is_type ? TOKEN_TYPE_ARGUMENT : TOKEN_VALUE_ARGUMENT,
                .latest.place = span_before(place), .bodies = 1, .after_equals = !is_type};
    const size_t errors_before = log->count;
    if (!start_scanner(&s))
        return s.argument;
    const bool is_parsed = idl_parse(&s) == 0;
    yylex_destroy(s.scanner);
    return is_parsed && log->count == errors_before ? s.argument : (ast_argument){0};
}
