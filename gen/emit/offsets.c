/* Offsets and sizes are the C compiler's to work out, so they are written as expressions. */
#include "emit/emit.h"

#include <string.h>

const char *spell_instance(const generator *g, const type *t)
{
    type bare = *(record_of(t) != NULL ? underlying(t) : t);
    bare.qualifiers = 0;
    if (bare.kind == TYPE_NAMED && bare.named->record != NULL && bare.template_arguments.count == 0)
        return spell_record(g->program, bare.named->record);
    return spell_type(g->program, &bare);
}

const char *size_of(const generator *g, const type *t)
{
    return t->is_reference ? "sizeof(void *)" : FORMAT(g, "sizeof(%s)", spell_instance(g, t));
}

const char *alignment_of(const generator *g, const type *t)
{
    return FORMAT(g, "%s(%s)", g->is_cpp ? "alignof" : "CUDAGEN_ALIGNOF", spell_instance(g, t));
}

bool is_exposed(const field *member)
{
    const field *outermost = outermost_field(member);
    const group *body = outermost->parent;
    while (body->holder != NULL)
        body = body->holder->parent;
    return outermost->name != NULL && outermost->width == NULL && body->record != NULL &&
           body->record->is_exposed;
}

/* ".text" of "as.text", or nothing. */
static const char *path_within(const generator *g, const field *member)
{
    return field_path(g->memory, member) + strlen(outermost_field(member)->name);
}

const char *member_in(const generator *g, const char *object, const field *member)
{
    if (!is_exposed(member))
        return FORMAT(g, "%s->%s", object, field_path(g->memory, member));
    return FORMAT(g, "CUDAGEN_AT(%s, %s)%s", outermost_field(member)->name, object,
                  path_within(g, member));
}

static const char *exposed_offset(const generator *g, const char *owner, const field *member)
{
    const char *name = outermost_field(member)->name, *within = path_within(g, member);
    const char *offset = FORMAT(g, "CUDAGEN_OFFSET_OF(%s, %s)", name, owner);
    if (*within == '\0')
        return offset;
    return FORMAT(g, "(%s + __builtin_offsetof(CUDAGEN_TYPE_OF(%s, %s), %s))", offset, name, owner,
                  within + 1);
}

/* The nearest field on one side that is not a bit-field. */
static const field *neighbour(const field *member, bool after)
{
    const group *fields = member->parent;
    for (size_t i = member->position; !fields->is_union;) {
        i = after ? i + 1 : i - 1;
        if (i >= fields->fields.count)
            break;
        if (fields->fields.items[i]->width == NULL)
            return fields->fields.items[i];
    }
    return NULL;
}

const char *field_begin(const generator *g, const char *owner, const field *member)
{
    if (is_anonymous(member))
        return field_begin(g, owner, member->type->group->fields.items[0]);
    if (member->width == NULL && is_exposed(member))
        return exposed_offset(g, owner, member);
    /* The macro would split a template's arguments at their commas. */
    if (member->width == NULL)
        return FORMAT(g, "%s(%s, %s)", g->is_cpp ? "__builtin_offsetof" : "offsetof", owner,
                      field_path(g->memory, member));

    const field *before = neighbour(member, false), *holder = member->parent->holder;
    if (before != NULL)
        return is_anonymous(before) ? field_begin(g, owner, before) : field_end(g, owner, before);
    return holder != NULL ? field_begin(g, owner, holder) : "0";
}

const char *field_end(const generator *g, const char *owner, const field *member)
{
    if (member->width == NULL)
        return FORMAT(g, "(%s + %s)", field_begin(g, owner, member), field_size(g, owner, member));
    const field *after = neighbour(member, true), *holder = member->parent->holder;
    if (after != NULL)
        return field_begin(g, owner, after);
    return holder != NULL ? field_end(g, owner, holder) : FORMAT(g, "sizeof(%s)", owner);
}

const char *field_size(const generator *g, const char *owner, const field *member)
{
    if (member->width != NULL)
        return FORMAT(g, "%s - %s", field_end(g, owner, member), field_begin(g, owner, member));
    if (member->type->kind == TYPE_POINTER)
        return "sizeof(void *)";
    if (is_exposed(member) && member == outermost_field(member))
        return FORMAT(g, "sizeof(CUDAGEN_TYPE_OF(%s, %s))", member->name, owner);
    return FORMAT(g, "sizeof(%s)", member_in(g, FORMAT(g, "((%s *)0)", owner), member));
}
