/*
 * A union's @host member shares its bytes with members that travel, and nothing says which is in
 * use. So the copy remembers those bytes at each transfer. If the host has changed them since, a
 * return leaves them alone, or fails if a kernel has changed them too.
 */
#ifndef CUDAGEN_IMAGE_HOST_MEMBERS_H
#define CUDAGEN_IMAGE_HOST_MEMBERS_H

#include "image/copy.h"

/* Makes room to remember, if the copy's kinds need it. Follows each walk. */
bool cudagen_reserve_host_members(image_transfer *self);

/* After a transfer that left the window the same on both sides. */
void cudagen_remember_host_members(const image_transfer *self, const mark_set *marks, range window);

/* The same, after a return has stored the page's `written` bytes. */
void cudagen_remember_stored(const image_copy *record, const page_at_hand *page,
                             const byte_mask *written);

/* Whether the image has the host's values in those of `bytes`. If not, the image is spoilt. */
bool cudagen_has_same_host_members(const page_at_hand *page, const byte_mask *bytes);

/*
 * Of `members`, keeps the aligned words that the host has changed to something else than the image
 * has. Returns the first that has changed in the image too, or 0.
 */
uintptr_t cudagen_find_host_changes(const image_copy *record, const page_at_hand *page,
                                    byte_mask *members);

#endif
