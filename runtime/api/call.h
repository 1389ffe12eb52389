/* The start and end of every call: settings, the copy's record, the device and the report. */
#ifndef CUDAGEN_API_CALL_H
#define CUDAGEN_API_CALL_H

#include "api/copy.h"
#include "device/staging.h"
#include "device/trace.h"
#include "image/pack.h"

typedef struct transfer {
    context call;
    /* The name that the user called, in two parts. */
    const char *type_name, *function;
    cudagen_options options;
    /* NULL unless the call is about columns. */
    const struct cudagen_schema *schema;
    copy *record;
    bool locked;
    /* NULL until the device is entered. */
    const device_table *device;
    device_scope scope;
    staging_ring *ring;
    trace timing;
} transfer;

/* `type` is NULL for the functions that work on any copy. cudagen_end_call follows in any case. */
bool cudagen_begin_call(transfer *self, const cudagen_type *type, const char *function,
                        const cudagen_options *options);
cudagen_status cudagen_end_call(transfer *self);

bool cudagen_refuse_argument(transfer *self, const char *complaint);

/* Enters the device that new copies go to. */
bool cudagen_enter_default_device(transfer *self);
bool cudagen_enter_device(transfer *self, const device_table *device, int ordinal);
bool cudagen_enter_device_of(transfer *self, const copy *record);

/* The call's stream, or without one cudaStreamLegacy, which waits for all blocking streams. */
cudagen_stream cudagen_stream_or_legacy(const transfer *self);
bool cudagen_await_stream(const transfer *self);

/* Finds and locks the copy whose roots include `device`, enters its device and waits for it. */
bool cudagen_open_copy_around(transfer *self, const cudagen_type *type, const void *device);

/* The same, where `device` must be the first root. */
bool cudagen_open_copy(transfer *self, const cudagen_type *type, const void *device);

/* Makes a record, lets `fill` give it a block and contents, and registers it. Returns its handle,
 * or 0 with everything released. */
uintptr_t cudagen_make_copy(transfer *self, roots start,
                            bool (*fill)(transfer *self, copy *record));

/* For `fill`. A block that needs more than DEVICE_ALIGNMENT may have to be rounded up to it. */
bool cudagen_allocate_block(transfer *self, copy *record, size_t size, size_t alignment);

/* `host` must be where the copy's roots came from. */
bool cudagen_check_host(transfer *self, const void *host);

/* cudagen_open_copy, then cudagen_check_host. */
bool cudagen_open_pair(transfer *self, const cudagen_type *type, const void *device,
                       const void *host);

static inline void begin_phase(transfer *self, const char *name)
{
    cudagen_trace_phase(&self->timing, self->device, name);
}

static inline walk_request walk_of_host(copy *record)
{
    return (walk_request){.start = record->start, .kinds = &record->kinds};
}

/* What the host reaches now: new marks, or the copy's own if the caller promises that they still
 * hold. NULL on failure. */
mark_set *cudagen_mark_again(transfer *self);

/* The layout's page `index`, as `marks` describe it, with its part of the image at `image`. */
page_at_hand cudagen_page_at_hand(const transfer *self, const mark_set *marks, size_t index,
                                  uint8_t *image);

#endif
