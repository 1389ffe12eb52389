/*
 * The start and end of every public call. The start reads the options and the environment, finds
 * and locks the copy, and enters its device. The end undoes that, and reports any failure.
 */
#ifndef CUDAGEN_API_CALL_H
#define CUDAGEN_API_CALL_H

#include "api/registry.h"

typedef struct api_call {
    transfer link;
    /* The name that the user called is `type_name`_`function`. */
    const char *type_name, *function;
    cudagen_options options;
    /* The existing copy that the call has opened and locked, or NULL. */
    device_copy *record;
} api_call;

/* `type` is NULL for the functions that work on any copy. cudagen_end_call follows in any case. */
bool cudagen_begin_call(api_call *self, const cudagen_type *type, const char *function,
                        const cudagen_options *options);
cudagen_status cudagen_end_call(api_call *self);

static inline failure *failure_of(api_call *self)
{
    return &self->link.call.failure;
}

/* Fails the call with the complaint unless `is_there`, which it returns. */
static inline bool require(api_call *self, bool is_there, const char *complaint)
{
    if (!is_there)
        cudagen_refuse_argument(failure_of(self), complaint);
    return is_there;
}

/* Enters the device that new copies go to, and waits as cudaMemcpy would. */
bool cudagen_enter_default_device(api_call *self);
bool cudagen_enter_device_of(api_call *self, const device_copy *record);

/*
 * Finds and locks the copy whose roots include `device`, enters its device and waits for it. The
 * copy must be of `type` unless that is NULL, and in columns if there is a `schema`.
 */
bool cudagen_open_copy_around(api_call *self, const cudagen_type *type,
                              const cudagen_schema *schema, const void *device);

/* The same, where `device` must be the first root. */
bool cudagen_open_copy(api_call *self, const cudagen_type *type, const cudagen_schema *schema,
                       const void *device);

/* `host` must be where the open copy's roots came from. */
bool cudagen_check_host(api_call *self, const void *host);

#endif
