/*
 * What the engine needs from a device, as a table of functions: memory, and a queue of copies.
 * cuda.c and host.c each fill one, and so does the MPI library. Only the thread that made a call
 * uses it.
 */
#ifndef CUDAGEN_DEVICE_DEVICE_H
#define CUDAGEN_DEVICE_DEVICE_H

#include "base/failure.h"
#include "kernel/job.h"

#include <stdint.h>

enum { MOST_BUFFERS = 17, CURRENT_DEVICE = -1, DEVICE_ALIGNMENT = 256 };

/* One call's use of one device, from `enter` to `leave`. */
typedef struct device_scope {
    /* In: the device wanted. Out: the one entered. */
    int ordinal;
    /* NULL if the caller gave none. */
    cudagen_stream stream;
    /* 0, or a block from `allocate`. If it still exists, `enter` switches to the context that owns
     * it. */
    uintptr_t witness;
    /* Out: identifies the context entered, and changes when the device is reset. */
    uint64_t generation;
    /* Out: CUDA is shutting down, and has released everything itself. */
    bool unloading;
    failure *failure;
    /* The caller's state, which `leave` restores. */
    int previous_ordinal, previous_capture_mode;
    bool had_error, pushed_context;
} device_scope;

/* Runs copies in order and asynchronously. It has one event for each staging buffer. */
typedef struct device_queue device_queue;

/* A function that returns false has reported why in the scope's failure. */
typedef struct device_table {
    /* `leave` follows a successful `enter`, and all else happens between the two. */
    bool (*enter)(device_scope *scope);
    void (*leave)(device_scope *scope);
    /* Waits for the scope's stream, or without one for the whole device. */
    bool (*synchronize)(device_scope *scope);

    /* Blocks are aligned to DEVICE_ALIGNMENT. Releasing is ordered in the scope's stream. */
    bool (*allocate)(device_scope *scope, uintptr_t *block, size_t bytes);
    bool (*release)(device_scope *scope, uintptr_t block);
    /* Memory that cannot be pinned is only slower, so this does not fail. */
    void (*pin)(void *memory, size_t bytes);
    void (*unpin)(void *memory);

    bool (*open_queue)(device_scope *scope, device_queue **queue);
    /* A queue from before a reset is not `alive`. */
    void (*close_queue)(device_queue *queue, bool alive);
    /* A block that serves as a scope's `witness` for the queue's context, or 0 if that is gone.
     * NULL on a device without contexts. */
    uintptr_t (*witness_of)(const device_queue *queue);

    bool (*upload)(device_scope *scope, device_queue *queue, uintptr_t to, const void *from,
                   size_t bytes);
    bool (*download)(device_scope *scope, device_queue *queue, void *to, uintptr_t from,
                     size_t bytes);
    bool (*zero)(device_scope *scope, device_queue *queue, uintptr_t to, size_t bytes);
    /* `record` queues the buffer's event, `query` tells whether it has passed, and `drain` waits
     * for the whole queue. */
    bool (*record)(device_scope *scope, device_queue *queue, size_t buffer);
    bool (*query)(device_scope *scope, device_queue *queue, size_t buffer, bool *done);
    bool (*drain)(device_scope *scope, device_queue *queue);

    /* Where a __device__ variable lies. NULL on a device that runs the host's own code. */
    bool (*find_symbol)(device_scope *scope, const void *symbol, uintptr_t *address);

    /* Whether the queue can run the runtime's kernel. NULL on a device that never can. */
    bool (*load_kernel)(device_queue *queue);
    /*
     * Queues the kernel on the records in one staging buffer. Launches for different buffers may
     * overlap, so drain the queue between them and any copy. The exception is DIGEST_IMAGE, which
     * keeps its place among copies. False without a failure if the buffer could not be pinned.
     */
    bool (*launch)(device_scope *scope, device_queue *queue, kernel_job job, size_t buffer);

    /* Starts a named range in a profiler, or with NULL ends it. */
    void (*mark_phase)(const char *name_or_null);
} device_table;

/* In a build without CUDA, the CUDA device has only an `enter`, which fails and says why. */
extern const device_table cudagen_cuda_device;
extern const device_table cudagen_host_device;

#endif
