/* Syntax errors, each explained as the common mistake that most likely caused it. */
#include "parser.h"

#include <ctype.h>
#include <string.h>

static const struct look_alike {
    uint32_t first, last;
    const char *name, *plain;
} look_alikes[] = {
    {0x00A0, 0x00A0, "a non-breaking space", " "},
    {0x202F, 0x202F, "a non-breaking space", " "},
    {0x2000, 0x200A, "a typographic space", " "},
    {0x3000, 0x3000, "a full-width space", " "},
    {0x200B, 0x200F, "an invisible character", ""},
    {0x00AD, 0x00AD, "an invisible character", ""},
    {0xFEFF, 0xFEFF, "a byte-order mark in the middle of the file", ""},
    {0x2018, 0x2019, "a curly quote", "'"},
    {0x201C, 0x201E, "a curly quote", "\""},
    {0x0093, 0x0094, "a curly quote", "\""}, /* in Windows-1252 */
    {0x2010, 0x2015, "a typographic dash", "-"},
    {0x2212, 0x2212, "a typographic dash", "-"},
    {0x2026, 0x2026, "a typographic ellipsis", "..."},
    {0xFF1B, 0xFF1B, "a full-width semicolon", ";"},
    {0xFF0C, 0xFF0C, "a full-width comma", ","},
};

static const struct look_alike *find_look_alike(uint32_t character)
{
    for (size_t i = 0; i < LENGTH(look_alikes); i++)
        if (character >= look_alikes[i].first && character <= look_alikes[i].last)
            return &look_alikes[i];
    return NULL;
}

static void correct_look_alikes(syntax *s, span rest_of_line)
{
    strings parts = {0};
    for (size_t at = rest_of_line.begin, size; at < rest_of_line.end; at += size) {
        uint32_t character;
        size = decode_character(s->file->text + at, &character);
        const struct look_alike *found = find_look_alike(character);
        APPEND(s->memory, parts,
               found != NULL ? found->plain : substring(s->memory, s->file->text + at, size));
    }
    correct(s->log, rest_of_line, "%s", join(s->memory, parts, ""));
}

static void describe_stray(syntax *s, span place, uint32_t character)
{
    const struct look_alike *found = find_look_alike(character);
    if (found != NULL) {
        report(s->log, place, "this is %s (U+%04X)", found->name, (unsigned)character);
        advise(s->log, "retype it in plain text");
        correct_look_alikes(s, (span){s->file, place.begin, s->stray_line_end});
    } else if (character >= 0xA0) {
        report(s->log, place, "'%s' (U+%04X) can stand only in a comment or a file name",
               span_text(s->memory, place), (unsigned)character);
        advise(s->log, "names are made of ASCII letters, digits and '_'");
    } else if (character == '"' || character == '\'') {
        report(s->log, place, "this quote is not closed on its line");
    } else if (character == '@') {
        report(s->log, place, "expected an attribute's name right after '@'");
    } else if (character > ' ' && character < 0x7F) {
        report(s->log, place, "stray '%c'", (char)character);
    } else {
        report(s->log, place, "stray control character (U+%04X)", (unsigned)character);
    }
}

bool report_stray_character(syntax *s, span place)
{
    uint32_t character;
    decode_character(s->file->text + place.begin, &character);
    /* Quotes come in pairs, and spaces in runs. */
    if (place.begin >= s->stray_line_end) {
        s->stray_line_end = line_end(s->file, place.begin);
        describe_stray(s, place, character);
    }
    const struct look_alike *found = find_look_alike(character);
    return found != NULL && (equal(found->plain, " ") || equal(found->plain, ""));
}

void report_directive(syntax *s, span place)
{
    const char *line = span_text(s->memory, place);
    const char *word = line + 1 + (line[1] == ' ');
    if (starts_with(word, "include")) {
        const char *odd = word;
        while (*odd != '\0' && isascii(*odd))
            odd++;
        if (*odd != '\0') {
            size_t at = place.begin;
            while (isascii(s->file->text[at]))
                at++;
            uint32_t character;
            const size_t size = decode_character(s->file->text + at, &character);
            report_stray_character(s, (span){s->file, at, at + size});
            return;
        }
        report(s->log, place, "expected \"file.h\" or <file.h> after #include");
        return;
    }

    report(s->log, place, "the only directive is #include");
    const char *name = starts_with(word, "define ") ? word + strlen("define ") : "";
    const size_t length = strcspn(name, " (");
    if (name[length] == ' ' && name[length + 1] != '\0') {
        advise(s->log, "write a constant, or 'extern const %.*s;' if a header defines it",
               (int)length, name);
        const char *value = name + length + 1;
        size_t value_length = 0;
        while (value[value_length] != '\0' && !starts_with(value + value_length, " /*") &&
               !starts_with(value + value_length, " //"))
            value_length++;
        correct(s->log, place, "const %.*s = %.*s;%s", (int)length, name, (int)value_length, value,
                value + value_length);
    } else {
        advise(s->log, "remove this line; comments are written /* so */ or // so");
    }
}

