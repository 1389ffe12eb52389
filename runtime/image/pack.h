/* Moves one page's bytes between the host and its part of the image. */
#ifndef CUDAGEN_IMAGE_PACK_H
#define CUDAGEN_IMAGE_PACK_H

#include "image/simd.h"
#include "marks/flags.h"

/* A page that has room, with the marks that describe it now. */
typedef struct page_at_hand {
    const layout *placed;
    const mark_set *marks;
    marked_page marked;
    const simd_steps *simd;
    page_pair pair;
    /* The page's part of the whole image. */
    size_t offset, image_bytes;
    /* Whether a pointer may start at any byte, and so may reach in from the page before. */
    bool unaligned_pointers;
} page_at_hand;

/* Writes all of the page's image. */
outcome cudagen_pack_page(const page_at_hand *page);

/* Writes only the bytes in `written`, as they would be sent. Uses the mask up. */
outcome cudagen_merge_page(const page_at_hand *page, byte_mask *written);

/* Whether the window has @scratch pointers in the page, and points them at their own blocks. */
bool cudagen_has_scratch_pointers(const page_at_hand *page, range window);
void cudagen_point_at_scratch(const page_at_hand *page, range window);

/* Whether the image has the host's shape in `bytes`, of which it leaves only those that may differ.
 * If it does not, the image is spoilt. */
bool cudagen_has_same_shape(const page_at_hand *page, byte_mask *bytes);

/* Stores in the host what returns of the window, but for pointers, counts and tags. */
void cudagen_store_data(const page_at_hand *page, range window);

/* How many of the page's first bytes belong to a pointer that starts in the page before. */
size_t cudagen_overhang_into(const page_at_hand *page);

#endif
