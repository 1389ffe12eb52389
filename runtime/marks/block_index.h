/*
 * Leads from a host address to the number of the block that holds it. Blocks start on a granule,
 * and are added one at a time. A block that is added takes its granules from any earlier one.
 */
#ifndef CUDAGEN_MARKS_BLOCK_INDEX_H
#define CUDAGEN_MARKS_BLOCK_INDEX_H

#include "base/arena.h"
#include "base/bits.h"

/* Counts from 1, so that 0 is none. */
typedef uint32_t block_number;

/* A zeroed index is empty. Releasing its memory releases all of it. */
typedef struct block_index {
    arena memory;
    struct indexed_region *trie, *latest;
} block_index;

block_number cudagen_block_in_granule(const block_index *index, uintptr_t host);

/* Calls `displace` with each number that it overwrites. False if memory runs out. */
bool cudagen_index_block(block_index *index, block_number number, range host,
                         void (*displace)(void *job, block_number earlier, range host), void *job);

#endif
