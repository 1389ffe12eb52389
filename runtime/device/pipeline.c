#include "device/pipeline.h"

#include "base/arena.h"
#include "base/spin.h"
#include "base/workers.h"

enum {
    BATCH_BYTES = 128 << 10,
    BATCH_PARTS = 32,
    FILLED_GAP_BYTES = 128 << 10,
    PARTS_TO_CLASSIFY = 256,
    /* A part's addresses in its buffer and on the device agree in their low bits, for the copy
     * engine. */
    LINK_ALIGNMENT = 256,
    /* Pinning is slow, so the ring grows a little in each call. */
    RING_GROWTH = 4
};

/* Adjacent parts with the same traffic: what a thread takes at a time. */
typedef struct part_batch {
    size_t first_part, end_part, slab, buffer_offset;
    traffic needed;
} part_batch;

/* The batches that share a buffer. */
typedef struct slab {
    _Alignas(64) atomic_size_t unfinished;
    size_t first_batch, end_batch;
    traffic needed;
} slab;

struct pipeline {
    transfer *self;
    pipeline_plan plan;
    arena memory;
    traffic *part_traffic;
    part_batch *batches;
    slab *slabs;
    size_t n_batches, n_slabs, ring_buffers;
    /* Counts of slabs. Each is opened in a buffer, ready for work, closed, and retired from it. */
    size_t opened, closed, retired;
    _Alignas(64) atomic_size_t ready;
    atomic_bool stopped;
    _Alignas(64) atomic_size_t next_batch;
};

static size_t count_ring_buffers(const transfer *self)
{
    const size_t pinned = larger(self->ring->n_buffers, STARTER_BUFFERS) - STARTER_BUFFERS;
    return smaller(pinned + RING_GROWTH, MOST_BUFFERS - STARTER_BUFFERS);
}

/*
 * The starter buffers are not counted: they make up for the space lost at the end of each buffer.
 */
size_t cudagen_resident_bytes(const transfer *self)
{
    return count_ring_buffers(self) * RING_BUFFER_BYTES;
}

static size_t buffer_of(const pipeline *state, size_t index)
{
    return index < STARTER_BUFFERS
               ? index
               : STARTER_BUFFERS + (index - STARTER_BUFFERS) % state->ring_buffers;
}

static uint8_t *bytes_of_part(const pipeline *state, const part_batch *holder, size_t part)
{
    return state->self->ring->buffers[buffer_of(state, holder->slab)] + holder->buffer_offset +
           (state->plan.offsets[part] - state->plan.offsets[holder->first_part]);
}

static range clipped_offsets(const pipeline *state, size_t first_part, size_t end_part)
{
    return (range){larger(state->plan.offsets[first_part], state->plan.clip.begin),
                   smaller(state->plan.offsets[end_part], state->plan.clip.end)};
}

static void classify_part(void *job, size_t index)
{
    pipeline *const state = job;
    state->part_traffic[index] =
        state->plan.traffic_of(state->plan.job, state->plan.first_part + index);
}

static bool add_batch(pipeline *state, size_t *part, size_t end_part, traffic needed,
                      size_t *buffer_used)
{
    const size_t *const offsets = state->plan.offsets;
    const size_t first = *part, begin = offsets[first];
    size_t buffer_offset = *buffer_used + (begin - *buffer_used) % LINK_ALIGNMENT;
    if (state->n_slabs == 0 ||
        buffer_offset + offsets[first + 1] - begin > buffer_bytes(state->n_slabs - 1)) {
        state->slabs[state->n_slabs++].first_batch = state->n_batches;
        buffer_offset = begin % LINK_ALIGNMENT;
    }
    const size_t most = smaller(BATCH_BYTES, buffer_bytes(state->n_slabs - 1) - buffer_offset);
    size_t end = first + 1;
    while (end < smaller(end_part, first + BATCH_PARTS) && offsets[end + 1] - begin <= most)
        end++;

    state->batches[state->n_batches++] =
        (part_batch){first, end, state->n_slabs - 1, buffer_offset, needed};
    slab *const holder = &state->slabs[state->n_slabs - 1];
    holder->end_batch = state->n_batches;
    atomic_init(&holder->unfinished, holder->end_batch - holder->first_batch);
    holder->needed |= needed;
    *buffer_used = buffer_offset + offsets[end] - begin;
    *part = end;
    return end < end_part;
}

