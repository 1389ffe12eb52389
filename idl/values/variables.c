/* Makes the expressions that read memory: variables, and their members, elements and targets. */
#include "values/values.h"

static const expression *new_place(lowering *l, expression place)
{
    place.value = value_of(place.type);
    place.c_type = promoted_type(l, place.type, place.field != NULL ? place.field->width : NULL);
    if (place.value == VALUE_UNSIGNED && place.c_type.rank < RANK_LONG)
        place.value = VALUE_SIGNED; /* a narrow bit-field */
    place.is_raw |= place.left != NULL && place.left->is_raw;
    return arena_copy(l->memory, &place, sizeof place);
}

const expression *new_variable(lowering *l, const variable *v)
{
    if (v->kind == VARIABLE_TYPE_PARAMETER)
        return NEW(l->memory, expression, EXPRESSION_TYPE, .subject = v->type);
    const bool is_constant = v->kind == VARIABLE_TEMPLATE_PARAMETER;
    if (is_constant || v->kind == VARIABLE_INDEX)
        return NEW(l->memory, expression, EXPRESSION_VARIABLE, VALUE_SIGNED,
                   .is_constant = is_constant, .variable = v,
                   .c_type = is_constant ? promoted_type(l, v->type, NULL) : (c_type){RANK_INT});
    return new_place(l, (expression){EXPRESSION_VARIABLE, .type = v->type, .variable = v});
}

const expression *new_global(lowering *l, const declaration *global)
{
    return new_place(l, (expression){EXPRESSION_SYMBOL, .type = global->type, .symbol = global});
}

const expression *new_member(lowering *l, const expression *whole, const field *member)
{
    const expression *instance = whole;
    while (instance->type->kind == TYPE_GROUP)
        instance = instance->left;
    return new_place(
        l, (expression){EXPRESSION_MEMBER,
                        .type = instantiate(l, member->type, underlying(instance->type)),
                        .is_raw = member->treatment == TREAT_RAW, .field = member, .left = whole});
}

const expression *new_element(lowering *l, const expression *array, const expression *index)
{
    return new_place(l, (expression){EXPRESSION_ELEMENT, .type = underlying(array->type)->inner,
                                     .left = array, .right = index});
}

const expression *new_target(lowering *l, const expression *pointer, const expression *index)
{
    return new_place(l, (expression){EXPRESSION_TARGET, .type = underlying(pointer->type)->inner,
                                     .left = pointer, .right = index});
}
