/*
 * cudagen_malloc leaves a tag for each block, in a table that has a byte for each granule. The tags
 * that are new since the last look are fetched, and extend the list of blocks.
 */
#include "image/new_blocks.h"

#include "base/byte_mask.h"
#include "base/workers.h"

#include "marks/compare.h"

#include <stdlib.h>

enum { CELLS_IN_A_BATCH = 512 };

cudagen_heap cudagen_heap_in(const layout *placed)
{
    const reserve_state *const reserve = &placed->reserve;
    return (cudagen_heap){(unsigned char *)(placed->device + reserve->offset), reserve->capacity,
                          (struct cudagen_heap_counts *)(placed->device + end_of_reserve(reserve))};
}

static bool refuse_damaged_heap(image_transfer *self)
{
    return cudagen_fail(&self->link->call.failure, CUDAGEN_ERROR_DEVICE_DATA,
                        "a kernel has written past the end of the reserve, over the record of its "
                        "blocks");
}

bool cudagen_read_usage(image_transfer *self, cudagen_usage *usage)
{
    const layout *const placed = &self->record->placed;
    struct cudagen_heap_counts counts = {0};
    if (placed->reserve.capacity > 0 &&
        !cudagen_download_now(self->link, &counts, (uintptr_t)cudagen_heap_in(placed).counts,
                              sizeof counts))
        return false;
    const size_t used = counts.claimed - counts.overshot;
    if (used > placed->reserve.capacity || used < known_bytes(&placed->reserve) ||
        used % GRANULE != 0)
        return refuse_damaged_heap(self);
    *usage = (cudagen_usage){placed->reserve.capacity, used, used + counts.refused};
    return true;
}

/* The fetched tags, from the start of the cell in which the known blocks end. */
typedef struct tag_table {
    reserve_state *reserve;
    size_t first_cell, n_cells;
    uint8_t (*tags)[CELL_UNITS];
    /* For those cells. They are kept only if all goes well. */
    cell *starts;
    atomic_bool has_bad_tag;
} tag_table;

static void find_starts(void *job, size_t index)
{
    tag_table *const table = job;
    uint32_t starts = 0;
    bool has_bad_tag = false;
    for (unsigned i = 0; i < CELL_UNITS; i++) {
        const uint8_t tag = table->tags[index][i];
        starts |= (uint32_t)(tag != 0) << i;
        has_bad_tag |= (tag != 0) & (tag < CUDAGEN_BY_MALLOC || tag >= CUDAGEN_BY_ARRAY_NEW + 16);
    }
    table->starts[index].room = starts;
    if (has_bad_tag)
        table->has_bad_tag = true;
}

static void list_blocks(void *job, size_t index)
{
    const tag_table *const table = job;
    reserve_state *const reserve = table->reserve;
    const size_t cell_number = table->first_cell + index;
    const cell holder = reserve->starts[cell_number] = table->starts[index];
    size_t number = holder.before;
    for (uint32_t rest = holder.room; rest != 0; rest &= rest - 1, number++) {
        const size_t offset = cell_number * CELL_BYTES + lowest_bit(rest) * GRANULE;
        if (number >= reserve->n_blocks)
            reserve->blocks[number] =
                (new_block){0, offset & BLOCK_OFFSET_MASK, table->tags[index][lowest_bit(rest)]};
    }
}

/* Counts the blocks, and checks that the tags go on from those that are known. 0 if they do not. */
static size_t number_starts(tag_table *table)
{
    const reserve_state *const reserve = table->reserve;
    const size_t first_new = known_bytes(reserve) / GRANULE;
    size_t count =
        first_new % CELL_UNITS != 0 ? reserve->starts[table->first_cell].before : reserve->n_blocks;
    for (size_t i = 0; i < table->n_cells; i++) {
        table->starts[i].before = (uint32_t)count;
        count += count_bits(table->starts[i].room);
    }
    const bool goes_on = has_number(table->starts[0], first_new) &&
                         number_in_page(table->starts[0], first_new) == reserve->n_blocks;
    return goes_on && !table->has_bad_tag ? count : 0;
}

