/* Pinned slots and the queue that copies them. A call borrows a lane, and each context keeps its
 * lanes.
 */
#ifndef CUDAGEN_DEVICE_STAGING_H
#define CUDAGEN_DEVICE_STAGING_H

#include "device/device.h"

/* The first slots are small and are used once a sweep: they get the link started, and a small job
 * pins little. The others form a ring. */
enum { STARTER_SLOTS = 2, RING_SLOT_BYTES = 4 << 20 };

static inline size_t slot_bytes(size_t slot)
{
    return slot < STARTER_SLOTS ? (size_t)(256 << 10) << 2 * slot : RING_SLOT_BYTES;
}

typedef struct lane {
    const device_table *device;
    int ordinal;
    uint64_t generation;
    /* NULL until opened, and after a fork. */
    device_queue *queue;
    uint8_t *slots[MOST_SLOTS];
    size_t n_slots;
    struct lane *next;
} lane;

/* NULL after a failure. */
lane *cudagen_borrow_lane(const device_table *device, device_visit *visit);
void cudagen_return_lane(lane *borrowed);

/* Makes the lane's next slot. `threads` share the work of touching it. */
bool cudagen_add_slot(lane *borrowed, device_visit *visit, unsigned threads);

void cudagen_release_lanes(void);

#endif
