/*
 * Passes the pages of a copy through the pinned slots. All threads fill or empty a slab together,
 * while the link carries the slabs before or after it. Only the calling thread talks to the device.
 */
#ifndef CUDAGEN_SWEEP_H
#define CUDAGEN_SWEEP_H

#include "call.h"

/* What a page needs from the link: nothing, zeros, or a set of the other two. */
typedef uint8_t traffic;
enum { TRAFFIC_FETCH = 1, TRAFFIC_SEND = 2, TRAFFIC_ZERO = 4 };

typedef struct sweep_plan {
    /* Host addresses. The first and the last have room, unless this is EVERYWHERE. */
    range window;
    const shadow *marks;
    traffic (*traffic_of)(void *job, const page_at_hand *page);
    /* For short stretches that need no fetch or send, since each copy has a fixed cost. */
    traffic filler;
    /* Runs between the fetch and the send, on any thread. Returns false to stop the sweep. */
    bool (*work)(void *job, const page_at_hand *page, traffic needed);
    void *job;
} sweep_plan;

typedef struct sweep sweep;

/* Starts the first fetches, which go on while the caller does something else. NULL on failure. */
sweep *cudagen_start_sweep(transfer *self, sweep_plan plan);

/* Does the work if `wanted`, waits for the link and frees the sweep. False if the work did not all
 * get done, whether or not the call has failed. */
bool cudagen_finish_sweep(sweep *started, bool wanted);

static inline bool run_sweep(transfer *self, sweep_plan plan)
{
    sweep *const started = cudagen_start_sweep(self, plan);
    return started != NULL && cudagen_finish_sweep(started, true);
}

#endif
