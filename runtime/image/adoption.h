/*
 * Gives host blocks to the new blocks that a return is about to bring back. They are first wanted,
 * then allocated. If that fails, all are released again.
 */
#ifndef CUDAGEN_IMAGE_ADOPTION_H
#define CUDAGEN_IMAGE_ADOPTION_H

#include "image/copy.h"

/* Wants the blocks that the marks reach. cudagen_end_adoption follows, also after a failure. */
bool cudagen_begin_adoption(image_transfer *self, const mark_set *marks);
void cudagen_end_adoption(layout *placed);

/*
 * Wants the block, if any, that a device pointer to no elements leads into. False if the pointer
 * leads into the reserve, but neither into a block nor to its end. Any thread may call it.
 */
bool cudagen_want_target(const layout *placed, uintptr_t device);

/*
 * Allocates the wanted blocks. `before` is what the host reaches, and `future` is the walk that
 * made the marks `after`.
 */
bool cudagen_adopt_wanted(image_transfer *self, const mark_set *before, const mark_set *after,
                          walk_request future);

#endif
