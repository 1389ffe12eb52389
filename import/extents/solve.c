/* Settles each slot from its observations, or says why it stays a hole. */
#include "extents/observations.h"

extent extent_of(const code_field *field, int level)
{
    return level < MAX_LEVELS ? slot_of(field, level)->result : (extent){0};
}

static bool is_of_parameter(const term *t)
{
    while (t->kind == TERM_LOAD || t->kind == TERM_LENGTH)
        t = root_of(base_of(t->a));
    return t->kind == TERM_VARIABLE && t->variable->is_parameter;
}

static bool is_parameter_value(const term *t)
{
    return t->kind != TERM_VARIABLE && is_of_parameter(t);
}

bool needs_callers(const slot *pointer, const observation *one)
{
    if (one->kind == SEEN_UNKNOWN)
        return one->pointer != NULL && is_of_parameter(base_of(one->pointer));
    if (one->kind != SEEN_COUNT || find_part(one->count, is_parameter_value) == NULL)
        return false;
    const formulas suggested = express(&one->view, one->count);
    EACH (candidate, suggested)
        if (candidate.foreign.count == 0)
            return false;
    observation copy = *one;
    return count_from_owners(pointer, (observations){&copy, 1}, true) == NULL;
}

static slot *origin_of(const observation *one)
{
    return slot_of(one->origin.field, one->origin.level);
}

static bool is_parameter(const term *t)
{
    return t->kind == TERM_PARAMETER;
}

/* A copy of another field's pointer, as what that field's extent makes it. */
static observation resolve_copy(const slot *pointer, observation one)
{
    const slot *origin = origin_of(&one);
    const extent known = origin->result;
    one.kind = known.kind == EXTENT_STRING   ? SEEN_STRING
               : known.kind == EXTENT_DEVICE ? SEEN_DEVICE
               : known.kind == EXTENT_CURSOR ? SEEN_INSIDE
                                             : SEEN_UNKNOWN;
    one.problem = TEXT("copies it from '%s', of unknown length", origin->field->name);
    if (known.kind == EXTENT_COUNT && find_part(known.count, is_parameter) == NULL &&
        origin->target->size == pointer->target->size &&
        origin->target->record == pointer->target->record) {
        one.kind = SEEN_COUNT;
        one.count = value_for(&one.origin.view, known.count);
        one.first = known.first != NULL ? value_for(&one.origin.view, known.first) : NULL;
    }
    return one;
}

/*
 * The observations that bear on the host's memory. Two fields may copy from each other, so at first
 * a copy from one that is still open is left out; it is checked in a later round.
 */
static observations resolve(const slot *pointer, bool is_hopeful)
{
    observations resolved = {0};
    EACH (one, pointer->seen) {
        if (one.kind == SEEN_COPY && origin_of(&one) != pointer) {
            if (is_hopeful && !origin_of(&one)->is_solved && !one.is_cursor)
                continue;
            one = is_hopeful && !origin_of(&one)->is_solved ? one : resolve_copy(pointer, one);
        }
        if (one.kind != SEEN_DEVICE)
            ADD(resolved, one);
    }
    return resolved;
}

static bool is_own_copy(const slot *pointer, const observation *one)
{
    return one->kind == SEEN_COPY && origin_of(one) == pointer;
}

/* Whether it only ever points into memory that its own struct brings along. */
static const observation *as_cursor(const slot *pointer, observations seen, bool is_hopeful)
{
    const observation *example = NULL;
    for (size_t i = 0; i < seen.count; i++) {
        const observation *one = &seen.items[i];
        const bool stays_within = one->kind == SEEN_STEP || is_own_copy(pointer, one);
        const slot *owner = one->owner != NULL ? slot_of(one->owner, 0) : NULL;
        const bool is_covered = owner == NULL || (is_hopeful && !owner->is_solved) ||
                                owner->result.kind == EXTENT_COUNT ||
                                owner->result.kind == EXTENT_CURSOR;
        if (!stays_within && (!one->is_cursor || !is_covered))
            return NULL;
        if (example == NULL && !stays_within &&
            (owner == NULL || owner->result.kind != EXTENT_CURSOR))
            example = one;
    }
    for (size_t i = 0; example == NULL && i < seen.count; i++)
        if (seen.items[i].kind == SEEN_INSIDE && seen.items[i].is_cursor)
            example = &seen.items[i];
    return example;
}

static bool leads_back(const code_record *from, const code_record *to)
{
    EACH (holder, to->holders)
        if (holder->owner == from)
            return true;
    return false;
}

