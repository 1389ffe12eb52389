/* Memory for kernels, from the reserve of a copy. Generated headers include this. */
#ifndef CUDAGEN_HEAP_H
#define CUDAGEN_HEAP_H

#include "cudagen.h"
#include "cudagen_macros.h"

#ifdef __cplusplus
extern "C" {
#endif

#pragma GCC visibility push(default)

/* Pass it to kernels by value. It lasts as long as its copy. Its members are not for users. */
typedef struct cudagen_heap {
    unsigned char *blocks;
    size_t capacity;
    /* A tag for each 16 bytes of the blocks follows the counts. It is 0 unless a block starts. */
    struct cudagen_heap_counts *counts;
} cudagen_heap;

/* In bytes. A block takes its own size and one more byte, rounded up to 16. */
typedef struct cudagen_usage {
    size_t reserve, used;
    /* `used`, and what the requests that got NULL would have taken. */
    size_t wanted;
} cudagen_usage;

/* The heap of a copy. Without a reserve, or for an unknown pointer, it has no memory to give. */
cudagen_heap cudagen_heap_of(const void *device);

/* Waits for kernels as a transfer does, and tells how much of the reserve they have taken. */
cudagen_status cudagen_heap_usage(const void *device, cudagen_usage *usage);
cudagen_status cudagen_heap_usage_with(const void *device, cudagen_usage *usage,
                                       const cudagen_options *options);

/* From here to cudagen_malloc, nothing is for users. */

CUDAGEN_BEGIN

struct cudagen_heap_counts {
    /* The bytes claimed, those of them that lay past the end, and the bytes of failed requests. */
    unsigned long long claimed, overshot, refused, unused;
};

/* A tag is one of these, for the host's way of allocating, plus the block's size modulo 16. */
enum { CUDAGEN_BY_MALLOC = 16, CUDAGEN_BY_NEW = 32, CUDAGEN_BY_ARRAY_NEW = 48 };

/* On the host device: lets the program touch a block, if it runs under AddressSanitizer. */
void cudagen_unpoison_block(void *block, size_t bytes);

/* NOLINTNEXTLINE(readability-non-const-parameter): the check overlooks atomic builtins. */
CUDAGEN_HOST_DEVICE static inline size_t cudagen_count_up(unsigned long long *count, size_t amount)
{
#ifdef __CUDA_ARCH__
    return atomicAdd(count, amount);
#else
    return __atomic_fetch_add(count, amount, __ATOMIC_RELAXED);
#endif
}

CUDAGEN_HOST_DEVICE static inline size_t cudagen_peek_at(const unsigned long long *count)
{
#ifdef __CUDA_ARCH__
    return *(const volatile unsigned long long *)count;
#else
    return __atomic_load_n(count, __ATOMIC_RELAXED);
#endif
}

CUDAGEN_HOST_DEVICE static inline void *cudagen_take_block(cudagen_heap heap, size_t bytes,
                                                           unsigned source)
{
    /* More than any reserve, but little enough that the counts do not wrap. */
    const size_t too_much = (size_t)1 << 40;
    const size_t size = bytes == 0 ? 1 : bytes < too_much ? bytes : too_much;
    /* The extra byte keeps the end of one block from being the start of the next. */
    const size_t room = (size | 15) + 1;
    if (heap.capacity == 0)
        return NULL;
    /* Looking first means that a request which is too large leaves the rest for smaller ones. */
    if (cudagen_peek_at(&heap.counts->claimed) + room <= heap.capacity) {
        const size_t offset = cudagen_count_up(&heap.counts->claimed, room);
        if (offset + room <= heap.capacity) {
            ((unsigned char *)(heap.counts + 1))[offset / 16] = (unsigned char)(source + size % 16);
#ifndef __CUDA_ARCH__
            cudagen_unpoison_block(heap.blocks + offset, size);
#endif
            return heap.blocks + offset;
        }
        cudagen_count_up(&heap.counts->overshot, room);
    }
    cudagen_count_up(&heap.counts->refused, room);
    return NULL;
}

/*
 * Zeroed memory, aligned to 16, or NULL if the reserve has no room. Any number of threads may call
 * it at once: a kernel's, or with CUDAGEN_DEVICE=host the program's own.
 */
CUDAGEN_HOST_DEVICE static inline void *cudagen_malloc(cudagen_heap heap, size_t bytes)
{
    return cudagen_take_block(heap, bytes, CUDAGEN_BY_MALLOC);
}

CUDAGEN_END

#pragma GCC visibility pop

#ifdef __cplusplus
}
#endif

#endif
