/*
 * Users hold a copy or a clone by the address of its roots. The registry is a search tree that
 * leads from such an address to what the runtime remembers.
 */
#ifndef CUDAGEN_API_REGISTRY_H
#define CUDAGEN_API_REGISTRY_H

#include "columns/transfers.h"
#include "image/copy.h"
#include <pthread.h>

/* The memory of a copy or a clone. That is all that is remembered about a clone. */
typedef struct owned_block {
    /* The roots as the user knows them; for columns the whole block. Never empty. */
    range handle;
    /* The size that cudagen_size reports. */
    size_t size;
    /* The allocation. Unless `allocator` has a `release`, it came from the device, or for a clone
     * from malloc. */
    uintptr_t address;
    size_t bytes, alignment;
    cudagen_allocator allocator;
    bool is_clone;
} owned_block;

typedef struct device_copy {
    /* First, so that a block that is no clone can be cast to its copy. */
    owned_block block;
    const device_table *device;
    int ordinal;
    uint64_t generation;
    /* Held for the length of a call. */
    pthread_mutex_t lock;
    /* In a forked child: a call was under way, so what follows may be half changed. */
    bool was_busy_at_fork;
    /* The roots on the host. Their arguments are stored after this struct. */
    roots start;
    /* The options of the call that made it. */
    cudagen_options made_with;
    /* Exactly one of these is set: the copy has pointers, or is in columns. */
    image_copy *image;
    column_copy *columns;
} device_copy;

/* NULL if memory runs out. */
device_copy *cudagen_new_copy(roots start);

/* Frees what is remembered, but not the block's memory. */
void cudagen_discard_block(owned_block *block);

/* Both fail only if memory runs out. The second keeps a copy of `clone`, and returns that. */
bool cudagen_register_block(owned_block *block);
owned_block *cudagen_register_clone(owned_block clone);

void cudagen_unregister_block(const owned_block *block);

/* The block among whose roots `address` lies, or NULL. */
owned_block *cudagen_find_block(const void *address);

/* The copy that owns the block. NULL for NULL and for a clone. */
static inline device_copy *copy_in(owned_block *block)
{
    return block != NULL && !block->is_clone ? (device_copy *)block : NULL;
}

static inline range handle_of_roots(uintptr_t first, roots start)
{
    return (range){first, first + larger(start.count * start.type->size, 1)};
}

#endif
