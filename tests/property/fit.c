/* Which reshapings the contract accepts, which it refuses, and on which it is silent. */
#include "edit.h"

#include <stdlib.h>

description describe_side(const trial *t, side which)
{
    const device_side device = device_side_of(t);
    return which == KERNEL ? describe(&t->heap, t->model, &device)
                           : describe(&t->heap, t->host, NULL);
}

static bool gains(marks now, marks then, marks which)
{
    return (now & which & ~then) != 0;
}

static verdict judge_byte(const trial *t, side from, size_t cell, marks now)
{
    const marks then = t->sent.marks[cell], moved = SENT | RETURNED | MAYBE_SENT | IN_SLOT;
    const bool is_data = (now & moved) && !(now & IN_SLOT);
    if (!(then & ROOM))
        return DOES_NOT_FIT;
    /* Only for bytes that stay in use: unused capacity may be able to return as a whole. */
    const bool is_unused = (then | t->current.marks[cell]) & UNUSED;
    if (from == KERNEL && (now & RETURNED) && (then & SENT) && !is_unused &&
        !(then & (RETURNABLE | MAYBE_RETURNED)))
        return DOES_NOT_FIT;
    /* The byte has taken on a meaning that the copy was not made for. */
    if (gains(now, then, CONTENT | RETURNABLE | POINTER_ROOM | IN_SCRATCH_SLOT) ||
        ((now & MAYBE_RETURNED) && !(then & (RETURNABLE | MAYBE_RETURNED))) ||
        (is_data && (then & (POINTER_ROOM | IN_SCRATCH_SLOT)) && !(now & then & IN_UNION)))
        return UNCLEAR;
    if (from == KERNEL && is_data && t->model[cell] != t->raw[cell])
        return UNCLEAR;
    /* The host would come to see another shape than the device does. */
    if (from == KERNEL && !(now & RETURNED) && (now & (IN_NUMBER | IN_SLOT)) && (now & moved) &&
        t->model[cell] != t->host[cell])
        return UNCLEAR;
    return FITS;
}

/* One past a run may be the start of the next on the device. The old value tells which is meant. */
static bool is_ambiguous(const trial *t, const slot *view)
{
    const uintptr_t raw = pointer_in(t->raw, view->cell), old = pointer_in(t->host, view->cell);
    const run *const before = run_at_device(&t->layout, raw - 1);
    const run *const after = run_at_device(&t->layout, raw);
    if (before == NULL || after == NULL || before == after)
        return false;
    return view->value != before->host + before->size || old - before->host >= before->size;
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

static verdict judge_pointer(const trial *t, side from, const description *whole, const slot *view)
{
    if (view->kind == SCRATCH_BLOCK)
        return view->count * size_of(view->element) <= t->scratch_sizes[view->cell] ? FITS
                                                                                    : UNCLEAR;
    if (view->kind == FOLLOWED &&
        (device_address(&t->layout, view->target) % alignment_of(view->element) != 0 ||
         !has_room_for_bias(t, view)))
        return UNCLEAR;
    if (view->in_union && !(t->current.marks[view->cell] & IN_SLOT)) {
        const bool was_data = (t->current.marks[view->cell] & RETURNED) &&
                              !(t->sent.marks[view->cell] & POINTER_ROOM);
        if (from == KERNEL && was_data && view->kind == FOLLOWED)
            return DOES_NOT_FIT;
        if (t->current.marks[view->cell] & CONTENT)
            return UNCLEAR;
    }
    if (from == HOST || view->kind == INACTIVE || !prevails(whole, view))
        return FITS;

    /* A condition or a link has uncovered a NULL, where the host has something else. */
    const marks last = t->current.marks[view->cell];
    const marks known = last & IN_SLOT ? last : t->sent.marks[view->cell];
    if (view->value != 0 && pointer_in(t->raw, view->cell) == 0 && !(known & ACTIVE))
        return UNCLEAR;
    const bool is_unchanged = view->value == pointer_in(t->host, view->cell);
    if (view->kind == EMPTY && view->target != view->value)
        return is_unchanged && (t->current.marks[view->cell] & ACTIVE) ? FITS : UNCLEAR;
    if (pointer_in(t->raw, view->cell) != translation(t, view))
        return UNCLEAR;
    return view->kind == EMPTY && !is_unchanged && is_ambiguous(t, view) ? UNCLEAR : FITS;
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

verdict judge_fit(const trial *t, side from, const description *whole)
{
    if (whole->uncovers_null)
        return UNCLEAR;
    if (whole->outcome != FINE)
        return from == KERNEL && whole->outcome != UNSPECIFIED ? DOES_NOT_FIT : UNCLEAR;
    verdict result = FITS;
    for (size_t cell = 0; cell < t->n_cells && result != DOES_NOT_FIT; cell++) {
        const verdict own =
            whole->marks[cell] ? judge_byte(t, from, cell, whole->marks[cell]) : FITS;
        result = own != FITS ? own : result;
    }
    for (size_t i = 0; i < whole->slots.count && result != DOES_NOT_FIT; i++) {
        const verdict own = judge_pointer(t, from, whole, &whole->slots.items[i]);
        result = own != FITS ? own : result;
    }
    return result == FITS && !views_agree(t, whole) ? UNCLEAR : result;
}
