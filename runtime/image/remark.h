/* Walks the host of an existing copy again, before anything moves. */
#ifndef CUDAGEN_IMAGE_REMARK_H
#define CUDAGEN_IMAGE_REMARK_H

#include "image/copy.h"

/* What the host reaches now: new marks, or the copy's own if the caller promises that they still
 * hold. NULL on failure. */
mark_set *cudagen_mark_again(image_transfer *self);

#endif
