/* Compares every byte of the host's memory, described or not, with what the oracle expects. */
#include "trial.h"

#include <stdlib.h>
#include <string.h>

static unsigned char *actual_host(const trial *t)
{
    unsigned char *const actual = zeroed(t->n_cells, 1);
    read_plane(&t->heap.memory, actual);
    return actual;
}

void check_host(const trial *t, const unsigned char *expected)
{
    unsigned char *const actual = actual_host(t);
    if (memcmp(actual, expected, t->n_cells) != 0) {
        size_t cell = 0;
        while (actual[cell] == expected[cell])
            cell++;
        fail(t, cell, "a host byte is %#x, and should be %#x; it was %#x, and the device has %#x",
             actual[cell], expected[cell], t->host[cell], t->raw[cell]);
    }
    free(actual);
}

static bool is_due(const trial *t, const description *linked, const description *all,
                   cell_range moved, size_t cell)
{
    const marks then = t->current.marks[cell], now = all->marks[cell];
    const bool is_unlinked = then & RETURNED && !(linked->marks[cell] & RETURNED);
    const bool is_new = now & RETURNED && !(then & (SENT | RETURNED));
    return is_unlinked || is_new ||
           ((then | now) & RETURNED && cell >= moved.start && cell < moved.end);
}

unsigned char *predict_return(const trial *t, const description *linked, const description *all,
                              cell_range moved)
{
    unsigned char *const expected = memcpy(zeroed(t->n_cells, 1), t->host, t->n_cells);
    for (size_t cell = 0; cell < t->n_cells; cell++)
        if (is_due(t, linked, all, moved, cell))
            expected[cell] = t->raw[cell];
    EACH (const slot, view, t->current.slots) {
        uintptr_t value;
        if (view->kind != SCRATCH_BLOCK && !(all->marks[view->cell] & RETURNED) &&
            is_due(t, linked, all, moved, view->cell) &&
            find_host_value(&t->pointers, pointer_in(t->raw, view->cell), &value) == FINE)
            put_bits(expected + view->cell, sizeof value, value);
    }
    EACH (const slot, view, all->slots) {
        if (view->kind != SCRATCH_BLOCK && is_due(t, linked, all, moved, view->cell))
            put_bits(expected + view->cell, sizeof view->value, view->value);
    }
    return expected;
}

void check_host_after_doubt(trial *t)
{
    unsigned char *const actual = actual_host(t);
    for (size_t cell = 0; cell < t->n_cells; cell++)
        if (!((t->sent.marks[cell] | t->current.marks[cell]) & (RETURNABLE | IN_NEW_BLOCK)) &&
            actual[cell] != t->host[cell])
            fail(t, cell, "a host byte that cannot return has changed");
    free(t->host);
    t->host = actual;
}
