/* What the device gets for a pointer that leads outside the copy. */
#ifndef CUDAGEN_BASE_STAND_IN_H
#define CUDAGEN_BASE_STAND_IN_H

#include "base/bits.h"

/*
 * A pointer to no elements may lead outside the copy. The device then gets a stand-in: the same
 * address under a tag that makes it fault when read. So the host's value can be recovered wherever
 * a kernel moves it. A value that is no address, such as (void *)-1, stands for itself.
 */
#define STAND_IN_TAG (UINT64_C(0x7ff5) << ADDRESS_BITS)
enum { ADDRESS_BITS = 48, LOWEST_ADDRESS = 4096 };

static ALWAYS_INLINE bool looks_like_address(uintptr_t pointer)
{
    return pointer >= LOWEST_ADDRESS && pointer >> ADDRESS_BITS == 0;
}

static ALWAYS_INLINE bool looks_like_stand_in(uintptr_t pointer)
{
    return looks_like_address(pointer ^ STAND_IN_TAG);
}

/* Turns an address into its stand-in. */
static ALWAYS_INLINE uintptr_t stand_in_for(uintptr_t host)
{
    return looks_like_address(host) ? host ^ STAND_IN_TAG : host;
}

#endif
