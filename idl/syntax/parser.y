/* The grammar. It holds syntax only: names are looked up, and rules checked, when lowering. */
%require "3.6"
%expect 0
%define api.prefix {idl_}
%define api.pure full
%define api.value.type union
%define api.location.type {span}
%define api.token.prefix {TOKEN_}
%define parse.lac full
%define parse.error custom
%locations
%param {syntax *s}

%code requires {
#include "syntax/syntax.h"
}

%code provides {
int idl_lex(IDL_STYPE *value, span *place, syntax *s);
}

%code {
#define YYLLOC_DEFAULT(current, parts, count)                                                      \
    (current) = (count) > 0 ? span_between(YYRHSLOC(parts, 1), YYRHSLOC(parts, count))             \
                            : span_after(YYRHSLOC(parts, 0))

#define MAKE(T, ...) NEW(s->memory, T, __VA_ARGS__)
#define ADD(list, ...) APPEND(s->memory, list, __VA_ARGS__)

static const ast_name no_name;

/* Bison calls this only when its stack is full. */
static void idl_error(const span *place, syntax *s, const char *message)
{
    (void)message;
    report(s->log, *place, "this nests too deeply");
    s->gave_up = true;
}
}

%initial-action { @$ = span_after(s->latest.place); }

%token END 0 "the end of the file"
%token <ast_name> NAME "a name" WORD "a type" NUMBER "a number" STRING "a file name in quotes"
%token <ast_name> ATTRIBUTE "an attribute" INCLUDE "#include" ANGLE_ARGUMENTS "template arguments"
%token CLASS ENUM EXTERN SIZEOF STRUCT TEMPLATE TYPEDEF UNION CONST VOLATILE RESTRICT UNTIL
%token OPEN CLOSE PARENTHESIS_STAR SCOPE ELLIPSIS TYPE_ARGUMENT VALUE_ARGUMENT

%precedence LONE_NAME
%right '?' ':'
%left OR
%left AND
%left '|'
%left '^'
%left '&'
%left EQUAL NOT_EQUAL
%left '<' '>' LESS_EQUAL GREATER_EQUAL
%left SHIFT_LEFT SHIFT_RIGHT
%left '+' '-'
%left '*' '/' '%'
%precedence PREFIX
%precedence '.' ARROW '['

%type <ast_item *> head signature record enumerator
%type <ast_items> enumerators
%type <ast_name> name optional_name
%type <ast_tag> tag
%type <unsigned> qualifier qualifiers
%type <ast_type *> type unqualified_type keyword_type words named_type tagged_type global_type
%type <ast_field *> field declarator direct wrapped abstract abstract_direct optional_abstract
%type <ast_type *> base
%type <ast_types> bases optional_bases
%type <ast_field *> parameter ellipsis global plain_global
%type <ast_fields> body members fields declarators globals names parameters parameter_list
%type <ast_attribute> attribute
%type <ast_extent> extent range
%type <ast_expression *> expression
%type <ast_expressions> arguments optional_arguments

%%

start:
  file
| TYPE_ARGUMENT parameter { s->argument.type = $2; $2->place = @2; }
| VALUE_ARGUMENT expression { s->argument.value = $2; }
;

file: %empty | file item | file ';' ;

item:
  INCLUDE { add_item(s, MAKE(ast_item, .kind = AST_INCLUDE, .name = $1), @$); }
| NAME STRING ';' {
    if (!equal($1.text, "import")) {
        report(s->log, @1, "expected 'import' before a file name, found '%s'", $1.text);
        advise(s->log, "use another IDL file with import, and a C header with #include");
        correct(s->log, @1, "import");
    }
    add_item(s, MAKE(ast_item, .kind = AST_IMPORT, .name = $2), @$);
  }
| CONST NAME '=' expression ';' {
    add_item(s, MAKE(ast_item, AST_CONSTANT, $2, .value = $4), @$);
  }
