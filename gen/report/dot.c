/* --dot: a box for each record, and an arrow from each field to the records that it leads to. */
#include "report/report.h"

#include "model/spelling.h"

#include <string.h>

typedef struct drawing {
    const program *program;
    arena *memory;
    const record *record;
    strings rows, statements;
} drawing;

/* As text within a record label. */
static const char *escaped(arena *memory, const char *text)
{
    char *safe = arena_allocate(memory, 2 * strlen(text) + 1), *end = safe;
    for (; *text != '\0'; text++) {
        if (strchr("\\\"{}|<>", *text) != NULL)
            *end++ = '\\';
        *end++ = *text;
    }
    return safe;
}

static void draw_arrows(drawing *d, const shape *s, bool is_embedded, bool is_conditional)
{
    if (s == NULL)
        return;
    if (s->kind == SHAPE_RECORD)
        add_text(d->memory, &d->statements, "    \"%s\":f%zu -> \"%s\" [arrowhead=%s, style=%s];\n",
                 d->record->declaration->name, d->rows.count - 1, s->record->declaration->name,
                 is_embedded ? "diamond" : "normal", is_conditional ? "dashed" : "solid");
    is_embedded &= s->kind != SHAPE_POINTER && s->kind != SHAPE_SCRATCH &&
                   (s->kind != SHAPE_DEDUCED || form_of(s->type) <= STANDARD_OPTIONAL);
    is_conditional |= s->kind == SHAPE_CHOICE;
    draw_arrows(d, s->inner, is_embedded, is_conditional);
    draw_arrows(d, s->otherwise, is_embedded, is_conditional);
}

static void draw_fields(drawing *d, const group *fields)
{
    for (size_t i = 0; i < fields->fields.count; i++) {
        const field *member = fields->fields.items[i];
        if (member->type->kind == TYPE_GROUP) {
            draw_fields(d, member->type->group);
        } else if (member->name != NULL) {
            const char *declared =
                spell_declaration(d->program, member->type, field_path(d->memory, member));
            add_text(d->memory, &d->rows, "|<f%zu> %s\\l", d->rows.count,
                     escaped(d->memory, declared));
            draw_arrows(d, member->shape, true, false);
        }
    }
}

static void draw_unit(drawing *d, const unit *file)
{
    for (size_t i = 0; i < file->declarations.count; i++) {
        const char *name = file->declarations.items[i]->name;
        d->record = file->declarations.items[i]->record;
        /* Several inputs may import the same file. */
        if (d->record == NULL || dictionary_add(d->memory, d, name, d) != NULL)
            continue;
        d->rows = (strings){0};
        draw_fields(d, &d->record->body);
        for (size_t j = 0; j < d->record->bases.count; j++)
            if (record_of(d->record->bases.items[j]) != NULL)
                add_text(d->memory, &d->statements, "    \"%s\" -> \"%s\" [arrowhead=empty];\n",
                         name, record_of(d->record->bases.items[j])->declaration->name);
        add_text(d->memory, &d->statements, "    \"%s\" [label=\"%s%s\"];\n", name, name,
                 join(d->memory, d->rows, ""));
    }
}

const char *draw(const program *const *programs, size_t count)
{
    drawing *d = NEW(programs[0]->memory, drawing, .memory = programs[0]->memory);
    for (size_t i = 0; i < count; i++) {
        d->program = programs[i];
        for (size_t j = 0; j < programs[i]->units.count; j++)
            draw_unit(d, programs[i]->units.items[j]);
    }
    return format(
        d->memory,
        "digraph types {\n    rankdir=LR;\n    node [shape=record, fontname=monospace];\n%s}\n",
        join(d->memory, d->statements, ""));
}
