/* How the runtime divides the host's address space, and the small arithmetic that goes with it. */
#ifndef CUDAGEN_BASE_BITS_H
#define CUDAGEN_BASE_BITS_H

#include <assert.h>
#include <stdalign.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

enum {
    /* The unit in which the image keeps or drops host addresses. */
    GRANULE = 16,
    /* A page (16 KiB) is the unit of marks and of work, and has nothing to do with the system's
     * pages. A region is 256 pages. */
    PAGE_BITS = 14,
    PAGE_BYTES = 1 << PAGE_BITS,
    PAGE_WORDS = PAGE_BYTES / 64,
    REGION_BITS = 22,
    REGION_PAGES = 1 << (REGION_BITS - PAGE_BITS),
    POINTER_BYTES = 8
};

static_assert(sizeof(void *) == POINTER_BYTES, "cudagen needs 64-bit pointers, as CUDA does");

/* One bit for each byte of a page. */
typedef struct byte_mask {
    alignas(64) uint64_t words[PAGE_WORDS];
} byte_mask;

/* The addresses [begin, end). */
typedef struct range {
    uintptr_t begin, end;
} range;

#define EVERYWHERE ((range){0, UINTPTR_MAX})
#define LIKELY(condition) __builtin_expect(!!(condition), 1)
#define UNLIKELY(condition) __builtin_expect(!!(condition), 0)

/* Under nvcc these headers serve the runtime's kernel, and such a function is the GPU's. */
#ifdef __CUDACC__
#define ALWAYS_INLINE __device__ __forceinline__
#else
#define ALWAYS_INLINE inline __attribute__((always_inline))
#endif

static ALWAYS_INLINE size_t smaller(size_t a, size_t b)
{
    return a < b ? a : b;
}

static ALWAYS_INLINE size_t larger(size_t a, size_t b)
{
    return a > b ? a : b;
}

static inline int compare_numbers(uintptr_t a, uintptr_t b)
{
    return (a > b) - (a < b);
}

/* `alignment` is a power of two. */
static ALWAYS_INLINE size_t round_up(size_t value, size_t alignment)
{
    return (value + alignment - 1) & ~(alignment - 1);
}

static inline uintptr_t page_of(uintptr_t address)
{
    return address & ~(uintptr_t)(PAGE_BYTES - 1);
}

static ALWAYS_INLINE size_t page_in_region(uintptr_t address)
{
    return (address >> PAGE_BITS) % REGION_PAGES;
}

static inline unsigned lowest_bit(uint64_t word)
{
    return (unsigned)__builtin_ctzll(word);
}

static inline unsigned highest_bit(uint64_t word)
{
    return 63 - (unsigned)__builtin_clzll(word);
}

static ALWAYS_INLINE unsigned count_bits(uint64_t word)
{
#ifdef __CUDACC__
    return __popcll(word);
#elif defined(__x86_64__) && !defined(__POPCNT__)
    /* Every processor since 2008 has it, but the builtin would call a library. */
    __asm__("popcnt %0, %0" : "+r"(word) : : "cc");
    return (unsigned)word;
#else
    return (unsigned)__builtin_popcountll(word);
#endif
}

static ALWAYS_INLINE size_t count_bits_in(const uint64_t *words, size_t n_words)
{
    size_t count = 0;
    for (size_t i = 0; i < n_words; i++)
        count += count_bits(words[i]);
    return count;
}

/* `count` is from 1 to 64. */
static inline uint64_t low_bits(size_t count)
{
    return ~UINT64_C(0) >> (64 - count);
}

static ALWAYS_INLINE bool test_bit(const uint64_t *words, size_t bit)
{
    return (words[bit / 64] >> bit % 64 & 1) != 0;
}

/* Mixes a key into the high bits of the result. */
static ALWAYS_INLINE uint64_t scramble(uint64_t key)
{
    return key * UINT64_C(0x9e3779b97f4a7c15);
}

/*
 * Prefetches for a pass through memory in order, since the processor's own prefetching stops at
 * each of the system's pages. It fills the second-level cache, which can have more misses under
 * way.
 */
static inline __attribute__((always_inline)) void prefetch_ahead(uintptr_t address)
{
    enum { BYTES_AHEAD = 4096, INTO_SECOND_LEVEL = 2 };
    __builtin_prefetch((const void *)(address + BYTES_AHEAD), 0, INTO_SECOND_LEVEL);
}

static inline __attribute__((always_inline)) void prefetch_for_writing(const void *address)
{
#ifdef __x86_64__
    /* The builtin gives this instruction only for a newer target; older processors ignore it. */
    __asm__("prefetchw (%0)" : : "r"(address));
#else
    __builtin_prefetch(address, 1);
#endif
}

/* Reads the pointer at `slot`. A slot is the address of a pointer, unaligned in a packed struct. */
static inline uintptr_t load_pointer(uintptr_t slot)
{
    uintptr_t pointer;
    memcpy(&pointer, (const void *)slot, sizeof pointer);
    return pointer;
}

static inline void store_pointer(uintptr_t slot, uintptr_t pointer)
{
    memcpy((void *)slot, &pointer, sizeof pointer);
}

#endif