| ENUM optional_name '{' enumerators optional_comma '}' ';' {
    add_item(s, MAKE(ast_item, AST_ENUM, $2, .enumerators = $4), span_between(@1, @3));
  }
| TYPEDEF type declarators ';' {
    for (size_t i = 0; i < $3.count; i++) {
        $3.items[i]->type = $2;
        add_item(s, MAKE(ast_item, AST_TYPEDEF, $3.items[i]->name, .declared = $3.items[i]),
                 i == 0 ? @$ : $3.items[i]->place);
    }
  }
| EXTERN CONST names ';' { add_externs(s, AST_EXTERN_CONSTANT, NULL, $3, @$); }
| EXTERN global_type globals ';' { add_externs(s, AST_GLOBAL, $2, $3, @$); }
| EXTERN CONST global_type globals ';' {
    if ($4.items[0]->parts == 0)
        report_typed_constant(s, span_between(@3, $4.items[0]->place), $4.items[0]->name.text, true);
    $3->qualifiers = QUALIFIER_CONST;
    add_externs(s, AST_GLOBAL, $3, $4, @$);
  }
| EXTERN name ANGLE_ARGUMENTS ';' {
    ast_field *instance = new_declarator(s, no_name, @2);
    instance->type = MAKE(ast_type, span_between(@2, @3), .name = $2, .angle_arguments = $3);
    add_item(s, MAKE(ast_item, AST_INSTANCE, .declared = instance), @$);
  }
| EXTERN global_type globals ATTRIBUTE ';' { add_raw_scalars(s, $2, $3, $4, @$); }
| EXTERN name ENUM name ';' {
    if (!equal($2.text, "scalar"))
        report(s->log, @2, "expected 'scalar' before 'enum', found '%s'", $2.text);
    add_item(s, MAKE(ast_item, AST_EXTERN_SCALAR, $4, .is_extern = true, .tag = TAG_ENUM), @$);
  }
| record body {
    $1->members = $2;
    add_item(s, $1, @1);
  }
| c_habit
;

/* What people write out of habit from C. */
c_habit:
  CONST global_type NAME '=' expression ';' {
    report_typed_constant(s, span_between(@2, @3), $3.text, false);
  }
| record '{' members '}' {
    const char *head = span_text(s->memory, @1);
    if (!$1->is_extern && $1->tag == TAG_STRUCT)
        head += sizeof "struct";
    report_braces(s, @$, head, span_between(@2, @4));
  }
| TYPEDEF tag '{' members '}' declarators ';' {
    report_braces(s, @$, $6.items[0]->name.text, span_between(@3, @5));
  }
| TYPEDEF tag name '{' members '}' declarators ';' {
    report_pasted_typedef(s, @$, $3, $7.items[0]->name, span_between(@4, @6));
  }
| tag name ';' {
    report(s->log, @$, "types need no forward declaration");
    advise(s->log, "remove it; a type may be used before it is described");
  }
;

optional_name: %empty { $$ = (ast_name){NULL, @$}; } | NAME ;
optional_comma: %empty | ',' ;

enumerators:
  enumerator { $$ = (ast_items){0}; ADD($$, $1); want_comment(s, &$1->comment, @1); }
| enumerators ',' enumerator { $$ = $1; ADD($$, $3); want_comment(s, &$3->comment, @3); }
;

enumerator:
  NAME { $$ = MAKE(ast_item, .kind = AST_CONSTANT, .name = $1); }
| NAME '=' expression { $$ = MAKE(ast_item, AST_CONSTANT, $1, .value = $3); }
;

name: NAME %prec LONE_NAME | name SCOPE NAME { $$ = qualify_name(s, $1, $3); } ;

names:
  name { $$ = (ast_fields){0}; ADD($$, new_declarator(s, $1, @1)); }
| names ',' name { $$ = $1; ADD($$, new_declarator(s, $3, @3)); }
;

globals:
  global { $$ = (ast_fields){0}; ADD($$, $1); }
| globals ',' global { $$ = $1; ADD($$, $3); }
;

