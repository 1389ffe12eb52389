/* What the engine needs from a device. Only the thread that made a call uses it. */
#ifndef CUDAGEN_DEVICE_DEVICE_H
#define CUDAGEN_DEVICE_DEVICE_H

#include "base/failure.h"

#include <stdint.h>

enum { MOST_BUFFERS = 17, CURRENT_DEVICE = -1, DEVICE_ALIGNMENT = 256 };

/* One call's stay on one device. */
typedef struct device_scope {
    /* In: the device wanted. Out: the one entered. */
    int ordinal;
    /* NULL if the caller gave none. */
    cudagen_stream stream;
    /* 0, or a block from `allocate`. While that exists, its context is the one entered. */
    uintptr_t witness;
    /* Out: differs between contexts, and changes when the device is reset. */
    uint64_t generation;
    /* The runtime is shutting down and has released everything itself. */
    bool unloading;
    failure *failure;
    /* The caller's state, which `leave` restores. */
    int previous_ordinal, previous_capture_mode;
    bool had_error, pushed_context;
} device_scope;

/* Runs copies in order and behind the caller's back, with one event for each buffer. */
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
    /* A witness for the queue's context, or 0 if that is gone. NULL on a device without contexts.
     */
    uintptr_t (*witness_of)(const device_queue *queue);

    bool (*upload)(device_scope *scope, device_queue *queue, uintptr_t to, const void *from,
                   size_t bytes);
    bool (*download)(device_scope *scope, device_queue *queue, void *to, uintptr_t from,
                     size_t bytes);
    bool (*zero)(device_scope *scope, device_queue *queue, uintptr_t to, size_t bytes);
    bool (*record)(device_scope *scope, device_queue *queue, size_t buffer);
    bool (*query)(device_scope *scope, device_queue *queue, size_t buffer, bool *done);
    bool (*drain)(device_scope *scope, device_queue *queue);

    /* Ends the thread's range in a profiler, or starts one. */
    void (*mark_phase)(const char *name_or_null);
} device_table;

/* Only `enter` works in a build without CUDA, and says so. */
extern const device_table cudagen_cuda_device;
extern const device_table cudagen_host_device;

#endif
