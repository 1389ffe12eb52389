/*
 * A length that a struct does not keep may be kept by what holds it. It then becomes a parameter,
 * and each field that leads to the struct gets an argument: one of its own struct's fields, or a
 * parameter of that struct in turn.
 */
#include "extents/observations.h"

/* A value that the struct at a viewpoint must be given. */
typedef struct need {
    viewpoint view;
    const term *value;
} need;

typedef LIST(need) needs;

typedef struct needs_of_holder {
    const code_field *holder;
    needs list;
} needs_of_holder;

typedef LIST(needs_of_holder) grouped_needs;

typedef struct inquiry {
    const slot *pointer;
    bool is_trial;
} inquiry;

/* Returns false if some struct has no holder but others of its own type. */
static bool group_by_holder(const code_record *record, needs list, grouped_needs *groups)
{
    EACH (one, list) {
        const positions holders = holders_of(&one.view);
        bool is_held = false;
        EACH (at, holders) {
            if (!at.field->is_described || at.field->owner == record ||
                type_at_level(at.field, at.level)->record != record)
                continue;
            is_held = true;
            size_t i = 0;
            while (i < groups->count && groups->items[i].holder != at.field)
                i++;
            if (i == groups->count)
                ADD(*groups, {.holder = at.field});
            ADD(groups->items[i].list, {at.view, one.value});
        }
        if (!is_held)
            return false;
    }
    return true;
}

static const term *new_parameter(const inquiry *q, const code_record *record, needs list,
                                 int depth);

static const term *find_argument(const inquiry *q, const needs_of_holder *group, int depth)
{
    const need *first = &group->list.items[0];
    formulas suggested = express(&first->view, first->value);
    rank_formulas(&suggested, "");
    EACH (one, suggested) {
        bool fits =
            one.foreign.count == 0 && !one.is_coincidence && !is_constant(folded(one.count));
        for (size_t i = 0; fits && i < group->list.count; i++)
            fits = gives(&group->list.items[i].view, one.count, group->list.items[i].value);
        if (fits && (q->is_trial || find_harmful_change(q->pointer, one.count, false) == NULL))
            return one.count;
    }
    return new_parameter(q, group->holder->owner, group->list, depth + 1);
}

/* A field that no allocation was seen through gets what the others of its struct give. */
static const term *argument_for(const parameter *made, const code_field *holder)
{
    const term *shared = NULL;
    bool do_agree = true;
    EACH (given, made->arguments) {
        if (given.holder == holder)
            return given.value;
        if (given.holder->owner == holder->owner) {
            do_agree &= shared == NULL || shared == given.value;
            shared = given.value;
        }
    }
    terms indices = {0};
    if (shared != NULL)
        collect_parts(shared, TERM_INDEX, &indices);
    return do_agree && indices.count == 0 && holder->type->kind == CODE_POINTER ? shared : NULL;
}

/* Whether a field of `inner` has the name of an outer one that `value` uses. */
static bool hides_a_name(const code_record *inner, const term *value)
{
    terms members = {0}, others = {0};
    collect_parts(value, TERM_MEMBER, &members);
    collect_parts(value, TERM_PARAMETER, &others);
    EACH (one, members)
        if (one->a->kind == TERM_SELF && dictionary_find(&heap, inner, one->field->name) != NULL)
            return true;
    return others.count > 0;
}

static const term *new_parameter(const inquiry *q, const code_record *record, needs list, int depth)
{
    grouped_needs groups = {0};
    if (depth == MAX_OWNER_LEVELS || !record->may_take_parameters ||
        !group_by_holder(record, list, &groups))
        return NULL;
    parameter seen = {0}, *made = parameter_numbered(new_serial());
    made->record = record;
    EACH (group, groups) {
        const term *value = find_argument(q, &group, depth);
        if (value == NULL)
            return NULL;
        ADD(seen.arguments, {group.holder, value});
    }
    if (q->is_trial)
        return TERM(TERM_PARAMETER, made->serial);
    if (record->is_in_place &&
        (seen.arguments.count != 1 || hides_a_name(record, seen.arguments.items[0].value)))
        return NULL;

    /* Two pointers that need the same length share one parameter. */
    const char *signature = "parameter";
    EACH (holder, record->holders) {
        if (holder->owner == record)
            continue;
        const term *value = argument_for(&seen, holder);
        if (value == NULL)
            return NULL;
        ADD(made->arguments, {holder, value});
        signature = TEXT("%s %zu", signature, value->id);
    }
    const parameter *known = dictionary_add(&heap, record, signature, made);
    return made->arguments.count > 0 ? TERM(TERM_PARAMETER, (known ? known : made)->serial) : NULL;
}

typedef struct substitution {
    rewriter how;
    terms values;
} substitution;

static const term *substitute(rewriter *how, const term *t)
{
    return t->kind == TERM_PARAMETER && t->number < 0
               ? ((substitution *)how)->values.items[-t->number - 1]
               : NULL;
}

static const term *with_values(const term *count, terms values)
{
    return rewrite(&(substitution){{.before = substitute}, values}.how, count);
}

/* One has the whole count for a parameter, which serves if the owner keeps only a product. It comes
 * first if the others are long. */
static formulas suggest(const observation *one)
{
    if (one->kind != SEEN_COUNT || one->first != NULL)
        return (formulas){0};
    formulas suggested = express(&one->view, one->count);
    rank_formulas(&suggested, "");
    formula whole = {.count = TERM(TERM_PARAMETER, -1)};
    ADD(whole.foreign, one->count);
    ADD(suggested, whole);
    if (part_count(suggested.items[0].count) > 2) {
        LAST(suggested) = suggested.items[0];
        suggested.items[0] = whole;
    }
    return suggested;
}

/* The formula of this observation that has the given form, or NULL. */
static const formula *find_alike(const observation *one, const term *form)
{
    const formulas suggested = suggest(one);
    for (size_t i = 0; i < suggested.count; i++)
        if (suggested.items[i].count == form &&
            gives(&one->view, with_values(form, suggested.items[i].foreign), one->count))
            return &suggested.items[i];
    return NULL;
}

static const term *count_with_parameters(const inquiry *q, observations seen, const formula *form)
{
    needs *lists = arena_allocate(&heap, form->foreign.count * sizeof *lists);
    EACH (one, seen) {
        const formula *alike = find_alike(&one, form->count);
        if (alike == NULL || alike->foreign.count != form->foreign.count)
            return NULL;
        EACH (value, alike->foreign)
            ADD(lists[value_at], {one.view, value});
    }
    terms values = {0};
    for (size_t i = 0; i < form->foreign.count; i++) {
        ADD(values, new_parameter(q, q->pointer->field->owner, lists[i], 0));
        if (LAST(values) == NULL)
            return NULL;
    }
    return with_values(form->count, values);
}

const term *count_from_owners(const slot *pointer, observations seen, bool is_trial)
{
    const inquiry q = {pointer, is_trial};
    const formulas suggested = seen.count > 0 ? suggest(&seen.items[0]) : (formulas){0};
    const term *tried = NULL;
    EACH (one, suggested) {
        if (one.foreign.count == 0 || one.count == tried)
            continue;
        tried = one.count;
        const term *count = count_with_parameters(&q, seen, &one);
        if (count != NULL && (is_trial || find_harmful_change(pointer, count, false) == NULL))
            return count;
    }
    return NULL;
}
