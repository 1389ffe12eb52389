/* The checks that every extent gets, whatever leads to it. Each refuses the current field. */
#ifndef CUDAGEN_WALK_EXTENTS_H
#define CUDAGEN_WALK_EXTENTS_H

#include "walk/walk.h"
#include <inttypes.h>

#define MOST_EXTENT_BYTES (INT64_C(1) << 56)

static ALWAYS_INLINE size_t bytes_of(walk_state *self, int64_t count, size_t size)
{
    int64_t bytes;
    if (UNLIKELY(count < 0))
        cudagen_refuse(&self->walk, "the count is negative (%" PRId64 ")", count);
    if (UNLIKELY(__builtin_mul_overflow(count, (int64_t)size, &bytes) || bytes > MOST_EXTENT_BYTES))
        cudagen_refuse(&self->walk,
                       "%" PRId64 " elements of %zu bytes are more than any memory holds; is the "
                       "count uninitialised?",
                       count, size);
    return (size_t)bytes;
}

static ALWAYS_INLINE uintptr_t step_pointer(walk_state *self, uintptr_t pointer, int64_t index,
                                            size_t size)
{
    int64_t bytes;
    if (UNLIKELY(__builtin_mul_overflow(index, (int64_t)size, &bytes) ||
                 bytes > MOST_EXTENT_BYTES || bytes < -MOST_EXTENT_BYTES))
        cudagen_refuse(&self->walk, "element %" PRId64 " is outside any memory", index);
    return pointer + (uintptr_t)bytes;
}

/*
 * A kernel would fault on a misaligned pointer. Alignment beyond 16 bytes is left to image/place.c.
 */
static ALWAYS_INLINE void check_alignment(walk_state *self, uintptr_t pointer,
                                          const cudagen_type *element)
{
    if (UNLIKELY(pointer & (smaller(element->alignment, GRANULE) - 1)))
        cudagen_refuse(&self->walk,
                       "the pointer %p is not aligned to %zu bytes; does it carry a tag in its low "
                       "bits?",
                       (void *)pointer, element->alignment);
}

#endif
