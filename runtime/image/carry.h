/* When a new copy replaces an old one, it takes over what exists on the device alone. */
#ifndef CUDAGEN_IMAGE_CARRY_H
#define CUDAGEN_IMAGE_CARRY_H

#include "image/copy.h"

/*
 * Gives the copy that has just been sent the @out data and @scratch contents of the old one, for
 * objects that both have at the same host address. It reads nothing of the old copy's host.
 */
bool cudagen_carry_over(image_transfer *self, image_copy *old);

#endif
