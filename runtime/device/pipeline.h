/*
 * Passes a device block over the link through the pinned staging buffers. The caller cuts the block
 * into parts, such as pages, and a slab is the parts that share one buffer. All threads fill or
 * empty a slab together, while the link carries the slabs before or after it. Only the calling
 * thread talks to the device.
 */
#ifndef CUDAGEN_DEVICE_PIPELINE_H
#define CUDAGEN_DEVICE_PIPELINE_H

#include "base/bits.h"
#include "device/transfer.h"

/* What a part needs from the link: nothing (0), to be zeroed, or to be fetched, sent or both. */
typedef uint8_t traffic;
enum { TRAFFIC_FETCH = 1, TRAFFIC_SEND = 2, TRAFFIC_ZERO = 4 };

enum { MOST_PART_BYTES = 64 << 10 };

typedef struct pipeline_plan {
    /* Part i lies from offsets[i] to offsets[i + 1] in the block at `device`. */
    uintptr_t device;
    const size_t *offsets;
    size_t first_part, end_part;
    /* Only these offsets cross the link. They include some of the first and of the last part. */
    range clip;
    traffic (*traffic_of)(void *job, size_t part);
    /*
     * The traffic for a short gap between parts that travel: each separate copy has a fixed cost.
     */
    traffic filler;
    /* Runs between the fetch and the send, on any thread. Returns false to stop the pipeline. */
    bool (*work)(void *job, size_t part, uint8_t *bytes, traffic needed);
    void *job;
    /* Optional: runs on each part once all `work` has succeeded. The clip must fit
     * cudagen_resident_bytes. */
    void (*afterwards)(void *job, size_t part, uint8_t *bytes);
    /* Optional: the parts are records of this job's pages, which its launches move in place of
     * copies. */
    const kernel_job *kernel;
} pipeline_plan;

/* How much the call's buffers can hold at once. */
size_t cudagen_resident_bytes(const transfer *self);

typedef struct pipeline pipeline;

/* Starts the first fetches, which go on while the caller does something else. NULL on failure. */
pipeline *cudagen_start_pipeline(transfer *self, pipeline_plan plan);

/*
 * Does the work if `wanted`, waits for the link and frees the pipeline. False if the work did not
 * all get done, whether or not the call has failed.
 */
bool cudagen_finish_pipeline(pipeline *started, bool wanted);

#endif
