/* Compares every byte of the host's memory, described or not, with what the oracle expects. */
#include "trial.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

static unsigned char *actual_host(const trial *t)
{
    unsigned char *const actual = zeroed(t->n_cells, 1);
    read_plane(&t->heap.memory, actual);
    return actual;
}

static _Noreturn void fail_at(const trial *t, size_t cell, const unsigned char *actual)
{
    fail(t, cell, "a host byte is %#x; it was %#x, and the device has %#x", actual[cell],
         t->host[cell], t->model[cell]);
}

void check_host_unchanged(const trial *t)
{
    unsigned char *const actual = actual_host(t);
    if (memcmp(actual, t->host, t->n_cells) != 0) {
        size_t cell = 0;
        while (actual[cell] == t->host[cell])
            cell++;
        fail_at(t, cell, actual);
    }
    free(actual);
}

static bool is_right_pointer(const trial *t, const slot *view, uintptr_t actual, bool is_due)
{
    const uintptr_t old = pointer_in(t->host, view->cell);
    if (actual == view->value)
        return true;
    if (!is_due || view->kind == INACTIVE)
        return actual == old;
    /* NULL on the device is also what junk is sent as, so the host may keep its junk. */
    return pointer_in(t->raw, view->cell) == 0 && old != view->value &&
           (actual == 0 || (actual == old && device_address(&t->layout, old) == 0));
}

void check_returned(trial *t, const description *whole, cell_range moved)
{
    unsigned char *const actual = actual_host(t);
    for (size_t cell = 0; cell < t->n_cells; cell++) {
        const marks own = whole->marks[cell], ever = own | t->current.marks[cell];
        const bool is_due = cell >= moved.start && cell < moved.end;
        const bool may = (ever & (RETURNED | MAYBE_RETURNED)) && (is_due || moved.moves_more);
        if (may && (own & RETURNED) && (own & IN_SLOT))
            continue;
        if (!(may && actual[cell] == t->model[cell]) &&
            !(!(is_due && (own & RETURNED)) && actual[cell] == t->host[cell]))
            fail_at(t, cell, actual);
    }
    EACH (const slot, view, whole->slots) {
        const uintptr_t value = pointer_in(actual, view->cell);
        if (prevails(whole, view) && (whole->marks[view->cell] & RETURNED) &&
            !is_right_pointer(t, view, value, view->cell >= moved.start && view->cell < moved.end))
            fail(t, view->cell,
                 "a host pointer is %#" PRIxPTR "; it was %#" PRIxPTR ", and should be %#" PRIxPTR,
                 value, pointer_in(t->host, view->cell), view->value);
    }
    EACH (const slot, view, whole->slots) {
        if (view->kind != SCRATCH_BLOCK && pointer_in(t->raw, view->cell) == 0)
            memcpy(t->model + view->cell, actual + view->cell, sizeof view->value);
    }
    free(t->host);
    t->host = actual;
}

void check_host_after_doubt(trial *t, bool keeps_shape)
{
    unsigned char *const actual = actual_host(t);
    for (size_t cell = 0; cell < t->n_cells; cell++) {
        const marks then = t->sent.marks[cell];
        const bool stays =
            keeps_shape ? !(then & (RETURNABLE | MAYBE_RETURNED)) ||
                              (t->current.marks[cell] & (READ | IN_SLOT))
                        : !(then & ROOM) || (then & (SENT | RETURNABLE | MAYBE_RETURNED)) == SENT;
        if (stays && actual[cell] != t->host[cell])
            fail_at(t, cell, actual);
    }
    free(t->host);
    t->host = actual;
}