static bool plan_batches(pipeline *state)
{
    transfer *const self = state->self;
    const size_t end_part = state->plan.end_part;
    const traffic *const needs = state->part_traffic - state->plan.first_part;
    size_t buffer_used = 0;
    for (size_t part = state->plan.first_part, end; part < end_part; part = end) {
        traffic needed = needs[part];
        for (end = part + 1; end < end_part && needs[end] == needed;)
            end++;
        const range bytes = clipped_offsets(state, part, end);
        const bool between = part > state->plan.first_part && end < end_part;
        if (!(needed & (TRAFFIC_FETCH | TRAFFIC_SEND)) && between &&
            bytes.end - bytes.begin < FILLED_GAP_BYTES)
            needed = state->plan.filler;

        if (needed == TRAFFIC_ZERO) {
            if (!self->device->zero(&self->scope, self->ring->queue,
                                    state->plan.device + bytes.begin, bytes.end - bytes.begin))
                return false;
        } else if (needed != 0) {
            while (add_batch(state, &part, end, needed, &buffer_used))
                continue;
        }
    }
    return true;
}

static bool make_plan(pipeline *state)
{
    transfer *const self = state->self;
    const size_t n_parts = state->plan.end_part - state->plan.first_part;
    state->part_traffic = cudagen_allocate(&state->memory, n_parts);
    if (state->part_traffic == NULL)
        return cudagen_fail_for_memory(&self->call.failure);
    cudagen_run_for_each(self->call.threads, n_parts, PARTS_TO_CLASSIFY, classify_part, state);

    /* A batch ends where the traffic changes, when it is full, or with its slab. */
    size_t changes = 0;
    for (size_t i = 1; i < n_parts; i++)
        changes += state->part_traffic[i] != state->part_traffic[i - 1];
    const size_t bytes =
        state->plan.clip.end - state->plan.clip.begin + (changes + 1) * LINK_ALIGNMENT;
    const size_t most_slabs = STARTER_BUFFERS + 2 + bytes / (RING_BUFFER_BYTES / 2);
    const size_t most_batches =
        changes + most_slabs + n_parts / BATCH_PARTS + bytes / (BATCH_BYTES - MOST_PART_BYTES) + 2;
    state->slabs = cudagen_allocate(&state->memory, most_slabs * sizeof *state->slabs);
    state->batches = cudagen_allocate(&state->memory, most_batches * sizeof *state->batches);
    if (state->slabs == NULL || state->batches == NULL)
        return cudagen_fail_for_memory(&self->call.failure);
    if (!plan_batches(state))
        return false;

    state->ring_buffers = count_ring_buffers(self);
    return true;
}

/* Moves adjacent parts of one slab, from the start of a batch on. */
static bool queue_run(pipeline *state, const part_batch *first, size_t end_part, traffic direction)
{
    transfer *const self = state->self;
    uint8_t *const start = bytes_of_part(state, first, first->first_part);
    if (state->plan.kernel != NULL) {
        kernel_job job = *state->plan.kernel;
        job.first_page = first->first_part;
        job.n_pages = end_part - first->first_part;
        job.records = start;
        return self->device->launch(&self->scope, self->ring->queue, job,
                                    buffer_of(state, first->slab));
    }
    const range bytes = clipped_offsets(state, first->first_part, end_part);
    const uintptr_t device = state->plan.device + bytes.begin;
    const size_t size = bytes.end - bytes.begin;
    uint8_t *const host = start + (bytes.begin - state->plan.offsets[first->first_part]);
    self->timing.bytes += size;
    return direction == TRAFFIC_SEND
               ? self->device->upload(&self->scope, self->ring->queue, device, host, size)
               : self->device->download(&self->scope, self->ring->queue, host, device, size);
}

/* Queues a slab's copies in one direction, each as long as it can be, and an event behind them. */
static bool queue_copies(pipeline *state, size_t index, traffic direction)
{
    transfer *const self = state->self;
    const slab *const holder = &state->slabs[index];
    if (!(holder->needed & direction))
        return true;
    const part_batch *const end = state->batches + holder->end_batch;
    for (const part_batch *first = state->batches + holder->first_batch, *last; first < end;
         first = last + 1) {
        last = first;
        if (!(first->needed & direction))
            continue;
        while (last + 1 < end && last[1].needed & direction && last[1].first_part == last->end_part)
            last++;
        if (!queue_run(state, first, last->end_part, direction))
            return false;
    }
    return state->n_slabs == 1 ||
           self->device->record(&self->scope, self->ring->queue, buffer_of(state, index));
}

