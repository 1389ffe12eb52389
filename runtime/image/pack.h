/*
 * Moves one page's bytes between the host and the page's place in the image. Each function renders
 * the byte flags that it needs, and passes them as masks to the loops of simd.h. Pointers are
 * translated on the way.
 */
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
    /* Where the page lies in the whole image. */
    size_t offset, image_bytes;
    /* Whether a pointer may start at any byte, and so may cross in from the page before. */
    bool unaligned_pointers;
} page_at_hand;

/* Writes all of the page's image. */
outcome cudagen_pack_page(const page_at_hand *page);

/* Writes into the image only the bytes in `written`, as they would be sent. Overwrites the mask. */
outcome cudagen_merge_page(const page_at_hand *page, byte_mask *written);

/*
 * The first tells whether the page has @scratch pointers in the window. The second writes their
 * blocks' device addresses into the image.
 */
bool cudagen_has_scratch_pointers(const page_at_hand *page, range window);
void cudagen_point_at_scratch(const page_at_hand *page, range window);

/*
 * Whether the image has the host's pointers, counts, tags and string lengths in `bytes`. It finds
 * out by writing the host's over the image's, and takes the first three out of `bytes`.
 */
bool cudagen_has_same_shape(const page_at_hand *page, byte_mask *bytes);

/* Stores in the host the window's bytes that return, except pointers, counts and tags. */
void cudagen_store_data(const page_at_hand *page, range window);

/* How many of the page's first bytes belong to a pointer that starts in the page before. */
size_t cudagen_overhang_into(const page_at_hand *page);

#endif
