#include "layout.h"

#include "planes.h"

/* How many of `count` ascending numbers, `stride` bytes apart, are below `limit`. */
static size_t count_below(const uintptr_t *numbers, size_t count, size_t stride, uintptr_t limit)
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
    return count_below(placed->addresses, placed->n_pages, sizeof(uintptr_t), page_of(address));
}

size_t cudagen_first_scratch_from(const shadow *marks, uintptr_t slot)
{
    if (marks->n_scratch == 0)
        return 0;
    return count_below(&marks->scratch->slot, marks->n_scratch, sizeof(scratch_block), slot);
}

uintptr_t cudagen_host_at_offset(const layout *placed, size_t offset)
{
    const size_t *const bounds = &placed->page_at_offset[offset / PAGE_BYTES];
    const size_t page = bounds[0] + count_below(placed->offsets + bounds[0] + 1,
                                                bounds[1] - bounds[0], sizeof offset, offset + 1);
    if (placed->offsets[page + 1] - placed->offsets[page] == PAGE_BYTES)
        return placed->addresses[page] + (offset - placed->offsets[page]);
    const cell *const cells = placed->cells[page];
    const size_t granules = (offset - placed->offsets[page]) / GRANULE;
    size_t index = 0;
    for (size_t step = PAGE_CELLS / 2; step > 0; step /= 2)
        index += cells[index + step].before <= granules ? step : 0;
    size_t granule = 0;
    for (unsigned step = CELL_GRANULES / 2; step > 0; step /= 2)
        granule += cells[index].before + count_bits(cells[index].room & low_bits(granule + step)) <=
                           granules
                       ? step
                       : 0;
    return placed->addresses[page] + index * CELL_BYTES + granule * GRANULE + offset % GRANULE;
}

static bool has_room(const layout *placed, uintptr_t host)
{
    return offset_of_host(placed, host) != NOT_PLACED &&
           cudagen_is_in_plane(placed->marks, host, PLANE_ROOM);
}

uintptr_t cudagen_device_address(const layout *placed, uintptr_t host)
{
    if (has_room(placed, host))
        return placed->device + offset_of_host(placed, host);
    if (has_room(placed, host - 1))
        return placed->device + offset_of_host(placed, host - 1) + 1;
    return 0;
}

uintptr_t cudagen_host_address(const layout *placed, uintptr_t device, uintptr_t nearby)
{
    const size_t offset = device - placed->device;
    if (offset > placed->image_size)
        return 0;
    const uintptr_t here = offset < placed->image_size ? cudagen_host_at_offset(placed, offset) : 0;
    const uintptr_t last = offset > 0 ? cudagen_host_at_offset(placed, offset - 1) : 0;
    if (!has_room(placed, last))
        return has_room(placed, here) ? here : 0;
    const bool nearby_is_before =
        nearby <= last + 1 && nearby != 0 &&
        cudagen_device_address(placed, nearby) - nearby == device - last - 1;
    return nearby_is_before || !has_room(placed, here) ? last + 1 : here;
}