void report_braces(syntax *s, span whole, const char *head, span body)
{
    char *fields = substring(s->memory, s->file->text + body.begin, body.end - body.begin);
    for (char *brace = fields; (brace = strpbrk(brace, "{}")) != NULL;)
        *brace = *brace == '{' ? '<' : '>';
    whole.end += s->bodies == 0 && s->file->text[whole.end] == ';';

    report(s->log, (span){s->file, body.begin, body.begin + 1},
           "fields go between < and >, not between braces");
    advise(s->log, "write it like this");
    correct(s->log, whole, "%s %s", head, fields);
}

/* The struct gets one name, which must be the tag if its fields use that. */
void report_pasted_typedef(syntax *s, span whole, ast_name tag, ast_name alias, span body)
{
    const bool uses_tag =
        strstr(span_text(s->memory, body), format(s->memory, "struct %s", tag.text)) != NULL;
    report_braces(s, whole, uses_tag ? tag.text : alias.text, body);
}

void report_typed_constant(syntax *s, span type, const char *name, bool is_extern)
{
    report(s->log, type, "a constant is declared without a type");
    if (is_extern)
        advise(s->log, "drop the type for a compile-time constant, or 'const' for a global");
    else
        advise(s->log, "drop the type");
    correct(s->log, type, "%s", name);
}

void check_base_specifier(syntax *s, ast_name word)
{
    if (equal(word.text, "virtual")) {
        report(s->log, word.place,
               "a virtual base is found through a host address, which the device cannot use");
        advise(s->log, "inherit without 'virtual', or describe a struct that holds only the data");
    } else if (!is_among(word.text, " public protected private ")) {
        report(s->log, span_after(word.place), "expected ',' between two bases");
    }
}

static bool is_keyword(int kind)
{
    return kind == TOKEN_WORD || (kind >= TOKEN_CLASS && kind <= TOKEN_RESTRICT);
}

static bool on_later_line(const syntax *s, token earlier, token later)
{
    return line_end(s->file, earlier.place.end) < later.place.begin;
}

static void report_missing_semicolon(syntax *s, span after)
{
    s->after_equals = false;
    report(s->log, span_after(after), "expected ';'");
    advise(s->log, "add it");
    correct(s->log, span_after(after), ";");
}

/* C that an extent cannot hold. */
static bool explain_expression(syntax *s, bool wants_operand)
{
    const token found = s->latest;
    if (wants_operand && (found.kind == '*' || found.kind == TOKEN_PARENTHESIS_STAR)) {
        report(s->log, found.place, "an expression cannot use a unary '*'");
        advise(s->log, "write p[0] for *p, and p->n for (*p).n");
    } else if (wants_operand && found.kind == '&') {
        report(s->log, found.place, "an expression cannot take an address");
        advise(s->log, "an inline array's name already stands for its address");
    } else if (found.kind == '=' && !wants_operand) {
        report(s->log, found.place, "an expression cannot assign");
        advise(s->log, "compare with '=='");
        correct(s->log, found.place, "==");
    } else if (s->previous.kind == ')' && (found.kind == TOKEN_NAME || found.kind == TOKEN_NUMBER ||
                                           found.kind == '(' || found.kind == TOKEN_SIZEOF)) {
        report(s->log, s->before_previous.place, "an expression cannot hold a cast");
        advise(s->log, "remove it; expressions are evaluated in 64 bits");
    } else {
        return false;
    }
    return true;
}

/* Slips in and around a struct's brackets. */
static bool explain_brackets(syntax *s)
{
    const token found = s->latest, previous = s->previous;
    if (found.kind == TOKEN_OPEN && previous.kind == TOKEN_TEMPLATE) {
        report(s->log, found.place, "a template's parameters go between parentheses");
        advise(s->log, "write 'extern template(int N) name < ... >'");
    } else if (found.kind == TOKEN_CLOSE && s->before_previous.kind == TOKEN_OPEN &&
               s->file->text[s->before_previous.place.begin + 1] != ' ' &&
               s->file->text[found.place.end + strspn(s->file->text + found.place.end, " ")] ==
                   '<') {
        report(s->log, previous.place, "a template is not described one instance at a time");
        advise(s->log,
               "describe all its instances, with 'extern template(typename T) name < ... >'");
        s->gave_up = true;
    } else if (found.kind == TOKEN_OPEN && s->bodies > 1 && previous.kind == TOKEN_NAME) {
        report(s->log, previous.place, "the struct before '%s' is not closed",
               span_text(s->memory, previous.place));
        advise(s->log, "end it with '>'; a struct or union written in place has no name here");
        s->bodies--;
    } else if (found.kind == TOKEN_END && s->bodies > 0 && previous.kind == ';') {
        report(s->log, found.place, "the file ends inside a struct");
        advise(s->log, "end the struct with '>'");
        correct(s->log, found.place, " >");
    } else if (found.kind == '=' && s->bodies > 0 && s->brackets == 0) {
        report(s->log, found.place, "a field cannot have an initial value");
        advise(s->log, "remove it; the values come from the host");
    } else {
        return false;
    }
    return true;
}