/* Whether a pointer to a struct, wherever it comes from, is only ever used to reach one. */
static bool is_used_for_one(const slot *pointer, observations seen)
{
    const code_record *target = pointer->target->record;
    const usage *uses = &pointer->field->uses;
    for (int level = 0; uses != NULL && level < pointer->level; level++)
        uses = uses->rows;
    if (target == NULL || !target->is_complete || (uses != NULL && uses->is_indexed))
        return false;
    const bool is_link = leads_back(target, pointer->field->owner);
    const bool is_followed = uses != NULL && uses->is_dereferenced;
    const bool is_always_one =
        is_link ? is_followed || !target->is_in_arrays
                : is_followed && !target->is_in_arrays && target->is_allocated_alone;
    EACH (one, seen) {
        const bool is_one =
            one.kind == SEEN_COUNT && one.first == NULL && is_number(folded(one.count), 1);
        const bool is_element =
            one.kind == SEEN_INSIDE ||
            (one.kind == SEEN_COUNT &&
             (one.first != NULL || one.is_shared || base_of(one.pointer)->kind != TERM_BLOCK));
        const bool is_unknown =
            (one.kind == SEEN_UNKNOWN && !one.is_of_other_type) || one.kind == SEEN_COPY;
        if (!is_one && !(is_element && is_followed) && !(is_unknown && is_always_one))
            return false;
    }
    return true;
}

static bool fits(const slot *pointer, const observation *one, const term *count)
{
    if (is_own_copy(pointer, one))
        return gives(&one->view, count, value_for(&one->origin.view, count));
    return one->count != NULL && gives(&one->view, count, one->count);
}

static const observation *first_misfit(const slot *pointer, observations seen, const term *count)
{
    for (size_t i = 0; i < seen.count; i++)
        if (!fits(pointer, &seen.items[i], count))
            return &seen.items[i];
    return NULL;
}

static formulas gather_candidates(const slot *pointer, observations seen)
{
    formulas all = {0};
    size_t asked = 0;
    EACH (one, seen) {
        if (one.count == NULL || all.count >= MAX_CANDIDATES || asked++ == MAX_CANDIDATES)
            continue;
        const formulas suggested = express(&one.view, one.count);
        EACH (candidate, suggested) {
            bool is_wanted = candidate.foreign.count == 0;
            EACH (known, all)
                is_wanted &= known.count != candidate.count;
            if (is_wanted)
                ADD(all, candidate);
        }
    }
    rank_formulas(&all, pointer->field->name);
    return all;
}

/* Returns false unless all agree on the first index, which `*first` gets unless it is 0. */
static bool find_first(observations seen, const term **first)
{
    const observation *offset = NULL;
    for (size_t i = 0; i < seen.count; i++)
        offset = seen.items[i].first != NULL ? &seen.items[i] : offset;
    const formulas suggested =
        offset != NULL ? express(&offset->view, offset->first) : (formulas){0};
    EACH (candidate, suggested) {
        terms indices = {0};
        collect_parts(candidate.count, TERM_INDEX, &indices);
        bool is_right =
            candidate.foreign.count == 0 && !candidate.is_coincidence && indices.count == 0;
        EACH (one, seen)
            is_right &= one.kind == SEEN_COPY ||
                        (one.first != NULL && gives(&one.view, candidate.count, one.first));
        if (is_right) {
            *first = candidate.count;
            return true;
        }
    }
    return offset == NULL;
}

static const observation *first_with_count(observations seen)
{
    for (size_t i = 0; i < seen.count; i++)
        if (seen.items[i].count != NULL)
            return &seen.items[i];
    return NULL;
}

static extent explain_hole(const slot *pointer, observations seen, formulas candidates)
{
    const observation *counted = first_with_count(seen);
    EACH (candidate, candidates) {
        if (first_misfit(pointer, seen, candidate.count) != NULL || counted->first != NULL)
            continue;
        const field_event *change = find_harmful_change(pointer, candidate.count, true);
        return (extent){EXTENT_HOLE, candidate.count,
                        .evidence =
                            change == NULL
                                ? TEXT("%s, which comes from its callers", evidence_of(counted))
                                : TEXT("%s, but %s changes '%s' alone", evidence_of(counted),
                                       line_of(change->at), change->place->field->name)};
    }
    EACH (candidate, candidates) {
        const observation *misfit = first_misfit(pointer, seen, candidate.count);
        EACH (one, seen)
            if (misfit != NULL && one.count != NULL && one.first == NULL &&
                fits(pointer, &one, candidate.count))
                return (extent){EXTENT_HOLE, misfit->count == NULL ? candidate.count : NULL,
                                .evidence =
                                    TEXT("%s, but %s", evidence_of(&one), evidence_of(misfit))};
    }
    if (counted != NULL && counted->kind == SEEN_COUNT && counted->first == NULL)
        return (extent){.evidence = TEXT("%s, which no field keeps", evidence_of(counted))};
    EACH (one, seen)
        if (one.kind != SEEN_STRING && one.kind != SEEN_COPY)
            return (extent){.evidence = evidence_of(&one)};
    return (extent){.evidence = evidence_of(&seen.items[0])};
}

static bool mentions_field(const term *t)
{
    return t->kind == TERM_VALUE_AT;
}

