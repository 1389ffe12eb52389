/*
 * Checks that the file that makes a call sees its structs with the sizes and offsets that their
 * descriptors have. Here a "layout" is a C struct's (cudagen_layout.h), not an image's.
 */
#ifndef CUDAGEN_API_CALLER_H
#define CUDAGEN_API_CALLER_H

#include "base/failure.h"
#include "cudagen_layout.h"

/* Checks `own` and every layout that it reaches. After the first success it is one load. */
bool cudagen_check_layouts(failure *first, cudagen_layout *own);

/* Checks that `count` roots `stride` bytes apart are an array of the type. */
bool cudagen_check_stride(failure *first, const cudagen_layout *own, size_t stride, size_t count);

#endif
