/* Look-ups in the address map of an image, whose units are granules. See marks/layout.h. */
#ifndef CUDAGEN_BASE_GRANULES_H
#define CUDAGEN_BASE_GRANULES_H

#include "base/address_map.h"

enum { CELL_BYTES = CELL_UNITS * GRANULE, PAGE_CELLS = PAGE_BYTES / CELL_BYTES };

#define NOT_PLACED SIZE_MAX

static ALWAYS_INLINE bool cell_has_room(cell holder, uintptr_t address)
{
    return has_number(holder, address / GRANULE);
}

/* For an address that has room: its offset in the image, counted from its page's offset. */
static ALWAYS_INLINE size_t offset_from_cell(cell holder, uintptr_t address)
{
    return number_in_page(holder, address / GRANULE) * GRANULE + address % GRANULE;
}

static ALWAYS_INLINE size_t offset_in_page(const cell *cells, size_t position)
{
    return offset_from_cell(cells[position / CELL_BYTES], position);
}

/* The offset in the image of a host address whose granule has room, or NOT_PLACED. */
static ALWAYS_INLINE size_t offset_in_map(const address_map *map, uintptr_t address)
{
    const mapped_page page = mapped_page_at(map, address);
    const size_t position = address % PAGE_BYTES;
    if (page.cells == NULL || !cell_has_room(page.cells[position / CELL_BYTES], position))
        return NOT_PLACED;
    return page.first + offset_in_page(page.cells, position);
}

#endif
