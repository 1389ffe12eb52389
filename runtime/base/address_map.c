#include "base/address_map.h"

#include "base/arena.h"

bool cudagen_open_address_map(address_map *map, arena *memory, size_t most_regions)
{
    /* Mostly empty, so that a look-up rarely takes a second step. */
    const unsigned bits = highest_bit(most_regions + 1) + 3;
    map->shift = 64 - bits;
    map->regions = cudagen_allocate(memory, sizeof *map->regions << bits);
    return map->regions != NULL;
}

bool cudagen_map_page(address_map *map, arena *memory, uintptr_t address, mapped_page page)
{
    mapped_region *const region = mapped_region_for(map, address);
    if (region->pages == NULL)
        *region = (mapped_region){address >> REGION_BITS,
                                  cudagen_allocate(memory, REGION_PAGES * sizeof *region->pages)};
    if (region->pages != NULL)
        region->pages[page_in_region(address)] = page;
    return region->pages != NULL;
}
