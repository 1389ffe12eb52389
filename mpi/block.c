#include "block.h"

#include <errno.h>
#include <sys/mman.h>

enum {
    MOST_ATTEMPTS = 32,
    SEARCH_BITS = 42,
    /* Suits every type, and the system's largest ordinary pages. */
    SMALL_ALIGNMENT = 64 << 10,
    HUGE_ALIGNMENT = 2 << 20,
    /* MADV_POPULATE_WRITE. A kernel before 5.14 refuses it, which only costs time. */
    POPULATE_FOR_WRITING = 23
};

static void *map_memory(uintptr_t address, size_t bytes, int flags)
{
    return mmap((void *)address, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | flags,
                -1, 0);
}

static void fail_for_block(party *ranks, size_t bytes)
{
    cudagen_engine.fail(ranks->failure, CUDAGEN_ERROR_NO_MEMORY,
                        "out of host memory: the message needs %zu bytes", bytes);
}

/* The kernel hands out addresses downwards, so the lowest proposal is likely free everywhere. */
static int64_t propose_address(party *ranks, size_t bytes, size_t alignment)
{
    if (is_sender(ranks))
        return INT64_MAX;
    void *const probe = map_memory(0, bytes + alignment, 0);
    if (probe == MAP_FAILED) {
        fail_for_block(ranks, bytes);
        return INT64_MAX;
    }
    munmap(probe, bytes + alignment);
    /* At the top of the gap it may touch the last message's block, and share its mapping. */
    return (int64_t)round_up((uintptr_t)probe + 1, alignment);
}

/* Random, since earlier messages may still hold any address that a fixed order would try. */
static uintptr_t address_near(uintptr_t first, uint64_t seed, size_t alignment)
{
    const size_t distance = round_up(scramble(seed) >> (64 - SEARCH_BITS), alignment);
    return first >> (SEARCH_BITS + 1) != 0 ? first - distance : first + distance;
}

static void try_to_map(party *ranks, shared_block *block)
{
    void *const memory = map_memory(block->address, block->bytes, MAP_FIXED_NOREPLACE);
    block->mapped = (uintptr_t)memory == block->address;
    if (memory == MAP_FAILED && errno != EEXIST)
        fail_for_block(ranks, block->bytes);
    /* A kernel before 4.17 takes the address for a hint. */
    if (memory != MAP_FAILED && !block->mapped)
        munmap(memory, block->bytes);
}

bool cudagen_mpi_map_block(party *ranks, shared_block *block, size_t bytes, uint64_t seed)
{
    const size_t alignment = bytes >= HUGE_ALIGNMENT ? HUGE_ALIGNMENT : SMALL_ALIGNMENT;
    *block = (shared_block){.bytes = round_up(larger(bytes, 1), alignment)};
    spread proposals, successes;
    if (!cudagen_mpi_agree(ranks, propose_address(ranks, block->bytes, alignment), &proposals))
        return false;

    const uintptr_t first = (uintptr_t)proposals.least;
    for (unsigned attempt = 0; attempt < MOST_ATTEMPTS; attempt++) {
        block->address = attempt == 0 ? first : address_near(first, seed + attempt, alignment);
        if (!is_sender(ranks))
            try_to_map(ranks, block);
        if (!cudagen_mpi_agree(ranks, is_sender(ranks) || block->mapped, &successes))
            return false;
        if (successes.least != 0) {
            if (block->mapped && alignment == HUGE_ALIGNMENT)
                madvise((void *)block->address, block->bytes, MADV_HUGEPAGE);
            return true;
        }
        if (block->mapped)
            munmap((void *)block->address, block->bytes);
        block->mapped = false;
    }
    return cudagen_engine.fail(
        ranks->failure, CUDAGEN_ERROR_NO_MEMORY,
        "found no %zu bytes of address space that are free on every receiver", bytes);
}

void cudagen_mpi_populate(const shared_block *block, size_t offset, size_t bytes)
{
    madvise((void *)(block->address + offset), smaller(bytes, block->bytes - offset),
            POPULATE_FOR_WRITING);
}

void cudagen_mpi_unmap(void *context, void *address, size_t bytes, size_t alignment,
                       cudagen_stream stream)
{
    (void)context;
    (void)alignment;
    (void)stream;
    munmap(address, bytes);
}
