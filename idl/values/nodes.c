/* Makes the nodes of expressions that are numbers or operators, and says what is known of one. */
#include "values/values.h"

const expression *new_node(lowering *l, expression e)
{
    e.is_constant = e.value != VALUE_FLOATING && e.left->is_constant &&
                    (e.right == NULL || e.right->is_constant) &&
                    (e.condition == NULL || e.condition->is_constant);
    return arena_copy(l->memory, &e, sizeof e);
}

const expression *new_known(lowering *l, value_kind value, int64_t bits)
{
    return NEW(l->memory, expression, EXPRESSION_INTEGER, value, .is_constant = true,
               .integer = bits);
}

bool is_known(const expression *e)
{
    return e->kind == EXPRESSION_INTEGER;
}

bool is_negative(const expression *e)
{
    return is_known(e) && e->value == VALUE_SIGNED && e->integer < 0;
}

const expression *with_c_type(lowering *l, const expression *e, c_type t)
{
    if (e == NULL)
        return NULL;
    expression *copy = arena_copy(l->memory, e, sizeof *e);
    copy->c_type = t;
    return copy;
}

const expression *new_integer(lowering *l, int64_t value)
{
    return NEW(l->memory, expression, EXPRESSION_INTEGER, VALUE_SIGNED, .is_constant = true,
               .integer = value);
}
