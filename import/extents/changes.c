/*
 * A count that was right at each allocation may be changed later: `size` equals `capacity` until
 * the first pop. This looks at every function that assigns a field of the count.
 */
#include "extents/observations.h"

typedef struct change {
    const run *in;
    field_event event;
} change;

typedef LIST(change) changes;

void log_changes(const run *finished)
{
    EACH (event, finished->changes) {
        changes *list = ENTRY(changes, event.place->field, "changes");
        ADD(*list, {finished, event});
    }
}

/* Whether some allocation takes the field as it finds it, so that it is set beforehand. */
static bool is_set_beforehand(const slot *pointer, const code_field *field)
{
    EACH (one, pointer->seen) {
        terms loads = {0};
        if (one.count != NULL)
            collect_parts(one.count, TERM_LOAD, &loads);
        EACH (load, loads)
            for (const term *place = load; place != NULL && place->kind != TERM_BLOCK;
                 place = place->a)
                if (place->field == field)
                    return true;
    }
    return false;
}

static bool assigns(const run *in, const slot *pointer)
{
    EACH (one, pointer->seen)
        if (one.view.in == in)
            return true;
    return is_deferred(in->function, pointer->field);
}

/* A function that uses the pointer runs after its allocation, unless it is the one that allocates.
 */
static bool may_come_before(const slot *pointer, const change *made, state when)
{
    const code_field *field = made->event.place->field;
    const bool is_used =
        mentions(made->in->function, pointer->field) && !assigns(made->in, pointer);
    const term *value = read_place(&when, made->event.place);
    const term *is_emptied =
        either(apply(OP_LESS_EQUAL, value, constant(0)),
               apply(OP_EQUAL, value, TERM(TERM_LOAD, .a = made->event.place)));
    return !is_used && !is_step(made->event.at) &&
           (are_equal(when, is_emptied, constant(1)) || is_set_beforehand(pointer, field));
}

/* For a count that lies in another struct, or is that of a row. */
static bool is_harmless_from_afar(const slot *pointer, const change *made)
{
    const term *place = made->event.place;
    const term *shrinks =
        apply(OP_LESS, read_place(&made->in->end, place), TERM(TERM_LOAD, .a = place));
    return is_fresh(place) || assigns(made->in, pointer) ||
           may_come_before(pointer, made, made->in->end) ||
           (!is_step(made->event.at) && are_equal(made->in->end, shrinks, constant(0)));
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
        pointer->field, .view = {made->in, made->in->end, pointer->field->owner, .object = object}};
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

static bool is_harmless_in_callers(const slot *pointer, const term *count, const term *path,
                                   const change *made)
{
    const code_function *function = made->in->function;
    bool is_seen = false;
    if (is_step(made->event.at) || function->is_taken_by_address ||
        mentions(function, pointer->field))
        return false;
    EACH (caller, function->callers) {
        const run **known = ENTRY(const run *, caller, "its run for changes");
        *known = *known != NULL ? *known : run_function(caller);
        is_seen = false;
        EACH (event, (*known)->inner_changes) {
            if (event.at != made->event.at || event.place->field != made->event.place->field)
                continue;
            const term *object = object_for(path, event.place);
            is_seen = true;
            if (object == NULL ||
                !is_harmless(pointer, count, &(change){*known, event}, object, false))
                return false;
        }
        if (!is_seen)
            return false;
    }
    return is_seen;
}

const field_event *find_harmful_change(const slot *pointer, const term *count, bool is_own)
{
    terms names = {0};
    collect_parts(count, TERM_VALUE_AT, &names);
    is_own &= pointer->level == 0 && pointer->field->type->kind == CODE_POINTER;
    EACH (name, names) {
        const changes *list = name->a->kind == TERM_MEMBER
                                  ? ENTRY(changes, name->a->field, "changes")
                                  : &(changes){0};
        for (size_t i = 0; i < list->count; i++) {
            const change *made = &list->items[i];
            const term *object = is_own ? object_for(name->a, made->event.place) : NULL;
            if (made->in->is_outdated || !made->in->end.is_reached)
                continue;
            if (object != NULL ? !is_harmless(pointer, count, made, object, true) &&
                                     !is_harmless_in_callers(pointer, count, name->a, made)
                               : !is_harmless_from_afar(pointer, made))
                return &made->event;
        }
    }
    return NULL;
}
