#include "sweep.h"

#include "workers.h"

enum {
    BATCH_BYTES = 128 << 10,
    BATCH_PAGES = 32,
    FILLED_GAP_BYTES = 128 << 10,
    PAGES_TO_CLASSIFY = 256,
    /* Slots and the image agree in their low address bits, which suits the copy engine. */
    LINK_ALIGNMENT = 256,
    /* Pinning is slow, so the ring grows a little in each call. Only fetching needs it long. */
    RING_GROWTH = 3,
    RING_FOR_SENDING = 6
};

/* Adjacent pages with the same traffic: what a thread takes at a time. */
typedef struct batch {
    size_t first_page, end_page, slab, slot_offset;
    traffic needed;
} batch;

/* The batches that share a slot. */
typedef struct slab {
    _Alignas(64) atomic_size_t unfinished;
    size_t first_batch, end_batch;
    traffic needed;
} slab;

struct sweep {
    transfer *self;
    sweep_plan plan;
    arena memory;
    size_t first_page, n_pages;
    /* The window's offsets in the image. */
    range clip;
    traffic *page_traffic;
    batch *batches;
    slab *slabs;
    size_t n_batches, n_slabs, ring;
    /* Counts of slabs. Each is opened in a slot, ready for work, closed, and retired from it. */
    size_t opened, closed, retired;
    _Alignas(64) atomic_size_t ready;
    atomic_bool stopped;
    _Alignas(64) atomic_size_t next_batch;
};

static const size_t *offsets_of(const sweep *state)
{
    return state->self->record->placed.offsets;
}

static size_t slot_of(const sweep *state, size_t index)
{
    return index < STARTER_SLOTS ? index : STARTER_SLOTS + (index - STARTER_SLOTS) % state->ring;
}

static range clipped_offsets(const sweep *state, size_t first_page, size_t end_page)
{
    return (range){larger(offsets_of(state)[first_page], state->clip.begin),
                   smaller(offsets_of(state)[end_page], state->clip.end)};
}

static void classify_page(void *job, size_t index)
{
    sweep *const state = job;
    const page_at_hand page =
        cudagen_page_at_hand(state->self, state->plan.marks, state->first_page + index, NULL);
    state->page_traffic[index] = state->plan.traffic_of(state->plan.job, &page);
}

static bool add_batch(sweep *state, size_t *page, size_t end_page, traffic needed,
                      size_t *slot_used)
{
    const size_t *const offsets = offsets_of(state);
    const size_t first = *page, begin = offsets[first];
    size_t slot_offset = *slot_used + (begin - *slot_used) % LINK_ALIGNMENT;
    if (state->n_slabs == 0 ||
        slot_offset + offsets[first + 1] - begin > slot_bytes(state->n_slabs - 1)) {
        state->slabs[state->n_slabs++].first_batch = state->n_batches;
        slot_offset = begin % LINK_ALIGNMENT;
    }
    const size_t most = smaller(BATCH_BYTES, slot_bytes(state->n_slabs - 1) - slot_offset);
    size_t end = first + 1;
    while (end < smaller(end_page, first + BATCH_PAGES) && offsets[end + 1] - begin <= most)
        end++;

    state->batches[state->n_batches++] =
        (batch){first, end, state->n_slabs - 1, slot_offset, needed};
    slab *const holder = &state->slabs[state->n_slabs - 1];
    holder->end_batch = state->n_batches;
    atomic_init(&holder->unfinished, holder->end_batch - holder->first_batch);
    holder->needed |= needed;
    *slot_used = slot_offset + offsets[end] - begin;
    *page = end;
    return end < end_page;
}

static bool plan_batches(sweep *state)
{
    transfer *const self = state->self;
    const size_t end_page = state->first_page + state->n_pages;
    const traffic *const needs = state->page_traffic - state->first_page;
    size_t slot_used = 0;
    for (size_t page = state->first_page, end; page < end_page; page = end) {
        traffic needed = needs[page];
        for (end = page + 1; end < end_page && needs[end] == needed;)
            end++;
        const range bytes = clipped_offsets(state, page, end);
        const bool between = page > state->first_page && end < end_page;
        if (!(needed & (TRAFFIC_FETCH | TRAFFIC_SEND)) && between &&
            bytes.end - bytes.begin < FILLED_GAP_BYTES)
            needed = state->plan.filler;

        if (needed == TRAFFIC_ZERO) {
            if (!self->device->zero(&self->visit, self->lane->queue,
                                    self->record->placed.device + bytes.begin,
                                    bytes.end - bytes.begin))
                return false;
        } else if (needed != 0) {
            while (add_batch(state, &page, end, needed, &slot_used))
                continue;
        }
    }
    return true;
}

