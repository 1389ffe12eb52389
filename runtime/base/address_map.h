/*
 * Numbers some of the host's addresses in their order. A page is divided into equal units, and a
 * cell has a bit for each of 32 of them. A unit's number is its page's first, plus the count in its
 * cell, plus the bits before its own. The image numbers granules so, and columns number objects.
 */
#ifndef CUDAGEN_BASE_ADDRESS_MAP_H
#define CUDAGEN_BASE_ADDRESS_MAP_H

#include "base/bits.h"

struct arena;

enum { CELL_UNITS = 32 };

typedef struct cell {
    /*
     * A bit for each unit that has a number, and how many such units the page's earlier cells have.
     */
    uint32_t room, before;
} cell;

typedef struct mapped_page {
    /* NULL if nothing in the page has a number. */
    const cell *cells;
    /* Where the page begins: in the image a byte offset, in columns a row. */
    size_t first;
} mapped_page;

typedef struct mapped_region {
    uintptr_t number;
    /* One for each page of the region. NULL in an unused entry. */
    mapped_page *pages;
} mapped_region;

typedef struct address_map {
    /* A hash table with 1 << (64 - shift) entries. */
    mapped_region *regions;
    unsigned shift;
} address_map;

/* Both return false if memory runs out. */
bool cudagen_open_address_map(address_map *map, struct arena *memory, size_t most_regions);
bool cudagen_map_page(address_map *map, struct arena *memory, uintptr_t address, mapped_page page);

static ALWAYS_INLINE mapped_region *mapped_region_for(const address_map *map, uintptr_t address)
{
    const uintptr_t number = address >> REGION_BITS;
    size_t i = scramble(number) >> map->shift;
    while (UNLIKELY(map->regions[i].number != number && map->regions[i].pages != NULL))
        i = (i + 1) & (UINT64_MAX >> map->shift);
    return &map->regions[i];
}

static ALWAYS_INLINE mapped_page mapped_page_at(const address_map *map, uintptr_t address)
{
    const mapped_page *const pages = mapped_region_for(map, address)->pages;
    const mapped_page unmapped = {NULL, 0};
    return LIKELY(pages != NULL) ? pages[page_in_region(address)] : unmapped;
}

/* In these two, `unit` counts from the start of any cell. */
static ALWAYS_INLINE bool has_number(cell holder, size_t unit)
{
    return (holder.room >> unit % CELL_UNITS & 1) != 0;
}

static ALWAYS_INLINE size_t number_in_page(cell holder, size_t unit)
{
    return holder.before + count_bits(holder.room & ((1u << unit % CELL_UNITS) - 1));
}

#endif
