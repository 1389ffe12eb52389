/* Chooses the functions to run: those that touch a tracked field, and the callers that they need.
 */
#include "extents/observations.h"

typedef struct finder {
    code_functions functions;
    code_functions pending;
    slots all;
    bool tracks_more;
} finder;

/* What is kept about each function. */
typedef struct progress {
    run *latest;
    slots observed;
    bool is_pending;
} progress;

static progress *progress_of(const code_function *function)
{
    return ENTRY(progress, function, "progress");
}

static void queue(finder *f, code_function *function)
{
    if (!progress_of(function)->is_pending)
        ADD(f->pending, function);
    progress_of(function)->is_pending = true;
}

static bool holds_tracked(const code_type *type)
{
    const code_record *record = type != NULL ? type->record : NULL;
    return record != NULL && record->fields.count > 0 && LAST(record->fields)->is_tracked;
}

/* `is_changed` says that `at` is assigned, or has its address taken. */
static bool touches_tracked(const node *at, bool is_changed)
{
    if (at->kind == NODE_MEMBER && at->field->is_tracked) {
        const code_type *type = at->field->type;
        if (is_changed && (type->kind == CODE_INTEGER || type->kind == CODE_POINTER))
            return true;
        if (type->inner != NULL && element_type(type->inner)->kind == CODE_POINTER)
            return true;
    }
    if ((at->kind == NODE_NEW ||
         (at->kind == NODE_CAST && at->operands.items[0]->kind == NODE_CALL)) &&
        holds_tracked(at->type->inner))
        return true;
    const bool changes_first = at->kind == NODE_ASSIGN || at->kind == NODE_UPDATE ||
                               at->kind == NODE_FORGET || at->kind == NODE_ADDRESS;
    EACH (operand, at->operands)
        if (touches_tracked(operand, changes_first && operand_at == 0))
            return true;
    return false;
}

static bool track(const code_record *record)
{
    bool is_new = false;
    EACH (field, record->fields) {
        is_new |= !field->is_tracked;
        field->is_tracked = true;
    }
    return is_new;
}

/* Drops the observations of `outdated` from a slot. */
static void drop(slot *pointer, const run *outdated)
{
    size_t kept = 0;
    EACH (one, pointer->seen)
        if (one.view.in != outdated)
            pointer->seen.items[kept++] = one;
    pointer->seen.count = kept;
}

static bool has_other_callers(const code_function *function)
{
    EACH (caller, function->callers)
        if (caller != function)
            return !function->is_taken_by_address;
    return false;
}

static void mark_sizing_parameters(code_function *function, const term *count)
{
    terms loads = {0};
    collect_parts(count, TERM_LOAD, &loads);
    EACH (load, loads)
        EACH (given, function->parameters)
            given->sizes_allocation |= load->a->variable == given;
}

static void defer_if_needed(finder *f, const run *finished, slot *pointer)
{
    code_function *function = finished->function;
    for (size_t i = pointer->seen.count; i-- > 0 && pointer->seen.items[i].view.in == finished;) {
        const observation *one = &pointer->seen.items[i];
        if (!needs_callers(pointer, one))
            continue;
        if (one->count != NULL) {
            pointer->has_given_count = true;
            mark_sizing_parameters(function, one->count);
        }
        if (is_deferred(function, pointer->field))
            continue;
        ADD(function->deferred, pointer->field);
        EACH (caller, function->callers)
            queue(f, caller);
    }
}

static void run_and_observe(finder *f, code_function *function, bool may_defer)
{
    progress *known = progress_of(function);
    EACH (pointer, known->observed)
        drop(pointer, known->latest);
    if (known->latest != NULL)
        known->latest->is_outdated = true;
    known->is_pending = false;
    known->latest = run_function(function);
    known->observed = observe_run(known->latest);
    log_changes(known->latest);
    EACH (pointer, known->observed) {
        if (is_first(pointer, "listed"))
            ADD(f->all, pointer);
        for (size_t i = pointer->seen.count;
             i-- > 0 && pointer->seen.items[i].view.in == known->latest;)
            if (pointer->seen.items[i].kind == SEEN_COPY && may_defer)
                f->tracks_more |= track(pointer->seen.items[i].origin.field->owner);
        if (may_defer && has_other_callers(function))
            defer_if_needed(f, known->latest, pointer);
    }
}

/* Whether some caller answers for the field, so that this function's observations can go. */
static bool is_answered(const code_function *function, const slot *pointer, int levels_left)
{
    bool is_seen = false;
    EACH (caller, function->callers) {
        if (caller == function)
            continue;
        const slots observed = progress_of(caller)->observed;
        EACH (other, observed)
            is_seen |= other == pointer &&
                       (!is_deferred(caller, pointer->field) ||
                        (levels_left > 0 && is_answered(caller, pointer, levels_left - 1)));
    }
    return is_seen;
}

static void queue_relevant(finder *f)
{
    EACH (function, f->functions)
        if (!function->is_instance && touches_tracked(function->body, false))
            queue(f, function);
}

void find_extents(code_functions functions, code_fields described)
{
    finder f = {functions, .tracks_more = true};
    trace_uses(functions);
    EACH (field, described) {
        field->is_tracked = true;
        if (field->lost_assignment != NULL && field->type->inner != NULL &&
            is_first(slot_of(field, 0), "listed"))
            ADD(f.all, slot_of(field, 0));
    }
    for (int level = 0; level <= MAX_CALLER_LEVELS; level++) {
        if (f.tracks_more)
            queue_relevant(&f);
        f.tracks_more = false;
        const code_functions batch = f.pending;
        f.pending = (code_functions){0};
        EACH (function, batch)
            run_and_observe(&f, function, level < MAX_CALLER_LEVELS);
    }
    EACH (function, functions) {
        const progress *known = progress_of(function);
        EACH (pointer, known->observed)
            if (is_deferred(function, pointer->field) &&
                is_answered(function, pointer, MAX_CALLER_LEVELS))
                drop(pointer, known->latest);
    }
    solve_slots(f.all);
}
