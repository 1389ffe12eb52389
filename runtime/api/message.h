/*
 * All that the MPI library sees of the engine. It brings a device of its own, whose memory is on
 * the receiving ranks. A sender packs an image for that device, and receivers register theirs as
 * clones.
 */
#ifndef CUDAGEN_API_MESSAGE_H
#define CUDAGEN_API_MESSAGE_H

#include "api/caller.h"
#include "api/signature.h"
#include "base/bits.h"
#include "base/workers.h"
#include "device/device.h"

/* One rank's call. It lies on the caller's stack, since a rank must take part even without memory.
 */
typedef struct message_call {
    _Alignas(64) unsigned char engine[1280];
    failure *failure;
    unsigned threads;
} message_call;

/* cudagen_end_message follows, even if the options are refused. */
void cudagen_begin_message(message_call *self, const device_table *device, const cudagen_type *type,
                           const char *function, const cudagen_options *options);
cudagen_status cudagen_end_message(message_call *self);

void cudagen_begin_message_phase(message_call *self, const char *name);

/* A structure as it will be in a receiver's block. */
typedef struct message_image {
    size_t count, bytes, roots_offset;
} message_image;

/* On the sender: lays out what `image->count` roots reach, and fills in the rest of `image`. */
bool cudagen_lay_out_message(message_call *self, uintptr_t host, const void *arguments,
                             message_image *image);

/* On the sender: packs the image for a block at `address`, and uploads it through `queue`. */
void cudagen_send_message(message_call *self, device_queue *queue, uintptr_t address);

/* On a receiver: makes the block a clone, which cudagen_free gives to `allocator`. */
bool cudagen_adopt_message(message_call *self, message_image image, range block,
                           cudagen_allocator allocator);

/* Undoes cudagen_adopt_message, and leaves the memory to the caller. */
void cudagen_disown_message(uintptr_t first_root);

#endif
