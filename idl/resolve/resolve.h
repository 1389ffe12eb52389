/*
 * Resolves declarations, types and expressions. They call each other in a circle, as the grammar
 * does: a type has lengths, which may take the size of a type, which may not be resolved yet.
 */
#ifndef IDL_RESOLVE_H
#define IDL_RESOLVE_H

#include "values/values.h"

/* attributes.c */

bool read_attributes(lowering *l, draft *member);

/* indices.c */

/* Turns each `name <` of a declarator that is no index into a comparison. */
bool settle_indices(const scope *in, const ast_field *written);

/* The declarator's first extent with an index of that name, or NULL. */
const ast_extent *find_index(const ast_field *written, const char *name);

/* declarations.c */

/* Resolves `needed` if it has not been, for the sake of what stands at `place`. */
bool require(lowering *l, symbol *needed, span place);

/* fields.c */

bool resolve_record(lowering *l, symbol *owner);

/* types.c */

const type *lower_base_type(const scope *in, const ast_type *written, bool may_be_unknown);
const type *lower_declarator(const scope *in, const ast_field *written, const type *base,
                             levels *steps);
void report_argument_count(lowering *l, const ast_type *written, size_t wanted);
const ast_type *as_type(const scope *in, const ast_expression *written);
bool require_complete(lowering *l, const type *t, span place);

/* expressions.c */

const expression *lower_expression(const scope *in, const ast_expression *written);
const expression *lower_integer(const scope *in, const ast_expression *written, const char *what);
const expression *lower_constant(const scope *in, const ast_expression *written, const char *what);
/* A constant in which `~0u` is a large number, and not -1. */
const expression *lower_mask(const scope *in, const ast_expression *written, const char *what);
const expression *lower_condition(const scope *in, const ast_expression *written);

#endif
