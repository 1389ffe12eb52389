/*
 * The reserve is the part of a copy from which kernels allocate "new blocks". A return "adopts"
 * those that are reached: it gives each a host block of its own, wherever the allocator puts it.
 *
 * The engine needs the image to be in the order of the host's addresses, which those blocks are
 * not. So marks and layouts know a new block by its "reserve address": RESERVE_ADDRESS plus its
 * offset in the reserve. Such addresses lie above all real ones, as the reserve lies after the
 * image. They cannot be read, and this file converts between them and real addresses.
 */
#ifndef CUDAGEN_MARKS_RESERVE_H
#define CUDAGEN_MARKS_RESERVE_H

#include "base/address_map.h"
#include "marks/block_index.h"

#define RESERVE_ADDRESS (UINT64_C(0xfff0) << 48)

typedef struct new_block {
    /* 0 unless it is adopted. */
    uintptr_t host;
    /* Its place in the reserve, and its tag from cudagen_heap.h. */
    uint64_t offset : 56, tag : 8;
} new_block;

#define BLOCK_OFFSET_MASK (UINT64_MAX >> 8)

typedef struct reserve_state {
    /* 0 if the copy has no reserve. */
    size_t capacity;
    /* Where the reserve starts in the copy, and among the layout's pages. */
    size_t offset, first_page;

    /* The blocks that kernels are known to have made, in order. One more holds their end. */
    new_block *blocks;
    size_t n_blocks;
    /* A bit for each granule at which one starts. `before` counts from the reserve's start. */
    cell *starts;

    /* The end of the last block that was ever adopted, or 0. */
    size_t adopted_end;
    block_index adopted;
    /* During a return, for each block: whether it is getting its host block in this call. */
    bool *wanted;
    /* Whether the copy may hold end pointers, so that adopted blocks must touch no other. */
    bool keeps_blocks_apart;
    /* Whether some adopted block lies where the host has freed memory of the first transfer. */
    bool reuses_copied_memory;
} reserve_state;

static inline bool is_reserve_address(uintptr_t address)
{
    return address >> 48 == RESERVE_ADDRESS >> 48;
}

static inline bool has_grown(const reserve_state *reserve)
{
    return reserve->adopted_end != 0;
}

/* The offset in the copy at which the reserve's last page ends, and its counts start. */
static inline size_t end_of_reserve(const reserve_state *reserve)
{
    return reserve->offset + round_up(reserve->capacity, PAGE_BYTES);
}

/* The bytes that the known blocks take. */
static inline size_t known_bytes(const reserve_state *reserve)
{
    return reserve->n_blocks > 0 ? (size_t)reserve->blocks[reserve->n_blocks].offset : 0;
}

/* The size that the kernel asked for. */
static inline size_t size_of_block(const new_block *block)
{
    return (size_t)block[1].offset - (size_t)block->offset - GRANULE + (size_t)block->tag % GRANULE;
}

/* The block's bytes, by their reserve addresses. */
static inline range range_of_block(const new_block *block)
{
    const uintptr_t begin = RESERVE_ADDRESS + (size_t)block->offset;
    return (range){begin, begin + size_of_block(block)};
}

/* The block whose room holds a reserve address, or NULL. Its room has a byte or more to spare. */
static inline new_block *block_around(const reserve_state *reserve, uintptr_t address)
{
    const size_t offset = address - RESERVE_ADDRESS, granule = offset / GRANULE;
    if (offset >= known_bytes(reserve))
        return NULL;
    const cell holder = reserve->starts[granule / CELL_UNITS];
    return &reserve->blocks[number_in_page(holder, granule) + has_number(holder, granule) - 1];
}

/*
 * The real address of a reserve address in an adopted block, or at its end. Any other address is
 * returned unchanged.
 */
uintptr_t cudagen_real_address(const reserve_state *reserve, uintptr_t address);

/* The adopted block that holds a byte of the host, or NULL. */
const new_block *cudagen_adopted_block_at(const reserve_state *reserve, uintptr_t host);

/* Notes the block's place on the host. False if memory runs out. */
bool cudagen_adopt_block(reserve_state *reserve, new_block *block, uintptr_t host);

void cudagen_release_reserve(reserve_state *reserve);

#endif