global: plain_global | '*' qualifiers global { $$ = add_star(s, $3, $2, @1); } ;

plain_global:
  name { $$ = new_declarator(s, $1, @1); }
| plain_global extent { $$ = add_extent(s, $1, $2); }
;

/* Structs */

record:
  head
| EXTERN head { $$ = $2; $$->is_extern = true; }
| TEMPLATE '(' parameter_list ')' head { $$ = $5; $$->template_parameters = $3; }
| EXTERN TEMPLATE '(' parameter_list ')' head {
    $$ = $6;
    $$->is_extern = true;
    $$->template_parameters = $4;
  }
;

head:
  name signature optional_bases { $$ = $2; $$->name = $1; $$->bases = $3; }
| tag name signature optional_bases { $$ = $3; $$->name = $2; $$->tag = $1; $$->bases = $4; }
;

optional_bases: %empty { $$ = (ast_types){0}; } | ':' bases { $$ = $2; } ;

bases: base { $$ = (ast_types){0}; ADD($$, $1); } | bases ',' base { $$ = $1; ADD($$, $3); } ;

base:
  name optional_arguments { $$ = MAKE(ast_type, @$, .name = $1, .arguments = $2); }
| name ANGLE_ARGUMENTS { $$ = MAKE(ast_type, @$, .name = $1, .angle_arguments = $2); }
| NAME base { $$ = $2; check_base_specifier(s, $1); }
;

signature:
  parameters { $$ = MAKE(ast_item, AST_RECORD, .parameters = $1); }
| ATTRIBUTE parameters { $$ = MAKE(ast_item, AST_RECORD, .layout = $1, .parameters = $2); }
| '(' parameter_list ')' ATTRIBUTE { $$ = MAKE(ast_item, AST_RECORD, .layout = $4, .parameters = $2); }
;

tag: STRUCT { $$ = TAG_STRUCT; } | CLASS { $$ = TAG_CLASS; } | UNION { $$ = TAG_UNION; } ;

body: OPEN members CLOSE { $$ = $2; } | OPEN members error CLOSE { $$ = $2; } ;

members:
  %empty { $$ = (ast_fields){0}; }
| members ';'
| members error ';'
| members type fields ';' { $$ = add_members(s, $1, $2, $3, @2); }
| members type ';' {
    ast_fields nameless = {0};
    ADD(nameless, new_declarator(s, no_name, @2));
    $$ = add_members(s, $1, $2, nameless, @2);
  }
| members ellipsis ';' { $$ = $1; ADD($$, $2); }
| members tag '{' members '}' {
    if (s->braces == 0)
        report_braces(s, span_between(@2, @5), span_text(s->memory, @2), span_between(@3, @5));
  } optional_fields ';'
;

optional_fields: %empty | fields ;

ellipsis:
  ELLIPSIS { $$ = new_declarator(s, no_name, @1); }
| ellipsis attribute { $$ = $1; ADD($$->attributes, $2); }
;

fields:
  field { $$ = (ast_fields){0}; $1->place = @1; ADD($$, $1); }
| fields ',' field { $$ = $1; $3->place = @3; ADD($$, $3); }
;

field:
  declarator
| declarator ':' expression { $$ = $1; $$->width = $3; }
| ':' expression { $$ = new_declarator(s, no_name, @$); $$->width = $2; }
| field attribute { $$ = $1; ADD($$->attributes, $2); }
;

attribute:
  ATTRIBUTE { $$ = (ast_attribute){$1, .place = @$}; }
| ATTRIBUTE '(' arguments ')' { $$ = (ast_attribute){$1, @$, $3.items[0], .arguments = $3}; }
| ATTRIBUTE '(' '?' ')' { $$ = (ast_attribute){$1, @$, .is_hole = true}; }
;

/* Types */

qualifier:
  CONST { $$ = QUALIFIER_CONST; }
| VOLATILE { $$ = QUALIFIER_VOLATILE; }
| RESTRICT { $$ = QUALIFIER_RESTRICT; }
;

