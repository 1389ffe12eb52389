/*
 * What C++ output says about a class beside its spans and its walker: how to reach its members, and
 * its bases and virtual methods. cudagen_members.hpp and cudagen_classes.hpp have the macros.
 */
#include "emit/emit.h"

typedef LIST(const field *) field_list;

static void add_exposed(arena *memory, const group *fields, field_list *list)
{
    for (size_t i = 0; i < fields->fields.count; i++) {
        const field *member = fields->fields.items[i];
        if (is_anonymous(member))
            add_exposed(memory, member->type->group, list);
        else if (is_exposed(member))
            APPEND(memory, *list, member);
    }
}

static field_list exposed_fields(const generator *g, const record *r)
{
    field_list list = {0};
    add_exposed(g->memory, &r->body, &list);
    return list;
}

void emit_exposed_types(const generator *g, strings *lines)
{
    for (size_t i = 0; i < g->unit->declarations.count && g->is_cpp; i++) {
        const declaration *declared = g->unit->declarations.items[i];
        if (declared->alias != NULL)
            ADD(g, *lines, "CUDAGEN_EXPOSE_TYPE(%s, ::%s)", declared->alias, declared->name);
        if (declared->is_raw)
            ADD(g, *lines, "CUDAGEN_EXPOSE_RAW(%s)",
                spell_type(g->program, &(type){TYPE_NAMED, .named = declared}));
    }
}

static bool has_single_inheritance(const record *r)
{
    for (size_t i = 0; i < r->ancestors.count; i++)
        if (r->ancestors.items[i]->named->record->bases.count > 1)
            return false;
    return r->bases.count <= 1 && r->bases.count <= r->ancestors.count;
}

/* Where the member before a reference ends, for nvcc. NULL if the reference need not follow that.
 */
static const char *end_before(const generator *g, const char *owner, const field *reference)
{
    const record *r = reference->parent->record;
    const field *before =
        reference->position > 0 ? r->body.fields.items[reference->position - 1] : NULL;
    const bool starts_class =
        before == NULL ? r->bases.count > 0 : before->inherited_from != reference->inherited_from;
    if (r->hides_rest || (starts_class && !has_single_inheritance(r)) ||
        (before != NULL && !is_exposed(before)))
        return NULL;

    const char *end = FORMAT(g, "cudagen_detail::start_of_fields<%s>", owner);
    if (before != NULL && before->type->is_reference) {
        if ((end = end_before(g, owner, before)) == NULL)
            return NULL;
        return starts_class ? NULL : FORMAT(g, "cudagen_detail::after_reference(%s)", end);
    }
    if (before != NULL)
        end = FORMAT(g, "__builtin_offsetof(%s, %s) + sizeof(%s::%s)", owner, before->name, owner,
                     before->name);
    /* An over-aligned base may end in more padding than a pointer needs. */
    return starts_class
               ? FORMAT(g, "alignof(%s) > sizeof(void *) ? cudagen_detail::unknown_offset : %s",
                        owner, end)
               : end;
}

static const char *after_argument(const generator *g, const char *owner, const field *reference)
{
    const char *end = end_before(g, owner, reference);
    return FORMAT(g, "(%s)", end != NULL ? end : "cudagen_detail::unknown_offset");
}

const char *exposure_of(const generator *g, const type *instance)
{
    const char *owner = spell_instance(g, instance);
    const field_list members = exposed_fields(g, record_of(instance));
    strings lines = {0};
    for (size_t i = 0; i < members.count; i++) {
        const field *member = members.items[i];
        if (member->type->is_reference)
            ADD(g, lines, "CUDAGEN_EXPOSE_REFERENCE(%s, %s, %s)", member->name,
                after_argument(g, owner, member), owner);
        else
            ADD(g, lines, "CUDAGEN_EXPOSE(%s, %s)", member->name, owner);
    }
    return join(g->memory, lines, "\n");
}

strings member_tags(const generator *g, const char *before)
{
    const field_list members = exposed_fields(g, g->record);
    strings tags = {0};
    for (size_t i = 0; i < members.count; i++)
        ADD(g, tags, "%scudagen_is_%s", before, members.items[i]->name);
    return tags;
}

static void ask_members(generator *g)
{
    const field_list members = exposed_fields(g, g->record);
    for (size_t i = 0; i < members.count; i++) {
        const field *member = members.items[i];
        if (member->type->is_reference)
            ADD(g, g->declared, "CUDAGEN_ASK_REFERENCE(%s, %s)", member->name,
                after_argument(g, "cudagen_class", member));
        else
            ADD(g, g->declared, "CUDAGEN_ASK(%s)", member->name);
    }
}

/* A method may have one slot in a base's table and another in a derived class's. */
static void list_slots(const generator *g, const type *owner, strings *slots)
{
    const strings methods = record_of(owner)->methods;
    for (size_t i = 0; i < methods.count; i++)
        ADD(g, *slots, "CUDAGEN_METHOD(%s, %s)", methods.items[i], spell_instance(g, owner));
}

static void describe_inheritance(generator *g)
{
    const record *r = g->record;
    strings ancestors = {0}, slots = {0};
    for (size_t i = 0; i < r->ancestors.count; i++) {
        APPEND(g->memory, ancestors, spell_instance(g, r->ancestors.items[i]));
        list_slots(g, r->ancestors.items[i], &slots);
    }
    list_slots(g, r->self->type, &slots);
    if (ancestors.count > 0)
        ADD(g, g->declared, "using cudagen_bases = cudagen_detail::type_list<%s>;",
            join(g->memory, ancestors, ", "));
    for (size_t i = 0; i < r->methods.count; i++)
        ADD(g, g->declared, "CUDAGEN_VIRTUAL(%s)", r->methods.items[i]);
    if (slots.count > 0)
        ADD(g, g->declared, "CUDAGEN_METHODS(%s)", join(g->memory, slots, ", "));
}

const type *class_with_tables_in(const generator *g, const field *member)
{
    const type *element = innermost_element(member->type);
    const bool may_have = g->is_cpp && member->treatment == TREAT_DESCRIBED &&
                          record_of(element) != NULL && is_plain(member->shape) &&
                          !is_flexible(member) && !is_in_union(member);
    return may_have ? element : NULL;
}

static void add_holders(const generator *g, const group *fields, strings *tests)
{
    for (size_t i = 0; i < fields->fields.count; i++) {
        const field *member = fields->fields.items[i];
        const type *held = class_with_tables_in(g, member);
        if (held != NULL)
            add_once(g->memory, tests,
                     FORMAT(g, "cudagen_detail::has_tables<%s>", spell_instance(g, held)));
        else if (member->shape->kind == SHAPE_GROUP)
            add_holders(g, member->type->group, tests);
    }
}

void describe_class(generator *g)
{
    if (g->record->template_parameters.count > 0)
        ask_members(g);
    describe_inheritance(g);
    strings tests = {0};
    add_holders(g, &g->record->body, &tests);
    if (tests.count > 0)
        ADD(g, g->declared, "static constexpr bool cudagen_holds_tables = %s;",
            join(g->memory, tests, " || "));
}
