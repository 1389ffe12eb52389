/*
 * Where each host address lies in the image: the host's address order, with the granules that have
 * no room squeezed out. An offset is a page's base plus a population count.
 */
#ifndef CUDAGEN_MARKS_LAYOUT_H
#define CUDAGEN_MARKS_LAYOUT_H

#include "base/context.h"
#include "marks/mark_set.h"

enum {
    CELL_GRANULES = 32,
    CELL_BYTES = CELL_GRANULES * GRANULE,
    PAGE_CELLS = PAGE_BYTES / CELL_BYTES
};

typedef struct cell {
    /* A bit for each granule, and how many granules of the page come before. */
    uint32_t room, before;
} cell;

typedef struct placed_page {
    /* NULL if nothing in the page has room. */
    const cell *cells;
    size_t offset;
} placed_page;

typedef struct directory_entry {
    uintptr_t region;
    /* One for each page of the region. NULL in an unused entry. */
    placed_page *pages;
} directory_entry;

typedef struct layout {
    arena memory;
    /* The marks that were placed, with their scratch blocks. */
    const mark_set *marks;
    /* The pages that have room, in order. One more offset closes the last. */
    size_t n_pages;
    uintptr_t *addresses;
    size_t *offsets;
    const cell **cells;
    /* For each PAGE_BYTES of the image and one more, the page that holds its first byte. */
    size_t *page_at_offset;
    /* A hash table of 1 << (64 - directory_shift) regions. */
    directory_entry *directory;
    unsigned directory_shift;
    /* Scratch blocks follow the image. */
    size_t image_size, size, alignment;

    /* Set before placing. A clone has NULL in place of stand-ins. Wide gaps are for a device that
     * can forbid access to them. */
    bool is_for_clone, has_wide_gaps;

    /* Where the image lies on the device, once it has memory. */
    uintptr_t device;
    /* Host addresses that need only an addition to become device addresses. */
    uintptr_t shortcut_begin, shortcut_size, shortcut_delta;
} layout;

#define NOT_PLACED SIZE_MAX

static ALWAYS_INLINE directory_entry *directory_entry_for(const layout *placed, uintptr_t address)
{
    const uintptr_t region = address >> REGION_BITS;
    size_t i = scramble(region) >> placed->directory_shift;
    while (UNLIKELY(placed->directory[i].region != region && placed->directory[i].pages != NULL))
        i = (i + 1) & (UINT64_MAX >> placed->directory_shift);
    return &placed->directory[i];
}

static ALWAYS_INLINE placed_page placed_page_at(const layout *placed, uintptr_t address)
{
    const placed_page *const pages = directory_entry_for(placed, address)->pages;
    return LIKELY(pages != NULL) ? pages[page_in_region(address)] : (placed_page){0};
}

static ALWAYS_INLINE bool cell_has_room(cell holder, uintptr_t address)
{
    return (holder.room >> address / GRANULE % CELL_GRANULES & 1) != 0;
}

/* The offset, from its page's own, of an address that has room. */
static ALWAYS_INLINE size_t offset_from_cell(cell holder, uintptr_t address)
{
    const uint32_t earlier = holder.room & ((1u << address / GRANULE % CELL_GRANULES) - 1);
    return (size_t)(holder.before + count_bits(earlier)) * GRANULE + address % GRANULE;
}

static ALWAYS_INLINE size_t offset_in_page(const cell *cells, size_t position)
{
    return offset_from_cell(cells[position / CELL_BYTES], position);
}

/* The offset in the image of a host address whose granule has room, or NOT_PLACED. */
static ALWAYS_INLINE size_t offset_of_host(const layout *placed, uintptr_t address)
{
    const placed_page page = placed_page_at(placed, address);
    const size_t position = address % PAGE_BYTES;
    if (page.cells == NULL || !cell_has_room(page.cells[position / CELL_BYTES], position))
        return NOT_PLACED;
    return page.offset + offset_in_page(page.cells, position);
}

/* `offset` is below the image's size. */
uintptr_t cudagen_host_at_offset(const layout *placed, size_t offset);

/*
 * A pointer to no elements may lead outside the copy. The device then gets a stand-in: the same
 * address under a tag that makes it fault when read. So the host's value can be recovered wherever
 * a kernel moves it. A value that is no address, such as (void *)-1, stands for itself.
 */
#define STAND_IN_TAG (UINT64_C(0x7ff5) << ADDRESS_BITS)
enum { ADDRESS_BITS = 48, LOWEST_ADDRESS = 4096 };

static inline bool looks_like_address(uintptr_t pointer)
{
    return pointer >= LOWEST_ADDRESS && pointer >> ADDRESS_BITS == 0;
}

/* What a host pointer is on the device. */
static inline uintptr_t pointer_for_device(const layout *placed, uintptr_t host)
{
    const size_t offset = offset_of_host(placed, host);
    if (offset != NOT_PLACED)
        return placed->device + offset;
    if (placed->is_for_clone)
        return 0;
    return looks_like_address(host) ? host ^ STAND_IN_TAG : host;
}

/* Whether the device's pointer stands for some value on the host. */
static inline bool can_return(const layout *placed, uintptr_t device)
{
    return device - placed->device < placed->image_size || !looks_like_address(device);
}

/* The reverse of pointer_for_device, for a pointer that can return. */
static inline uintptr_t pointer_for_host(const layout *placed, uintptr_t device)
{
    if (device - placed->device < placed->image_size)
        return cudagen_host_at_offset(placed, device - placed->device);
    return looks_like_address(device ^ STAND_IN_TAG) ? device ^ STAND_IN_TAG : device;
}

/* The index of the first page with room at or after the one that holds `address`. */
size_t cudagen_first_page_from(const layout *placed, uintptr_t address);

/* The index of the first scratch block whose pointer lies at or after `slot`. */
size_t cudagen_first_scratch_from(const mark_set *marks, uintptr_t slot);

#endif
