/* Memory is a trie over the bits of each place's id. A change copies only the way to its leaf. */
#include "symbolic/state.h"

enum { BITS = 2, BRANCHES = 1 << BITS, MAX_TEST_DEPTH = 8 };

struct cell {
    const term *place; /* NULL unless it is a leaf */
    int64_t batch;
    union {
        const term *value;
        cell *branches[BRANCHES];
    };
};

static size_t branch_for(const term *place, unsigned shift)
{
    return (place->id >> shift) % BRANCHES;
}

static cell *branch_of(cell *at, size_t index, unsigned shift)
{
    if (at == NULL || at->place == NULL)
        return at != NULL ? at->branches[index] : NULL;
    return branch_for(at->place, shift) == index ? at : NULL;
}

static const term *stored(const cell *at, const term *place)
{
    for (unsigned shift = 0; at != NULL && at->place == NULL; shift += BITS)
        at = at->branches[branch_for(place, shift)];
    return at != NULL && at->place == place ? at->value : NULL;
}

/* A branch that the same batch of writes has made is not shared yet, and so needs no copy. */
static cell *with_value(cell *at, unsigned shift, const cell *leaf)
{
    if (at == NULL || at->place == leaf->place)
        return arena_copy(&heap, leaf, sizeof *leaf);
    cell *own = at;
    if (at->place != NULL || at->batch != leaf->batch) {
        own = MAKE(cell, .batch = leaf->batch);
        for (size_t i = 0; i < BRANCHES; i++)
            own->branches[i] = branch_of(at, i, shift);
    }
    cell **next = &own->branches[branch_for(leaf->place, shift)];
    *next = with_value(*next, shift + BITS, leaf);
    return own;
}

void write_places(state *now, terms places, terms values)
{
    const int64_t batch = new_serial();
    EACH (place, places)
        now->cells =
            with_value(now->cells, 0, &(cell){place, batch, .value = values.items[place_at]});
}

void write_place(state *now, const term *place, const term *value)
{
    write_places(now, (terms){&place, 1}, (terms){&value, 1});
}

const term *note_place(const term *pointer, note_kind kind)
{
    return TERM(TERM_NOTE, kind, pointer);
}

static const term *stored_or_initial(const state *now, const term *place)
{
    const term *value = stored(now->cells, place);
    return value != NULL              ? value
           : place->kind == TERM_NOTE ? constant(0)
                                      : TERM(TERM_LOAD, .a = place);
}

const term *read_place(const state *now, const term *place)
{
    /* A store to a[i] may have changed a[j], so only the latest one can be relied on. */
    if (place->kind == TERM_ELEMENT) {
        const term *latest = read_place(now, note_place(place->a, NOTE_LATEST_ELEMENT));
        if (!is_number(latest, 0) && (latest->kind != TERM_LOAD || latest->a != place))
            return TERM(TERM_LOAD, -(int64_t)latest->id, place);
    }
    const term *value = stored_or_initial(now, place);
    for (const term *known;
         value->kind == TERM_CHOICE && is_constant(known = decide(now, value->a));)
        value = known->number != 0 ? value->b : value->c;
    return value;
}

const term *root_of(const term *place)
{
    while (place->kind == TERM_MEMBER || place->kind == TERM_ELEMENT || place->kind == TERM_NOTE ||
           place->kind == TERM_ARRAY || place->kind == TERM_ADDRESS)
        place = place->a;
    return place;
}

typedef enum verdict { IS_FALSE, IS_TRUE, IS_OPEN } verdict;

