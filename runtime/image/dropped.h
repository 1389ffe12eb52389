/*
 * Finds the blocks that a return leaves unreached, for the `on_unlinked` callback.
 *
 * The runtime knows the bounds of new blocks. Of the host's own it knows only what pointers said,
 * so there a block is a set of extents that overlap. It is dropped if no byte of it is still
 * reached, and no pointer to no elements leads into it or to its end.
 */
#ifndef CUDAGEN_IMAGE_DROPPED_H
#define CUDAGEN_IMAGE_DROPPED_H

#include "base/list.h"
#include "image/copy.h"
#include "mark/targets.h"

/* A zeroed one is empty. */
typedef struct dropped_blocks {
    LIST_OF(field_target) blocks;
    /* The copy's next `idly_held`. */
    range_list idly_held;
} dropped_blocks;

/* The shapes on either side of a return. */
typedef struct shape_change {
    /* What the host reaches, and what the roots of the fetched image reach. */
    const mark_set *before, *linked;
    /* The walk of that image, with the unlinked objects as its seeds. */
    walk_request future;
} shape_change;

/* Comes before anything is stored, since it may fail. Does nothing without a callback. */
bool cudagen_find_dropped(image_transfer *self, const shape_change *change, dropped_blocks *found);

/* Calls the callback for each, unless the call has failed, and frees the list. */
void cudagen_report_dropped(image_transfer *self, dropped_blocks *found);

#endif
