/*
 * Writes a record's layout: a hash of its description, and a list of what only the C compiler knows
 * about it. Two files, or two MPI ranks, must agree on both to share objects of the type. The hash
 * comes from the model, so comments, spacing, typedefs and the output's language do not count.
 */
#include "emit/names.h"

#include <inttypes.h>

typedef struct layout_writer {
    generator *g;
    uint64_t hash;
    /* Macros of cudagen_layout.h. */
    strings measures;
} layout_writer;

static void note_byte(layout_writer *t, uint8_t byte)
{
    t->hash = (t->hash ^ byte) * 0x100000001b3U; /* FNV-1a */
}

static void note_word(layout_writer *t, const char *word)
{
    word = word != NULL ? word : "";
    do
        note_byte(t, (uint8_t)*word);
    while (*word++ != '\0');
}

static void note_integer(layout_writer *t, int64_t value)
{
    for (int shift = 0; shift < 64; shift += 8)
        note_byte(t, (uint8_t)((uint64_t)value >> shift));
}

/* Adds a measure unless the record has it. */
static void measure(layout_writer *t, const char *macro, const char *subject)
{
    const char *text = FORMAT(t->g, "CUDAGEN_%s(%s)", macro, subject);
    if (dictionary_add(t->g->memory, &t->g->record->body, text, t) == NULL)
        APPEND(t->g->memory, t->measures, text);
}

static void note_expression(layout_writer *t, const expression *e)
{
    note_integer(t, e != NULL ? (int)e->kind : -1);
    if (e == NULL)
        return;
    if (e->kind == EXPRESSION_TYPE) {
        note_word(t, spell_type(t->g->program, underlying(e->subject)));
        return;
    }
    note_integer(t, e->integer);
    note_integer(t, e->op);
    if (e->kind == EXPRESSION_FLOATING)
        note_word(t, FORMAT(t->g, "%a", e->floating));
    note_word(t, e->variable != NULL ? e->variable->name : NULL);
    note_word(t, e->field != NULL ? e->field->name : NULL);
    if (e->kind == EXPRESSION_SYMBOL)
        note_word(t, e->symbol->name);
    if (e->kind == EXPRESSION_SIZEOF || (e->kind == EXPRESSION_SYMBOL && e->is_constant))
        measure(t, "VALUE", e->symbol != NULL ? e->symbol->name : size_of(t->g, e->subject));
    note_expression(t, e->condition);
    note_expression(t, e->left);
    note_expression(t, e->right);
}

static void note_expressions(layout_writer *t, expressions list)
{
    note_integer(t, (int64_t)list.count);
    for (size_t i = 0; i < list.count; i++)
        note_expression(t, list.items[i]);
}

/* Whether C has seen the layout function of `r`, or is about to. */
static bool is_declared(generator *g, const record *r)
{
    return dictionary_add(g->memory, &g->interface, r->declaration->name, g) != NULL;
}

static void note_reached(layout_writer *t, const type *instance)
{
    generator *g = t->g;
    const record *reached = record_of(instance);
    const char *name = spell_instance(g, instance);
    if (equal(name, g->type))
        return;
    if (!g->is_cpp && reached->declaration->place.file == g->unit->file && !is_declared(g, reached))
        ADD(g, g->interface, "CUDAGEN_DECLARE_LAYOUT(%s)", reached->short_name);
    measure(t, g->is_cpp ? "REACHES_CLASS" : "REACHES", g->is_cpp ? name : reached->short_name);
}

static void note_type(layout_writer *t, const type *written)
{
    const type *noted = underlying(written);
    note_integer(t, noted->kind);
    note_expression(t, noted->length);
    if (noted->inner != NULL)
        note_type(t, noted->inner);
    if (noted->kind != TYPE_NAMED)
        return;
    const declaration *named = noted->named;
    note_word(t, named->name);
    note_expressions(t, noted->template_arguments);
    if (named->kind == DECLARED_SCALAR || named->kind == DECLARED_ENUM)
        measure(t, "SIZE", spell_instance(t->g, noted));
    if (named->record != NULL)
        note_reached(t, noted);
    for (size_t i = 0; i < named->enumerators.count; i++) {
        note_word(t, named->enumerators.items[i]->name);
        note_expression(t, named->enumerators.items[i]->value);
    }
}

