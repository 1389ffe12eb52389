/*
 * Catches wild host pointers and extents before anything reads through them. Asking the system is
 * slow, so that is done once for each region. AddressSanitizer, if present, is asked every time.
 */
#ifndef CUDAGEN_WALK_HOST_MEMORY_H
#define CUDAGEN_WALK_HOST_MEMORY_H

#include "walk/walk.h"

/* A visitor's `locate` for a walk of the host. */
location cudagen_locate_on_host(walk_state *self, uintptr_t pointer, size_t bytes);

/* Each of these refuses the current field, and checks nothing in a fetched image. */
void cudagen_check_mapped(walk_state *self, uintptr_t host, size_t bytes);
void cudagen_check_not_poisoned(walk_state *self, uintptr_t host, size_t bytes);
void cudagen_check_readable(walk_state *self, uintptr_t host, size_t bytes);

/* The same for what a global leads to, which lies on the host whatever is being walked. */
void cudagen_check_global(walk_state *self, uintptr_t host, size_t bytes);

static ALWAYS_INLINE bool is_in_readable_region(const walk_state *self, uintptr_t host)
{
    const uintptr_t region = host >> REGION_BITS;
    return self->readable_regions[region % READABLE_REGIONS] == region + 1;
}

static inline void remember_region(walk_state *self, uintptr_t host)
{
    const uintptr_t region = host >> REGION_BITS;
    self->readable_regions[region % READABLE_REGIONS] = region + 1;
}

/* cudagen_check_readable, with its usual case inline. `bytes` is not 0. */
static ALWAYS_INLINE void check_readable(walk_state *self, uintptr_t host, size_t bytes)
{
    if (UNLIKELY(!is_in_readable_region(self, host) ||
                 (host ^ (host + bytes - 1)) >> REGION_BITS != 0 || self->is_sanitized))
        cudagen_check_readable(self, host, bytes);
}

#endif
