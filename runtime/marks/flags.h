/* Reads a sealed shadow: which bytes of a page are in a plane. */
#ifndef CUDAGEN_MARKS_FLAGS_H
#define CUDAGEN_MARKS_FLAGS_H

#include "base/context.h"
#include "marks/mark_set.h"

/* One page of a shadow, which need not have any marks. */
typedef struct marked_page {
    uintptr_t address;
    const shadow_region *region;
    const struct vector_steps *vector;
    /* Bounds: no byte is in a plane outside `some`, and every byte is in those of `all`. */
    plane_set some, all;
    bool may_keep_bytes, returns_data, has_anchors;
} marked_page;

/* Has no sheets if nothing is marked there. */
const shadow_region *cudagen_region_at(const shadow *marks, uintptr_t address);

marked_page cudagen_marked_page(const context *call, const shadow *marks, uintptr_t address);

void cudagen_render(byte_mask *mask, const marked_page *page, plane which);

/* The same, added to what the mask has. */
void cudagen_render_onto(byte_mask *mask, const marked_page *page, plane which);

bool cudagen_is_in_plane(const shadow *marks, uintptr_t address, plane which);

/* Whether an object of the class starts there. */
bool cudagen_is_marked(const shadow *marks, const mark_class *kind, uintptr_t address);

/* How many bytes from `address` on belong to a pointer that starts before it. */
size_t cudagen_pointer_overhang(const shadow *marks, uintptr_t address);

/* For each granule of the page, log2 of the alignment of an over-aligned object there, or 0. */
void cudagen_list_anchors(uint8_t alignments[PAGE_BYTES / GRANULE], const marked_page *page);

/* Whether the same classes have the same bits in the page. */
bool cudagen_same_marks(const marked_page *a, const marked_page *b);

#endif