static void note_fields(layout_writer *t, const group *fields);

static void note_shape(layout_writer *t, const shape *s)
{
    note_integer(t, s != NULL ? (int)s->kind : -1);
    if (s == NULL || s->kind == SHAPE_HOST)
        return;
    if (s->kind == SHAPE_GROUP)
        note_fields(t, s->type->group);
    else if (s->type != NULL)
        note_type(t, s->type);
    if (s->kind == SHAPE_DEDUCED)
        measure(t, "REACHES_CLASS", spell_instance(t->g, s->type));
    if (s->within != NULL)
        note_expression(t, s->within);
    note_word(t, s->index != NULL ? s->index->name : NULL);
    note_expressions(t, s->inputs);
    const expression *const extents[] = {s->first, s->count, s->used, s->until, s->condition};
    for (size_t i = 0; i < LENGTH(extents); i++)
        note_expression(t, extents[i]);
    note_shape(t, s->inner);
    note_shape(t, s->otherwise);
}

static const char *measure_of_field(const generator *g, const field *member)
{
    const char *path = field_path(g->memory, member);
    if (!is_exposed(member))
        return FORMAT(g, is_flexible(member) ? "CUDAGEN_FLEXIBLE(%s)" : "CUDAGEN_OFFSET(%s)", path);
    if (member == outermost_field(member) && !is_flexible(member))
        return FORMAT(g, "CUDAGEN_CLASS_OFFSET(%s)", path);
    return FORMAT(g, "CUDAGEN_PLACE(%s, %s, %s)", path, field_begin(g, "cudagen_self", member),
                  is_flexible(member) ? "0" : field_size(g, "cudagen_self", member));
}

static void note_fields(layout_writer *t, const group *fields)
{
    const generator *g = t->g;
    note_integer(t, fields->is_union);
    note_integer(t, (int64_t)fields->fields.count);
    for (size_t i = 0; i < fields->fields.count; i++) {
        const field *member = fields->fields.items[i];
        note_word(t, member->name);
        note_integer(t, member->direction);
        note_integer(t, member->treatment);
        note_expression(t, member->width);
        if (member->name != NULL && member->width == NULL)
            APPEND(g->memory, t->measures, measure_of_field(g, member));
        for (size_t j = 0; j < member->functions.count; j++)
            note_word(t, member->functions.items[j]);
        note_shape(t, member->shape);
    }
}

void emit_layout(generator *g)
{
    const record *r = g->record;
    layout_writer t = {g, .hash = 0xcbf29ce484222325U};
    (void)is_declared(g, r);
    for (size_t i = 0; i < r->template_parameters.count; i++)
        if (r->template_parameters.items[i]->kind != VARIABLE_TYPE_PARAMETER)
            measure(&t, "VALUE", r->template_parameters.items[i]->name);
    for (size_t i = 0; i < r->ancestors.count; i++)
        note_type(&t, r->ancestors.items[i]);
    for (size_t i = 0; i < r->heirs.count; i++)
        if (r->heirs.items[i]->template_parameters.count == 0)
            note_reached(&t, r->heirs.items[i]->self->type);
    for (size_t i = 0; i < r->parameters.count; i++) {
        note_word(&t, r->parameters.items[i]->name);
        note_type(&t, r->parameters.items[i]->type);
    }
    note_integer(&t, r->hides_rest);
    note_fields(&t, &r->body);
    if (r->columns != NULL)
        measure(&t, "VIEW", view_name(g, r));

    const char *rest =
        FORMAT(g, "0x%016" PRIx64 "U, %s", t.hash, join(g->memory, t.measures, ", "));
    if (g->is_cpp)
        ADD(g, g->declared, "CUDAGEN_CLASS_LAYOUT(%s, (%s), %s)", r->short_name, g->type, rest);
    else
        ADD(g, g->interface, "CUDAGEN_LAYOUT(%s, %s, %s)", r->short_name, g->type, rest);
}

const char *own_layout(const generator *g)
{
    return g->is_cpp ? FORMAT(g, "cudagen_layout_of<%s>", g->type)
                     : artifact_name(g, g->record, "layout");
}