qualifiers: %empty { $$ = 0; } | qualifiers qualifier { $$ = $1 | $2; } ;

type: unqualified_type | qualifier type { $$ = $2; $$->qualifiers |= $1; } ;

unqualified_type:
  keyword_type
| named_type qualifiers { $$ = $1; $$->qualifiers = $2; }
| tag body { $$ = MAKE(ast_type, @1, .tag = $1, .has_members = true, .members = $2); }
;

words:
  WORD { $$ = add_word(s, MAKE(ast_type, .place = @$), $1.text, @$); }
| words WORD { $$ = add_word(s, $1, $2.text, @$); }
;

keyword_type:
  words
| keyword_type qualifier { $$ = $1; $$->qualifiers |= $2; }
| keyword_type qualifier words {
    $$ = $1;
    $$->qualifiers |= $2;
    for (size_t i = 0; i < $3->words.count; i++)
        add_word(s, $$, $3->words.items[i], @$);
  }
;

named_type:
  tagged_type
| name optional_arguments { $$ = MAKE(ast_type, @$, .name = $1, .arguments = $2); }
| name ANGLE_ARGUMENTS optional_arguments {
    $$ = MAKE(ast_type, @$, .name = $1, .angle_arguments = $2, .arguments = $3);
  }
;

tagged_type:
  tag name optional_arguments { $$ = MAKE(ast_type, @$, .tag = $1, .name = $2, .arguments = $3); }
| ENUM name { $$ = MAKE(ast_type, @$, .tag = TAG_ENUM, .name = $2); }
;

global_type:
  words
| name { $$ = MAKE(ast_type, @$, .name = $1); }
| ENUM name { $$ = MAKE(ast_type, @$, .tag = TAG_ENUM, .name = $2); }
;

optional_arguments: %empty { $$ = (ast_expressions){0}; } | '(' arguments ')' { $$ = $2; } ;

arguments:
  expression { $$ = (ast_expressions){0}; ADD($$, $1); }
| arguments ',' expression { $$ = $1; ADD($$, $3); }
;

/* Declarators. No expression starts with a star, so "(*" always opens a declarator. */

declarators:
  declarator { $$ = (ast_fields){0}; ADD($$, $1); }
| declarators ',' declarator { $$ = $1; ADD($$, $3); }
;

declarator:
  direct
| '*' qualifiers declarator { $$ = add_star(s, $3, $2, @1); }
| '&' declarator { $$ = add_star(s, $2, AST_AMPERSAND, @1); }
| '*' qualifiers wrapped { $$ = add_star(s, $3, $2, @1); }
;

direct:
  NAME { $$ = new_declarator(s, $1, @1); }
| PARENTHESIS_STAR qualifiers declarator ')' {
    $$ = add_parentheses(s, add_star(s, $3, $2, @1), @$);
  }
| direct extent { $$ = add_extent(s, $1, $2); }
| direct '(' ')' { $$ = add_parameters(s, $1, (ast_fields){0}, span_between(@2, @3)); }
| direct '(' parameter_list ')' { $$ = add_parameters(s, $1, $3, span_between(@2, @4)); }
;

/* The parentheses of `node *(children[n])`, a flexible array of pointers. */
wrapped:
  '(' direct ')' { $$ = add_parentheses(s, $2, @$); }
| wrapped extent { $$ = add_extent(s, $1, $2); }
;

optional_abstract: %empty { $$ = new_declarator(s, no_name, @$); } | abstract ;

abstract:
  abstract_direct
| '*' qualifiers optional_abstract { $$ = add_star(s, $3, $2, @1); }
| '&' optional_abstract { $$ = add_star(s, $2, AST_AMPERSAND, @1); }
;

abstract_direct:
  extent { $$ = add_extent(s, new_declarator(s, no_name, @1), $1); }
| PARENTHESIS_STAR qualifiers optional_abstract ')' {
    $$ = add_parentheses(s, add_star(s, $3, $2, @1), @$);
  }
