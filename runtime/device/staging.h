/*
 * A staging ring is the pinned buffers through which all data crosses the link, and the queue that
 * copies them. Pinning is slow, so idle rings are kept for each CUDA context, and a call borrows
 * one.
 */
#ifndef CUDAGEN_DEVICE_STAGING_H
#define CUDAGEN_DEVICE_STAGING_H

#include "device/device.h"

/* The first buffers are small and are used once a sweep: they get the link started, and a small job
 * pins little. The others form a ring. */
enum { STARTER_BUFFERS = 2, RING_BUFFER_BYTES = 4 << 20 };

static inline size_t buffer_bytes(size_t buffer)
{
    return buffer < STARTER_BUFFERS ? (size_t)(256 << 10) << 2 * buffer : RING_BUFFER_BYTES;
}

typedef struct staging_ring {
    const device_table *device;
    int ordinal;
    uint64_t generation;
    /* NULL until opened, and after a fork. */
    device_queue *queue;
    uint8_t *buffers[MOST_BUFFERS];
    size_t n_buffers;
    struct staging_ring *next;
} staging_ring;

/* NULL after a failure. */
staging_ring *cudagen_borrow_ring(const device_table *device, device_scope *scope);
void cudagen_return_ring(staging_ring *borrowed);

/* Makes the staging ring's next buffer. `threads` share the work of touching it. */
bool cudagen_add_buffer(staging_ring *borrowed, device_scope *scope, unsigned threads);

/* Releases the idle staging rings of one device, or with NULL of all. */
void cudagen_release_rings(const device_table *device);

#endif
