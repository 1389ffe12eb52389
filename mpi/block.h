/*
 * Memory for a message, at one address on every receiver. The sender packs pointers for that
 * address, so pieces are received in place and nothing is relocated.
 */
#ifndef CUDAGEN_BLOCK_H
#define CUDAGEN_BLOCK_H

#include "party.h"

typedef struct shared_block {
    uintptr_t address;
    size_t bytes;
    /* On a receiver. The memory starts as zeros. */
    bool mapped;
} shared_block;

/*
 * An agreement. Ranks pass the same `seed`, which differs from message to message. The block may
 * be mapped even after a failure.
 */
bool cudagen_mpi_map_block(party *ranks, shared_block *block, size_t bytes, uint64_t seed);

/* Takes the block's page faults. Harmless while pieces arrive. */
void cudagen_mpi_populate(const shared_block *block, size_t offset, size_t bytes);

/* Has the form of an allocator's `release`. */
void cudagen_mpi_unmap(void *context, void *address, size_t bytes, size_t alignment,
                       cudagen_stream stream);

#endif
