/*
 * Looks at each pointer that a run assigned, as it stood when the function returned. One that was
 * freed or replaced by then is looked at in the state just before.
 */
#include "extents/observations.h"

typedef struct observer {
    const run *in;
    slots touched;
} observer;

static void add(observer *o, const code_field *field, int level, observation one)
{
    slot *pointer = slot_of(field, level);
    if (pointer->seen.count == 0 || LAST(pointer->seen).view.in != o->in)
        ADD(o->touched, pointer);
    ADD(pointer->seen, one);
}

static void add_problem(observer *o, const code_field *field, int level, const node *at,
                        const char *problem)
{
    add(o, field, level, (observation){SEEN_UNKNOWN, {.in = o->in}, at, .problem = problem});
}

static const char *seen_key(const term *base)
{
    return TEXT("%zu", base->id);
}

static bool was_seen(const history *past, const term *base)
{
    return dictionary_find(&heap, past, seen_key(base)) != NULL;
}

static const node *assignment_of(const history *past, const term *base)
{
    for (size_t i = past->assignments.count; i-- > 0;)
        if (past->assignments.items[i].base == base)
            return past->assignments.items[i].at;
    return NULL;
}

static state while_allocated(state when, const term *place)
{
    return assume(when, is_zero(read_place(&when, note_place(root_of(place), NOTE_FREED))));
}

static bool holds_pointers(const code_field *field, int level)
{
    const code_type *type = type_at_level(field, level);
    return type != NULL && level < MAX_LEVELS && element_type(type)->kind == CODE_POINTER;
}

/* The rows of a table that was copied are those of the original. */
static void add_copied_rows(observer *o, const position_in_field *where, observation copy)
{
    for (int level = where->level + 1; holds_pointers(where->field, level); level++) {
        copy.view.indices[level - 1] = copy.origin.view.indices[copy.origin.level] =
            unknown("a row");
        if (++copy.origin.level == MAX_LEVELS)
            return;
        add(o, where->field, level, copy);
    }
}

static void observe_place(observer *o, position_in_field where, const term *place);

static void observe_rows(observer *o, position_in_field where, const term *table)
{
    const code_type *row_type = type_at_level(where.field, where.level + 1);
    const terms rows = log_of(o->in, table)->elements;
    EACH (row, rows) {
        position_in_field inner = where;
        inner.view.indices[inner.level++] = exact_quotient(row->b, row_type->size);
        observe_place(o, inner, row);
    }
}

static void observe_place(observer *o, position_in_field where, const term *place)
{
    const history *past = history_of(o->in, place);
    const bool is_array = type_at_level(where.field, where.level)->kind == CODE_ARRAY;
    const term *value =
        is_array ? TERM(TERM_ARRAY, .a = place) : read_place(&where.view.when, place);
    const bool has_rows = holds_pointers(where.field, where.level + 1);
    const alternatives cases = alternatives_of(while_allocated(where.view.when, place), value);
    terms seen = {0}, tables = {0};
    if (has_rows)
        collect_parts(value, TERM_CHOICE, &tables);
    EACH (table, tables)
        observe_rows(o, where, target_of(table)->a);
    EACH (one, cases) {
        const term *base = base_of(one.pointer);
        where.view.when = while_allocated(one.when, target_of(base));
        if (!where.view.when.is_reached)
            continue;
        if (has_rows)
            observe_rows(o, where, base);
        const node *at = assignment_of(past, base);
        observation result;
        if (at == NULL || was_seen(past, base))
            continue;
        ADD(seen, base);
        where.target =
            at->kind == NODE_ASSIGN && where.field->owner->size < 0 ? at->type->inner : NULL;
        if (!classify(&where, place, one.pointer, &result))
            continue;
        result.at = at;
        add(o, where.field, where.level, result);
        if (result.kind == SEEN_COPY && log_of(o->in, base)->elements.count == 0)
            add_copied_rows(o, &where, result);
    }
    EACH (base, seen)
        is_first(past, seen_key(base));
}

static const assignment *first_unseen(const history *past)
{
    for (size_t i = 0; i < past->assignments.count; i++) {
        const assignment *made = &past->assignments.items[i];
        if (!is_constant(folded(made->base)) && !was_seen(past, made->base))
            return made;
    }
    return NULL;
}

static void observe_from(observer *o, const history *past, const position_in_field *row, state when)
{
    position_in_field root = {row->field,
                              .view = {o->in, when, row->view.record, .object = row->view.object}};
    if (when.is_reached && first_unseen(past) != NULL)
        observe_place(o, root, member_of(root.view.object, root.field));
}

static bool was_reallocated(const history *past, const term *base)
{
    EACH (made, past->assignments)
        if (made.base->kind == TERM_BLOCK && made.base->b != NULL && made.base->id > base->id)
            return true;
    return false;
}

/* Whether one call made the table, filled it and stored it in the field, and so answers for it. */
static bool is_done_by_call(const observer *o, const history *past, const position_in_field *where)
{
    const term *table = past->place->a;
    if (past->place->kind != TERM_ELEMENT || table->kind != TERM_BLOCK ||
        history_of(o->in, member_of(where->view.object, where->field))->place != NULL)
        return false;
    EACH (made, past->assignments)
        if (made.call == 0 || made.call > table->number)
            return false;
    return true;
}

static void observe_history(observer *o, const history *past)
{
    const positions found = positions_of(o->in, (state){.is_reached = true}, past->place);
    EACH (where, found) {
        if (!where.field->is_tracked || !holds_pointers(where.field, where.level) ||
            type_at_level(where.field, where.level + 1)->is_function ||
            is_done_by_call(o, past, &where))
            continue;
        observe_from(o, past, &where, o->in->end);
        for (size_t i = past->earlier.count; i-- > 0;)
            observe_from(o, past, &where, past->earlier.items[i]);
        const history *table = history_of(o->in, member_of(where.view.object, where.field));
        for (size_t i = table->earlier.count; table != past && i-- > 0;)
            observe_from(o, past, &where, table->earlier.items[i]);
        EACH (failure, o->in->failures)
            observe_from(o, past, &where, failure);

        const assignment *missed = first_unseen(past);
        if (missed != NULL && !was_reallocated(past, missed->base))
            add_problem(o, where.field, where.level, missed->at,
                        "assigns it in a way that could not be followed");
        if (o->in->irregular != NULL)
            add_problem(o, where.field, where.level, o->in->irregular,
                        "has a jump that is not followed, in code that assigns it");
    }
}

static void observe_allocation(observer *o, field_event allocation)
{
    observation tail = observe_tail(o->in, allocation);
    tail.view.when = assume(
        tail.view.when,
        truth_of(read_place(&tail.view.when, note_place(root_of(allocation.place), NOTE_EXISTS))));
    if (tail.view.when.is_reached)
        add(o, allocation.place->field, 0, tail);
}

slots observe_run(const run *finished)
{
    observer o = {finished, {0}};
    EACH (past, finished->histories)
        if (!past->is_moved)
            observe_history(&o, past);
    EACH (allocation, finished->tails)
        observe_allocation(&o, allocation);
    EACH (escape, finished->escapes)
        if (escape.place->field->is_tracked && escape.place->field->type->inner != NULL)
            add_problem(&o, escape.place->field, 0, escape.at,
                        "lets code that could not be followed assign it");
    return o.touched;
}
