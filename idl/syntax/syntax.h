/* From text to the syntax tree. Only the first three functions are for use outside the lexer and
 * the parser. */
#ifndef IDL_SYNTAX_H
#define IDL_SYNTAX_H

#include "base/diagnostics.h"
#include "syntax/ast.h"

/* The items are whole only if nothing was reported. */
ast_items parse(const source *file, diagnostics *log);

/*
 * Only the template knows which of its arguments are types, and those of a type that stays on the
 * host may be any C++. So the text between its angle brackets is split and parsed on demand.
 */
typedef LIST(span) spans;
spans split_arguments(arena *memory, span brackets);

/* One of those, as a nameless declaration or as an expression. Both are NULL after an error. */
typedef struct ast_argument {
    ast_field *type;
    ast_expression *value;
} ast_argument;

ast_argument parse_argument(span place, bool is_type, diagnostics *log);

typedef struct token {
    int kind;
    span place;
} token;

typedef struct wanted_comment {
    const char **comment;
    span place;
} wanted_comment;

typedef struct syntax {
    arena *memory;
    diagnostics *log;
    const source *file;
    void *scanner;
    size_t offset, end;
    int opening; /* a token to give before the text's own, or 0 */
    token latest, previous, before_previous;
    token line_start; /* the first of the latest field or declaration */
    /* Where the lexer is decides whether < and > are operators or enclose fields. */
    int bodies, braces, brackets;
    bool after_equals, in_bases;
    bool gave_up;
    size_t stray_line_end; /* of the latest line with a stray character */
    LIST(span) comments;
    LIST(wanted_comment) wanted_comments;
    ast_items items;
    ast_argument argument;
} syntax;

/* Building the tree: ast.c */

ast_expression *new_expression(syntax *s, ast_expression_kind kind, span place, ast_expression *a,
                               ast_expression *b, ast_expression *c);
ast_expression *new_operation(syntax *s, operation op, span place, ast_expression *left,
                              ast_expression *right);
ast_expression *new_named(syntax *s, ast_expression_kind kind, span place, ast_name name,
                          ast_expression *operand);
ast_expression *new_call(syntax *s, span place, ast_name name, ast_expressions arguments);
ast_expression *new_type_expression(syntax *s, ast_type *type);
ast_type *add_word(syntax *s, ast_type *type, const char *word, span place);
ast_name qualify_name(syntax *s, ast_name scope, ast_name name);

ast_extent add_index(syntax *s, ast_name index, ast_extent range, span place);

ast_field *new_declarator(syntax *s, ast_name name, span place);
ast_field *add_star(syntax *s, ast_field *declarator, unsigned qualifiers, span place);
ast_field *add_extent(syntax *s, ast_field *declarator, ast_extent extent);
ast_field *add_parameters(syntax *s, ast_field *declarator, ast_fields parameters, span place);
ast_field *add_parentheses(syntax *s, ast_field *declarator, span place);

/* Gives the declarators of the line at `place` their type and comments, and appends them. */
ast_fields add_members(syntax *s, ast_fields members, ast_type *type, ast_fields declarators,
                       span place);
void add_item(syntax *s, ast_item *item, span place);
void add_externs(syntax *s, ast_item_kind kind, ast_type *type, ast_fields names, span place);
void add_raw_scalars(syntax *s, ast_type *type, ast_fields names, ast_name attribute, span place);

void check_base_specifier(syntax *s, ast_name word);

/* Angle brackets: angles.c */

/* After a `<`: how much is left of a template's arguments, or 0 if it does not open any. */
size_t angle_arguments_left(const syntax *s, bool follows_name, bool is_in_expression);

/* Comments: comments.c */

/* Once the file is read, `comment` gets those above `place` and beside it, without markers. */
void want_comment(syntax *s, const char **comment, span place);
void attach_comments(syntax *s);

/* Common mistakes: mistakes.c */

/* Returns whether it stands for a blank, so that the rest of the line can still be read. */
bool report_stray_character(syntax *s, span place);
void report_directive(syntax *s, span place);
void report_braces(syntax *s, span whole, const char *head, span body);
void report_pasted_typedef(syntax *s, span whole, ast_name tag, ast_name alias, span body);
void report_typed_constant(syntax *s, span type, const char *name, bool is_extern);

/* What the grammar would have taken in place of the latest token. */
typedef struct expectation {
    const char *words;
    bool semicolon, name, expression;
} expectation;

void report_unexpected(syntax *s, expectation wanted);

#endif
