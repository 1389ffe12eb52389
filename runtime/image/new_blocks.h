/* Finds out which blocks kernels have made in a copy's reserve, and checks marks against them. */
#ifndef CUDAGEN_IMAGE_NEW_BLOCKS_H
#define CUDAGEN_IMAGE_NEW_BLOCKS_H

#include "cudagen_heap.h"
#include "image/copy.h"

/* The heap of a copy that has its place on the device. */
cudagen_heap cudagen_heap_in(const layout *placed);

bool cudagen_read_usage(image_transfer *self, cudagen_usage *usage);

/*
 * The image ends after the last adopted block. The first function makes it cover all the blocks
 * that kernels have made, for a fetch and a walk. The second follows, also after a failure.
 */
bool cudagen_cover_new_blocks(image_transfer *self);
void cudagen_cover_adopted_blocks(layout *placed);

/* The first byte that the marks reach in the reserve, but that lies in no block; or 0. */
uintptr_t cudagen_first_outside_blocks(const context *call, const layout *placed,
                                       const mark_set *marks);

/*
 * An adopted block may lie where the host has freed memory that the image has room for. Returns the
 * start of such a block that the marks reach by its real address, from an object before it; or 0.
 */
uintptr_t cudagen_first_over_adopted(const reserve_state *reserve, const mark_set *marks);

/* The bytes of a block that lie in one page. */
typedef struct block_part {
    new_block *block;
    /* Positions in the page. `begin` is `end` where only the block's spare room is in it. */
    size_t begin, end;
} block_part;

/* The part of `block` in the page at a reserve address. No block if that lies past the page. */
static inline block_part part_in_page(const reserve_state *reserve, new_block *block,
                                      uintptr_t page)
{
    if (block == NULL || block == reserve->blocks + reserve->n_blocks)
        return (block_part){NULL, 0, 0};
    const range bytes = range_of_block(block);
    return (block_part){bytes.begin < page + PAGE_BYTES ? block : NULL,
                        larger(bytes.begin, page) - page,
                        smaller(larger(bytes.end, page) - page, PAGE_BYTES)};
}

#define FOR_EACH_BLOCK_PART(part, reserve, page)                                                   \
    for (block_part part = part_in_page(reserve, block_around(reserve, page), page);               \
         part.block != NULL; part = part_in_page(reserve, part.block + 1, page))

/* During a return: whether the block is getting its host block in this call. */
static inline bool is_wanted(const reserve_state *reserve, const new_block *block)
{
    return reserve->wanted != NULL &&
           __atomic_load_n(&reserve->wanted[block - reserve->blocks], __ATOMIC_RELAXED);
}

/* A block is "fresh" if the host has no block for it, or had none before this call. */
static inline bool is_fresh_block(const reserve_state *reserve, const new_block *block)
{
    return block->host == 0 || is_wanted(reserve, block);
}

#endif