/* Compares `x + i < 0` or `x + i == 0`, which holds or does not, with another such test of x. */
static verdict compare_bounds(const term *known, bool holds, const term *asked)
{
    const bool are_bounds = (known->kind == TERM_IS_NEGATIVE || known->kind == TERM_IS_ZERO) &&
                            (asked->kind == TERM_IS_NEGATIVE || asked->kind == TERM_IS_ZERO);
    if (!are_bounds || part_of(known->a, 0).factors != part_of(asked->a, 0).factors)
        return IS_OPEN;
    const term *gap = difference(asked->a, known->a);
    if (!is_constant(gap) || (known->kind == TERM_IS_ZERO && !holds))
        return IS_OPEN;
    const bool is_exact = known->kind == TERM_IS_ZERO;
    const int64_t least = is_exact || !holds ? gap->number : INT64_MIN;
    const int64_t most = is_exact ? gap->number : holds ? gap->number - 1 : INT64_MAX;
    if (asked->kind == TERM_IS_ZERO)
        return least > 0 || most < 0 ? IS_FALSE : IS_OPEN;
    return most < 0 ? IS_TRUE : least >= 0 ? IS_FALSE : IS_OPEN;
}

static verdict consequence(const term *known, bool holds, const term *asked, int depth)
{
    if (known == asked)
        return holds ? IS_TRUE : IS_FALSE;
    if (known->kind == TERM_NOT)
        return consequence(known->a, !holds, asked, depth);
    if (known->kind != TERM_BOTH || !holds || depth == MAX_TEST_DEPTH)
        return compare_bounds(known, holds, asked);
    const verdict first = consequence(known->a, true, asked, depth + 1);
    return first != IS_OPEN ? first : consequence(known->b, true, asked, depth + 1);
}

static const term *decide_within(const state *now, const term *condition, int depth)
{
    if (is_constant(condition) || condition->kind == TERM_NOT)
        return is_constant(condition) ? condition
                                      : negation(decide_within(now, condition->a, depth));
    const test *at = now->tests;
    for (int i = 0; at != NULL && i < MAX_REMEMBERED_TESTS; at = at->previous, i++) {
        const verdict found = consequence(at->condition, true, condition, 0);
        if (found != IS_OPEN)
            return constant(found == IS_TRUE);
    }
    if (condition->kind != TERM_BOTH || depth == MAX_TEST_DEPTH / 2)
        return condition;
    const term *rest = both(decide_within(now, condition->a, depth + 1),
                            decide_within(now, condition->b, depth + 1));
    return is_constant(rest) ? rest : condition;
}

const term *decide(const state *now, const term *condition)
{
    return decide_within(now, condition, 0);
}

state assume(state now, const term *condition)
{
    condition = decide(&now, condition);
    if (is_constant(condition))
        now.is_reached &= condition->number != 0;
    else
        now.tests = MAKE(test, condition, now.tests, now.tests != NULL ? now.tests->length + 1 : 1);
    return now;
}

typedef struct simplifier {
    rewriter how;
    const state *now;
} simplifier;

static const term *replace_decided(rewriter *how, const term *t)
{
    const term *known = is_condition(t) ? decide(((simplifier *)how)->now, t) : t;
    return is_constant(known) ? known : NULL;
}

static const term *decide_rebuilt(rewriter *how, const term *t)
{
    return is_condition(t) ? decide(((simplifier *)how)->now, t) : t;
}

const term *simplify(const state *now, const term *t)
{
    simplifier how = {{replace_decided, decide_rebuilt, 0}, now};
    return rewrite(&how.how, t);
}

static void add_changes(cell *a, cell *b, unsigned shift, terms *places)
{
    if (a == b)
        return;
    const bool is_one_leaf = (a == NULL || a->place != NULL) && (b == NULL || b->place != NULL) &&
                             (a == NULL || b == NULL || a->place == b->place);
    if (is_one_leaf && (a == NULL || b == NULL || a->value != b->value))
        ADD(*places, a != NULL ? a->place : b->place);
    for (size_t i = 0; !is_one_leaf && i < BRANCHES; i++)
        add_changes(branch_of(a, i, shift), branch_of(b, i, shift), shift + BITS, places);
}

terms changed_places(const state *before, const state *after)
{
    terms places = {0};
    add_changes(before->cells, after->cells, 0, &places);
    return places;
}

