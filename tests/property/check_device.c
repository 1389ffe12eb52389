/* Compares every byte of a copy or a clone with what the oracle expects. */
#include "device_memory.h"
#include "trial.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

uintptr_t translation(const trial *t, const slot *view)
{
    return device_address(&t->layout, view->target) - (view->target - view->value);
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

/* Takes the pointer as it was sent, if the contract allows that. */
static void check_sent_pointer(trial *t, const slot *view, uintptr_t seen)
{
    const bool may_lead_to_end = view->kind == EMPTY && view->target == view->value;
    const uintptr_t inside = view->kind == FOLLOWED ? translation(t, view)
                             : may_lead_to_end      ? device_address(&t->layout, view->value)
                                                    : 0;
    const pointer_pair sent = {seen, view->value};
    if (inside != 0 ? seen != inside : !may_be_sent_as(&t->pointers, sent))
        fail(t, view->cell, "the pointer %#" PRIxPTR " is sent as %#" PRIxPTR, view->value, seen);
    if (!note_sent_pointer(&t->pointers, sent))
        fail(t, view->cell, "two pointers that differ on the host are equal on the device");
    put_bits(t->raw + view->cell, sizeof seen, seen);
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
                t->raw[cell] = 0;
            if (!(own & (SENT | MAYBE_SENT)) || (own & IN_SLOT) || !(is_due || moved.moves_more))
                continue;
            if (((own & SENT) && is_due) || (*seen == t->host[cell] && *seen != t->raw[cell]))
                t->raw[cell] = t->host[cell];
        }
    }
    EACH (const slot, view, whole->slots) {
        const bool is_due = view->cell >= moved.start && view->cell < moved.end;
        if (view->kind == SCRATCH_BLOCK || !(is_due || moved.moves_more))
            continue;
        const uintptr_t seen =
            pointer_in(actual, device_address(&t->layout, view->address) - t->base);
        if (is_due || seen != pointer_in(t->raw, view->cell))
            check_sent_pointer(t, view, seen);
    }
    EACH (const scratch_block, block, t->scratch_blocks) {
        if (block->cell >= moved.start && block->cell + sizeof(void *) <= moved.end &&
            !(whole->marks[block->cell] & SENT))
            put_bits(t->raw + block->cell, sizeof block->device, block->device);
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
        if (pointer_in(actual, offset) - (t->base + shift) < t->size)
            put_bits(rebased + offset, sizeof shift, pointer_in(actual, offset) - shift);
    }
    free(actual);
    compare_with_image(t, rebased, "a second copy, made with other threads and vectors,");
}

static void check_cloned_pointer(const trial *t, const layout *places, const slot *view)
{
    const uintptr_t actual =
        pointer_in((const unsigned char *)device_address(places, view->address), 0);
    const uintptr_t inside = view->kind != FOLLOWED ? device_address(places, view->value) : 0;
    if (view->kind == SCRATCH_BLOCK || pointer_in(t->raw, view->cell) - t->base >= t->size) {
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
    EACH (const slot, view, whole->slots)
        check_cloned_pointer(t, &places, view);
    free_layout(&places);
}
