/* Declares names, looks them up, and guesses what an unknown one was meant to be. */
#ifndef IDL_NAMES_H
#define IDL_NAMES_H

#include "names/lowering.h"

/* scopes.c */

symbol *symbol_of(const declaration *declared);
draft *draft_of(const field *member);
void report_duplicate(lowering *l, ast_name name, span earlier);
bool add_field_name(lowering *l, field *member);
const field *find_member(const lowering *l, const group *fields, const char *name);
const field *find_field(const scope *in, const char *name);
const variable *find_variable(const scope *in, const char *name);

/* The type that a template's parameter names, or in a base's description also its number. */
const expression *find_template_argument(const scope *in, const char *name);

/* standard.c */

/* A template takes `n_held` types, and then at most `n_more` arguments: a number, if `counts`. */
typedef struct standard_type {
    const char *name;
    standard_form form;
    bool counts;
    size_t n_held, n_more;
} standard_type;

const standard_type *find_standard(const char *name);
const symbol *standard_symbol(lowering *l, const standard_type *facts);

/* Has the file's header include the descriptions that the C++ compiler deduces. */
void need_deduction(lowering *l);
void report_unsupported_standard(const lowering *l, const ast_type *written);

/* builtins.c */

symbol *find_builtin(lowering *l, const char *name);
const char *builtin_name(size_t index);
symbol *builtin_of_words(lowering *l, const ast_type *written);
const type *named_type(lowering *l, const symbol *named);

/* names.c */

typedef enum name_role { NAMES_FIELD, NAMES_LOCAL, NAMES_GLOBAL } name_role;

const char *why_reserved(const char *name, name_role role, bool is_extern);
bool check_name(lowering *l, ast_name name, name_role role, bool is_extern);
symbol *declare(lowering *l, const ast_item *item, declaration_kind kind);
symbol *find_symbol(lowering *l, const char *name);

/* suggestions.c */

void report_own_struct(const lowering *l, ast_name name);
void report_unknown_name(const scope *in, ast_name name);
void report_unknown_member(lowering *l, const group *fields, ast_name name, span whole);
void report_unknown_type(const scope *in, const ast_type *written);
const draft *misspelt_count(const lowering *l, const group *fields, const char *name);
void report_missing_extent(const scope *in, const draft *member, size_t at_level);
void report_bare_pointer(const lowering *l, const draft *member);

#endif
