/*
 * A page of the reserve has no one place on the host, since each block in it has its own. So the
 * functions of pack.h work on a buffer, into which the blocks' bytes are gathered first.
 */
#ifndef CUDAGEN_IMAGE_RESERVE_PAGES_H
#define CUDAGEN_IMAGE_RESERVE_PAGES_H

#include "image/pack.h"

/* The margins are for unaligned pointers that cross the page's ends. */
typedef struct page_buffer {
    _Alignas(64) uint8_t before[64];
    uint8_t bytes[PAGE_BYTES], after[64];
} page_buffer;

/*
 * Returns the page with a host side in which the `wanted` bytes can be read. For the reserve that
 * is the buffer, in which other bytes, and those of fresh blocks, are zero.
 */
page_at_hand cudagen_with_host_bytes(const page_at_hand *page, page_buffer *buffer,
                                     const byte_mask *wanted);

/* The same for all bytes in the window that travel. */
page_at_hand cudagen_with_travelling_bytes(const page_at_hand *page, page_buffer *buffer,
                                           range window);

/*
 * Follows a store to the host side of a page. For the reserve, it passes the `written` bytes on to
 * the blocks. A fresh block gets all of its bytes.
 */
void cudagen_store_in_blocks(const page_at_hand *page, const byte_mask *written);

#endif
