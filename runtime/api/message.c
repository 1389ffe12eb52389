#include "api/message.h"

#include "api/call.h"
#include "api/caller.h"
#include "api/entry.h"
#include "base/workers.h"
#include "image/transfers.h"

typedef struct message_state {
    api_call call;
    /* On the sender. */
    image_copy *image;
} message_state;

static cudagen_status run_message_body(const void *given)
{
    message_call *const call = *(message_call *const *)given;
    message_state state = {.image = NULL};
    cudagen_begin_call(&state.call, call->layout != NULL ? call->layout->type : NULL,
                       call->function, call->options);
    call->state = &state;
    call->failure = failure_of(&state.call);
    call->threads = state.call.link.call.threads;
    if (call->layout != NULL)
        cudagen_check_layouts(call->failure, call->layout);
    call->work(call);
    call->state = NULL;
    call->failure = NULL;
    cudagen_free_image_copy(state.image);
    return cudagen_end_call(&state.call);
}

static cudagen_status run_message(message_call *call)
{
    return cudagen_enter_library(run_message_body, &call);
}

static void begin_message_phase(const message_call *call, const char *name)
{
    cudagen_trace_phase(&call->state->call.link.timing, call->device, name);
}

static bool lay_out_message(const message_call *call, uintptr_t host, size_t stride, size_t count,
                            image_outline *outline)
{
    transfer *const link = &call->state->call.link;
    if (!cudagen_check_stride(call->failure, call->layout, stride, count))
        return false;
    image_copy *const record = call->state->image =
        cudagen_new_image_copy((roots){call->layout->type, host, count, call->arguments});
    if (record == NULL)
        return cudagen_fail_for_memory(call->failure);
    record->kinds.sends_results = record->placed.is_for_clone = true;
    if (!cudagen_enter_device(link, call->device, (device_scope){0}) ||
        !cudagen_borrow_buffers(link) ||
        !cudagen_lay_out_image(&(image_transfer){link, .record = record}, false))
        return false;
    *outline = (image_outline){record->placed.image_size, record->placed.alignment,
                               offset_of_roots(record)};
    return true;
}

static bool send_message_image(const message_call *call, device_queue *queue, uintptr_t address)
{
    transfer *const link = &call->state->call.link;
    link->ring->queue = queue;
    link->timing.bytes = 0;
    const bool is_sent =
        cudagen_send_image(&(image_transfer){link, .record = call->state->image}, address);
    link->ring->queue = NULL;
    return is_sent;
}

static uintptr_t adopt_received_clone(const message_call *call, const received_clone *clone)
{
    const range handle = handle_of_roots(clone->block + clone->outline.roots_offset,
                                         (roots){call->layout->type, .count = clone->count});
    call->state->call.link.timing.bytes = clone->outline.bytes;
    if (cudagen_register_clone((owned_block){handle, clone->outline.bytes, clone->block,
                                             clone->block_bytes,
                                             .allocator.release = clone->release}) == NULL)
        return cudagen_fail_for_memory(call->failure);
    return handle.begin;
}

const engine_table cudagen_engine = {
    .run = run_message,
    .begin_phase = begin_message_phase,
    .lay_out = lay_out_message,
    .send_image = send_message_image,
    .adopt_clone = adopt_received_clone,
    .fail = cudagen_fail,
    .fail_for_memory = cudagen_fail_for_memory,
    .sign_type = cudagen_sign_type,
    .sign_struct = cudagen_sign_struct,
    .hash_bytes = cudagen_hash_bytes,
    .run_together = cudagen_run_together,
};
