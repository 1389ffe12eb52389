#include "growth.h"

#include "cudagen_heap.h"

#include <sanitizer/asan_interface.h>
#include <stdlib.h>
#include <string.h>

enum { GRANULE = 16, JUNK = 0xee };

/* The host's allocator and the callback */

static void *give_block(void *context, size_t bytes, size_t alignment, cudagen_stream stream)
{
    trial *const t = context;
    (void)stream;
    /* This fails when tests/faults wants it to. */
    void *volatile token = malloc(1);
    if (token == NULL)
        return NULL;
    free(token);
    const run *const next = &t->layout.runs.items[t->layout.runs.count - t->n_ungiven];
    if (t->n_ungiven == 0 || bytes != next->size || alignment != GRANULE)
        fail(t, NO_CELL, "the host allocator is asked for %zu bytes that no kernel linked", bytes);
    t->n_ungiven--;
    ASAN_UNPOISON_MEMORY_REGION((void *)next->host, bytes);
    return memset((void *)next->host, JUNK, bytes);
}

static void take_block_back(void *context, void *block, size_t bytes, size_t alignment,
                            cudagen_stream stream)
{
    trial *const t = context;
    (void)alignment, (void)stream;
    const unsigned char *const given = block;
    for (size_t i = 0; i < bytes; i++)
        if (given[i] != JUNK)
            fail(t, NO_CELL, "a failed return has written to a new block");
    memcpy(block, t->host + cell_of(&t->heap.memory, (uintptr_t)block, bytes), bytes);
    t->n_ungiven++;
}

static void note_unlinked(void *context, void *block, size_t bytes, const char *owner)
{
    const trial *const t = context;
    const size_t cell = cell_of(&t->heap.memory, (uintptr_t)block, bytes);
    if (cell == NO_CELL || memchr(t->told + cell, true, bytes) != NULL)
        fail(t, cell, "the block of %s is told of twice, or is not the heap's", owner);
    memset(t->told + cell, true, bytes);
}

void add_growth_options(const trial *t, cudagen_options *options)
{
    void *const context = (void *)(uintptr_t)t;
    options->reserve = RESERVE_BYTES;
    options->host_allocator = (cudagen_allocator){give_block, take_block_back, context};
    options->on_unlinked = note_unlinked;
    options->on_unlinked_context = context;
}

/* For each run of the copy: whether the roots reach some of it, or point at it or its end. */
static bool *find_kept_runs(const trial *t, const description *linked)
{
    const run *const runs = t->layout.runs.items;
    bool *const is_kept = zeroed(t->layout.runs.count, sizeof(bool));
    EACH (const run, part, t->layout.runs) {
        for (size_t cell = part->cell; cell < part->cell + part->size; cell++)
            is_kept[part - runs] |= (linked->marks[cell] & ROOM) != 0;
    }
    EACH (const slot, view, linked->slots) {
        for (size_t past = 0; past <= 1 && (view->kind == EMPTY || view->kind == INACTIVE);
             past++) {
            const run *const holder = run_at_host(&t->layout, view->value - past);
            if (holder != NULL)
                is_kept[holder - runs] = true;
            if (holder != NULL && t->told[cell_of(&t->heap.memory, view->value - past, 1)])
                fail(t, view->cell, "a block is told of, though this pointer still leads to it");
        }
    }
    return is_kept;
}

void check_growth(trial *t, const description *linked)
{
    if (t->n_ungiven != 0)
        fail(t, NO_CELL, "a new block got no host block");
    for (size_t cell = 0; cell < t->n_cells; cell++)
        if (t->told[cell] && (linked->marks[cell] & ROOM || !(t->sent.marks[cell] & ROOM)))
            fail(t, cell, "a block is told of, though it is still reached, or was never copied");
    bool *const is_kept = find_kept_runs(t, linked);
    EACH (const slot, view, t->current.slots) {
        if (view->kind == FOLLOWED &&
            !is_kept[run_at_host(&t->layout, view->target) - t->layout.runs.items] &&
            !t->told[cell_of(&t->heap.memory, view->target, 1)])
            fail(t, view->cell, "what this pointer led to is unlinked, and nobody was told");
    }
    free(is_kept);
    memset(t->told, false, t->n_cells);
}

