#include "marks/reserve.h"

#include <stdlib.h>

uintptr_t cudagen_real_address(const reserve_state *reserve, uintptr_t address)
{
    const new_block *const block = block_around(reserve, address);
    return block != NULL ? block->host + (address - range_of_block(block).begin) : address;
}

const new_block *cudagen_adopted_block_at(const reserve_state *reserve, uintptr_t host)
{
    const block_number number = cudagen_block_in_granule(&reserve->adopted, host);
    if (number == 0)
        return NULL;
    /* The index keeps the entries of a block that has lost its place. */
    const new_block *const block = &reserve->blocks[number - 1];
    return block->host != 0 && host - block->host < size_of_block(block) ? block : NULL;
}

/* The allocator has given out an adopted block's memory again, so the program has freed that. */
static void forget_if_overlapped(void *reserve, block_number earlier, range host)
{
    new_block *const block = &((reserve_state *)reserve)->blocks[earlier - 1];
    if (block->host < host.end && host.begin < block->host + size_of_block(block))
        block->host = 0;
}

bool cudagen_adopt_block(reserve_state *reserve, new_block *block, uintptr_t host)
{
    if (!cudagen_index_block(&reserve->adopted, (block_number)(block - reserve->blocks + 1),
                             (range){host, host + size_of_block(block)}, forget_if_overlapped,
                             reserve))
        return false;
    block->host = host;
    return true;
}

void cudagen_release_reserve(reserve_state *reserve)
{
    free(reserve->blocks);
    free(reserve->starts);
    cudagen_release_arena(&reserve->adopted.memory);
}
