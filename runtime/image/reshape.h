/*
 * Brings a copy back when the device's shape (its pointers, counts and tags) differs from the
 * host's. reshape.c says how.
 */
#ifndef CUDAGEN_IMAGE_RESHAPE_H
#define CUDAGEN_IMAGE_RESHAPE_H

#include "image/copy.h"

/*
 * Brings back the window, and whatever its new shape links or unlinks. Writes nothing
 * unless that shape is valid. `host_marks` is what the host reaches now.
 */
void cudagen_return_reshaped(image_transfer *self, const mark_set *host_marks, range window);

#endif
