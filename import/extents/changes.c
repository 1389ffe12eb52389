/*
 * A count that was right at each allocation may be changed later: `size` equals `capacity` until
 * the first pop. This looks at every function that assigns a field of the count.
 */
#include "extents/observations.h"

typedef struct change {
    const run *in;
    field_event event;
    state when; /* at the function's end */
} change;

typedef LIST(change) changes;

void log_changes(const run *finished)
{
    EACH (event, finished->changes) {
        changes *list = ENTRY(changes, event.place->field, "changes");
        const term *initial = TERM(TERM_LOAD, .a = event.place);
        if (finished->end.is_reached && read_place(&finished->end, event.place) != initial) {
            ADD(*list, {finished, event, finished->end});
            continue;
        }
        /* What looked like a failure may be the way out that does the work. */
        EACH (failure, finished->failures)
            if (failure_at < MAX_JUMPS && read_place(&failure, event.place) != initial)
                ADD(*list, {finished, event, failure});
    }
}

static bool takes_as_given(const observation *one, const code_field *field)
{
    terms loads = {0};
    collect_parts(one->count, TERM_LOAD, &loads);
    EACH (load, loads)
        for (const term *place = load; place != NULL && place->kind != TERM_BLOCK; place = place->a)
            if (place->field == field)
                return true;
    return false;
}

/* Whether allocations take the field as they find it, so that it is set beforehand. */
static bool is_set_beforehand(const slot *pointer, const code_field *field, bool asks_all)
{
    bool do_any = false, do_all = true;
    EACH (one, pointer->seen) {
        if (one.count == NULL)
            continue;
        const bool is_given = takes_as_given(&one, field);
        do_any |= is_given;
        do_all &= is_given || !mentions(one.view.in->function, field);
    }
    return do_any && (do_all || !asks_all);
}

static bool assigns(const code_function *function, const slot *pointer)
{
    EACH (one, pointer->seen)
        if (one.view.in->function == function)
            return true;
    return is_deferred(function, pointer->field);
}

static bool is_called_only_to_assign(const code_function *function, const slot *pointer)
{
    EACH (caller, function->callers)
        if (!assigns(caller, pointer))
            return false;
    return function->callers.count > 0 && !function->is_taken_by_address;
}

/* A function that uses the pointer runs after its allocation, unless it is the one that allocates.
 */
static bool may_come_before(const slot *pointer, const change *made, state when)
{
    const code_field *field = made->event.place->field;
    const bool is_used =
        mentions(made->in->function, pointer->field) && !assigns(made->in->function, pointer);
    const term *value = read_place(&when, made->event.place);
    const term *is_emptied =
        either(apply(OP_LESS_EQUAL, value, constant(0)),
               apply(OP_EQUAL, value, TERM(TERM_LOAD, .a = made->event.place)));
    const node *given = without_casts(LAST(made->event.at->operands));
    const bool is_cleared =
        made->event.at->kind == NODE_ASSIGN && given->kind == NODE_CONSTANT && given->number == 0;
    return !is_used && !is_step(made->event.at) &&
           (is_cleared || are_equal(when, is_emptied, constant(1)) ||
            is_set_beforehand(pointer, field, !assigns(made->in->function, pointer)));
}

/* For a count that lies in another struct, or is that of a row. */
static bool is_harmless_from_afar(const slot *pointer, const change *made)
{
    const term *place = made->event.place;
    const term *shrinks =
        apply(OP_LESS, read_place(&made->when, place), TERM(TERM_LOAD, .a = place));
    return is_fresh(place) || is_called_only_to_assign(made->in->function, pointer) ||
           assigns(made->in->function, pointer) || may_come_before(pointer, made, made->when) ||
           (!is_step(made->event.at) && are_equal(made->when, shrinks, constant(0)));
}

static bool still_holds(const slot *pointer, const term *count, const change *made,
                        const observation *now)
{
    if (now->count != NULL)
        return gives(&now->view, count, now->count);
    if (now->kind != SEEN_COPY)
        return true;
    if (now->origin.field != pointer->field)
        return true; /* an assignment, which is an observation of its own */
    return gives(&now->view, count, value_for(&now->origin.view, count)) ||
           may_come_before(pointer, made, now->view.when);
}

