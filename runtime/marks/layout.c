#include "marks/layout.h"

#include "marks/flags.h"

size_t cudagen_count_below(const uintptr_t *numbers, size_t count, size_t stride, uintptr_t limit)
{
    size_t low = 0;
    while (count > 0) {
        const size_t half = count / 2;
        const bool below = load_pointer((uintptr_t)numbers + (low + half) * stride) < limit;
        low = below ? low + count - half : low;
        count = half;
    }
    return low;
}

size_t cudagen_first_page_from(const layout *placed, uintptr_t address)
{
    return cudagen_count_below(placed->addresses, placed->n_pages, sizeof(uintptr_t),
                               page_of(address));
}

size_t cudagen_first_scratch_from(const mark_set *marks, uintptr_t slot)
{
    if (marks->n_scratch == 0)
        return 0;
    return cudagen_count_below(&marks->scratch->slot, marks->n_scratch, sizeof(scratch_block),
                               slot);
}

const scratch_block *cudagen_scratch_at(const mark_set *marks, uintptr_t slot)
{
    const size_t index = cudagen_first_scratch_from(marks, slot);
    return index < marks->n_scratch && marks->scratch[index].slot == slot ? &marks->scratch[index]
                                                                          : NULL;
}

uintptr_t cudagen_host_at_offset(const layout *placed, size_t offset)
{
    if (UNLIKELY(offset >= placed->reserve.offset))
        return RESERVE_ADDRESS + (offset - placed->reserve.offset);
    const size_t *const bounds = &placed->page_at_offset[offset / PAGE_BYTES];
    const size_t page =
        bounds[0] + cudagen_count_below(placed->offsets + bounds[0] + 1, bounds[1] - bounds[0],
                                        sizeof offset, offset + 1);
    if (placed->offsets[page + 1] - placed->offsets[page] == PAGE_BYTES)
        return placed->addresses[page] + (offset - placed->offsets[page]);
    const cell *const cells = placed->cells[page];
    const size_t granules = (offset - placed->offsets[page]) / GRANULE;
    size_t index = 0;
    for (size_t step = PAGE_CELLS / 2; step > 0; step /= 2)
        index += cells[index + step].before <= granules ? step : 0;
    size_t granule = 0;
    for (unsigned step = CELL_UNITS / 2; step > 0; step /= 2)
        granule += cells[index].before + count_bits(cells[index].room & low_bits(granule + step)) <=
                           granules
                       ? step
                       : 0;
    return placed->addresses[page] + index * CELL_BYTES + granule * GRANULE + offset % GRANULE;
}

uintptr_t cudagen_address_in_marks(const layout *placed, uintptr_t host, bool may_be_end)
{
    const reserve_state *const reserve = &placed->reserve;
    const new_block *block = cudagen_adopted_block_at(reserve, host);
    if (block == NULL && may_be_end) {
        block = cudagen_adopted_block_at(reserve, host - 1);
        /* Where blocks may touch, the start of one comes before the end of another. */
        if (block != NULL && !reserve->keeps_blocks_apart &&
            cudagen_has_flag(placed->marks, host, FLAG_HELD))
            block = NULL;
    }
    return block != NULL ? range_of_block(block).begin + (host - block->host) : host;
}
