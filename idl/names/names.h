/*
 * Lowering turns one file's syntax tree into the model, and checks it on the way:
 *
 *   1. Every name is declared (names.c).
 *   2. Each declaration is resolved, after those that it needs. For a struct that means its fields'
 *      C types and attributes (declarations.c, fields.c, types.c, attributes.c).
 *   3. With every type known, each field gets its shape (shapes.c, extents.c, checks.c).
 *   4. What takes the whole file is settled last (inputs.c, cycles.c).
 *
 * A function that returns NULL or false has reported why, or met something that already was
 * reported. Its callers then say nothing more, so that one mistake gives one error.
 */
#ifndef IDL_LOWER_H
#define IDL_LOWER_H

#include "base/diagnostics.h"
#include "model/model.h"
#include "syntax/ast.h"

typedef enum progress { UNRESOLVED, RESOLVING, RESOLVED, BROKEN } progress;

typedef struct symbol symbol;
typedef struct draft draft;

/* A struct within another's shape, with the arguments that it is given there. */
typedef struct use {
    symbol *user;
    shape *shape;
    expressions arguments;
    span place;
} use;

/* A declaration, and what only lowering needs to know of it. */
struct symbol {
    declaration declared;
    const ast_item *syntax;
    const unit *unit;
    progress progress;
    int depth;
    symbol *enumeration;       /* that an enumerator is part of */
    const expression *meaning; /* of a constant's name */

    LIST(draft *) drafts; /* all of a record's fields, outer ones first */
    bool holds_pointers, holds_host_fields;
    bool is_incomplete; /* a field has no shape, so `leads_to` may lack something */
    LIST(const use *) users;
    LIST(symbol *) leads_to;
    /* For cycles.c. */
    size_t order, lowest;
    const symbol *component;
};

typedef enum level_kind { LEVEL_INLINE, LEVEL_FLEXIBLE, LEVEL_POINTER, LEVEL_FUNCTION } level_kind;

/* One step from a declarator's name towards its base type, with the extents that belong to it. */
typedef struct level {
    level_kind kind;
    const ast_layer *layer;
    const ast_extent *extents;
    size_t n_extents;
    unsigned qualifiers;
    const type *type;
} level;

typedef LIST(level) levels;

typedef struct attributes {
    const ast_attribute *in, *out, *scratch, *host, *raw, *guard, *used, *as;
} attributes;

/* A field, and what only lowering needs to know of it. */
struct draft {
    field field;
    const ast_field *syntax; /* NULL for a count that was declared by being named */
    attributes given;
    levels levels;
    const type *base;
    bool is_laid_out, is_broken;
};

/* A pointer in an extern struct that has no extent, and so must lead back to that struct. */
typedef struct bare_pointer {
    symbol *owner, *target;
    const draft *member;
} bare_pointer;

typedef struct lowering {
    arena *memory;
    diagnostics *log;
    program *program;
    unit *unit;
    LIST(symbol *) symbols;
    LIST(bare_pointer) bare_pointers;
    LIST(const use *) uses_to_supply;
    symbol *resolving;
    int depth; /* of require within require */
    /* Scopes in the dictionary. */
    char globals, builtins;
} lowering;

/* What the names in an expression can mean. */
typedef struct scope {
    lowering *l;
    symbol *owner;      /* the record, if any */
    const group *group; /* whose fields are nearest */
    variables indices;
    size_t hidden_indices; /* how many more follow those, to the right of this place */
    const expression *it;
    bool is_unevaluated;
} scope;

void lower_unit(lowering *l, unit *current, ast_items items);

/* names.c */

typedef enum name_role { NAMES_FIELD, NAMES_LOCAL, NAMES_GLOBAL } name_role;

bool check_name(lowering *l, ast_name name, name_role role, bool is_extern);
symbol *declare(lowering *l, const ast_item *item, declaration_kind kind);
symbol *find_symbol(lowering *l, const char *name);
symbol *symbol_of(const declaration *declared);
draft *draft_of(const field *member);
bool add_field_name(lowering *l, field *member);
const field *find_member(const lowering *l, const group *fields, const char *name);
const field *find_field(const scope *in, const char *name);
const variable *find_variable(const scope *in, const char *name);
void report_duplicate(lowering *l, ast_name name, span earlier);

/* suggestions.c */

void report_own_struct(const lowering *l, ast_name name);
void report_unknown_name(const scope *in, ast_name name);
void report_unknown_member(lowering *l, const group *fields, ast_name name, span whole);
void report_unknown_type(const scope *in, const ast_type *written);
const draft *misspelt_count(const lowering *l, const group *fields, const char *name);
void report_missing_extent(const scope *in, const draft *member, size_t at_level);
void report_bare_pointer(const lowering *l, const draft *member);

/* builtins.c */

symbol *find_builtin(lowering *l, const char *name);
const char *builtin_name(size_t index);
symbol *builtin_of_words(lowering *l, const ast_type *written);
const type *named_type(lowering *l, const symbol *named);

/* declarations.c */