static bool is_harmless(const slot *pointer, const term *count, const change *made,
                        const term *object, bool excuses_freed)
{
    position_in_field where = {
        pointer->field, .view = {made->in, made->when, pointer->field->owner, .object = object}};
    const term *place = member_of(object, pointer->field);
    if (is_deferred(made->in->function, pointer->field))
        return true;
    const alternatives cases =
        alternatives_of(where.view.when, read_place(&where.view.when, place));
    EACH (one, cases) {
        const term *freed = read_place(&one.when, note_place(base_of(one.pointer), NOTE_FREED));
        observation now;
        where.view.when = assume(one.when, truth_of(one.pointer));
        if (where.view.when.is_reached && (is_number(freed, 0) || !excuses_freed) &&
            classify(&where, place, one.pointer, &now) && !still_holds(pointer, count, made, &now))
            return false;
    }
    return true;
}

/* The struct of which `place` is the member that `path` names, or NULL. */
static const term *object_for(const term *path, const term *place)
{
    while (path->kind == TERM_MEMBER && place->kind == TERM_MEMBER && path->field == place->field) {
        path = path->a;
        place = place->a;
    }
    return path->kind == TERM_SELF ? place : NULL;
}

static const run *run_of(code_function *function)
{
    const run **known = ENTRY(const run *, function, "its run for changes");
    return *known != NULL ? *known : (*known = run_function(function));
}

/* Whether each caller leaves the count right. `*is_always_seen` says that none hid the change. */
static bool do_callers_agree(const slot *pointer, const term *count, const term *path,
                             const change *made, bool *is_always_seen)
{
    const code_functions callers = made->in->function->callers;
    *is_always_seen = callers.count > 0 && !made->in->function->is_taken_by_address;
    EACH (caller, callers) {
        bool is_seen = false;
        EACH (event, run_of(caller)->inner_changes) {
            const term *object = object_for(path, event.place);
            if (event.at != made->event.at || object == NULL)
                continue;
            is_seen = true;
            if (!is_harmless(pointer, count, &(change){run_of(caller), event, run_of(caller)->end},
                             object, false))
                return false;
        }
        *is_always_seen &= is_seen;
    }
    return true;
}

/* A function that only sets the count is judged by what its callers do before and after. */
static bool is_harmless_anywhere(const slot *pointer, const term *count, const term *path,
                                 const change *made)
{
    const bool is_harmless_alone =
        is_harmless(pointer, count, made, object_for(path, made->event.place), true);
    bool is_always_seen = false;
    if (is_step(made->event.at) || mentions(made->in->function, pointer->field) ||
        is_fresh(made->event.place))
        return is_harmless_alone;
    return do_callers_agree(pointer, count, path, made, &is_always_seen) &&
           (is_harmless_alone || is_always_seen);
}

/* For a count such as `length[i]`, which is an element of an array. */
static const field_event *find_element_change(const slot *pointer, const term *element)
{
    const term *array = element->a->a;
    const usage *elements = array->kind == TERM_MEMBER ? array->field->uses.rows : NULL;
    for (size_t i = 0; elements != NULL && i < elements->assignments.count; i++) {
        const write_site made = elements->assignments.items[i];
        if (!assigns(made.function, pointer) && !is_called_only_to_assign(made.function, pointer) &&
            (is_step(made.at) || mentions(made.function, pointer->field) ||
             !is_set_beforehand(pointer, array->field, true)))
            return MAKE(field_event, array, made.at);
    }
    return NULL;
}

const field_event *find_harmful_change(const slot *pointer, const term *count, bool is_own)
{
    terms names = {0};
    collect_parts(count, TERM_VALUE_AT, &names);
    is_own &= pointer->level == 0 && pointer->field->type->kind == CODE_POINTER;
    EACH (name, names) {
        const field_event *of_element =
            name->a->kind == TERM_ELEMENT ? find_element_change(pointer, name->a) : NULL;
        if (of_element != NULL)
            return of_element;
        const changes *list = name->a->kind == TERM_MEMBER
                                  ? ENTRY(changes, name->a->field, "changes")
                                  : &(changes){0};
        for (size_t i = 0; i < list->count; i++) {
            const change *made = &list->items[i];
            const term *object = is_own ? object_for(name->a, made->event.place) : NULL;
            if (made->in->is_outdated)
                continue;
            if (object != NULL ? !is_harmless_anywhere(pointer, count, name->a, made)
                               : !is_harmless_from_afar(pointer, made))
                return &made->event;
        }
    }
    return NULL;
}
