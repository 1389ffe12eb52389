/*
 * Turns a mark set into a layout (marks/layout.h): it finds the granules of each page that need
 * room, and adds up the pages' offsets. The result does not depend on the number of threads.
 */
#ifndef CUDAGEN_IMAGE_PLACE_H
#define CUDAGEN_IMAGE_PLACE_H

#include "marks/flags.h"
#include "marks/layout.h"

/* `placed` starts zeroed. The caller releases its memory, also after a failure. */
bool cudagen_place(context *call, layout *placed, mark_set *marks);

void cudagen_place_on_device(layout *placed, uintptr_t device);

/*
 * For the host device: has AddressSanitizer stop any access to the gaps between the copy's blocks.
 */
void cudagen_poison_gaps(const context *call, const layout *placed);

/* The first over-aligned object in the page that the layout does not align, or 0. */
uintptr_t cudagen_misplaced_anchor(const marked_page *page, const layout *placed);

/* Whether a marked pointer can have no elements, and so can point at the end of an array. */
bool cudagen_may_hold_end_pointers(const mark_set *marks);

#endif