static bool grow_lists(reserve_state *reserve, size_t n_blocks, size_t n_cells)
{
    new_block *const blocks = n_blocks < (block_number)-1
                                  ? realloc(reserve->blocks, (n_blocks + 1) * sizeof *blocks)
                                  : NULL;
    if (blocks == NULL)
        return false;
    reserve->blocks = blocks;
    cell *const starts = realloc(reserve->starts, n_cells * sizeof *starts);
    if (starts != NULL)
        reserve->starts = starts;
    return starts != NULL;
}

static bool read_tags(image_transfer *self, tag_table *table, size_t used)
{
    context *const call = &self->link->call;
    reserve_state *const reserve = table->reserve;
    const uintptr_t all_tags = (uintptr_t)(cudagen_heap_in(&self->record->placed).counts + 1);
    const size_t first = table->first_cell * CELL_UNITS;
    memset(table->tags[table->n_cells - 1], 0, CELL_UNITS);
    if (!cudagen_download_now(self->link, table->tags, all_tags + first, used / GRANULE - first))
        return false;
    cudagen_run_for_each(call->threads, table->n_cells, CELLS_IN_A_BATCH, find_starts, table);
    const size_t n_blocks = number_starts(table);
    if (n_blocks == 0)
        return refuse_damaged_heap(self);
    if (!grow_lists(reserve, n_blocks, table->first_cell + table->n_cells))
        return cudagen_fail_for_memory(&call->failure);
    cudagen_run_for_each(call->threads, table->n_cells, CELLS_IN_A_BATCH, list_blocks, table);
    reserve->blocks[n_blocks] = (new_block){.offset = used & BLOCK_OFFSET_MASK};
    reserve->n_blocks = n_blocks;
    return true;
}

static bool learn_new_blocks(image_transfer *self, size_t used)
{
    reserve_state *const reserve = &self->record->placed.reserve;
    tag_table table = {reserve, .first_cell = known_bytes(reserve) / CELL_BYTES};
    table.n_cells = round_up(used, CELL_BYTES) / CELL_BYTES - table.first_cell;
    table.tags = malloc(table.n_cells * sizeof *table.tags);
    table.starts = malloc(table.n_cells * sizeof *table.starts);
    const bool is_done = table.tags != NULL && table.starts != NULL
                             ? read_tags(self, &table, used)
                             : cudagen_fail_for_memory(&self->link->call.failure);
    free(table.tags);
    free(table.starts);
    return is_done;
}

static void cover_reserve(layout *placed, size_t bytes)
{
    const size_t n_pages = round_up(bytes, PAGE_BYTES) / PAGE_BYTES;
    placed->n_pages = placed->reserve.first_page + n_pages;
    placed->image_size = placed->reserve.offset + n_pages * PAGE_BYTES;
}

bool cudagen_cover_new_blocks(image_transfer *self)
{
    layout *const placed = &self->record->placed;
    if (placed->reserve.capacity == 0)
        return true;
    begin_phase(self->link, "list");
    cudagen_usage usage = {0};
    if (!cudagen_read_usage(self, &usage) ||
        (usage.used > known_bytes(&placed->reserve) && !learn_new_blocks(self, usage.used)))
        return false;
    cover_reserve(placed, usage.used);
    return true;
}

void cudagen_cover_adopted_blocks(layout *placed)
{
    cover_reserve(placed, placed->reserve.adopted_end);
}

static uintptr_t find_outside_blocks(const void *reserve, const marked_page *page)
{
    if (!is_reserve_address(page->address))
        return 0;
    byte_mask reached, inside = {{0}};
    cudagen_render(&reached, page, FLAG_ROOM);
    FOR_EACH_BLOCK_PART(part, reserve, page->address)
    set_bits(inside.words, part.begin, part.end);
    mask_remove(&reached, &inside);
    return first_address_in(&reached, page->address);
}

uintptr_t cudagen_first_outside_blocks(const context *call, const layout *placed,
                                       const mark_set *marks)
{
    return placed->reserve.n_blocks > 0
               ? cudagen_search_pages(call, marks, find_outside_blocks, &placed->reserve)
               : 0;
}

uintptr_t cudagen_first_over_adopted(const reserve_state *reserve, const mark_set *marks)
{
    for (size_t i = 0; reserve->reuses_copied_memory && i < reserve->n_blocks; i++) {
        const uintptr_t host = reserve->blocks[i].host;
        if (host != 0 && cudagen_has_flag(marks, host, FLAG_HELD))
            return host;
    }
    return 0;
}
