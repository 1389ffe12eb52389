#include "image/place.h"

#include "base/byte_mask.h"
#include "base/sanitizer.h"
#include "base/workers.h"
#include "cudagen_heap.h"
#include "image/simd.h"

/* A batch's cells nearly fill one chunk of an arena. */
enum { PAGES_IN_A_BATCH = 127, PAGE_GRANULES = PAGE_BYTES / GRANULE };
enum { WIDE_GAP_BYTES = 256, WIDE_GAP_WORDS = WIDE_GAP_BYTES / 64 };

/* Until empty pages are dropped, the layout's arrays run parallel to the mark set's pages, and
 * `offsets` holds each page's size. */
typedef struct placing {
    context *call;
    layout *placed;
    spin_lock lock;
    cell **cells;
    bool needs_guards;
    atomic_bool has_anchors;
} placing;

bool cudagen_may_hold_end_pointers(const mark_set *marks)
{
    for (size_t i = 0; i < marks->n_regions; i++) {
        for (size_t j = 0; j < marks->regions[i].n_bitmaps; j++) {
            const kind_key *const key = &marks->regions[i].bitmaps[j]->kind->key;
            if (key->flags & FLAG(SPARE) ||
                (key->type != NULL && key->type->traits & CUDAGEN_HAS_COUNTED_POINTER))
                return true;
        }
    }
    return false;
}

/*
 * Gives a guard, one more byte of room, to each run of bytes. A pointer to the end of one array
 * then differs on the device from a pointer to the start of the next.
 */
static void add_guards(byte_mask *room, const mark_set *marks, uintptr_t page)
{
    for (size_t i = PAGE_WORDS - 1; i > 0; i--)
        room->words[i] |= room->words[i] << 1 | room->words[i - 1] >> 63;
    room->words[0] |= room->words[0] << 1 | cudagen_has_flag(marks, page - 1, FLAG_ROOM);
}

/* Keeps the host's own distance between runs, up to WIDE_GAP_BYTES or a little more. */
static void add_wide_gaps(byte_mask *room, const placing *state, uintptr_t page)
{
    byte_mask before;
    const marked_page earlier =
        cudagen_marked_page(state->call, state->placed->marks, page - PAGE_BYTES);
    cudagen_render(&before, &earlier, FLAG_ROOM);
    for (size_t i = PAGE_WORDS; i-- > 0;) {
        room->words[i] |= -room->words[i];
        for (size_t back = 1; back <= WIDE_GAP_WORDS; back++)
            if ((back <= i ? room->words[i - back] : before.words[PAGE_WORDS + i - back]) != 0)
                room->words[i] = UINT64_MAX;
    }
}

static size_t number_cells(cell *cells)
{
    uint32_t granules = 0;
    for (size_t i = 0; i < PAGE_CELLS; i++) {
        cells[i].before = granules;
        granules += count_bits(cells[i].room);
    }
    return (size_t)granules * GRANULE;
}

static void place_batch(void *job, size_t batch)
{
    placing *const state = job;
    layout *const placed = state->placed;
    const mark_set *const marks = placed->marks;
    const size_t first = batch * PAGES_IN_A_BATCH;
    const size_t count = smaller(PAGES_IN_A_BATCH, marks->n_pages - first);

    arena memory = {0};
    arena *const owner = marks->n_pages > PAGES_IN_A_BATCH ? &memory : &placed->memory;
    bool last_was_full = false;
    size_t n_pointer_pages = 0;
    for (size_t i = first; i < first + count; i++) {
        const marked_page page = cudagen_marked_page(state->call, marks, marks->pages[i]);
        if (page.has_anchors)
            state->has_anchors = true;
        n_pointer_pages += (page.some & FLAG(POINTER)) != 0;
        const bool is_full = page.all & FLAG(ROOM);
        if (is_full && last_was_full) {
            state->cells[i] = state->cells[i - 1];
            placed->offsets[i] = PAGE_BYTES;
            continue;
        }
        last_was_full = is_full;
        byte_mask room;
        cudagen_render(&room, &page, FLAG_ROOM);
        if (placed->has_wide_gaps)
            add_wide_gaps(&room, state, page.address);
        else if (state->needs_guards)
            add_guards(&room, marks, page.address);
        if ((state->cells[i] = cudagen_allocate(owner, PAGE_CELLS * sizeof(cell))) == NULL) {
            cudagen_fail_for_memory(&state->call->failure);
            break;
        }
        placed->offsets[i] =
            cudagen_simd_steps(state->call->instructions)->find_room(state->cells[i], &room);
    }
    placed->n_pointer_pages += n_pointer_pages;
    spin_acquire(&state->lock);
    cudagen_adopt_arena(&placed->memory, &memory);
    spin_release(&state->lock);
}

