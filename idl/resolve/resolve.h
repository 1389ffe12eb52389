/*
 * Resolves declarations, types and expressions. They call each other in a circle, as the grammar
 * does: a type has lengths, which may take the size of a type, which may not be resolved yet.
 */
#ifndef IDL_RESOLVE_H
#define IDL_RESOLVE_H

#include "values/values.h"

/* attributes.c */

bool read_attributes(lowering *l, draft *member);

/* arguments.c */

bool is_type_parameter(const ast_field *written);
const type *lower_standard_type(const scope *in, const ast_type *written,
                                const standard_type *facts);

/* Gives `result`, which may be no template, its compile-time arguments. */
bool lower_template_arguments(const scope *in, const ast_type *written, type *result);
void report_argument_count(lowering *l, const ast_type *written, size_t wanted);

/* Where `written` names what its containers hold in the end, with that struct's arguments. */
const ast_type *innermost_written(const lowering *l, const ast_type *written);

/* bases.c */

/* Fills in the record's bases, ancestors and inherited methods. */
bool resolve_bases(const scope *in);

/* Whether the line is `virtual name;`, and adds such a line's method. */
bool is_method(const ast_field *written);
bool declare_method(const scope *in, const ast_field *written, bool is_in_body);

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

/* The same for a field. Pointers and arrays within `base` become levels too, and are taken off it.
 */
const type *lower_field_type(const scope *in, const ast_field *written, const type **base,
                             levels *steps);
const ast_type *as_type(const scope *in, const ast_expression *written);
bool require_complete(lowering *l, const type *t, span place);

/* expressions.c */

/* Whether a type with a template's arguments put in is within MAX_EXPRESSION_PARTS. */
bool has_few_parts(const type *t);

const expression *lower_expression(const scope *in, const ast_expression *written);
const expression *lower_integer(const scope *in, const ast_expression *written, const char *what);
const expression *lower_constant(const scope *in, const ast_expression *written, const char *what);
/* A constant in which `~0u` is a large number, and not -1. */
const expression *lower_mask(const scope *in, const ast_expression *written, const char *what);
const expression *lower_condition(const scope *in, const ast_expression *written);

#endif
