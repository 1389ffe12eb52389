/*
 * The visitor that marks the host. For each type that pointers lead to, a follow cache remembers
 * its kind and the word of the mark set last touched. The usual reference then takes a few dozen
 * instructions. All others get the full checks.
 */
#ifndef CUDAGEN_MARK_FOLLOW_CACHE_H
#define CUDAGEN_MARK_FOLLOW_CACHE_H

#include "mark/marker.h"

/* Hands the bits that the caches still hold over to be flushed. */
void cudagen_close_follow_caches(marker *self);

/*
 * An object this near to its pointer, or to the last target, is probably in the processor's cache
 * or on its way. It is walked at once. Any other waits in a queue, to be prefetched.
 */
enum { NEARBY_BYTES = 2048 };

static ALWAYS_INLINE bool is_near(uintptr_t a, uintptr_t b)
{
    return a - b + NEARBY_BYTES < 2 * NEARBY_BYTES;
}

/* A pointer may take a quick path only if its distance from LOWEST_ADDRESS has none of these. */
static inline uintptr_t bad_bits_for(const object_kind *kind, const cudagen_type *element)
{
    return UINT64_MAX << 55 | (larger(1u << kind->key.grain, element->alignment) - 1);
}

#endif