/* Moving a run */

/* `block` is the new memory, which starts on a granule. The run keeps its place in a granule. */
typedef struct move {
    run from, to, block;
} move;

static bool plan_move(const trial *t, const description *whole, move *plan)
{
    const slot *const view = whole->slots.count != 0 ? &ANY_IN(whole->slots) : NULL;
    if (view == NULL || view->kind != FOLLOWED)
        return false;
    size_t start = cell_of(&t->heap.memory, view->target, 1), end = start;
    if (!(t->current.marks[start] & ROOM))
        return false;
    while (whole->marks[start - 1] & ROOM)
        start--;
    while (whole->marks[end] & ROOM)
        end++;
    const uintptr_t host = address_of_cell(&t->heap.memory, start);
    const size_t size = end - start, skew = host % GRANULE, bytes = skew + size + below(3) * 7;
    const region *const spare = &t->heap.memory.regions.items[t->heap.memory.regions.count - 1];
    const size_t offset = round_up(t->spare_used, GRANULE) + GRANULE;
    if (t->heap.roots - host < size || offset + bytes >= spare->size)
        return false;
    /* An edit may have led a pointer on from the last block. */
    for (size_t cell = spare->cell + offset - 1; cell <= spare->cell + offset + bytes; cell++)
        if ((t->sent.marks[cell] | whole->marks[cell]) != 0)
            return false;
    const uintptr_t block = (uintptr_t)spare->bytes + offset;
    *plan = (move){{host, device_address(&t->layout, host), start, size},
                   {block + skew, 0, spare->cell + offset + skew, size},
                   {block, 0, spare->cell + offset, bytes}};
    return true;
}

/* False if a kernel would have to change a pointer that does not return. */
static bool redirect(trial *t, side by, const description *whole, const move *plan)
{
    unsigned char *const plane = by == KERNEL ? t->raw : t->host;
    const uintptr_t target = by == KERNEL ? plan->to.device : plan->to.host;
    memcpy(plane + plan->to.cell, plane + plan->from.cell, plan->from.size);
    EACH (const slot, view, whole->slots) {
        if (view->kind == SCRATCH_BLOCK || view->kind == NULL_POINTER ||
            (view->kind == FOLLOWED ? view->target : view->value) - plan->from.host >
                plan->from.size)
            continue;
        const bool moves_too = view->cell - plan->from.cell < plan->from.size;
        if (by == KERNEL && !moves_too && !(whole->marks[view->cell] & RETURNED))
            return false;
        put_bits(plane + view->cell + (moves_too ? plan->to.cell - plan->from.cell : 0),
                 sizeof target, target + (view->value - plan->from.host));
    }
    return true;
}

/* The test's own record of the device's bytes stands in for the device. 0 if the reserve is full.
 */
static uintptr_t allocate_as_kernel(const trial *t, size_t bytes)
{
    const uintptr_t shift = (uintptr_t)t->image - t->base;
    cudagen_heap source = cudagen_heap_of(t->device);
    source.blocks = (unsigned char *)((uintptr_t)source.blocks + shift);
    source.counts = (struct cudagen_heap_counts *)((uintptr_t)source.counts + shift);
    const unsigned char *const block = cudagen_malloc(source, bytes);
    for (size_t i = 0; block != NULL && i < bytes; i++)
        if (block[i] != 0 || (uintptr_t)(block - shift) % GRANULE != 0)
            fail(t, NO_CELL, "a new block is misaligned, or is not zero");
    return block != NULL ? (uintptr_t)block - shift : 0;
}

