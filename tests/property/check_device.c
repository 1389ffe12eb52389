/* Compares every byte of a copy or a clone with what the oracle expects. */
#include "device_memory.h"
#include "trial.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

/* No `[first:count]` pointer of a random schema is further than this from its elements. */
enum { LARGEST_BIAS = 1 << 16 };

uintptr_t translation(const trial *t, const slot *view)
{
    if (view->kind == FOLLOWED)
        return device_address(&t->layout, view->target) - (view->target - view->value);
    return view->kind == EMPTY ? device_address(&t->layout, view->value) : 0;
}

static unsigned char *fetch(const trial *t, uintptr_t base)
{
    unsigned char *const bytes = zeroed(t->size, 1);
    read_device(bytes, base, t->size);
    return bytes;
}

static void refresh_image(trial *t)
{
    EACH (const run, part, t->layout.runs)
        memcpy(t->image + (part->device - t->base), t->raw + part->cell, part->size);
}

void write_image(trial *t)
{
    refresh_image(t);
    write_device(t->base, t->image, t->size);
}

static void compare_with_image(const trial *t, unsigned char *actual, const char *whose)
{
    if (memcmp(actual, t->image, t->size) != 0) {
        size_t offset = 0;
        while (actual[offset] == t->image[offset])
            offset++;
        const run *const found = run_at_device(&t->layout, t->base + offset);
        fail(t, found != NULL ? found->cell + (t->base + offset - found->device) : NO_CELL,
             "byte %zu of %s is %#x, and should be %#x", offset, whose, actual[offset],
             t->image[offset]);
    }
    free(actual);
}

void check_device_unchanged(trial *t)
{
    refresh_image(t);
    compare_with_image(t, fetch(t, t->base), "the copy");
}

/* Whether the address is in or next to the room between a `[first:count]` pointer and its data. */
static bool is_in_bias(const trial *t, uintptr_t address)
{
    EACH (const slot, view, t->sent.slots) {
        if (view->kind == FOLLOWED && view->value != view->target &&
            address >= MIN(view->value, view->target) &&
            address <= MAX(view->value, view->target) + 1)
            return true;
    }
    return false;
}

/* The contract leaves some zero-count pointers open, but they must not stay host addresses. */
static uintptr_t accepted_translation(const trial *t, const slot *view, uintptr_t actual)
{
    const uintptr_t expected = translation(t, view);
    if (actual == expected || view->kind != EMPTY ||
        (view->target == view->value && !is_in_bias(t, view->value)))
        return expected;
    const bool is_near = actual - (t->base - LARGEST_BIAS) <= t->size + 2 * LARGEST_BIAS;
    return actual == 0 || (is_near && actual != view->value) ? actual : expected;
}

void check_sent(trial *t, const description *whole, cell_range moved)
{
    unsigned char *const actual = fetch(t, t->base);
    EACH (const run, part, t->layout.runs) {
        const unsigned char *seen = actual + (part->device - t->base);
        for (size_t cell = part->cell; cell < part->cell + part->size; cell++, seen++) {
            const marks own = whole->marks[cell];
            const bool is_due = cell >= moved.start && cell < moved.end;
            if ((own & PADDING) && !(own & CONTENT) && (is_due || moved.moves_more) && *seen == 0)
                t->model[cell] = t->raw[cell] = 0;
            if (!(own & (SENT | MAYBE_SENT)) || (own & IN_SLOT) || !(is_due || moved.moves_more))
                continue;
            if (((own & SENT) && is_due) || (*seen == t->host[cell] && *seen != t->raw[cell]))
                t->model[cell] = t->raw[cell] = t->host[cell];
        }
    }
    EACH (const slot, view, whole->slots) {
        const bool is_due = view->cell >= moved.start && view->cell < moved.end;
        if (!prevails(whole, view) || !(is_due || moved.moves_more))
            continue;
        const uintptr_t seen =
            pointer_in(actual, device_address(&t->layout, view->address) - t->base);
        const uintptr_t accepted = accepted_translation(t, view, seen);
        if (is_due || accepted == seen) {
            put_bits(t->raw + view->cell, sizeof accepted, accepted);
            put_bits(t->model + view->cell, sizeof view->value, view->value);
        }
    }
    refresh_image(t);
    compare_with_image(t, actual, "the copy");
}

void check_twin(const trial *t, const void *twin)
{
    if (cudagen_size(twin) != t->size)
        fail(t, NO_CELL, "a second copy has %zu bytes, not %zu", cudagen_size(twin), t->size);
    const uintptr_t shift = (uintptr_t)twin - (uintptr_t)t->device;
    unsigned char *const actual = fetch(t, t->base + shift);
    unsigned char *const rebased = memcpy(zeroed(t->size, 1), actual, t->size);
    EACH (const slot, view, t->sent.slots) {
        const size_t offset = device_address(&t->layout, view->address) - t->base;
        if (pointer_in(actual, offset) != 0)
            put_bits(rebased + offset, sizeof shift, pointer_in(actual, offset) - shift);
    }
    free(actual);
    compare_with_image(t, rebased, "a second copy, made with other threads and vectors,");
}

static void check_cloned_pointer(const trial *t, const layout *places, const slot *view)
{
    const uintptr_t actual =
        pointer_in((const unsigned char *)device_address(places, view->address), 0);
    const uintptr_t inside = view->kind == EMPTY && view->target == view->value
                                 ? device_address(places, view->value)
                                 : 0;
    if (view->kind == SCRATCH_BLOCK || pointer_in(t->raw, view->cell) == 0) {
        if (actual != 0)
            fail(t, view->cell, "a pointer in the clone is not NULL");
    } else if (inside != 0 && actual != inside) {
        fail(t, view->cell, "a zero-count pointer in the clone is %#" PRIxPTR ", not %#" PRIxPTR,
             actual, inside);
    } else if (inside == 0 && actual - t->base < t->size) {
        fail(t, view->cell, "a pointer in the clone leads to the device");
    }
}

void check_clone(const trial *t, const description *whole, const void *clone)
{
    /* The clone's block starts somewhere in the `size` bytes before its roots. */
    const size_t size = cudagen_size(clone);
    const uintptr_t roots = (uintptr_t)clone;
    layout places = place_runs(t, whole, (window){roots, roots - size, 2 * size, roots - size});
    EACH (const run, part, places.runs) {
        const unsigned char *actual = (const unsigned char *)part->device;
        for (size_t cell = part->cell; cell < part->cell + part->size; cell++, actual++) {
            const marks own = whole->marks[cell];
            if ((own & (SENT | RETURNED)) && !(own & IN_SLOT) && *actual != t->raw[cell])
                fail(t, cell, "a byte of the clone is %#x, and should be %#x", *actual,
                     t->raw[cell]);
        }
    }
    EACH (const slot, view, whole->slots) {
        if (view->kind == SCRATCH_BLOCK || prevails(whole, view))
            check_cloned_pointer(t, &places, view);
    }
    free_layout(&places);
}
