/* Spans: what each field's own bytes are. Bytes that no span holds are padding. */
#include "walkers/frame.h"

typedef struct span_list {
    generator *g;
    strings spans;
} span_list;

const char *spell_direction(direction flow)
{
    return flow == DIRECTION_IN    ? "CUDAGEN_IN"
           : flow == DIRECTION_OUT ? "CUDAGEN_OUT"
                                   : "CUDAGEN_INHERIT";
}

/* `element` and `probe` may be NULL. */
static const char *span_with(const generator *g, const char *offset, const char *size,
                             const char *role, direction flow, const char *element,
                             const char *probe)
{
    if (element == NULL && probe == NULL && flow == DIRECTION_BOTH)
        return FORMAT(g, "CUDAGEN_SPAN(%s, %s, CUDAGEN_%s)", offset, size, role);
    return FORMAT(g, "{%s, %s, CUDAGEN_%s, %s, %s, %s}", offset, size, role, spell_direction(flow),
                  element != NULL ? element : "NULL", probe != NULL ? probe : "NULL");
}

const char *span_of(const generator *g, const char *offset, const char *size, const char *role)
{
    return span_with(g, offset, size, role, DIRECTION_BOTH, NULL, NULL);
}

const char *member_span(const generator *g, const char *role, const char *owner,
                        const field *member)
{
    if (is_exposed(member) && member == outermost_field(member))
        return FORMAT(g, "CUDAGEN_CLASS_SPAN(%s, %s, %s)", member->name, role, owner);
    if (is_exposed(member))
        return span_of(g, field_begin(g, owner, member), field_size(g, owner, member), role);
    const char *macro = equal(role, "DATA")       ? "FIELD"
                        : equal(role, "POINTERS") ? "POINTER"
                                                  : "COUNTS";
    return FORMAT(g, "CUDAGEN_%s(%s, %s)", macro, field_path(g->memory, member), owner);
}

/* The descriptor of the structs that `t` consists of, if it does. */
static const char *descriptor_within(const generator *g, const type *t)
{
    const type *element = innermost_element(t);
    return record_of(element) != NULL ? FORMAT(g, "&%s", artifact_of(g, element, "type")) : NULL;
}

const char *whole_span(const generator *g, const type *t, const char *role)
{
    return span_with(g, "0", size_of(g, t), role, DIRECTION_BOTH, descriptor_within(g, t), NULL);
}

const char *role_of(const shape *s)
{
    if (is_plain(s))
        return "DATA";
    if (s->kind == SHAPE_HOST)
        return "ROOM";
    if (!is_pointers(s))
        return "EMBEDDED";
    while (s->kind == SHAPE_ARRAY)
        s = s->inner;
    if (s->kind == SHAPE_CHOICE)
        s = s->inner;
    return s->kind == SHAPE_SCRATCH ? "ROOM" : "POINTERS";
}

bool is_inlined(const field *member)
{
    return member->shape->kind == SHAPE_DEDUCED && member->direction == DIRECTION_BOTH &&
           !is_in_union(member);
}

/* In a union, the walker decides which bytes are pointers. */
static const char *role_of_field(const field *member)
{
    if (!is_in_union(member))
        return role_of(member->shape);
    return member->shape->kind == SHAPE_HOST ? "SHARED_WITH_HOST" : "DATA";
}

/* Within a union, a member's own direction is about what it leads to. */
static direction direction_of_bytes(const field *member)
{
    direction flow = member->direction;
    for (const field *holder = member->parent->holder; holder != NULL;
         holder = holder->parent->holder)
        if (holder->type->group->is_union)
            flow = holder->direction;
    return flow;
}

static void add_field(span_list *list, const field *member)
{
    generator *g = list->g;
    const char *role = role_of_field(member);
    const direction flow = direction_of_bytes(member);
    const char *element =
        member->treatment == TREAT_DESCRIBED ? descriptor_within(g, member->type) : NULL;

    if (is_inlined(member))
        ADD(g, list->spans, "cudagen_detail::span_of_member<%s>(%s)",
            spell_instance(g, member->type), field_begin(g, g->type, member));
    else if ((equal(role, "DATA") || equal(role, "POINTERS")) && flow == DIRECTION_BOTH &&
             element == NULL)
        APPEND(g->memory, list->spans, member_span(g, role, g->type, member));
    else
        APPEND(g->memory, list->spans,
               span_with(g, field_begin(g, g->type, member), field_size(g, g->type, member), role,
                         flow, element, NULL));
}

/* Adds one span for `first` and the bit-fields after it that travel alike. Returns the last. */
static const field *add_bit_fields(span_list *list, const field *first)
{
    generator *g = list->g;
    const group *fields = first->parent;
    const char *role = role_of_field(first);
    const field *last = first;
    strings reads = {0};
    for (size_t i = first->position; i < fields->fields.count; i++) {
        const field *member = fields->fields.items[i];
        if (member->width == NULL || (member->name != NULL && !equal(role_of_field(member), role)))
            break;
        if (member->name != NULL)
            ADD(g, reads, "(uint64_t)%s != 0", member_in(g, g->names.self, member));
        last = member;
    }
    const char *probe =
        artifact_name(g, g->record, FORMAT(g, "%s_probe", new_stem(g, first->name)));
    const type *owner = g->record->self->type;
    define_function(
        g, IN_SOURCE, "CUDAGEN_PROBE int ", probe, FORMAT(g, "const void *%s", g->names.object),
        FORMAT(g, "%s = %s%s;\nreturn %s;", const_pointer(g, owner, g->names.self),
               const_cast_to(g, owner), g->names.object, join(g->memory, reads, " || ")));
    APPEND(g->memory, list->spans,
           span_with(g, field_begin(g, g->type, first), field_size(g, g->type, first), role,
                     direction_of_bytes(first), NULL, probe));
    return last;
}

static void add_fields(span_list *list, const group *fields)
{
    for (size_t i = 0; i < fields->fields.count; i++) {
        const field *member = fields->fields.items[i];
        if (member->type->kind == TYPE_GROUP && member->shape->kind != SHAPE_HOST)
            add_fields(list, member->type->group);
        else if (member->name != NULL && member->width != NULL)
            i = add_bit_fields(list, member)->position;
        else if (member->name != NULL && !is_flexible(member))
            add_field(list, member);
    }
}

strings record_spans(generator *g)
{
    span_list list = {.g = g};
    add_fields(&list, &g->record->body);
    /* A descriptor without any span would be data throughout. */
    return list.spans.count > 0 ? list.spans : single_span(g, span_of(g, "0", "0", "DATA"));
}

strings single_span(const generator *g, const char *text)
{
    strings spans = {0};
    APPEND(g->memory, spans, text);
    return spans;
}
