#include "api/message.h"

#include "api/call.h"
#include "image/transfers.h"

typedef struct __attribute__((may_alias)) message_state {
    api_call call;
    const device_table *device;
    const cudagen_type *type;
    /* On the sender. */
    image_copy *image;
} message_state;

_Static_assert(sizeof(message_state) <= sizeof((message_call *)0)->engine,
               "message_call needs more room");

static message_state *engine_of(message_call *self)
{
    return (message_state *)self->engine;
}

void cudagen_begin_message(message_call *self, const device_table *device, const cudagen_type *type,
                           const char *function, const cudagen_options *options)
{
    message_state *const state = engine_of(self);
    *state = (message_state){.device = device, .type = type};
    cudagen_begin_call(&state->call, type, function, options);
    self->failure = failure_of(&state->call);
    self->threads = state->call.link.call.threads;
}

cudagen_status cudagen_end_message(message_call *self)
{
    cudagen_free_image_copy(engine_of(self)->image);
    return cudagen_end_call(&engine_of(self)->call);
}

void cudagen_begin_message_phase(message_call *self, const char *name)
{
    cudagen_trace_phase(&engine_of(self)->call.link.timing, engine_of(self)->device, name);
}

bool cudagen_lay_out_message(message_call *self, uintptr_t host, const void *arguments,
                             message_image *image)
{
    message_state *const state = engine_of(self);
    transfer *const link = &state->call.link;
    image_copy *const record = state->image =
        cudagen_new_image_copy((roots){state->type, host, image->count, arguments});
    if (record == NULL)
        return cudagen_fail_for_memory(self->failure);
    record->kinds.sends_results = record->placed.is_for_clone = true;
    if (!cudagen_enter_device(link, state->device, (device_scope){0}) ||
        !cudagen_borrow_buffers(link) ||
        !cudagen_lay_out_image(&(image_transfer){link, record, false}, false))
        return false;
    image->bytes = record->placed.image_size;
    image->roots_offset = offset_of_roots(record);
    return true;
}

void cudagen_send_message(message_call *self, device_queue *queue, uintptr_t address)
{
    transfer *const link = &engine_of(self)->call.link;
    link->ring->queue = queue;
    cudagen_send_image(&(image_transfer){link, engine_of(self)->image, false}, address);
    link->ring->queue = NULL;
}

bool cudagen_adopt_message(message_call *self, message_image image, range block,
                           cudagen_allocator allocator)
{
    message_state *const state = engine_of(self);
    const range handle = handle_of_roots(block.begin + image.roots_offset,
                                         (roots){state->type, .count = image.count});
    state->call.link.timing.bytes = image.bytes;
    return cudagen_register_clone((owned_block){handle, image.bytes, block.begin,
                                                block.end - block.begin, .allocator = allocator}) !=
               NULL ||
           cudagen_fail_for_memory(self->failure);
}

void cudagen_disown_message(uintptr_t first_root)
{
    owned_block *const block = cudagen_find_block((const void *)first_root);
    cudagen_unregister_block(block);
    cudagen_discard_block(block);
}
