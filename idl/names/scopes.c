/* Looks up the names within a struct: its fields, its parameters and the indices of an extent. */
#include "names/names.h"

symbol *symbol_of(const declaration *declared)
{
    return (symbol *)(uintptr_t)declared;
}

draft *draft_of(const field *member)
{
    return (draft *)(uintptr_t)member;
}

void report_duplicate(lowering *l, ast_name name, span earlier)
{
    report(l->log, name.place, "'%s' is already declared, %s", name.text,
           describe_place(l->log, earlier, name.place));
    advise(l->log, "rename or remove one of them");
}

/* The members of an anonymous union are named as if they stood beside it. */
static const group *naming_group(const group *fields)
{
    while (fields->holder != NULL && fields->holder->name == NULL)
        fields = fields->holder->parent;
    return fields;
}

bool add_field_name(lowering *l, field *member)
{
    const field *earlier =
        dictionary_add(l->memory, &naming_group(member->parent)->fields, member->name, member);
    if (earlier != NULL)
        report_duplicate(l, (ast_name){member->name, member->place}, earlier->place);
    return earlier == NULL;
}

const field *find_member(const lowering *l, const group *fields, const char *name)
{
    return dictionary_find(l->memory, &naming_group(fields)->fields, name);
}

const field *find_field(const scope *in, const char *name)
{
    for (const group *fields = in->group; fields != NULL;
         fields = fields->holder != NULL ? fields->holder->parent : NULL) {
        const field *found = find_member(in->l, fields, name);
        if (found != NULL)
            return found;
    }
    return NULL;
}

static const variable *find_among(variables list, const char *name)
{
    for (size_t i = 0; i < list.count; i++)
        if (equal(list.items[i]->name, name))
            return list.items[i];
    return NULL;
}

const variable *find_variable(const scope *in, const char *name)
{
    const variable *found = find_among(in->indices, name);
    if (found != NULL || in->owner == NULL)
        return found;
    found = find_among(in->owner->declared.record->parameters, name);
    return found != NULL || in->inherited_from != NULL
               ? found
               : find_among(in->owner->declared.record->template_parameters, name);
}

const expression *find_template_argument(const scope *in, const char *name)
{
    if (in->owner == NULL)
        return NULL;
    const type *base = in->inherited_from;
    const record *r = base != NULL ? base->named->record : in->owner->declared.record;
    for (size_t i = 0; i < r->template_parameters.count; i++) {
        const variable *parameter = r->template_parameters.items[i];
        if (!equal(parameter->name, name))
            continue;
        if (base != NULL)
            return base->template_arguments.items[i];
        if (parameter->kind == VARIABLE_TYPE_PARAMETER)
            return NEW(in->l->memory, expression, EXPRESSION_TYPE, .subject = parameter->type);
    }
    return NULL;
}
