/*
 * Tells which bytes of a page have a flag, such as "is sent" or "starts a pointer". Flags are not
 * stored. They are rendered on demand, by drawing each kind's pattern at every object start in a
 * sealed mark set.
 */
#ifndef CUDAGEN_MARKS_FLAGS_H
#define CUDAGEN_MARKS_FLAGS_H

#include "base/context.h"
#include "marks/mark_set.h"

/* One page of a mark set, which need not have any marks. */
typedef struct marked_page {
    uintptr_t address;
    const marked_region *region;
    const struct bit_steps *steps;
    /* Quick answers: no byte has a flag outside `some`, and every byte has the flags in `all`. */
    flag_set some, all;
    bool may_keep_bytes, sends_data, returns_data, has_anchors;
} marked_page;

/* The region that holds `address`. It has no bitmaps if nothing is marked there. */
const marked_region *cudagen_region_at(const mark_set *marks, uintptr_t address);

marked_page cudagen_marked_page(const context *call, const mark_set *marks, uintptr_t address);

/* Sets `mask` to the bytes of the page that have the flag. */
void cudagen_render(byte_mask *mask, const marked_page *page, byte_flag which);

/* Adds to `mask` the bytes of the page that have the flag. */
void cudagen_render_onto(byte_mask *mask, const marked_page *page, byte_flag which);

bool cudagen_has_flag(const mark_set *marks, uintptr_t address, byte_flag which);

/* Whether an object of the kind starts at `address`. */
bool cudagen_is_marked(const mark_set *marks, const object_kind *kind, uintptr_t address);

/* How many bytes from `address` on belong to a pointer that starts before it. */
size_t cudagen_pointer_overhang(const mark_set *marks, uintptr_t address);

/* For each granule of the page, log2 of the alignment of an over-aligned object there, or 0. */
void cudagen_list_anchors(uint8_t alignments[PAGE_BYTES / GRANULE], const marked_page *page);

/* Whether the same kinds have the same bits in the page. */
bool cudagen_same_marks(const marked_page *a, const marked_page *b);

#endif
