/*
 * A union's @host member shares its bytes with members that travel, and nothing says which is in
 * use. So the copy remembers those bytes at each transfer. If the host has changed them since, a
 * return leaves them alone, or fails if a kernel has changed them too.
 */
#ifndef CUDAGEN_IMAGE_HOST_MEMBERS_H
#define CUDAGEN_IMAGE_HOST_MEMBERS_H

#include "image/copy.h"

/* Allocates the memory for those bytes, if the copy has such a union. Call it after each walk. */
bool cudagen_reserve_host_members(image_transfer *self);

/* Remembers the window's bytes, after a transfer that left them the same on both sides. */
void cudagen_remember_host_members(const image_transfer *self, const mark_set *marks, range window);

/* Remembers those of a page's bytes that a return has just `written`. */
void cudagen_remember_stored(const image_copy *record, const page_at_hand *page,
                             const byte_mask *written);

/*
 * Whether the image equals the host in the @host members among `bytes`. It finds out by writing the
 * host's values over the image's.
 */
bool cudagen_has_same_host_members(const page_at_hand *page, const byte_mask *bytes);

/*
 * Keeps in `members` the aligned words that the host has changed, and that differ from the image.
 * Returns the first of them that a kernel has changed too, or 0.
 */
uintptr_t cudagen_find_host_changes(const image_copy *record, const page_at_hand *page,
                                    byte_mask *members);

#endif
