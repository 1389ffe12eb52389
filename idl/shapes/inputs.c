/*
 * Parameters become inputs: the numbers that a record's expressions read from them, or that it
 * hands on to a record that does. So nothing else in a struct parameter, such as its padding or
 * its pointers, can make two equal arguments differ.
 */
#include "shapes/shapes.h"

#include "base/bounds.h"

/* `place`, with a fresh index for each subscript that is not constant. */
static const expression *generalise(lowering *l, const expression *place, input *into)
{
    if (place->kind == EXPRESSION_VARIABLE)
        return place;
    const expression *whole = generalise(l, place->left, into);
    if (place->kind == EXPRESSION_MEMBER)
        return new_member(l, whole, place->field);
    if (place->right->kind == EXPRESSION_INTEGER)
        return new_element(l, whole, place->right);

    const variable *index = NEW(l->memory, variable, .kind = VARIABLE_INDEX, .name = "k");
    APPEND(l->memory, into->indices, index);
    APPEND(l->memory, into->lengths, underlying(whole->type)->length);
    return new_element(l, whole, new_variable(l, index));
}

static void add_input(lowering *l, symbol *owner, const expression *place, span at)
{
    record *r = owner->declared.record;
    const char *key = input_key(l->memory, place);
    if (dictionary_find(l->memory, &r->inputs, key) != NULL)
        return;
    if (r->inputs.count == MAX_INPUTS) {
        report(l->log, at, "'%s' reads too many parts of its parameters; the limit is %d",
               owner->declared.name, MAX_INPUTS);
        return;
    }

    input *added = NEW(l->memory, input, .name = as_identifier(l->memory, key));
    added->place = generalise(l, place, added);
    while ((place->kind != EXPRESSION_VARIABLE && program_uses_name(l->program, added->name)) ||
           dictionary_add(l->memory, &r->parameters, added->name, added) != NULL)
        added->name = format(l->memory, "%s_", added->name);
    dictionary_add(l->memory, &r->inputs, key, added);
    APPEND(l->memory, r->inputs, added);
    for (size_t i = 0; i < owner->users.count; i++)
        APPEND(l->memory, l->uses_to_supply, owner->users.items[i]);
}

void need_inputs(lowering *l, symbol *owner, const expression *e, span place)
{
    if (e == NULL)
        return;
    const variable *root = place_root(e)->variable;
    if (root != NULL && root->kind == VARIABLE_PARAMETER) {
        add_input(l, owner, e, place);
        for (; e->kind != EXPRESSION_VARIABLE; e = e->left)
            need_inputs(l, owner, e->right, place);
        return;
    }
    need_inputs(l, owner, e->condition, place);
    need_inputs(l, owner, e->left, place);
    need_inputs(l, owner, e->right, place);
}

/* The part of an argument that `place` is of the matching parameter. */
static const expression *supply(lowering *l, const record_use *usage, const expression *place)
{
    if (place->kind == EXPRESSION_MEMBER)
        return new_member(l, supply(l, usage, place->left), place->field);
    if (place->kind == EXPRESSION_ELEMENT)
        return new_element(l, supply(l, usage, place->left), place->right);
    size_t position = 0;
    while (usage->shape->record->parameters.items[position] != place->variable)
        position++;
    return usage->arguments.items[position];
}

void pass_inputs(lowering *l)
{
    while (l->uses_to_supply.count > 0) {
        const record_use *usage = l->uses_to_supply.items[--l->uses_to_supply.count];
        const record *used = usage->shape->record;
        while (usage->shape->inputs.count < used->inputs.count) {
            const expression *value =
                supply(l, usage, used->inputs.items[usage->shape->inputs.count]->place);
            APPEND(l->memory, usage->shape->inputs, value);
            need_inputs(l, usage->user, value, usage->place);
        }
    }
}