static extent solve_count(const slot *pointer, observations seen)
{
    const formulas candidates = gather_candidates(pointer, seen);
    const observation *counted = first_with_count(seen);
    extent found = {EXTENT_COUNT, .at = counted != NULL ? counted->at : NULL};
    if (counted == NULL || !find_first(seen, &found.first))
        return explain_hole(pointer, seen, candidates);
    EACH (candidate, candidates) {
        /* Other callers than those in the sources may pass other numbers. */
        const bool is_by_chance =
            pointer->has_given_count && (candidate.is_coincidence || candidate.has_folded ||
                                         find_part(candidate.count, mentions_field) == NULL);
        if (!is_by_chance && first_misfit(pointer, seen, candidate.count) == NULL &&
            find_harmful_change(pointer, candidate.count, true) == NULL) {
            found.count = candidate.count;
            if (!candidate.has_folded)
                return found;
            break;
        }
    }
    const term *from_owners = found.first == NULL ? count_from_owners(pointer, seen, false) : NULL;
    found.count = from_owners != NULL ? from_owners : found.count;
    return found.count != NULL ? found : explain_hole(pointer, seen, candidates);
}

static bool are_strings(const slot *pointer, observations seen)
{
    bool has_string = false;
    EACH (one, seen) {
        has_string |= one.kind == SEEN_STRING;
        /* Where literals are assigned too, a fixed buffer that is read as a string holds one. */
        const bool is_buffer = one.kind == SEEN_COUNT && is_constant(folded(one.count)) &&
                               pointer->field->uses.is_text;
        if (one.kind != SEEN_STRING && one.kind != SEEN_STEP && !is_buffer &&
            !is_own_copy(pointer, &one))
            return false;
    }
    return has_string && pointer->target->is_character;
}

static extent solve(const slot *pointer, bool is_hopeful)
{
    const node *lost = pointer->field->lost_assignment;
    if (lost != NULL)
        return (extent){.evidence =
                            TEXT("%s assigns it, in code that does not compile", line_of(lost))};
    EACH (twin, pointer->field->twins)
        if (twin->uses.assignments.count > 0)
            return (extent){.evidence = TEXT("%s assigns it, through a cast to %s",
                                             line_of(twin->uses.assignments.items[0].at),
                                             twin->owner->name)};
    const observations seen = resolve(pointer, is_hopeful);
    if (seen.count == 0)
        return pointer->seen.count > 0 && pointer->level == 0 && !is_hopeful
                   ? (extent){EXTENT_DEVICE, .at = pointer->seen.items[0].at}
                   : (extent){0};

    if (is_used_for_one(pointer, seen))
        return (extent){EXTENT_COUNT, constant(1), .at = seen.items[0].at};
    const observation *cursor = as_cursor(pointer, seen, is_hopeful);
    if (cursor != NULL)
        return (extent){EXTENT_CURSOR, .at = cursor->at};
    observations sized = seen;
    if (is_hopeful) {
        sized = (observations){0};
        EACH (one, seen)
            if (one.kind != SEEN_COPY || is_own_copy(pointer, &one))
                ADD(sized, one);
    }
    const extent counted = sized.count > 0 ? solve_count(pointer, sized) : (extent){0};
    if (counted.kind == EXTENT_HOLE && are_strings(pointer, sized))
        return (extent){EXTENT_STRING, .at = seen.items[0].at};
    return counted;
}

static bool depends_on_others(const slot *pointer)
{
    EACH (one, pointer->seen)
        if (one.kind == SEEN_COPY || one.owner != NULL)
            return true;
    return false;
}

/* Returns whether anything changed. */
static bool solve_round(slots all, bool is_hopeful, bool may_fill)
{
    bool has_changed = false;
    EACH (pointer, all) {
        const extent old = pointer->result;
        if (pointer->is_final || (!may_fill && old.kind == EXTENT_HOLE))
            continue;
        extent found = solve(pointer, is_hopeful);
        const bool differs = found.kind != old.kind || found.count != old.count;
        if (differs && !may_fill && found.kind != EXTENT_HOLE)
            found = (extent){.evidence = TEXT("%s ties it to other pointers", line_of(found.at))};
        EACH (one, pointer->seen)
            found.is_allocated |=
                one.count != NULL || (one.pointer != NULL && one.pointer->kind == TERM_BLOCK);
        has_changed |= differs;
        pointer->result = found;
        pointer->is_solved = found.kind != EXTENT_HOLE || found.evidence != NULL;
        pointer->is_final = !depends_on_others(pointer) && pointer->is_solved;
    }
    return has_changed;
}

void solve_slots(slots all)
{
    enum { ROUNDS = 4 };
    for (int round = 0; round < ROUNDS && solve_round(all, true, true);)
        round++;
    for (int round = 0; round < ROUNDS && solve_round(all, false, true);)
        round++;
    /* Each of these rounds can only make holes, so they come to an end. */
    while (solve_round(all, false, false)) {
    }
    EACH (pointer, all)
        if (pointer->result.kind == EXTENT_COUNT && pointer->field->is_described)
            keep_parameters(pointer->result.count);
}
