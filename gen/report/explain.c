/* --explain: each field's shape, in words. */
#include "report/report.h"

#include "model/spelling.h"

#include <string.h>

typedef struct explainer {
    const program *program;
    arena *memory;
    strings lines;
} explainer;

static const char *describe(const explainer *e, const shape *s);

static const char *name_of(const explainer *e, const type *t)
{
    return record_of(t) != NULL ? record_of(t)->declaration->name : spell_type(e->program, t);
}

/* "rows by cols" */
static const char *describe_count(const explainer *e, const shape *s)
{
    if (s->written.file == NULL)
        return spell_constant(e->program, s->count);
    const char *text = span_text(e->memory, s->written);
    for (const char *gap; s->factors.count > 0 && (gap = strstr(text, "][")) != NULL;)
        text = format(e->memory, "%.*s by %s", (int)(gap - text), text, gap + 2);
    return text;
}

/* What follows "n elements of float". */
static const char *describe_range(const explainer *e, const shape *s)
{
    strings notes = {0};
    if (s->factors.count > 0)
        add_text(e->memory, &notes, "one row-major block");
    if (s->index != NULL)
        add_text(e->memory, &notes, "numbered by %s", s->index->name);
    if (s->first != NULL)
        add_text(e->memory, &notes, "the first has index %s",
                 span_text(e->memory, s->written_first));
    if (s->used != NULL)
        add_text(e->memory, &notes, "all get room, and the first %s are read",
                 span_text(e->memory, s->written_used));
    if (s->count == NULL && (s->until == NULL || equal(span_text(e->memory, s->written), "string")))
        add_text(e->memory, &notes, "up to and including the NUL");
    else if (s->count == NULL)
        add_text(e->memory, &notes, "up to and including the first for which %s",
                 span_text(e->memory, s->written));
    return notes.count > 0 ? format(e->memory, " (%s)", join(e->memory, notes, "; ")) : "";
}

static const char *describe_array(const explainer *e, const shape *s)
{
    const char *element = describe(e, s->inner), *range = describe_range(e, s);
    const bool is_named = s->inner->kind == SHAPE_BITS || s->inner->kind == SHAPE_RECORD;
    if (s->within != NULL)
        return format(e->memory, "%s, within one %s", span_text(e->memory, s->written), element);
    if (is_named && is_integer_constant(s->count, 1) && *range == '\0')
        return format(e->memory, "one %s", element);
    const char *count = s->count != NULL ? format(e->memory, "%s ", describe_count(e, s)) : "";
    return is_named ? format(e->memory, "%selements of %s%s", count, element, range)
                    : format(e->memory, "%selements%s, each %s", count, range, element);
}

static const char *describe(const explainer *e, const shape *s)
{
    arena *memory = e->memory;
    switch (s->kind) {
    case SHAPE_ARRAY:
        return describe_array(e, s);
    case SHAPE_POINTER:
    case SHAPE_SCRATCH:
        if (s->inner == NULL)
            return "a pointer into what other fields copy";
        return format(memory, "a pointer to %s", describe(e, s->inner));
    case SHAPE_CHOICE:
        if (s->written.file == NULL)
            return describe(e, s->inner);
        return format(memory, "%s if %s, else %s", describe(e, s->inner),
                      span_text(memory, s->written),
                      s->otherwise != NULL ? describe(e, s->otherwise) : "not followed");
    case SHAPE_FUNCTION:
        return "a pointer to one of the listed functions";
    case SHAPE_DEDUCED:
        return format(memory, "%s, with all that it holds", name_of(e, s->type));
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
                                                           : describe(e, member->shape);
    return format(e->memory, "%s\n        %s", what, describe_way(member));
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
        if (r->methods.count > 0)
            add_text(e.memory, &e.lines, "    virtual %s;\n        kernels may call these\n",
                     join(e.memory, r->methods, ", "));
        if (r->hides_rest)
            add_text(e.memory, &e.lines, "    ...\n        all other fields stay behind\n");
    }
    return join(e.memory, e.lines, "");
}
