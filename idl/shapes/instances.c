/*
 * Lists the instances of described templates that a file leads to. C++ lets generated code reach a
 * private member only one instance at a time, and a class is known as a dynamic type only then.
 */
#include "shapes/shapes.h"

#include "model/spelling.h"

/* A template that leads to ever new instances of itself is left to the C++ compiler to refuse. */
enum { MOST_INSTANCE_DEPTH = 16, MOST_INSTANCES = 4096 };

static bool type_has_parameter(const type *t);

static bool value_has_parameter(const expression *e)
{
    return e != NULL && (e->variable != NULL || type_has_parameter(e->subject) ||
                         value_has_parameter(e->condition) || value_has_parameter(e->left) ||
                         value_has_parameter(e->right));
}

static bool type_has_parameter(const type *t)
{
    if (t == NULL)
        return false;
    for (size_t i = 0; i < t->template_arguments.count; i++)
        if (value_has_parameter(t->template_arguments.items[i]))
            return true;
    return (t->named != NULL && t->named->is_parameter) || value_has_parameter(t->length) ||
           type_has_parameter(t->inner);
}

static void add_instances_in_record(lowering *l, const type *instance, int depth);

static void add_instances_in(lowering *l, const type *t, int depth)
{
    if (t == NULL || depth > MOST_INSTANCE_DEPTH || !has_few_parts(t))
        return;
    type bare = *underlying(t);
    bare.qualifiers = 0;
    add_instances_in(l, bare.inner, depth);
    for (size_t i = 0; form_of(t) != STANDARD_NONE && i < bare.template_arguments.count; i++)
        add_instances_in(l, bare.template_arguments.items[i]->subject, depth);
    if (record_of(t) == NULL || bare.template_arguments.count == 0 || type_has_parameter(&bare) ||
        l->unit->instances.count == MOST_INSTANCES ||
        dictionary_add(l->memory, &l->unit->instances, spell_type(l->program, &bare), l) != NULL)
        return;
    const type *instance = arena_copy(l->memory, &bare, sizeof bare);
    APPEND(l->memory, l->unit->instances, instance);
    add_instances_in_record(l, instance, depth + 1);
}

static void add_instances_in_shape(lowering *l, const shape *s, const type *instance, int depth)
{
    if (s == NULL)
        return;
    if (s->kind == SHAPE_RECORD || s->kind == SHAPE_DEDUCED)
        add_instances_in(l, instantiate(l, s->type, instance), depth);
    add_instances_in_shape(l, s->inner, instance, depth);
    add_instances_in_shape(l, s->otherwise, instance, depth);
}

static void add_instances_in_record(lowering *l, const type *instance, int depth)
{
    const symbol *owner = symbol_of(instance->named);
    const types ancestors = owner->declared.record->ancestors;
    for (size_t i = 0; i < ancestors.count; i++)
        add_instances_in(l, instantiate(l, ancestors.items[i], instance), depth);
    for (size_t i = 0; i < owner->drafts.count; i++)
        add_instances_in_shape(l, owner->drafts.items[i]->field.shape, instance, depth);
}

void list_instances(lowering *l, const symbol *owner)
{
    add_instances_in_record(l, owner->declared.record->self->type, 0);
}

void name_instance(lowering *l, const ast_type *written)
{
    const type *t = lower_base_type(&(scope){.l = l}, written, false);
    if (t != NULL && l->log->count == 0)
        add_instances_in(l, t, 0);
}