static bool make_plan(sweep *state)
{
    transfer *const self = state->self;
    const layout *const placed = &self->record->placed;
    const range window = state->plan.window;
    state->n_pages = placed->n_pages;
    state->clip = (range){0, placed->image_size};
    if (window.begin != 0) {
        state->first_page = cudagen_first_page_from(placed, window.begin);
        state->n_pages = cudagen_first_page_from(placed, window.end - 1) + 1 - state->first_page;
        state->clip.begin = offset_of_host(placed, window.begin);
        state->clip.end = state->clip.begin + (window.end - window.begin);
    }
    state->page_traffic = cudagen_allocate(&state->memory, state->n_pages);
    if (state->page_traffic == NULL)
        return cudagen_fail_for_memory(&self->call.failure);
    cudagen_run_for_each(self->call.threads, state->n_pages, PAGES_TO_CLASSIFY, classify_page,
                         state);

    /* A batch ends where the traffic changes, when it is full, or with its slab. */
    size_t changes = 0;
    for (size_t i = 1; i < state->n_pages; i++)
        changes += state->page_traffic[i] != state->page_traffic[i - 1];
    const size_t bytes = state->clip.end - state->clip.begin + (changes + 1) * LINK_ALIGNMENT;
    const size_t most_slabs = STARTER_SLOTS + 2 + bytes / (RING_SLOT_BYTES / 2);
    const size_t most_batches = changes + most_slabs + state->n_pages / BATCH_PAGES +
                                bytes / (BATCH_BYTES - PAGE_BYTES) + 2;
    state->slabs = cudagen_allocate(&state->memory, most_slabs * sizeof *state->slabs);
    state->batches = cudagen_allocate(&state->memory, most_batches * sizeof *state->batches);
    if (state->slabs == NULL || state->batches == NULL)
        return cudagen_fail_for_memory(&self->call.failure);
    if (!plan_batches(state))
        return false;

    const size_t pinned = larger(self->lane->n_slots, STARTER_SLOTS) - STARTER_SLOTS;
    const bool fetches = state->n_slabs > 0 && state->slabs[0].needed & TRAFFIC_FETCH;
    state->ring =
        smaller(pinned + RING_GROWTH, fetches ? MOST_SLOTS - STARTER_SLOTS : RING_FOR_SENDING);
    return true;
}

/* Queues a slab's copies in one direction, each as long as it can be, and an event behind them. */
static bool queue_copies(sweep *state, size_t index, traffic direction)
{
    transfer *const self = state->self;
    const slab *const holder = &state->slabs[index];
    if (!(holder->needed & direction))
        return true;
    const batch *const end = state->batches + holder->end_batch;
    for (const batch *first = state->batches + holder->first_batch, *last; first < end;
         first = last + 1) {
        last = first;
        if (!(first->needed & direction))
            continue;
        while (last + 1 < end && last[1].needed & direction && last[1].first_page == last->end_page)
            last++;
        const range bytes = clipped_offsets(state, first->first_page, last->end_page);
        const uintptr_t device = self->record->placed.device + bytes.begin;
        const size_t size = bytes.end - bytes.begin;
        uint8_t *const host = self->lane->slots[slot_of(state, index)] + first->slot_offset +
                              (bytes.begin - offsets_of(state)[first->first_page]);
        self->timing.bytes += size;
        if (!(direction == TRAFFIC_SEND
                  ? self->device->upload(&self->visit, self->lane->queue, device, host, size)
                  : self->device->download(&self->visit, self->lane->queue, host, device, size)))
            return false;
    }
    return state->n_slabs == 1 ||
           self->device->record(&self->visit, self->lane->queue, slot_of(state, index));
}

/* False too if the device has failed. */
static bool has_arrived(sweep *state, size_t index, traffic direction)
{
    transfer *const self = state->self;
    bool done = false;
    if (!(state->slabs[index].needed & direction))
        return true;
    if (state->n_slabs == 1)
        return self->device->drain(&self->visit, self->lane->queue);
    return self->device->query(&self->visit, self->lane->queue, slot_of(state, index), &done) &&
           done;
}

/* Opens slabs while there are free slots. Stops after pinning one, to get the others going. */
static bool open_slabs(sweep *state, bool only_one_new)
{
    transfer *const self = state->self;
    for (bool pinned = false; state->opened < state->n_slabs && !(pinned && only_one_new);) {
        if (state->opened >= STARTER_SLOTS + state->ring &&
            state->opened >= state->retired + state->ring)
            break;
        pinned = slot_of(state, state->opened) == self->lane->n_slots;
        if ((pinned && !cudagen_add_slot(self->lane, &self->visit, 1)) ||
            !queue_copies(state, state->opened, TRAFFIC_FETCH))
            return false;
        state->opened++;
    }
    return true;
}

/* Moves every slab on as far as it can go without waiting. */
static bool drive_link(sweep *state)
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

static void work_on_batch(sweep *state, const batch *taken)
{
    const size_t *const offsets = offsets_of(state);
    uint8_t *const image =
        state->self->lane->slots[slot_of(state, taken->slab)] + taken->slot_offset;
    for (size_t i = taken->first_page; i < taken->end_page; i++) {
        const page_at_hand page = cudagen_page_at_hand(
            state->self, state->plan.marks, i, image + (offsets[i] - offsets[taken->first_page]));
        if (!state->plan.work(state->plan.job, &page, taken->needed)) {
            state->stopped = true;
            return;
        }
    }
    state->slabs[taken->slab].unfinished--;
}

/* A thread takes only a batch that is ready, so none holds one while it waits or sleeps. */
static bool take_batch(sweep *state)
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

static void sweep_together(void *job, unsigned worker)
{
    sweep *const state = job;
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

sweep *cudagen_start_sweep(transfer *self, sweep_plan plan)
{
    arena memory = {0};
    sweep *const state = cudagen_allocate(&memory, sizeof *state);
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
    cudagen_finish_sweep(state, false);
    return NULL;
}

bool cudagen_finish_sweep(sweep *started, bool wanted)
{
    transfer *const self = started->self;
    if (wanted)
        cudagen_run_together((unsigned)smaller(self->call.threads, started->n_batches / 2),
                             sweep_together, started);
    const bool done =
        self->device->drain(&self->visit, self->lane->queue) && wanted && !started->stopped;
    arena memory = started->memory;
    cudagen_release_arena(&memory);
    return done;
}