/* Resolves `needed` if it has not been, for the sake of what stands at `place`. */
bool require(lowering *l, symbol *needed, span place);

/* fields.c */

bool resolve_record(lowering *l, symbol *owner);

/* attributes.c */

bool read_attributes(lowering *l, draft *member);

/* types.c */

const type *lower_base_type(const scope *in, const ast_type *written, bool may_be_unknown);
const type *lower_declarator(const scope *in, const ast_field *written, const type *base,
                             levels *steps);
void report_argument_count(lowering *l, const ast_type *written, size_t wanted);
const ast_type *as_type(const scope *in, const ast_expression *written);
bool require_complete(lowering *l, const type *t, span place);
bool is_string_extent(const ast_extent *extent);
value_kind value_of(const type *t);
bool has_pointer(const type *t);

/* The type of a member of `instance`, with a template's arguments in place of its parameters. */
const type *instantiate(lowering *l, const type *t, const type *instance);

/* indices.c */

/* Turns each `name <` of a declarator that is no index into a comparison. */
bool settle_indices(const scope *in, const ast_field *written);

/* The declarator's first extent with an index of that name, or NULL. */
const ast_extent *find_index(const ast_field *written, const char *name);

/* expressions.c */

const expression *lower_expression(const scope *in, const ast_expression *written);
const expression *lower_integer(const scope *in, const ast_expression *written, const char *what);
const expression *lower_constant(const scope *in, const ast_expression *written, const char *what);
/* A constant in which `~0u` is a large number, and not -1. */
const expression *lower_mask(const scope *in, const ast_expression *written, const char *what);
const expression *lower_condition(const scope *in, const ast_expression *written);

const expression *new_variable(lowering *l, const variable *v);
const expression *new_member(lowering *l, const expression *whole, const field *member);
const expression *new_element(lowering *l, const expression *array, const expression *index);
const expression *new_target(lowering *l, const expression *pointer, const expression *index);

/* literals.c */

const expression *lower_literal(lowering *l, ast_name written);
bool is_literal_name(const char *name);
const expression *new_integer(lowering *l, int64_t value);

/* conversions.c */

typedef struct operand_places {
    span left, right;
} operand_places;

/* `e` in the arena. It is constant if its operands are. */
const expression *new_node(lowering *l, expression e);
const expression *new_known(lowering *l, value_kind value, int64_t bits);
const expression *with_c_type(lowering *l, const expression *e, c_type t);
bool is_known(const expression *e);
bool is_negative(const expression *e);
bool is_address(const expression *e);

/* "a pointer", for messages. */
const char *describe_value(const expression *e);

/* `e` as another kind of value. `place` is where it is written. */
const expression *convert(const scope *in, const expression *e, value_kind to, span place);
const expression *as_pointer(const scope *in, const expression *e, span place);

/* `e` as the value of a parameter whose type `wanted` is a number. */
const expression *convert_argument(const scope *in, const expression *e, const type *wanted,
                                   span place);

/* promotions.c */

/* `width` is that of a bit-field, or NULL. */
c_type promoted_type(lowering *l, const type *t, const expression *width);
c_type common_type(lowering *l, c_type left, c_type right);

/* Whether converting `e` to the type `to` can give another number than `e` holds now. */
bool may_wrap(const expression *e, c_type to);

/* The rest take NULL, and return it. */

/* The integer `e`, converted to `to` as C would. */
const expression *wrap(lowering *l, const expression *e, c_type to, purpose why);

/* The integer `e`, ready to be an operand of an operator that works in `to`. */
const expression *widen(lowering *l, const expression *e, c_type to, purpose why);

/* Any number, converted to `to` as C would, as a VALUE_FLOATING or a VALUE_EXACT. */
const expression *wrap_real(lowering *l, const expression *e, c_type to, value_kind value);

/* The integer `e`, converted as an argument to a parameter of the built-in type `t`. */
const expression *narrow(lowering *l, const expression *e, const type *t);

/* arithmetic.c */

const expression *apply_unary(const scope *in, operation op, const expression *operand, span place);
const expression *apply_binary(const scope *in, operation op, const expression *left,
                               const expression *right, operand_places at);
const expression *apply_conditional(const scope *in, const expression *condition,
                                    const expression *left, const expression *right,
                                    operand_places at);

/* shapes.c */

void lower_shapes(lowering *l, symbol *owner);

/* checks.c */

bool leads_to_pointers(const shape *s);
bool check_attributes_apply(const lowering *l, const draft *member);
bool check_shape(const lowering *l, const draft *member);
bool check_not_bytes(const lowering *l, const shape *array, const ast_expression *written);

/* inputs.c */

/* Makes an input of each part of a parameter that `e` reads. */
void need_inputs(lowering *l, symbol *owner, const expression *e, span place);
void pass_inputs(lowering *l);

/* columns.c */

/* For a struct with an attribute, in a program without errors. */
void plan_columns(lowering *l, symbol *root);

/* cycles.c */

void check_bare_pointers(lowering *l);

#endif
