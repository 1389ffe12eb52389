/* Writes terms as expressions: for a description, or with the sources' names for a message. */
#include "extents/observations.h"
#include "model/spelling.h"

#include <inttypes.h>

typedef enum precedence { CHOOSING, LOGICAL, COMPARING, ADDING, MULTIPLYING, TIGHTEST } precedence;

typedef struct speller {
    const char *const *indices; /* NULL for a message */
    int parts_left;
} speller;

static const char *spell(speller *s, const term *t, precedence needed);

static const char *bracket(const char *text, precedence has, precedence needed)
{
    return has < needed ? TEXT("(%s)", text) : text;
}

static const char *spell_part(speller *s, term_part part)
{
    const int64_t size = imaxabs(part.coefficient);
    const char *factors = spell(s, part.factors, size == 1 ? ADDING : MULTIPLYING);
    if (size > 1 && part.factors->kind == TERM_OPERATION)
        factors = spell(s, part.factors, TIGHTEST);
    else if (size == 1 && part.factors->kind == TERM_DISTANCE)
        factors = spell(s, part.factors, MULTIPLYING);
    return size == 1 ? factors : TEXT("%" PRId64 " * %s", size, factors);
}

/* `n * (n - 1)`, not `n * n - n`. */
static const char *spell_factored(speller *s, const term *t)
{
    terms factors = {0};
    if (t->number == 0 && t->parts.count > 1)
        add_factors(&factors, t->parts.items[0].factors);
    EACH (factor, factors) {
        const term *rest = constant(0);
        EACH (part, t->parts) {
            const term *others = rest != NULL ? without_factors(part.factors, factor) : NULL;
            rest = others != NULL ? scaled_sum(rest, part.coefficient, others) : NULL;
        }
        if (rest != NULL)
            return TEXT("%s * %s", spell(s, factor, TIGHTEST), spell(s, rest, TIGHTEST));
    }
    return NULL;
}

static const char *spell_sum(speller *s, const term *t, precedence needed)
{
    const char *text = spell_factored(s, t);
    if (text != NULL)
        return bracket(text, MULTIPLYING, needed);
    EACH (part, t->parts)
        if (part.coefficient > 0)
            text = text != NULL ? TEXT("%s + %s", text, spell_part(s, part)) : spell_part(s, part);
    const bool leads_with_number = text == NULL && (t->number != 0 || t->parts.count == 0);
    if (leads_with_number)
        text = TEXT("%" PRId64, t->number);
    EACH (part, t->parts)
        if (part.coefficient < 0)
            text = TEXT("%s%s%s", text ? text : "", text ? " - " : "-", spell_part(s, part));
    if (t->number != 0 && !leads_with_number)
        text = TEXT("%s %c %jd", text, t->number < 0 ? '-' : '+', imaxabs(t->number));
    const size_t count = t->parts.count + (t->number != 0);
    return bracket(text, is_constant(t) ? TIGHTEST : count > 1 ? ADDING : MULTIPLYING, needed);
}

/* `t` compared with 0, with its negative parts moved to the right. */
static const char *spell_comparison(speller *s, const term *t, operation op, precedence needed)
{
    const term *right = constant(-constant_part(t));
    for (size_t i = 0; i < part_count(t); i++)
        if (part_of(t, i).coefficient < 0)
            right = scaled_sum(right, -part_of(t, i).coefficient, part_of(t, i).factors);
    return bracket(TEXT("%s %s %s", spell(s, sum(t, right), ADDING), spell_operator(op),
                        spell(s, right, ADDING)),
                   COMPARING, needed);
}

static const char *spell_place(speller *s, const term *place)
{
    if (place->kind == TERM_VARIABLE)
        return place->variable->name;
    if (place->kind == TERM_MEMBER) {
        const term *object = place->a;
        const char *name = place->field->name;
        const term *pointer = object->kind == TERM_ELEMENT ? object->a : NULL;
        if (object->kind == TERM_SELF ||
            (pointer != NULL && pointer->kind != TERM_LOAD && pointer->kind != TERM_VALUE_AT &&
             pointer->kind != TERM_ARRAY))
            return name;
        if (pointer != NULL && pointer->kind != TERM_ARRAY && is_number(object->b, 0))
            return TEXT("%s->%s", spell(s, pointer, TIGHTEST), name);
        return TEXT("%s.%s", spell_place(s, object), name);
    }
    const code_type *element = place->kind == TERM_ELEMENT ? type_in(place) : NULL;
    const term *index = element != NULL ? exact_quotient(place->b, element->size) : NULL;
    return index != NULL ? TEXT("%s[%s]", spell(s, place->a, TIGHTEST), spell(s, index, CHOOSING))
                         : "an element";
}

static const char *spell_binary(speller *s, const term *t, const char *op, precedence own,
                                precedence needed)
{
    const precedence left = own == MULTIPLYING && t->a->kind != TERM_OPERATION ? own : own + 1;
    const precedence right = t->kind == TERM_PRODUCT && t->b->kind == TERM_PRODUCT ? own : own + 1;
    return bracket(TEXT("%s %s %s", spell(s, t->a, left), op, spell(s, t->b, right)), own, needed);
}

static const char *spell(speller *s, const term *t, precedence needed)
{
    if (--s->parts_left < 0)
        return "...";
    switch (t->kind) {
    case TERM_SUM:
        return spell_sum(s, t, needed);
    case TERM_PRODUCT:
        return spell_binary(s, t, "*", MULTIPLYING, needed);
    case TERM_DISTANCE:
        return spell_binary(s, t, "-", ADDING, needed);
    case TERM_OPERATION:
        if (t->number <= OP_REMAINDER)
            return spell_binary(s, t, spell_operator((operation)t->number), MULTIPLYING, needed);
        return bracket(
            spell_binary(s, t, spell_operator((operation)t->number), MULTIPLYING, CHOOSING),
            LOGICAL, needed);
    case TERM_CHOICE:
        return bracket(TEXT("%s ? %s : %s", spell(s, t->a, LOGICAL), spell(s, t->b, LOGICAL),
                            spell(s, t->c, LOGICAL)),
                       CHOOSING, needed);
    case TERM_IS_NEGATIVE:
    case TERM_IS_ZERO:
        return spell_comparison(s, t->a, t->kind == TERM_IS_ZERO ? OP_EQUAL : OP_LESS, needed);
    case TERM_NOT:
        return TEXT("!%s", spell(s, t->a, TIGHTEST));
    case TERM_BOTH:
        return spell_binary(s, t, "&&", LOGICAL, needed);
    case TERM_NAMED:
        return t->name != NULL ? t->name : spell(s, t->a, needed);
    case TERM_LENGTH:
        return TEXT("strlen(%s)", spell(s, t->a, CHOOSING));
    case TERM_LOAD:
    case TERM_VALUE_AT:
    case TERM_ARRAY:
        return spell_place(s, t->a);
    case TERM_MEMBER:
        return spell_place(s, t);
    case TERM_INDEX:
        return s->indices != NULL ? s->indices[t->number] : "i";
    case TERM_PARAMETER:
        return parameter_numbered(t->number)->name;
    default:
        return t->kind == TERM_UNKNOWN ? t->name : "a pointer";
    }
}

const char *spell_term(const term *t, const char *const *indices)
{
    return spell(&(speller){indices, INT32_MAX}, t, CHOOSING);
}

const char *describe_term(const term *t)
{
    enum { MAX_PARTS_IN_MESSAGE = 24 };
    return spell(&(speller){NULL, MAX_PARTS_IN_MESSAGE}, unclamped(t), CHOOSING);
}