/* Whether the slab's copies in that direction are done. False too if the device has failed. */
static bool has_arrived(pipeline *state, size_t index, traffic direction)
{
    transfer *const self = state->self;
    bool done = false;
    if (!(state->slabs[index].needed & direction))
        return true;
    if (state->n_slabs == 1)
        return self->device->drain(&self->scope, self->ring->queue);
    return self->device->query(&self->scope, self->ring->queue, buffer_of(state, index), &done) &&
           done;
}

/*
 * Gives slabs the free buffers, and starts their fetches. With `only_one_new` it stops after
 * pinning a new buffer, which is slow, so that work on the others can start.
 */
static bool open_slabs(pipeline *state, bool only_one_new)
{
    transfer *const self = state->self;
    for (bool pinned = false; state->opened < state->n_slabs && !(pinned && only_one_new);) {
        if (state->opened >= STARTER_BUFFERS + state->ring_buffers &&
            state->opened >= state->retired + state->ring_buffers)
            break;
        pinned = buffer_of(state, state->opened) == self->ring->n_buffers;
        if ((pinned && !cudagen_add_buffer(self->ring, &self->scope, 1)) ||
            !queue_copies(state, state->opened, TRAFFIC_FETCH))
            return false;
        state->opened++;
    }
    return true;
}

/* Moves every slab on as far as it can go without waiting. */
static bool drive_link(pipeline *state)
{
    while (state->closed < state->ready && state->slabs[state->closed].unfinished == 0 &&
           !state->stopped)
        if (!queue_copies(state, state->closed++, TRAFFIC_SEND))
            return false;
    while (state->opened < state->n_slabs && state->retired < state->closed &&
           has_arrived(state, state->retired, TRAFFIC_SEND))
        state->retired++;
    if (!open_slabs(state, true))
        return false;
    while (state->ready < state->opened && has_arrived(state, state->ready, TRAFFIC_FETCH))
        state->ready++;
    return !has_failed(&state->self->call.failure);
}

static void revisit_batch(void *job, size_t index)
{
    const pipeline *const state = job;
    const part_batch *const batch = &state->batches[index];
    for (size_t i = batch->first_part; i < batch->end_part; i++)
        state->plan.afterwards(state->plan.job, i, bytes_of_part(state, batch, i));
}

static void work_on_batch(pipeline *state, const part_batch *taken)
{
    for (size_t i = taken->first_part; i < taken->end_part; i++) {
        if (!state->plan.work(state->plan.job, i, bytes_of_part(state, taken, i), taken->needed)) {
            state->stopped = true;
            return;
        }
    }
    state->slabs[taken->slab].unfinished--;
}

/* A thread takes only a batch that is ready, so none holds one while it waits or sleeps. */
static bool take_batch(pipeline *state)
{
    size_t index = state->next_batch;
    while (index < state->n_batches && state->batches[index].slab < state->ready) {
        if (atomic_compare_exchange_weak(&state->next_batch, &index, index + 1)) {
            work_on_batch(state, &state->batches[index]);
            return true;
        }
    }
    return false;
}

static void pass_together(void *job, unsigned worker)
{
    pipeline *const state = job;
    unsigned turns = 0;
    while (!state->stopped &&
           (worker == 0 ? state->closed < state->n_slabs : state->next_batch < state->n_batches)) {
        if (worker == 0 && !drive_link(state))
            state->stopped = true;
        else if (take_batch(state))
            turns = 0;
        else
            wait_a_turn(&turns);
    }
}

pipeline *cudagen_start_pipeline(transfer *self, pipeline_plan plan)
{
    arena memory = {0};
    pipeline *const state = cudagen_allocate(&memory, sizeof *state);
    if (state == NULL) {
        cudagen_fail_for_memory(&self->call.failure);
        return NULL;
    }
    state->self = self;
    state->plan = plan;
    state->memory = memory;
    if (make_plan(state) && (state->n_slabs == 0 || !(state->slabs[0].needed & TRAFFIC_FETCH) ||
                             open_slabs(state, false)))
        return state;
    cudagen_finish_pipeline(state, false);
    return NULL;
}

bool cudagen_finish_pipeline(pipeline *started, bool wanted)
{
    transfer *const self = started->self;
    const unsigned threads = (unsigned)smaller(self->call.threads, started->n_batches / 2);
    if (wanted)
        cudagen_run_together(threads, pass_together, started);
    const bool done =
        self->device->drain(&self->scope, self->ring->queue) && wanted && !started->stopped;
    if (done && started->plan.afterwards != NULL)
        cudagen_run_for_each(threads, started->n_batches, 1, revisit_batch, started);
    arena memory = started->memory;
    cudagen_release_arena(&memory);
    return done;
}
