/* The promises about structure, alignment and size. Any layout that keeps them is right. */
#include "device_memory.h"
#include "growth.h"

#include <inttypes.h>
#include <stdlib.h>

enum { GRANULE = 16, WIDEST_GAP = 320 };

static void list_runs(layout *places, const description *whole)
{
    EACH (const region, part, places->memory->regions) {
        const marks *const own = whole->marks + part->cell;
        for (size_t start = 0, end; start < part->size; start = end + 1) {
            for (end = start; end < part->size && (own[end] & ROOM); end++) {
            }
            if (end > start)
                APPEND(places->runs,
                       (run){(uintptr_t)part->bytes + start, 0, part->cell + start, end - start});
        }
    }
}

static void place_run(const trial *t, run *found, uintptr_t host, uintptr_t device, window view,
                      size_t cell)
{
    const uintptr_t start = device - (host - found->host);
    if (found->device != 0 && found->device != start)
        fail(t, cell, "bytes that touch on the host are %" PRIdPTR " bytes off in the copy",
             (intptr_t)(start - found->device));
    if (start == 0 || start - view.base > view.size ||
        found->size > view.size - (start - view.base))
        fail(t, cell, "a pointer, to %#" PRIxPTR ", leaves the copy", device);
    found->device = start;
}

static size_t promised_alignment(const slot *view)
{
    const size_t on_host = view->target & -view->target;
    return MAX(alignment_of(view->element), view->count > 1 ? MIN(on_host, GRANULE) : 1);
}

layout place_runs(const trial *t, const description *whole, window view)
{
    layout places = {.memory = &t->heap.memory};
    list_runs(&places, whole);
    if (t->heap.n_roots > 0)
        place_run(t, run_at_host(&places, t->heap.roots), t->heap.roots, view.roots, view, NO_CELL);
    if (t->heap.n_roots > 0 && view.roots % alignment_of(&t->heap.root) != 0)
        fail(t, NO_CELL, "the roots are misaligned");

    EACH (const slot, pointer, whole->slots) {
        if (pointer->kind != FOLLOWED)
            continue;
        const uintptr_t place = device_address(&places, pointer->address) - view.base + view.bytes;
        const uintptr_t target =
            pointer_in((const unsigned char *)place, 0) + (pointer->target - pointer->value);
        place_run(t, run_at_host(&places, pointer->target), pointer->target, target, view,
                  pointer->cell);
        if (target % promised_alignment(pointer) != 0)
            fail(t, pointer->cell, "a pointer's target is misaligned");
    }

    sort_by_device(&places);
    for (size_t i = 1; i < places.runs.count; i++) {
        const run *const before = &places.by_device[i - 1];
        if (before->device + before->size > places.by_device[i].device)
            fail(t, places.by_device[i].cell, "separate host bytes overlap in the copy");
    }
    return places;
}

static void check_lookups(const trial *t)
{
    EACH (const run, part, t->layout.runs) {
        const size_t offset = below(part->size);
        const void *const host = (void *)(part->host + offset);
        const void *const device = (void *)(part->device + offset);
        if (cudagen_device_pointer(t->device, host) != device)
            fail(t, part->cell + offset, "cudagen_device_pointer disagrees with the pointers");
        if (cudagen_host_pointer(t->device, device) != host)
            fail(t, part->cell + offset, "cudagen_host_pointer disagrees with the pointers");
    }
}

/* Whether some pointer was seen to depend on a count, and so can come to point at an end. */
static bool has_variable_counts(const trial *t)
{
    EACH (const slot, view, t->sent.slots) {
        if (view->kind == EMPTY || (view->kind == FOLLOWED && view->counter.size != 0))
            return true;
    }
    return false;
}

static void check_equality(const trial *t)
{
    EACH (const slot, view, t->sent.slots) {
        if (view->kind == FOLLOWED && run_at_host(&t->layout, view->value) != NULL &&
            device_address(&t->layout, view->value) != translation(t, view))
            fail(t, view->cell, "pointers that are equal on the host differ on the device");
    }
    const bool needs_guards = has_variable_counts(t);
    EACH (const run, part, t->layout.runs) {
        if (needs_guards && run_at_device(&t->layout, part->device + part->size) != NULL)
            fail(t, part->cell, "an end pointer would lead into another array on the device");
    }
}

