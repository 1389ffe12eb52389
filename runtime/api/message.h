/*
 * All that the MPI library sees of the engine. It brings a device of its own, whose memory is on
 * the receiving ranks. A sender packs an image for that device, and receivers register theirs as
 * clones. The functions form a table, so that the shared library exports one symbol for them.
 */
#ifndef CUDAGEN_API_MESSAGE_H
#define CUDAGEN_API_MESSAGE_H

#include "api/signature.h"
#include "base/bits.h"
#include "device/device.h"

/* What a sender knows of its image before it is packed. */
typedef struct image_outline {
    size_t bytes, alignment, roots_offset;
} image_outline;

/* A received image, with `count` roots. Without `release`, the block came from malloc. */
typedef struct received_clone {
    uintptr_t block;
    size_t block_bytes;
    __typeof__(((cudagen_allocator *)0)->release) release;
    image_outline outline;
    size_t count;
} received_clone;

typedef struct message_call {
    /* The caller fills these. A probe has no layout. `work` runs even after a failure. */
    cudagen_layout *layout;
    const void *arguments;
    const char *function;
    const cudagen_options *options;
    const device_table *device;
    void (*work)(struct message_call *call);
    /* The engine fills these. */
    struct message_state *state;
    failure *failure;
    unsigned threads;
} message_call;

typedef struct engine_table {
    /* Begins the call, does its work, and reports its failure. */
    cudagen_status (*run)(message_call *call);
    void (*begin_phase)(const message_call *call, const char *name);

    /* Marks and places all that the roots reach. They lie `stride` bytes apart. */
    bool (*lay_out)(const message_call *call, uintptr_t roots, size_t stride, size_t count,
                    image_outline *outline);
    /* Packs that image for `address`, and uploads it through `queue` of the call's device. */
    bool (*send_image)(const message_call *call, device_queue *queue, uintptr_t address);
    /* Returns the first root, through which cudagen_free releases the block, or 0 on failure. */
    uintptr_t (*adopt_clone)(const message_call *call, const received_clone *clone);

    /* The runtime's functions of the same names. */
    bool (*fail)(failure *first, cudagen_status status, const char *format, ...)
        __attribute__((format(printf, 3, 4)));
    __typeof__(cudagen_fail_for_memory) *fail_for_memory;
    __typeof__(cudagen_sign_type) *sign_type;
    __typeof__(cudagen_sign_struct) *sign_struct;
    __typeof__(cudagen_hash_bytes) *hash_bytes;
    void (*run_together)(unsigned threads, void (*work)(void *job, unsigned worker), void *job);
} engine_table;

extern __attribute__((visibility("default"))) const engine_table cudagen_engine;

#endif