static void add_to_copy(trial *t, const move *plan)
{
    const marks shape_marks = IN_NUMBER | POINTER_ROOM | IN_SCRATCH_SLOT;
    APPEND(t->layout.runs, plan->block);
    sort_by_device(&t->layout);
    t->n_ungiven++;
    for (size_t i = 0; i < plan->block.size; i++)
        t->sent.marks[plan->block.cell + i] = ROOM | CONTENT | IN_NEW_BLOCK;
    for (size_t i = 0; i < plan->to.size; i++)
        t->sent.marks[plan->to.cell + i] |= t->sent.marks[plan->from.cell + i] & shape_marks;
}

static void remove_from_copy(trial *t, const move *plan)
{
    t->layout.runs.count--;
    sort_by_device(&t->layout);
    t->n_ungiven--;
    memset(t->sent.marks + plan->block.cell, 0, plan->block.size * sizeof(marks));
}

/*
 * A new block comes back with all that travels, and zero elsewhere. The host's plane gets that now,
 * since the host has nothing of its own there. False if the manual leaves a byte open.
 */
static bool predict_new_blocks(trial *t, const description *linked)
{
    description all = describe_return(t, linked);
    const run *const end = t->layout.runs.items + t->layout.runs.count, *const first =
                                                                            end - t->n_ungiven;
    bool is_clear = all.outcome == FINE;
    for (const run *block = first; block < end; block++) {
        for (size_t cell = block->cell; cell < block->cell + block->size; cell++) {
            const marks own = all.marks[cell] & (SENT | RETURNED | MAYBE_SENT);
            t->host[cell] = own != 0 ? t->raw[cell] : 0;
            is_clear &= own != MAYBE_SENT;
        }
    }
    EACH (const slot, view, all.slots) {
        if (view->kind != SCRATCH_BLOCK && view->cell >= first->cell)
            put_bits(t->host + view->cell, sizeof view->value, view->value);
    }
    /* It does for an unlinked pointer whose bytes are also the data of an unlinked record. */
    EACH (const slot, view, t->current.slots) {
        is_clear &= view->kind == SCRATCH_BLOCK || linked->marks[view->cell] & RETURNED ||
                    (all.marks[view->cell] & (RETURNED | IN_SLOT)) != RETURNED;
    }
    free_description(&all);
    return is_clear;
}

static bool is_sound(trial *t, side by, const description *after)
{
    if (after->outcome != FINE || after->has_conflict)
        return false;
    return by == HOST || (predict_new_blocks(t, after) && judge_fit(t, KERNEL, after) == FITS);
}

static unsigned char *duplicate(const trial *t, const unsigned char *plane)
{
    return memcpy(zeroed(t->n_cells, 1), plane, t->n_cells);
}

bool move_run(trial *t, side by, description *whole)
{
    move plan;
    if (!plan_move(t, whole, &plan))
        return false;
    if (by == KERNEL) {
        if ((plan.block.device = allocate_as_kernel(t, plan.block.size)) == 0)
            return false;
        plan.to.device = plan.block.device + (plan.to.host - plan.block.host);
        add_to_copy(t, &plan);
    }
    unsigned char *const host = duplicate(t, t->host), *const raw = duplicate(t, t->raw);
    const bool is_redirected = redirect(t, by, whole, &plan);
    description after = describe_side(t, by);
    const bool is_moved = is_redirected && is_sound(t, by, &after);
    if (is_moved) {
        note("%s moves %zu cells from %zu to %zu", by == KERNEL ? "a kernel" : "the host",
             plan.from.size, plan.from.cell, plan.to.cell);
        t->last_edited = plan.to.cell;
        t->spare_used = round_up(t->spare_used, GRANULE) + GRANULE + plan.block.size;
        free_description(whole);
        *whole = after;
    } else {
        memcpy(t->host, host, t->n_cells);
        memcpy(t->raw, raw, t->n_cells);
        free_description(&after);
        if (by == KERNEL)
            remove_from_copy(t, &plan);
    }
    free(host);
    free(raw);
    return is_moved;
}