static int compare_blocks(const void *left, const void *right)
{
    const scratch_block *const a = left, *const b = right;
    return (a->device > b->device) - (a->device < b->device);
}

static void find_scratch(trial *t)
{
    EACH (const slot, view, t->sent.slots) {
        if (view->kind == SCRATCH_BLOCK)
            t->scratch_sizes[view->cell] = (unsigned char)MAX(t->scratch_sizes[view->cell],
                                                              view->count * size_of(view->element));
    }
    bool *const is_listed = zeroed(t->n_cells, sizeof(bool));
    EACH (const slot, view, t->sent.slots) {
        if (view->kind != SCRATCH_BLOCK || is_listed[view->cell])
            continue;
        is_listed[view->cell] = true;
        const scratch_block block = {
            pointer_in(t->image, device_address(&t->layout, view->address) - t->base),
            t->scratch_sizes[view->cell], view->cell};
        if ((block.size != 0 || block.device != 0) &&
            (block.device < t->base || block.device + block.size > t->base + t->size ||
             block.device % alignment_of(view->element) != 0))
            fail(t, view->cell, "a @scratch block is misaligned or outside the copy");
        for (size_t i = 0; i < block.size; i++)
            if (run_at_device(&t->layout, block.device + i) != NULL)
                fail(t, view->cell, "a @scratch block overlaps host data");
        put_bits(t->raw + view->cell, sizeof block.device, block.device);
        if (block.size != 0)
            APPEND(t->scratch_blocks, block);
    }
    free(is_listed);

    if (t->scratch_blocks.count > 1)
        qsort(t->scratch_blocks.items, t->scratch_blocks.count, sizeof(scratch_block),
              compare_blocks);
    EACH (const scratch_block, block, t->scratch_blocks) {
        if (block > t->scratch_blocks.items && block[-1].device + block[-1].size > block->device)
            fail(t, NO_CELL, "two @scratch blocks overlap");
    }
}

static void raise_to(size_t *value, size_t least)
{
    *value = MAX(*value, least);
}

static void check_size(const trial *t)
{
    const run *const runs = t->layout.runs.items;
    size_t *const alignments = zeroed(t->layout.runs.count, sizeof(size_t));
    size_t most = t->heap.n_roots == 0 ? LARGEST_ALIGNMENT : 0;
    const size_t gap = has_poisoned_gaps() ? WIDEST_GAP : 0;
    const size_t guard = MAX(gap, t->sent.has_counts || t->settings.grows ? GRANULE : 0);
    /* A reserve takes whole pages, and a byte of bookkeeping for each granule. */
    if (t->settings.grows)
        most += round_up(RESERVE_BYTES, 16384) + RESERVE_BYTES / GRANULE + 3 * GRANULE;
    if (t->heap.n_roots > 0)
        alignments[run_at_host(&t->layout, t->heap.roots) - runs] = alignment_of(&t->heap.root);
    EACH (const slot, view, t->sent.slots) {
        const size_t bias = (size_t)labs((long)(view->target - view->value));
        if (view->kind == FOLLOWED)
            raise_to(&alignments[run_at_host(&t->layout, view->target) - runs],
                     alignment_of(view->element));
        if (view->kind == SCRATCH_BLOCK)
            most += round_up(MAX(view->count * size_of(view->element), 1), GRANULE) + gap;
        else if (bias != 0)
            most += bias + 2 * MAX(GRANULE, alignment_of(view->element)) + gap;
    }
    EACH (const run, part, t->layout.runs) {
        const size_t unit = MAX(GRANULE, alignments[part - runs]);
        /* Runs of a smaller alignment may leave a gap before this one. */
        most += round_up(part->host % unit + part->size, unit) + (unit - GRANULE) + guard;
    }
    free(alignments);
    if (t->size > most)
        fail(t, NO_CELL, "the copy has %zu bytes, and should have %zu at most", t->size, most);
}

void check_layout(trial *t)
{
    t->layout = place_runs(t, &t->sent,
                           (window){(uintptr_t)t->device, t->base, t->size, (uintptr_t)t->image});
    t->pointers = (pointer_map){&t->layout, t->base, .size = t->size};
    check_lookups(t);
    check_equality(t);
    find_scratch(t);
    check_size(t);
}
