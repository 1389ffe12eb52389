/* Finds what the functions and virtual tables of a copy are on its device. */
#ifndef CUDAGEN_IMAGE_DEVICE_CODE_H
#define CUDAGEN_IMAGE_DEVICE_CODE_H

#include "image/copy.h"

/* Deals with the code words that walks have added since last time, and hands them to the layout. */
bool cudagen_load_device_code(const image_transfer *self);

#endif
