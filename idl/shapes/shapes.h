/* Works out what a transfer does with each field, once all types are known. */
#ifndef IDL_SHAPES_H
#define IDL_SHAPES_H

#include "resolve/resolve.h"

/* checks.c */

bool leads_to_pointers(const shape *s);
bool check_attributes_apply(const lowering *l, const draft *member);
bool check_shape(const lowering *l, const draft *member);
bool check_not_bytes(const lowering *l, const shape *array, const ast_expression *written);

/* inputs.c */

/* Makes an input of each part of a parameter that `e` reads. */
void need_inputs(lowering *l, symbol *owner, const expression *e, span place);
void pass_inputs(lowering *l);

/* shapes.c */

void lower_shapes(lowering *l, symbol *owner);

/* instances.c */

/* Both add to the unit's instances: those that a record leads to, and `extern Buffer<float>;`. */
void list_instances(lowering *l, const symbol *owner);
void name_instance(lowering *l, const ast_type *written);

/* cycles.c */

void check_bare_pointers(lowering *l);

/* columns.c */

/* For a struct with an attribute, in a program without errors. */
void plan_columns(lowering *l, symbol *root);

#endif