| abstract_direct extent { $$ = add_extent(s, $1, $2); }
| abstract_direct '(' ')' { $$ = add_parameters(s, $1, (ast_fields){0}, span_between(@2, @3)); }
| abstract_direct '(' parameter_list ')' { $$ = add_parameters(s, $1, $3, span_between(@2, @4)); }
;

parameters: %empty { $$ = (ast_fields){0}; } | '(' parameter_list ')' { $$ = $2; } ;

parameter_list:
  parameter { $$ = (ast_fields){0}; $1->place = @1; ADD($$, $1); }
| parameter_list ',' parameter { $$ = $1; $3->place = @3; ADD($$, $3); }
;

parameter:
  type declarator { $$ = $2; $$->type = $1; }
| type optional_abstract { $$ = $2; $$->type = $1; }
| ELLIPSIS { $$ = new_declarator(s, no_name, @1); }
;

extent:
  '[' range ']' { $$ = $2; $$.place = @$; }
| '[' NAME '<' range ']' { $$ = add_index(s, $2, $4, @$); }
| '[' ']' { $$ = (ast_extent){.kind = AST_EXTENT_EMPTY, .place = @$}; }
| '[' '?' ']' { $$ = (ast_extent){.kind = AST_EXTENT_HOLE, .place = @$}; }
;

range:
  expression { $$ = (ast_extent){AST_EXTENT_COUNT, .value = $1}; }
| ':' expression { $$ = (ast_extent){AST_EXTENT_TARGET, .value = $2}; }
| expression ':' expression { $$ = (ast_extent){AST_EXTENT_TARGET, .first = $1, .value = $3}; }
| UNTIL expression { $$ = (ast_extent){AST_EXTENT_UNTIL, .value = $2}; }
;

/* Expressions, and the types that stand in sizeof and @as. */

expression:
  name { $$ = new_named(s, AST_NAME, @$, $1, NULL); }
| NUMBER { $$ = new_named(s, AST_NUMBER, @$, $1, NULL); }
| words { $$ = new_type_expression(s, $1); }
| tagged_type { $$ = new_type_expression(s, $1); }
| name ANGLE_ARGUMENTS {
    $$ = new_type_expression(s, MAKE(ast_type, @$, .name = $1, .angle_arguments = $2));
  }
