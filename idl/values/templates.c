/* Puts a template's arguments in place of its parameters, in types and constants. */
#include "values/values.h"

static const expression *instantiate_value(lowering *l, const expression *e, const type *instance)
{
    if (e == NULL)
        return NULL;
    const variables parameters = instance->named->record->template_parameters;
    for (size_t i = 0; i < parameters.count; i++)
        if (e->variable == parameters.items[i])
            return instance->template_arguments.items[i];

    expression *copy = arena_copy(l->memory, e, sizeof *e);
    copy->condition = instantiate_value(l, e->condition, instance);
    copy->left = instantiate_value(l, e->left, instance);
    copy->right = instantiate_value(l, e->right, instance);
    copy->subject = instantiate(l, e->subject, instance);
    return copy;
}

const type *qualified(lowering *l, const type *t, unsigned qualifiers)
{
    type *copy = arena_copy(l->memory, t, sizeof *t);
    copy->qualifiers |= qualifiers;
    return copy;
}

const type *instantiate(lowering *l, const type *t, const type *instance)
{
    if (t == NULL || instance->template_arguments.count == 0)
        return t;
    const variables parameters = instance->named->record->template_parameters;
    for (size_t i = 0; i < parameters.count && t->kind == TYPE_NAMED; i++)
        if (parameters.items[i]->kind == VARIABLE_TYPE_PARAMETER &&
            parameters.items[i]->type->named == t->named)
            return qualified(l, instance->template_arguments.items[i]->subject, t->qualifiers);

    type *copy = arena_copy(l->memory, t, sizeof *t);
    copy->spelled_as = instantiate(l, t->spelled_as, instance);
    copy->inner = instantiate(l, t->inner, instance);
    copy->length = instantiate_value(l, t->length, instance);
    copy->template_arguments = (expressions){0};
    for (size_t i = 0; i < t->template_arguments.count; i++)
        APPEND(l->memory, copy->template_arguments,
               instantiate_value(l, t->template_arguments.items[i], instance));
    return copy;
}
