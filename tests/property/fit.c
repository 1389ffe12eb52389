/* Which reshapings the contract accepts, which it refuses, and on which it is silent. */
#include "edit.h"

#include <stdlib.h>

static description describe_future(const trial *t, const description *linked)
{
    return describe(&t->heap, t->raw,
                    &(device_side){&t->pointers, t->host, &t->sent, &t->current, linked});
}

description describe_side(const trial *t, side which)
{
    return which == KERNEL ? describe_future(t, NULL) : describe(&t->heap, t->host, NULL);
}

description describe_return(const trial *t, const description *linked)
{
    return describe_future(t, linked);
}

/* A refusal is certain whatever else is unclear. */
static verdict worse(verdict a, verdict b)
{
    return a == DOES_NOT_FIT || b == FITS ? a : b;
}

/* Whether the copy has room between a `[first:count]` pointer and its elements. */
static bool has_room_for_bias(const trial *t, const slot *view)
{
    if (run_at_host(&t->layout, view->value) == run_at_host(&t->layout, view->target))
        return true;
    EACH (const slot, first, t->sent.slots) {
        if (first->kind == FOLLOWED && first->value == view->value && first->target == view->target)
            return true;
    }
    return false;
}

static verdict judge_pointer(const trial *t, side from, const slot *view)
{
    if (view->kind == SCRATCH_BLOCK)
        return from == KERNEL ||
                       view->count * size_of(view->element) <= t->scratch_sizes[view->cell]
                   ? FITS
                   : DOES_NOT_FIT;
    if (view->kind != FOLLOWED)
        return FITS;
    const bool is_new = t->sent.marks[cell_of(&t->heap.memory, view->target, 1)] & IN_NEW_BLOCK;
    if (device_address(&t->layout, view->target) % alignment_of(view->element) != 0 ||
        (is_new && alignment_of(view->element) > 16))
        return from == KERNEL ? DOES_NOT_FIT : UNCLEAR;
    return has_room_for_bias(t, view) ? FITS : UNCLEAR;
}

static verdict judge_sent_byte(const trial *t, size_t cell, marks now)
{
    const marks then = t->sent.marks[cell];
    const bool is_data = now & (SENT | RETURNED | MAYBE_SENT) && !(now & IN_SLOT);
    /* The byte has taken on a meaning that the copy was not made for. */
    if (now & ~then & (CONTENT | IN_SCRATCH_SLOT) || (is_data && then & IN_SCRATCH_SLOT))
        return UNCLEAR;
    return FITS;
}

/* Whether a pointer that returns, or a number that one was found to depend on, has changed. */
static bool is_reshaped(const trial *t)
{
    for (size_t cell = 0; cell < t->n_cells; cell++)
        if ((t->current.marks[cell] & (RETURNED | READ | IN_SLOT)) == (RETURNED | READ) &&
            t->raw[cell] != t->host[cell])
            return true;
    EACH (const slot, view, t->current.slots) {
        uintptr_t value;
        if (view->kind != SCRATCH_BLOCK && t->current.marks[view->cell] & RETURNED &&
            (find_host_value(&t->pointers, pointer_in(t->raw, view->cell), &value) != FINE ||
             value != view->value))
            return true;
    }
    return false;
}

static verdict judge_returned_byte(const trial *t, size_t cell, marks now)
{
    const marks last = t->current.marks[cell];
    const bool may_return = (t->sent.marks[cell] | last) & RETURNABLE ||
                            (t->sent.marks[cell] & IN_NEW_BLOCK && !(last & SENT));
    if ((now & RETURNED && !may_return) || (now & IN_STRING && now & IN_SLOT))
        return DOES_NOT_FIT;
    /* The host would come to see another shape than the device does. */
    if ((now | last) & RETURNED || !(now & IN_NUMBER) || !(now & (READ | NAMED | IN_STRING)) ||
        !(now & (SENT | MAYBE_SENT)) || now & IN_SLOT || t->raw[cell] == t->host[cell] ||
        (last & READ && !(last & GOVERNS) && !((t->sent.marks[cell] | last) & RETURNABLE)))
        return FITS;
    return now & (READ | GOVERNS) && is_reshaped(t) ? DOES_NOT_FIT : UNCLEAR;
}

static verdict judge_returned_pointers(const trial *t, const description *all)
{
    verdict result = FITS;
    EACH (const slot, view, all->slots) {
        if (view->kind != SCRATCH_BLOCK &&
            !((all->marks[view->cell] | t->current.marks[view->cell]) & RETURNED) &&
            view->value != pointer_in(t->host, view->cell))
            return DOES_NOT_FIT;
    }
    /* The rest of a table, whose pointers return one by one. */
    EACH (const slot, view, t->current.slots) {
        uintptr_t value;
        if (view->kind == SCRATCH_BLOCK || !(t->current.marks[view->cell] & RETURNED) ||
            all->marks[view->cell] & RETURNED)
            continue;
        const outcome found = find_host_value(&t->pointers, pointer_in(t->raw, view->cell), &value);
        result = worse(result, found == FINE ? FITS : found == OUTSIDE ? DOES_NOT_FIT : UNCLEAR);
    }
    return result;
}

/* Two views with different `first` need the same device pointer to lead to both targets. */
static bool views_agree(const trial *t, const description *whole)
{
    unsigned char *const values = zeroed(t->n_cells, 1);
    bool agree = true;
    EACH (const slot, view, whole->slots) {
        if (view->kind != FOLLOWED)
            continue;
        const uintptr_t value = translation(t, view), earlier = pointer_in(values, view->cell);
        agree &= earlier == 0 || earlier == value;
        put_bits(values + view->cell, sizeof value, value);
    }
    free(values);
    return agree;
}

static verdict judge_whole(const trial *t, side from, const description *whole)
{
    if (whole->outcome != FINE)
        return from == KERNEL && whole->outcome != UNSPECIFIED ? DOES_NOT_FIT : UNCLEAR;
    verdict result = whole->has_conflict ? UNCLEAR : FITS;
    for (size_t cell = 0; cell < t->n_cells && result != DOES_NOT_FIT; cell++) {
        const marks now = whole->marks[cell];
        if (now != 0 && !(t->sent.marks[cell] & ROOM))
            return DOES_NOT_FIT;
        if (now != 0)
            result = worse(result, from == KERNEL ? judge_returned_byte(t, cell, now)
                                                  : judge_sent_byte(t, cell, now));
    }
    for (size_t i = 0; i < whole->slots.count && result != DOES_NOT_FIT; i++)
        result = worse(result, judge_pointer(t, from, &whole->slots.items[i]));
    if (from == KERNEL)
        result = worse(result, judge_returned_pointers(t, whole));
    return result == FITS && !views_agree(t, whole) ? UNCLEAR : result;
}

verdict judge_fit(const trial *t, side from, const description *whole)
{
    if (from == HOST || whole->outcome != FINE)
        return judge_whole(t, from, whole);
    description all = describe_return(t, whole);
    const verdict result = judge_whole(t, from, &all);
    free_description(&all);
    return result;
}
