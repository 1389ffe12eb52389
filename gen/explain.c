/* --explain: each field's shape, in words. */
#include "generate.h"

#include "spelling.h"

typedef struct explainer {
    const program *program;
    arena *memory;
    strings lines;
} explainer;

static const char *describe(const explainer *e, const shape *s, bool is_plural);

static const char *name_of(const explainer *e, const type *t)
{
    return record_of(t) != NULL ? record_of(t)->declaration->name : spell_type(e->program, t);
}

static const char *describe_array(const explainer *e, const shape *s)
{
    arena *memory = e->memory;
    const char *elements = describe(e, s->inner, !is_integer_constant(s->count, 1));
    if (s->count == NULL)
        return format(memory, "%s, up to and including the %s", elements,
                      s->until == NULL
                          ? "NUL"
                          : format(memory, "one that ends %s", span_text(memory, s->written)));

    const char *count = s->written.file != NULL ? span_text(memory, s->written)
                                                : spell_constant(e->program, s->count);
    if (is_integer_constant(s->count, 1) && s->first == NULL)
        count = "one";
    if (s->factors.count > 0)
        count = format(memory, "a row-major block of %s", count);
    if (s->used != NULL)
        return format(memory, "room for %s %s, of which the first %s are read", count, elements,
                      span_text(memory, s->written_used));
    return format(memory, "%s %s", count, elements);
}

static const char *describe(const explainer *e, const shape *s, bool is_plural)
{
    arena *memory = e->memory;
    const char *pointers = is_plural ? "pointers, each" : "a pointer";
    switch (s->kind) {
    case SHAPE_ARRAY:
        return format(memory, "%s%s", is_plural ? "rows of " : "", describe_array(e, s));
    case SHAPE_POINTER:
        if (s->inner == NULL)
            return format(memory, "%s into what other fields copy", pointers);
        return format(memory, "%s to %s", pointers, describe(e, s->inner, false));
    case SHAPE_SCRATCH:
        return format(memory, "a pointer to %s", describe(e, s->inner, false));
    case SHAPE_CHOICE:
        if (s->written.file == NULL)
            return describe(e, s->inner, is_plural);
        return format(memory, "%s if %s%s%s", describe(e, s->inner, is_plural),
                      span_text(memory, s->written), s->otherwise != NULL ? ", else " : "",
                      s->otherwise != NULL ? describe(e, s->otherwise, is_plural) : "");
    case SHAPE_GROUP:
        return s->type->group->is_union ? "the union's bytes" : "its fields";
    default:
        return name_of(e, s->type);
    }
}

static const char *describe_way(const field *member)
{
    if (member->treatment == TREAT_SCRATCH)
        return "zeroed memory on the device only; the host's pointer is left alone";
    if (member->direction == DIRECTION_IN)
        return "sent, and never copied back";
    if (member->direction == DIRECTION_OUT)
        return "starts as zero on the device, and is copied back";
    return "sent, and copied back";
}

static const char *describe_field(const explainer *e, const field *member)
{
    if (member->treatment == TREAT_HOST)
        return is_in_union(member) ? "never followed; its bits travel with the union's"
                                   : "stays behind: zero on the device, untouched on the host";
    const char *what = member->treatment == TREAT_RAW      ? "its bits as they are, never followed"
                       : member->shape->kind == SHAPE_BITS ? "its value"
                                                           : describe(e, member->shape, false);
    return format(e->memory, "%s: %s", what, describe_way(member));
}

static void explain_fields(explainer *e, const group *fields)
{
    for (size_t i = 0; i < fields->fields.count; i++) {
        const field *member = fields->fields.items[i];
        const char *path = field_path(e->memory, member);
        if (path == NULL && !is_anonymous(member))
            continue;
        const char *width =
            member->width ? format(e->memory, " : %s", spell_constant(e->program, member->width))
                          : "";
        add_text(e->memory, &e->lines, "    %s%s;\n        %s\n",
                 spell_declaration(e->program, member->type, path != NULL ? path : ""), width,
                 describe_field(e, member));
        if (member->type->kind == TYPE_GROUP && member->treatment == TREAT_DESCRIBED)
            explain_fields(e, member->type->group);
    }
}

const char *explain(const program *whole)
{
    explainer e = {whole, .memory = whole->memory};
    const declarations declared = LAST(whole->units)->declarations;
    for (size_t i = 0; i < declared.count; i++) {
        const record *r = declared.items[i]->record;
        if (r == NULL)
            continue;
        add_text(e.memory, &e.lines, "%s%s\n", e.lines.count > 0 ? "\n" : "", r->declaration->name);
        explain_fields(&e, &r->body);
        if (r->hides_rest)
            add_text(e.memory, &e.lines, "    ...\n        all other fields stay behind\n");
    }
    return join(e.memory, e.lines, "");
}