/* Gives room to the `count` nearest granules before `granule` that have none. Returns how many. */
static size_t widen_before(placing *state, size_t granule, size_t count)
{
    size_t widened = 0;
    while (widened < count && granule-- > 0) {
        cell *const holder =
            &state->cells[granule / PAGE_GRANULES][granule % PAGE_GRANULES / CELL_UNITS];
        widened += !(holder->room >> granule % CELL_UNITS & 1);
        holder->room |= 1u << granule % CELL_UNITS;
    }
    return widened;
}

/*
 * Aligns over-aligned objects by squeezing less. For objects that are aligned on the host this
 * never disturbs an earlier one: it takes back only what was squeezed out since.
 */
static void align_anchors(placing *state)
{
    layout *const placed = state->placed;
    const mark_set *const marks = placed->marks;
    size_t granules = 0;
    for (size_t i = 0; i < marks->n_pages; i++) {
        const marked_page page = cudagen_marked_page(state->call, marks, marks->pages[i]);
        uint8_t alignments[PAGE_GRANULES];
        if (!page.has_anchors) {
            granules += placed->offsets[i] / GRANULE;
            continue;
        }
        cudagen_list_anchors(alignments, &page);
        for (size_t granule = 0; granule < PAGE_GRANULES; granule++) {
            if (alignments[granule] != 0) {
                const size_t alignment = (size_t)1 << alignments[granule];
                placed->alignment = larger(placed->alignment, alignment);
                granules += widen_before(state, i * PAGE_GRANULES + granule,
                                         round_up(granules, alignment / GRANULE) - granules);
            }
            granules += state->cells[i][granule / CELL_UNITS].room >> granule % CELL_UNITS & 1;
        }
    }
    for (size_t i = 0; i < marks->n_pages; i++)
        placed->offsets[i] = number_cells(state->cells[i]);
}

static bool index_pages(placing *state)
{
    layout *const placed = state->placed;
    const mark_set *const marks = placed->marks;
    if (!cudagen_open_address_map(&placed->map, &placed->memory, marks->n_regions))
        return false;

    for (size_t i = 0; i < marks->n_pages; i++) {
        const uintptr_t address = marks->pages[i];
        const size_t bytes = placed->offsets[i];
        if (bytes == 0)
            continue;
        if (!cudagen_map_page(&placed->map, &placed->memory, address,
                              (mapped_page){state->cells[i], placed->image_size}))
            return false;
        placed->addresses[placed->n_pages] = address;
        placed->cells[placed->n_pages] = state->cells[i];
        placed->offsets[placed->n_pages++] = placed->image_size;
        placed->image_size += bytes;
    }
    placed->offsets[placed->n_pages] = placed->image_size;
    return true;
}

static bool index_offsets(layout *placed)
{
    const size_t entries = placed->image_size / PAGE_BYTES + 2;
    placed->page_at_offset =
        cudagen_allocate(&placed->memory, entries * sizeof *placed->page_at_offset);
    for (size_t i = 0, page = 0; placed->page_at_offset != NULL && i < entries; i++) {
        while (page + 1 < placed->n_pages && placed->offsets[page + 1] <= i * PAGE_BYTES)
            page++;
        placed->page_at_offset[i] = page;
    }
    return placed->page_at_offset != NULL;
}

/* The reserve's pages are ready in the layout's arrays, past `n_pages`, for the image to grow. */
static bool place_reserve(layout *placed, size_t n_pages)
{
    reserve_state *const reserve = &placed->reserve;
    reserve->offset = placed->size = placed->image_size;
    reserve->first_page = placed->n_pages;
    if (n_pages == 0)
        return true;
    cell *const full = cudagen_allocate(&placed->memory, PAGE_CELLS * sizeof *full);
    if (full == NULL)
        return false;
    for (size_t i = 0; i < PAGE_CELLS; i++)
        full[i].room = UINT32_MAX;
    number_cells(full);
    for (size_t i = 0; i <= n_pages; i++) {
        placed->addresses[reserve->first_page + i] = RESERVE_ADDRESS + i * PAGE_BYTES;
        placed->offsets[reserve->first_page + i] = reserve->offset + i * PAGE_BYTES;
        placed->cells[reserve->first_page + i] = full;
    }
    placed->size = end_of_reserve(reserve) + sizeof(struct cudagen_heap_counts) +
                   round_up(reserve->capacity / GRANULE, GRANULE);
    return true;
}

static bool place_scratch(context *call, layout *placed, mark_set *marks)
{
    for (scratch_block *each = marks->scratch;
         each != NULL && each < marks->scratch + marks->n_scratch; each++) {
        const size_t alignment = larger(each->alignment, GRANULE);
        placed->alignment = larger(placed->alignment, alignment);
        each->offset = round_up(placed->size, alignment);
        placed->size = each->offset + round_up(each->bytes, GRANULE) +
                       (placed->has_wide_gaps ? WIDE_GAP_BYTES : 0);
        if (placed->size > (size_t)1 << 60)
            return cudagen_fail(&call->failure, CUDAGEN_ERROR_NO_MEMORY,
                                "%s: more scratch memory than any device has", each->field);
    }
    return true;
}

