/* Asks the kernel whether host memory can be read, so that a wild pointer is no crash. */
#ifndef CUDAGEN_BASE_READABLE_H
#define CUDAGEN_BASE_READABLE_H

#include "base/bits.h"

/* Tries both ends, and a few places in a long range. `bytes` is not 0. */
bool cudagen_seems_readable(uintptr_t begin, size_t bytes);

#endif
