/*
 * The state of lowering, which turns a file's syntax tree into the model and checks it on the way.
 * driver/lower.c has the steps.
 *
 * A function that returns NULL or false has reported why, or met something that already was
 * reported. Its callers then say nothing more, so that one mistake gives one error.
 */
#ifndef IDL_LOWERING_H
#define IDL_LOWERING_H

#include "base/diagnostics.h"
#include "model/model.h"
#include "syntax/ast.h"

typedef enum progress { UNRESOLVED, RESOLVING, RESOLVED, BROKEN } progress;

typedef struct symbol symbol;
typedef struct draft draft;

/* A struct within another's shape, with the arguments that it is given there. */
typedef struct record_use {
    symbol *user;
    shape *shape;
    expressions arguments;
    span place;
} record_use;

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
    LIST(const record_use *) users;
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
    /* It takes no extent; it is part of the base type, as the pointer of a std::unique_ptr is. */
    bool is_single, is_in_base;
} level;

typedef LIST(level) levels;

typedef struct attributes {
    const ast_attribute *in, *out, *scratch, *host, *raw, *guard, *used, *as, *functions;
} attributes;

/* A field, and what only lowering needs to know of it. */
struct draft {
    field field;
    const ast_field *syntax; /* NULL for a count that was declared by being named */
    attributes given;
    levels levels;
    const type *base; /* what lies beyond the last level */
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
    LIST(const record_use *) uses_to_supply;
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
    const type *inherited_from; /* the base whose description is being read for the record */
    bool is_unevaluated;
} scope;

#endif