/* Whether nothing can read `place` in this state, so that its value there does not matter. */
static bool is_absent(const state *now, const term *place)
{
    if (place->kind == TERM_VARIABLE)
        return !place->variable->is_global && stored(now->cells, place) == NULL;
    const term *root = root_of(place);
    return root->kind == TERM_BLOCK && stored(now->cells, note_place(root, NOTE_EXISTS)) == NULL;
}

state merge(state a, state b)
{
    if (!a.is_reached || !b.is_reached)
        return a.is_reached ? a : b;

    /* Each way's tests since the two parted, and the first of them. */
    const test *x = a.tests, *y = b.tests;
    const term *all_a = constant(1), *all_b = all_a, *first_a = all_a, *first_b = all_a;
    while (x != y) {
        if (y == NULL || (x != NULL && x->length >= y->length)) {
            all_a = both(first_a = x->condition, all_a);
            x = x->previous;
        } else {
            all_b = both(first_b = y->condition, all_b);
            y = y->previous;
        }
    }
    const term *is_a = first_a == negation(first_b) ? first_a
                       : is_condition(all_a)        ? all_a
                       : is_condition(all_b)        ? negation(all_b)
                                                    : truth_of(unknown("a branch"));

    state met = {a.cells, x, true};
    terms places = changed_places(&a, &b), kept = {places.items, 0}, values = {0};
    EACH (place, places) {
        if (is_absent(&b, place))
            continue;
        const term *in_b = stored_or_initial(&b, place);
        kept.items[kept.count++] = place;
        ADD(values, is_absent(&a, place) ? in_b : choice(is_a, stored_or_initial(&a, place), in_b));
    }
    write_places(&met, kept, values);
    const term *is_either = either(all_a, all_b);
    return is_condition(is_either) ? assume(met, is_either) : met;
}

static void add_alternatives(state now, const term *pointer, alternatives *found)
{
    const term *base = base_of(pointer);
    if (!now.is_reached || found->count > MAX_CASES)
        return;
    if (found->count == MAX_CASES)
        ADD(*found, {unknown("one of too many values"), now});
    else if (base->kind != TERM_CHOICE)
        ADD(*found, {pointer, now});
    if (base->kind != TERM_CHOICE)
        return;
    add_alternatives(assume(now, base->a), offset_by(base->b, offset_of(pointer)), found);
    add_alternatives(assume(now, negation(base->a)), offset_by(base->c, offset_of(pointer)), found);
}

alternatives alternatives_of(state now, const term *pointer)
{
    alternatives found = {0};
    add_alternatives(now, pointer, &found);
    return found;
}

static bool depends_on_case(const term *t)
{
    return t->kind == TERM_CHOICE || is_condition(t);
}

static bool is_always_zero(state now, const term *t, int *cases_left)
{
    if (!now.is_reached)
        return true;
    t = simplify(&now, t);
    if (is_number(decide(&now, is_zero(t)), 1))
        return true;
    const term *split = find_part(t, depends_on_case);
    if (split == NULL || --*cases_left < 0)
        return false;
    const term *condition = split->kind == TERM_CHOICE ? split->a : split;
    return is_always_zero(assume(now, condition), t, cases_left) &&
           is_always_zero(assume(now, negation(condition)), t, cases_left);
}

bool are_equal(state now, const term *a, const term *b)
{
    int cases_left = MAX_CASES;
    return a == b || is_always_zero(now, folded(difference(a, b)), &cases_left);
}

static const term *unclamp(rewriter *how, const term *t)
{
    (void)how;
    if (t->kind != TERM_CHOICE)
        return NULL;
    const bool is_first_one = is_number(folded(t->b), 1);
    const term *count = is_first_one ? t->c : t->b;
    if (!is_first_one && !is_number(folded(t->c), 1))
        return t;
    const state clamped = assume((state){.is_reached = true}, is_first_one ? t->a : negation(t->a));
    return is_number(decide(&clamped, apply(OP_LESS, count, constant(2))), 1) ? count : t;
}

const term *unclamped(const term *value)
{
    return rewrite(&(rewriter){.before = unclamp}, value);
}
