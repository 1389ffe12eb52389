#include "image/carry.h"

#include "base/byte_mask.h"
#include "image/new_blocks.h"
#include "image/sweep.h"

#include <stdlib.h>

/* @out data waits in a block of host memory that is laid out as the new image is. */
typedef struct carried_results {
    const image_transfer *self;
    const image_copy *old;
    uint8_t *bytes;
} carried_results;

/* Renders the @out data among the bytes that have the flag. Returns whether there is any. */
static bool render_results(byte_mask *results, const marked_page *page, byte_flag which)
{
    if (!page->may_keep_bytes)
        return false;
    byte_mask sent;
    cudagen_render(results, page, which);
    cudagen_render(&sent, page, FLAG_SEND);
    mask_remove(results, &sent);
    return !mask_is_empty(results);
}

/* Spare capacity counts, since the host may have put it to use after a kernel filled it. */
static bool render_old_results(byte_mask *results, const carried_results *carried,
                               const page_at_hand *page)
{
    const marked_page last = cudagen_marked_page(&carried->self->link->call,
                                                 carried->old->last_marks, page->marked.address);
    return render_results(results, &last, FLAG_RETURNABLE);
}

static traffic fetch_old_results(void *job, const page_at_hand *page)
{
    byte_mask results;
    return render_old_results(&results, job, page) ? TRAFFIC_FETCH : 0;
}

static bool collect_results(void *job, const page_at_hand *page, traffic needed)
{
    (void)needed;
    const carried_results *const carried = job;
    byte_mask results;
    if (!render_old_results(&results, carried, page))
        return true;
    FOR_EACH_RUN(run, &results, 0, PAGE_BYTES)
    {
        const uint8_t *from = page->pair.image + offset_in_page(page->pair.cells, run.begin);
        uintptr_t host =
            cudagen_real_address(&page->placed->reserve, page->marked.address + run.begin);
        /* The new copy may have only some of the run's granules. */
        for (size_t rest = run.end - run.begin, bytes; rest > 0;
             rest -= bytes, host += bytes, from += bytes) {
            const size_t offset = offset_in_map(&carried->self->record->placed.map, host);
            bytes = smaller(rest, GRANULE - host % GRANULE);
            if (offset != NOT_PLACED)
                memcpy(carried->bytes + offset, from, bytes);
        }
    }
    return true;
}

static traffic rewrite_new_results(void *job, const page_at_hand *page)
{
    (void)job;
    byte_mask results;
    return render_results(&results, &page->marked, FLAG_BACK) ? TRAFFIC_FETCH | TRAFFIC_SEND : 0;
}

static bool deliver_results(void *job, const page_at_hand *page, traffic needed)
{
    (void)needed;
    const uint8_t *const collected = ((const carried_results *)job)->bytes + page->offset;
    byte_mask results;
    if (!render_results(&results, &page->marked, FLAG_BACK))
        return true;
    FOR_EACH_RUN(run, &results, 0, PAGE_BYTES)
    {
        const size_t offset = offset_in_page(page->pair.cells, run.begin);
        memcpy(page->pair.image + offset, collected + offset, run.end - run.begin);
    }
    return true;
}

static bool carry_results(image_transfer *self, image_copy *old)
{
    const layout *const placed = &self->record->placed;
    /* Pages of it that are never written cost no memory. */
    carried_results carried = {self, old, calloc(1, larger(placed->image_size, 1))};
    if (carried.bytes == NULL)
        return cudagen_fail_for_memory(&self->link->call.failure);
    image_transfer from = {.link = self->link, .record = old};
    /* With the first marks, a sweep reads none of the adopted blocks, which may be freed by now. */
    const bool is_done = run_sweep((sweep){&from, EVERYWHERE, old->first_marks, fetch_old_results,
                                           0, collect_results, &carried, .afterwards = NULL}) &&
                         run_sweep((sweep){self, EVERYWHERE, placed->marks, rewrite_new_results, 0,
                                           deliver_results, &carried, .afterwards = NULL});
    free(carried.bytes);
    return is_done;
}

/*
 * @scratch blocks lie in the same order in both copies. So they pass through two buffers, each of
 * which moves over its copy once, however small or large the blocks are.
 */
enum { RELAY_BYTES = 4 << 20 };

typedef struct relay_buffer {
    const layout *placed;
    /* The offsets in the copy that it holds. */
    range held;
    uint8_t bytes[RELAY_BYTES];
} relay_buffer;

typedef struct scratch_relay {
    transfer *link;
    relay_buffer from, to;
} scratch_relay;

static void move_buffer(relay_buffer *buffer, size_t offset)
{
    buffer->held = (range){offset, smaller(offset + RELAY_BYTES, buffer->placed->size)};
}

/* Sends the offsets up to `end`. What lies between the blocks is zero, as it is on the device. */
static bool flush_relay(scratch_relay *relay, size_t end)
{
    const relay_buffer *const to = &relay->to;
    return end == to->held.begin ||
           cudagen_upload_now(relay->link, to->placed->device + to->held.begin, to->bytes,
                              end - to->held.begin);
}

/* Copies the old offsets from `source` on to the new ones in `target`, which follow `filled`. */
static bool relay_block(scratch_relay *relay, size_t source, range target, size_t *filled)
{
    relay_buffer *const from = &relay->from, *const to = &relay->to;
    while (target.begin < target.end) {
        if (source >= from->held.end) {
            move_buffer(from, source);
            if (!cudagen_download_now(relay->link, from->bytes, from->placed->device + source,
                                      from->held.end - source))
                return false;
        }
        if (target.begin >= to->held.end) {
            if (!flush_relay(relay, *filled))
                return false;
            move_buffer(to, *filled = target.begin);
        }
        const size_t bytes =
            smaller(smaller(target.end, to->held.end) - target.begin, from->held.end - source);
        memset(to->bytes + (*filled - to->held.begin), 0, target.begin - *filled);
        memcpy(to->bytes + (target.begin - to->held.begin),
               from->bytes + (source - from->held.begin), bytes);
        source += bytes;
        *filled = target.begin += bytes;
    }
    return true;
}

/* The old copy's block for the same field of the same object, or NULL. */
static const scratch_block *earlier_scratch(const image_copy *old, const scratch_block *block)
{
    const scratch_block *const then = cudagen_scratch_at(old->first_marks, block->slot);
    return then != NULL && cudagen_has_flag(old->last_marks, block->slot, FLAG_HELD) ? then : NULL;
}

static bool carry_scratch(image_transfer *self, const image_copy *old)
{
    const mark_set *const marks = self->record->first_marks;
    if (marks->n_scratch == 0)
        return true;
    scratch_relay *const relay = malloc(sizeof *relay);
    if (relay == NULL)
        return cudagen_fail_for_memory(&self->link->call.failure);
    relay->link = self->link;
    relay->from.placed = &old->placed;
    relay->to.placed = &self->record->placed;
    relay->from.held = relay->to.held = (range){0, 0};
    size_t filled = 0;
    bool is_done = true;
    for (size_t i = 0; i < marks->n_scratch && is_done; i++) {
        const scratch_block *const now = &marks->scratch[i], *const then =
                                                                 earlier_scratch(old, now);
        if (then != NULL)
            is_done = relay_block(
                relay, then->offset,
                (range){now->offset, now->offset + smaller(now->bytes, then->bytes)}, &filled);
    }
    is_done = is_done && flush_relay(relay, filled);
    free(relay);
    return is_done;
}

bool cudagen_carry_over(image_transfer *self, image_copy *old)
{
    begin_phase(self->link, "carry");
    return carry_results(self, old) && carry_scratch(self, old);
}
