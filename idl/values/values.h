/* Builds the expressions of the model from parts whose names and types are already resolved. */
#ifndef IDL_VALUES_H
#define IDL_VALUES_H

#include "names/names.h"

/* nodes.c */

/* `e` in the arena. It is constant if its operands are. */
const expression *new_node(lowering *l, expression e);
const expression *new_known(lowering *l, value_kind value, int64_t bits);
const expression *with_c_type(lowering *l, const expression *e, c_type t);
bool is_known(const expression *e);
bool is_negative(const expression *e);
const expression *new_integer(lowering *l, int64_t value);

/* literals.c */

const expression *lower_literal(lowering *l, ast_name written);
bool is_literal_name(const char *name);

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

/* templates.c */

const type *qualified(lowering *l, const type *t, unsigned qualifiers);

/* The type of a member of `instance`, with a template's arguments in place of its parameters. */
const type *instantiate(lowering *l, const type *t, const type *instance);

/* variables.c */

const expression *new_variable(lowering *l, const variable *v);
const expression *new_global(lowering *l, const declaration *global);
const expression *new_member(lowering *l, const expression *whole, const field *member);
const expression *new_element(lowering *l, const expression *array, const expression *index);
const expression *new_target(lowering *l, const expression *pointer, const expression *index);

/* conversions.c */

typedef struct operand_places {
    span left, right;
} operand_places;

bool is_address(const expression *e);

/* "a pointer", for messages. */
const char *describe_value(const expression *e);

/* `e` as another kind of value. `place` is where it is written. */
const expression *convert(const scope *in, const expression *e, value_kind to, span place);
const expression *as_pointer(const scope *in, const expression *e, span place);

/* `e` as the value of a parameter whose type `wanted` is a number. */
const expression *convert_argument(const scope *in, const expression *e, const type *wanted,
                                   span place);

/* arithmetic.c */

const expression *apply_unary(const scope *in, operation op, const expression *operand, span place);
const expression *apply_binary(const scope *in, operation op, const expression *left,
                               const expression *right, operand_places at);
const expression *apply_conditional(const scope *in, const expression *condition,
                                    const expression *left, const expression *right,
                                    operand_places at);

#endif
