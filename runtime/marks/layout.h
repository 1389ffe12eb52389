/*
 * Translates between host addresses and offsets in the image, which is the block that goes to the
 * device. The image is the host's memory in address order, without the 16-byte granules that have
 * no room (FLAG_ROOM). So an offset is a page's own offset plus a count of the granules before it.
 */
#ifndef CUDAGEN_MARKS_LAYOUT_H
#define CUDAGEN_MARKS_LAYOUT_H

#include "base/context.h"
#include "base/granules.h"
#include "base/stand_in.h"
#include "marks/mark_set.h"
#include "marks/reserve.h"

typedef struct layout {
    arena memory;
    /* The marks that were placed, with their scratch blocks. */
    const mark_set *marks;
    /* The pages that have room, in address order. `offsets` has one more entry: the image's end. */
    size_t n_pages;
    /* About how many of them have pointers. */
    atomic_size_t n_pointer_pages;
    uintptr_t *addresses;
    size_t *offsets;
    const cell **cells;
    /* For each PAGE_BYTES of the image and one more, the page that holds its first byte. */
    size_t *page_at_offset;
    address_map map;
    /* `size` counts the image, the reserve and the @scratch blocks, in that order. */
    size_t image_size, size, alignment;
    /* Its capacity is set before placing. The image and its pages grow into it. */
    reserve_state reserve;

    /* Both are set before placing. A clone gets NULL in place of stand-ins. Wide gaps between
     * blocks are for AddressSanitizer to poison, on the host device. */
    bool is_for_clone, has_wide_gaps;

    /* Where the image lies on the device, once it has memory. */
    uintptr_t device;
    /*
     * The shortcut: one large array, whose device addresses are its host addresses plus the delta.
     */
    uintptr_t shortcut_begin, shortcut_size, shortcut_delta;
    /* Those whose values on the device are known. */
    const code_word *code_words;
} layout;

/* As offset_in_map, for an address as marks know it, which may be a reserve address. */
static ALWAYS_INLINE size_t offset_of_host(const layout *placed, uintptr_t address)
{
    return UNLIKELY(is_reserve_address(address))
               ? placed->reserve.offset + (address - RESERVE_ADDRESS)
               : offset_in_map(&placed->map, address);
}

/*
 * The address by which marks know what a host pointer leads to: in an adopted block a reserve
 * address, and otherwise its own. A pointer to no elements `may_be_end` of a block.
 */
uintptr_t cudagen_address_in_marks(const layout *placed, uintptr_t host, bool may_be_end);

/* The offset of what a host pointer leads to, or NOT_PLACED. The pointer may be junk. */
static inline size_t offset_of_target(const layout *placed, uintptr_t host, bool may_be_end)
{
    if (LIKELY(!has_grown(&placed->reserve)) || is_reserve_address(host))
        return offset_in_map(&placed->map, host);
    return offset_of_host(placed, cudagen_address_in_marks(placed, host, may_be_end));
}

/* The address, as marks know it, of an offset that is below the image's size. */
uintptr_t cudagen_host_at_offset(const layout *placed, size_t offset);

/* What a host pointer is on the device. */
static inline uintptr_t pointer_for_device(const layout *placed, uintptr_t host)
{
    const uintptr_t code = code_for_device(placed->code_words, host);
    if (code != 0)
        return code;
    const size_t offset = offset_of_target(placed, host, true);
    if (offset != NOT_PLACED)
        return placed->device + offset;
    if (placed->is_for_clone)
        return 0;
    return stand_in_for(host);
}

/*
 * Whether a device pointer has a host value: it leads into the image, or is a stand-in or no
 * address.
 */
static inline bool can_return(const layout *placed, uintptr_t device)
{
    return device - placed->device < placed->image_size || !looks_like_address(device) ||
           code_for_host(placed->code_words, device) != 0;
}

/* The reverse of pointer_for_device, for a pointer that can return. For a pointer into the reserve
 * it gives a reserve address. */
static inline uintptr_t pointer_for_host(const layout *placed, uintptr_t device)
{
    if (device - placed->device < placed->image_size)
        return cudagen_host_at_offset(placed, device - placed->device);
    const uintptr_t code = code_for_host(placed->code_words, device);
    if (code != 0)
        return code;
    return looks_like_stand_in(device) ? device ^ STAND_IN_TAG : device;
}

/* The reserve address of a device pointer into the image's part of the reserve, or 0. */
static inline uintptr_t reserve_address_of_device(const layout *placed, uintptr_t device)
{
    const size_t offset = device - placed->device - placed->reserve.offset;
    return offset < placed->image_size - placed->reserve.offset ? RESERVE_ADDRESS + offset : 0;
}

/* How many of `count` ascending numbers, `stride` bytes apart, are below `limit`. */
size_t cudagen_count_below(const uintptr_t *numbers, size_t count, size_t stride, uintptr_t limit);

/* The index of the first page with room at or after the one that holds `address`. */
size_t cudagen_first_page_from(const layout *placed, uintptr_t address);

/* The index of the first scratch block whose pointer lies at or after `slot`. */
size_t cudagen_first_scratch_from(const mark_set *marks, uintptr_t slot);

/* The scratch block whose pointer lies at `slot`, or NULL. */
const scratch_block *cudagen_scratch_at(const mark_set *marks, uintptr_t slot);

#endif