/* Words of C and C++ that the IDL does without. */
static bool explain_specifier(syntax *s)
{
    static const struct {
        const char *words, *advice;
    } specifiers[] = {
        {" static mutable inline constexpr friend using __device__ __host__ ",
         "list only the fields that each object holds, each with its plain type"},
        {" virtual ", "list a method that kernels call by its name alone, as in 'virtual area;'"},
        {" alignas _Alignas __align__ __attribute__ ",
         "define the struct in a header with its alignment or packing, and describe it as extern"},
    };
    for (size_t i = 0; i < LENGTH(specifiers); i++) {
        const char *word = span_text(s->memory, s->line_start.place);
        const token *suspect = is_among(word, specifiers[i].words) ? &s->line_start : &s->latest;
        word = span_text(s->memory, suspect->place);
        if (suspect->kind == TOKEN_NAME && is_among(word, specifiers[i].words)) {
            report(s->log, suspect->place,
                   equal(word, "virtual") ? "'%s' takes only a method's name"
                                          : "'%s' has no place in a description",
                   word);
            advise(s->log, "%s", specifiers[i].advice);
            return true;
        }
    }
    return false;
}

/* Habits from C++ and other languages. */
static bool explain_habit(syntax *s, expectation wanted)
{
    const token found = s->latest, previous = s->previous;
    const char *first_word = span_text(s->memory, s->line_start.place);
    if (s->bodies > 0 && s->brackets == 0 && previous.kind == ')' &&
        (found.kind == TOKEN_CONST || found.kind == '{')) {
        report(s->log, found.place, "this is a method, and only fields are listed");
        advise(s->log, "leave it out");
    } else if (s->bodies == 0 && found.kind == ':' && previous.kind == TOKEN_NAME &&
               s->line_start.kind == TOKEN_ENUM) {
        report(s->log, found.place, "the IDL's own enums have no underlying type");
        advise(s->log, "define the enum in a header, and declare it with 'extern scalar'");
    } else if (previous.kind == TOKEN_ENUM && found.kind == TOKEN_CLASS) {
        report(s->log, found.place, "the IDL's own enums are C's");
        advise(s->log, "define an enum class in a header, and declare it with 'extern scalar'");
    } else if (previous.kind == TOKEN_ENUM && found.kind == '{') {
        report(s->log, found.place, "an enum's name goes before its braces");
        advise(s->log, "write 'enum name { ... };', with no typedef");
    } else if (s->bodies == 0 && equal(span_text(s->memory, found.place), "@columns")) {
        report(s->log, found.place, "@columns goes between a struct's name and its fields");
        advise(s->log, "write 'name @columns < ... >'");
    } else if (found.kind == TOKEN_ATTRIBUTE && s->bodies > 0 && !wanted.expression) {
        report(s->log, found.place, "an attribute goes after the field's name and extents");
        advise(s->log, "write it as in 'float *x[n] %s;'", span_text(s->memory, found.place));
    } else if (found.kind == ',' && equal(wanted.words, "']'")) {
        report(s->log, found.place, "each extent has brackets of its own");
        advise(s->log, "write it like this");
        correct(s->log,
                (span){s->file, found.place.begin,
                       found.place.end + strspn(s->file->text + found.place.end, " ")},
                "][");
    } else if (s->bodies == 0 && equal(first_word, "import") &&
               previous.place.begin == s->line_start.place.begin) {
        const char *name = s->file->text + found.place.begin;
        const size_t length = strcspn(name, " \t\n;");
        report(s->log, found.place, "an imported file's name goes between quotes");
        advise(s->log, "write import \"%.*s\";", (int)length, name);
    } else {
        return false;
    }
    return true;
}

void report_unexpected(syntax *s, expectation wanted)
{
    const token found = s->latest;
    if (s->gave_up || explain_brackets(s) || explain_specifier(s) || explain_habit(s, wanted) ||
        (s->brackets > 0 && explain_expression(s, wanted.expression)))
        return;

    if (s->previous.kind == TOKEN_TYPE_ARGUMENT)
        wanted.words = "a type";
    const char *text = span_text(s->memory, found.place);
    const bool ends_line = on_later_line(s, s->previous, found) || found.kind == TOKEN_END;
    if (wanted.name && !wanted.expression && is_keyword(found.kind) && !ends_line) {
        report(s->log, found.place, "'%s' is a keyword, so it cannot be a name", text);
        advise(s->log, "choose another name");
    } else if (wanted.semicolon && (ends_line || found.kind == TOKEN_CLOSE || found.kind == '}' ||
                                    is_keyword(found.kind))) {
        report_missing_semicolon(s, s->previous.place);
    } else if (found.kind == TOKEN_END) {
        report(s->log, found.place, "expected %s before the end of the %s", wanted.words,
               s->end < s->file->size ? "argument" : "file");
    } else {
        report(s->log, found.place, "expected %s, found '%s'", wanted.words, text);
    }
}