uintptr_t cudagen_misplaced_anchor(const marked_page *page, const layout *placed)
{
    if (!page->has_anchors)
        return 0;
    uint8_t alignments[PAGE_GRANULES];
    cudagen_list_anchors(alignments, page);
    for (size_t granule = 0; granule < PAGE_GRANULES; granule++) {
        const uintptr_t address = page->address + granule * GRANULE;
        if (alignments[granule] != 0 &&
            (placed->device + offset_of_host(placed, address)) % ((size_t)1 << alignments[granule]))
            return address;
    }
    return 0;
}

static bool check_anchors(context *call, const layout *placed)
{
    for (size_t i = 0; i < placed->n_pages; i++) {
        const marked_page page = cudagen_marked_page(call, placed->marks, placed->addresses[i]);
        const uintptr_t address = cudagen_misplaced_anchor(&page, placed);
        if (address != 0)
            return cudagen_fail(&call->failure, CUDAGEN_ERROR_HOST_DATA,
                                "the over-aligned object at %p is misaligned on the host, and its "
                                "neighbours leave no way to align it; use aligned_alloc",
                                (void *)address);
    }
    return true;
}

bool cudagen_place(context *call, layout *placed, mark_set *marks)
{
    if (placed->reserve.capacity >= (size_t)1 << 40)
        return cudagen_fail(&call->failure, CUDAGEN_ERROR_NO_MEMORY,
                            "a reserve of %zu bytes is more than any device has",
                            placed->reserve.capacity);
    placed->reserve.capacity = round_up(placed->reserve.capacity, GRANULE);
    const size_t reserve_pages = round_up(placed->reserve.capacity, PAGE_BYTES) / PAGE_BYTES;
    const size_t entries = marks->n_pages + reserve_pages + 2;
    placed->marks = marks;
    placed->alignment = GRANULE;
    placed->addresses = cudagen_allocate(&placed->memory, entries * sizeof *placed->addresses);
    placed->offsets = cudagen_allocate(&placed->memory, entries * sizeof *placed->offsets);
    placed->cells = cudagen_allocate(&placed->memory, entries * sizeof *placed->cells);
    placing state = {.call = call,
                     .placed = placed,
                     .needs_guards = reserve_pages > 0 || cudagen_may_hold_end_pointers(marks)};
    state.cells = cudagen_allocate(&placed->memory, entries * sizeof *state.cells);
    if (!placed->addresses || !placed->offsets || !placed->cells || !state.cells)
        return cudagen_fail_for_memory(&call->failure);

    const size_t batches = (marks->n_pages + PAGES_IN_A_BATCH - 1) / PAGES_IN_A_BATCH;
    cudagen_run_for_each(call->threads, batches, 1, place_batch, &state);
    if (has_failed(&call->failure))
        return false;
    if (state.has_anchors)
        align_anchors(&state);
    if (!index_pages(&state) || !index_offsets(placed) || !place_reserve(placed, reserve_pages))
        return cudagen_fail_for_memory(&call->failure);
    return (!state.has_anchors || check_anchors(call, placed)) &&
           place_scratch(call, placed, marks);
}

void cudagen_place_on_device(layout *placed, uintptr_t device)
{
    const range likely = placed->marks->likely_targets;
    placed->device = device;
    if (likely.begin < likely.end) {
        placed->shortcut_begin = likely.begin;
        placed->shortcut_size = likely.end - likely.begin;
        placed->shortcut_delta = device + offset_of_host(placed, likely.begin) - likely.begin;
    }
}

void cudagen_poison_gaps(const context *call, const layout *placed)
{
    cudagen_poison(placed->device, placed->size);
    for (size_t i = 0; i < placed->n_pages; i++) {
        const marked_page page = cudagen_marked_page(call, placed->marks, placed->addresses[i]);
        byte_mask room;
        cudagen_render(&room, &page, FLAG_ROOM);
        /* The sanitizer can only allow the first so many bytes of each eight. */
        const uint8_t *const eights = (const uint8_t *)room.words;
        for (size_t first = 0, last; first < sizeof room.words; first = last + 1) {
            for (last = first;
                 last + 1 < sizeof room.words && eights[last] == 0xff && eights[last + 1] != 0;)
                last++;
            if (eights[first] != 0)
                cudagen_unpoison(placed->device + placed->offsets[i] +
                                     offset_in_page(placed->cells[i], first * 8),
                                 (last - first) * 8 + highest_bit(eights[last]) + 1);
        }
    }
    if (placed->reserve.capacity > 0)
        cudagen_unpoison(placed->device + end_of_reserve(&placed->reserve),
                         sizeof(struct cudagen_heap_counts) + placed->reserve.capacity / GRANULE);
    for (size_t i = 0; i < placed->marks->n_scratch; i++)
        cudagen_unpoison(placed->device + placed->marks->scratch[i].offset,
                         placed->marks->scratch[i].bytes);
}
