/*
 * What one call holds of a device: its scope there, the pinned buffers that it has borrowed, and
 * its timing. Pointers to this are named `link`.
 */
#ifndef CUDAGEN_DEVICE_TRANSFER_H
#define CUDAGEN_DEVICE_TRANSFER_H

#include "base/context.h"
#include "device/staging.h"
#include "device/trace.h"

/* Whether the runtime's kernel helps with a copy: where that pays, wherever it can, or not at all.
 */
typedef enum kernel_setting { KERNEL_AUTO, KERNEL_ALWAYS, KERNEL_NEVER } kernel_setting;

typedef struct transfer {
    context call;
    /* NULL until the device is entered. */
    const device_table *device;
    device_scope scope;
    /* NULL until borrowed. */
    staging_ring *ring;
    kernel_setting kernel_use;
    trace timing;
} transfer;

/* `wanted` gives the scope's ordinal, stream and witness. */
bool cudagen_enter_device(transfer *self, const device_table *device, device_scope wanted);
bool cudagen_borrow_buffers(transfer *self);

/* Undoes as much of those two as was done. */
void cudagen_leave_device(transfer *self);

/* The scope's stream, or without one cudaStreamLegacy, which waits for all blocking streams. */
cudagen_stream cudagen_stream_or_legacy(const transfer *self);
bool cudagen_await_stream(const transfer *self);

/* One copy, between the device and ordinary host memory. Each returns when that is done. */
bool cudagen_download_now(transfer *self, void *to, uintptr_t from, size_t bytes);
bool cudagen_upload_now(transfer *self, uintptr_t to, const void *from, size_t bytes);

static inline void begin_phase(transfer *self, const char *name)
{
    cudagen_trace_phase(&self->timing, self->device, name);
}

#endif
