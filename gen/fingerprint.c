#include "fingerprint.h"

#include <inttypes.h>

typedef struct taker {
    const generator *g;
    fingerprint found;
} taker;

static void note_word(taker *t, const char *word)
{
    word = word != NULL ? word : "";
    do
        t->found.hash = (t->found.hash ^ (unsigned char)*word) * 0x100000001b3U; /* FNV-1a */
    while (*word++ != '\0');
}

static void note_integer(taker *t, int64_t value)
{
    note_word(t, FORMAT(t->g, "%" PRId64, value));
}

static void ask_compiler(taker *t, const char *numbers)
{
    add_once(t->g->memory, &t->found.numbers, numbers);
}

static void note_expression(taker *t, const expression *e)
{
    note_integer(t, e != NULL ? (int)e->kind : -1);
    if (e == NULL)
        return;
    note_integer(t, e->integer);
    note_integer(t, e->op);
    note_word(t, FORMAT(t->g, "%a", e->floating));
    note_word(t, e->variable != NULL ? e->variable->name : NULL);
    note_word(t, e->field != NULL ? e->field->name : NULL);
    if (e->kind == EXPRESSION_SYMBOL)
        note_word(t, e->symbol->name);
    if (e->kind == EXPRESSION_SIZEOF || (e->kind == EXPRESSION_SYMBOL && e->is_constant))
        ask_compiler(t, FORMAT(t->g, "(uint64_t)%s", spell_constant(t->g->program, e)));
    note_expression(t, e->condition);
    note_expression(t, e->left);
    note_expression(t, e->right);
}

static void note_expressions(taker *t, expressions list)
{
    note_integer(t, (int64_t)list.count);
    for (size_t i = 0; i < list.count; i++)
        note_expression(t, list.items[i]);
}

static void note_reached(taker *t, const type *instance)
{
    const char *name = spell_instance(t->g, instance);
    for (size_t i = 0; i < t->found.reached.count; i++)
        if (equal(spell_instance(t->g, t->found.reached.items[i]), name))
            return;
    APPEND(t->g->memory, t->found.reached, instance);
}

static void note_type(taker *t, const type *written)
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
        ask_compiler(t, size_of(t->g, written));
    if (named->record != NULL)
        note_reached(t, noted);
    for (size_t i = 0; i < named->enumerators.count; i++) {
        note_word(t, named->enumerators.items[i]->name);
        note_expression(t, named->enumerators.items[i]->value);
    }
}

static void note_fields(taker *t, const group *fields);

static void note_shape(taker *t, const shape *s)
{
    note_integer(t, s != NULL ? (int)s->kind : -1);
    if (s == NULL || s->kind == SHAPE_HOST)
        return;
    if (s->kind == SHAPE_GROUP)
        note_fields(t, s->type->group);
    else if (s->type != NULL)
        note_type(t, s->type);
    note_word(t, s->index != NULL ? s->index->name : NULL);
    note_expressions(t, s->inputs);
    const expression *const extents[] = {s->first, s->count, s->used, s->until, s->condition};
    for (size_t i = 0; i < LENGTH(extents); i++)
        note_expression(t, extents[i]);
    note_shape(t, s->inner);
    note_shape(t, s->otherwise);
}

static void note_fields(taker *t, const group *fields)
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
        if (is_flexible(member))
            ask_compiler(t, field_begin(g, g->type, member));
        else if (member->name != NULL && member->width == NULL)
            ask_compiler(t, FORMAT(g, "%s, %s", field_begin(g, g->type, member),
                                   field_size(g, g->type, member)));
        note_shape(t, member->shape);
    }
}

fingerprint take_fingerprint(const generator *g)
{
    const record *r = g->record;
    taker t = {g, {.hash = 0xcbf29ce484222325U}};
    ask_compiler(&t,
                 FORMAT(g, "%s, %s", size_of(g, r->self->type), alignment_of(g, r->self->type)));
    for (size_t i = 0; i < r->template_parameters.count; i++)
        ask_compiler(&t, FORMAT(g, "(uint64_t)%s", r->template_parameters.items[i]->name));
    for (size_t i = 0; i < r->parameters.count; i++) {
        note_word(&t, r->parameters.items[i]->name);
        note_type(&t, r->parameters.items[i]->type);
    }
    note_integer(&t, r->hides_rest);
    note_fields(&t, &r->body);
    return t.found;
}