| name '(' arguments ')' { $$ = new_call(s, @$, $1, $3); }
| name '(' ')' { $$ = new_call(s, @$, $1, (ast_expressions){0}); }
| '(' expression ')' { $$ = $2; $$->place = @$; $$->in_parentheses = true; }
| '(' expression '*' stars ')' { $$ = new_expression(s, AST_POINTER_TYPE, @$, $2, NULL, NULL); }
| expression '.' NAME { $$ = new_named(s, AST_MEMBER, @$, $3, $1); }
| expression '.' NAME '(' ')' { $$ = new_named(s, AST_METHOD_CALL, @$, $3, $1); }
| expression ARROW NAME { $$ = new_named(s, AST_ARROW, @$, $3, $1); }
| expression '[' expression ']' { $$ = new_expression(s, AST_SUBSCRIPT, @$, $1, $3, NULL); }
| SIZEOF expression %prec PREFIX { $$ = new_expression(s, AST_SIZEOF, @$, $2, NULL, NULL); }
| '+' expression %prec PREFIX { $$ = new_operation(s, OP_PLUS, @$, $2, NULL); }
| '-' expression %prec PREFIX { $$ = new_operation(s, OP_NEGATE, @$, $2, NULL); }
| '!' expression %prec PREFIX { $$ = new_operation(s, OP_NOT, @$, $2, NULL); }
| '~' expression %prec PREFIX { $$ = new_operation(s, OP_COMPLEMENT, @$, $2, NULL); }
| expression '*' expression { $$ = new_operation(s, OP_MULTIPLY, @$, $1, $3); }
| expression '/' expression { $$ = new_operation(s, OP_DIVIDE, @$, $1, $3); }
| expression '%' expression { $$ = new_operation(s, OP_REMAINDER, @$, $1, $3); }
| expression '+' expression { $$ = new_operation(s, OP_ADD, @$, $1, $3); }
| expression '-' expression { $$ = new_operation(s, OP_SUBTRACT, @$, $1, $3); }
| expression SHIFT_LEFT expression { $$ = new_operation(s, OP_SHIFT_LEFT, @$, $1, $3); }
| expression SHIFT_RIGHT expression { $$ = new_operation(s, OP_SHIFT_RIGHT, @$, $1, $3); }
| expression '<' expression { $$ = new_operation(s, OP_LESS, @$, $1, $3); }
| expression '>' expression { $$ = new_operation(s, OP_GREATER, @$, $1, $3); }
| expression LESS_EQUAL expression { $$ = new_operation(s, OP_LESS_EQUAL, @$, $1, $3); }
| expression GREATER_EQUAL expression { $$ = new_operation(s, OP_GREATER_EQUAL, @$, $1, $3); }
| expression EQUAL expression { $$ = new_operation(s, OP_EQUAL, @$, $1, $3); }
| expression NOT_EQUAL expression { $$ = new_operation(s, OP_NOT_EQUAL, @$, $1, $3); }
| expression '&' expression { $$ = new_operation(s, OP_BIT_AND, @$, $1, $3); }
| expression '^' expression { $$ = new_operation(s, OP_BIT_XOR, @$, $1, $3); }
| expression '|' expression { $$ = new_operation(s, OP_BIT_OR, @$, $1, $3); }
| expression AND expression { $$ = new_operation(s, OP_AND, @$, $1, $3); }
| expression OR expression { $$ = new_operation(s, OP_OR, @$, $1, $3); }
| expression '?' expression ':' expression {
    $$ = new_expression(s, AST_CONDITIONAL, @$, $1, $3, $5);
  }
;

stars: %empty | stars '*' ;

%%

/* The first of these that may come next says best what is missing. */
static const char *describe_expected(const bool *allows)
{
    const struct {
        int symbol;
        const char *words;
    } telling[] = {
        {YYSYMBOL_NUMBER, "an expression"},
        {YYSYMBOL_TYPEDEF, "a struct, such as 'point < float x, y; >', or a declaration"},
        {YYSYMBOL_CLOSE, "a field or '>'"},
        {YYTRANSLATE(']'), "']'"},
        {YYTRANSLATE(')'), "')'"},
        {YYTRANSLATE('}'), "'}'"},
        {YYSYMBOL_NAME, "a name"},
        {YYSYMBOL_OPEN, "'<'"},
        {YYTRANSLATE(';'), allows[YYTRANSLATE(',')] ? "',' or ';'" : "';'"},
        {YYTRANSLATE(':'), "':'"},
        {YYTRANSLATE('{'), "'{'"},
        {YYTRANSLATE('('), "'('"},
        {YYTRANSLATE('='), "'='"},
    };
    for (size_t i = 0; i < LENGTH(telling); i++)
        if (allows[telling[i].symbol])
            return telling[i].words;
    return "something else";
}

static int yyreport_syntax_error(const yypcontext_t *context, syntax *s)
{
    yysymbol_kind_t symbols[YYNTOKENS];
    bool allows[YYNTOKENS] = {0};
    for (int i = yypcontext_expected_tokens(context, symbols, YYNTOKENS); i > 0; i--)
        allows[symbols[i - 1]] = true;

    const bool starts_line = allows[YYSYMBOL_TYPEDEF] || allows[YYSYMBOL_ELLIPSIS];
    report_unexpected(s, (expectation){.words = describe_expected(allows),
                                       .semicolon = allows[YYTRANSLATE(';')] && !starts_line,
                                       .name = allows[YYSYMBOL_NAME] && !starts_line,
                                       .expression = allows[YYSYMBOL_NUMBER]});
    return 0;
}
