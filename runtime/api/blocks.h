/* A copy's life: it gets a block of device memory and contents, is registered, and at last is
 * freed. */
#ifndef CUDAGEN_API_BLOCKS_H
#define CUDAGEN_API_BLOCKS_H

#include "api/call.h"

/*
 * Makes a record, lets `fill` give it a layout, a block and contents, and registers it. If `fill`
 * misses, all that starts again without speculation. NULL, with everything released, on failure.
 */
device_copy *cudagen_make_copy(api_call *self, roots start, bool speculates,
                               bool (*fill)(api_call *self, device_copy *record, bool speculates));

/*
 * For `fill`: allocates device memory. If `alignment` exceeds DEVICE_ALIGNMENT, the block has
 * slack, and the caller rounds its address up.
 */
bool cudagen_allocate_block(api_call *self, owned_block *block, size_t size, size_t alignment);

/*
 * A call that has a copy open makes its new one on the same device. This then frees the open one.
 * It reports no failure, since the new copy is the caller's either way.
 */
void cudagen_free_open_copy(api_call *self);

#endif
