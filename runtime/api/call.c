#include "api/call.h"

#include "api/signature.h"
#include "base/processors.h"
#include "base/stack.h"
#include "base/workers.h"
#include "image/host_members.h"

#include <stdlib.h>

enum { MOST_DEFAULT_THREADS = 16 };

static const char *setting_or(const char *name, const char *fallback)
{
    const char *const value = getenv(name);
    return value != NULL && *value != '\0' ? value : fallback;
}

static bool choose_threads(transfer *self)
{
    const char *const setting = setting_or("CUDAGEN_THREADS", "256");
    char *end;
    const long cap = strtol(setting, &end, 10);
    if (cap < 1 || *end != '\0')
        return cudagen_fail(&self->call.failure, CUDAGEN_ERROR_ARGUMENT,
                            "CUDAGEN_THREADS is \"%s\", but must be a number from 1 up", setting);
    const size_t wanted = self->options.threads != 0
                              ? self->options.threads
                              : smaller(cudagen_usable_processors(), MOST_DEFAULT_THREADS);
    self->call.threads = (unsigned)smaller(smaller(wanted, (size_t)cap), MOST_THREADS);
    return true;
}

static bool choose_simd_steps(transfer *self)
{
    const char *const setting = setting_or("CUDAGEN_VECTOR", "avx512");
    self->call.simd = cudagen_choose_simd_steps(setting);
    return self->call.simd != NULL ||
           cudagen_fail(&self->call.failure, CUDAGEN_ERROR_ARGUMENT,
                        "CUDAGEN_VECTOR is \"%s\", but must be portable, avx2 or avx512", setting);
}

bool cudagen_refuse_argument(transfer *self, const char *complaint)
{
    return cudagen_fail(&self->call.failure, CUDAGEN_ERROR_ARGUMENT, "%s", complaint);
}

bool cudagen_begin_call(transfer *self, const cudagen_type *type, const char *function,
                        const cudagen_options *options)
{
    *self = (transfer){.type_name = type != NULL ? type->name : "cudagen", .function = function};
    cudagen_start_trace(&self->timing);
    if (cudagen_lacks_stack())
        return cudagen_fail_for_memory(&self->call.failure);
    if (options != NULL)
        self->options = *options;
    for (size_t i = 0; i < sizeof options->reserved / sizeof *options->reserved; i++)
        if (self->options.reserved[i] != 0)
            return cudagen_refuse_argument(
                self, "the options' reserved space is not zero; start from a zeroed struct");
    if ((self->options.allocator.allocate == NULL) != (self->options.allocator.release == NULL))
        return cudagen_refuse_argument(self, "an allocator needs both allocate and release");
    return choose_threads(self) && choose_simd_steps(self);
}

cudagen_status cudagen_end_call(transfer *self)
{
    cudagen_end_trace(&self->timing, self->type_name, self->function,
                      has_failed(&self->call.failure));
    if (self->ring != NULL)
        cudagen_return_ring(self->ring);
    if (self->device != NULL)
        self->device->leave(&self->scope);
    if (self->locked)
        pthread_mutex_unlock(&self->record->lock);
    return cudagen_report(&self->call.failure, self->type_name, self->function);
}

static bool enter_scope(transfer *self, const device_table *device, int ordinal, uintptr_t witness)
{
    self->scope = (device_scope){.ordinal = ordinal,
                                 .stream = self->options.stream,
                                 .witness = witness,
                                 .failure = &self->call.failure};
    if (!device->enter(&self->scope))
        return false;
    self->device = device;
    return true;
}

bool cudagen_enter_device(transfer *self, const device_table *device, int ordinal)
{
    return enter_scope(self, device, ordinal, 0);
}

bool cudagen_enter_device_of(transfer *self, const copy *record)
{
    /* An allocator's memory may belong to another context than the copy, or to none. */
    return enter_scope(self, record->device, record->ordinal,
                       record->allocator.allocate == NULL ? record->block : 0);
}

cudagen_stream cudagen_stream_or_legacy(const transfer *self)
{
    return self->options.stream != NULL ? self->options.stream : (cudagen_stream)(uintptr_t)1;
}

bool cudagen_await_stream(const transfer *self)
{
    device_scope in_stream = self->scope;
    in_stream.stream = cudagen_stream_or_legacy(self);
    return self->device->synchronize(&in_stream);
}

static bool borrow_ring(transfer *self)
{
    self->ring = cudagen_borrow_ring(self->device, &self->scope);
    return self->ring != NULL;
}

bool cudagen_enter_default_device(transfer *self)
{
    const char *const setting = setting_or("CUDAGEN_DEVICE", "cuda");
    const bool on_host = strcmp(setting, "host") == 0;
    if (!on_host && strcmp(setting, "cuda") != 0)
        return cudagen_fail(&self->call.failure, CUDAGEN_ERROR_ARGUMENT,
                            "CUDAGEN_DEVICE is \"%s\", but must be cuda or host", setting);
    /* Earlier work in a stream may still be writing the host's data. */
    return cudagen_enter_device(self, on_host ? &cudagen_host_device : &cudagen_cuda_device,
                                CURRENT_DEVICE) &&
           borrow_ring(self) && cudagen_await_stream(self);
}

bool cudagen_open_copy_around(transfer *self, const cudagen_type *type, const void *device)
{
    copy *const record = cudagen_find_copy(device);
    if (record == NULL || record->device == NULL)
        return cudagen_fail(&self->call.failure, CUDAGEN_ERROR_ARGUMENT,
                            record == NULL ? "%p is not a copy on the device, or has been freed"
                                           : "%p is a clone on the host, not a copy on the device",
                            device);
    if (record->was_busy_at_fork)
        return cudagen_fail(&self->call.failure, CUDAGEN_ERROR_ARGUMENT,
                            "another thread was using the copy at %p when the process forked, so "
                            "the child can only free it",
                            device);
    if (type != NULL && type != record->start.type &&
        !cudagen_check_same_type(&self->call.failure, device, record->start.type, type))
        return false;
    if ((record->schema == NULL) != (self->schema == NULL))
        return cudagen_fail(&self->call.failure, CUDAGEN_ERROR_ARGUMENT,
                            record->schema != NULL
                                ? "%p is a copy in columns, not one with pointers"
                                : "%p is a copy with pointers, not one in columns",
                            device);
    pthread_mutex_lock(&record->lock);
    self->record = record;
    /* The caller's may be another plugin's, for the same columns. */
    self->schema = record->schema;
    self->locked = true;
    if (!cudagen_enter_device_of(self, record))
        return false;
    if (self->scope.generation != record->generation)
        return cudagen_fail(
            &self->call.failure, CUDAGEN_ERROR_DEVICE,
            "the copy at %p is gone: its GPU has been reset or its context destroyed, or, "
            "with an allocator, another context is current",
            device);
    return borrow_ring(self) && self->device->synchronize(&self->scope);
}

bool cudagen_open_copy(transfer *self, const cudagen_type *type, const void *device)
{
    if (!cudagen_open_copy_around(self, type, device))
        return false;
    return (uintptr_t)device == self->record->handle.begin ||
           cudagen_fail(&self->call.failure, CUDAGEN_ERROR_ARGUMENT,
                        "%p is inside a copy; pass its first root, %p", device,
                        (void *)self->record->handle.begin);
}

bool cudagen_open_pair(transfer *self, const cudagen_type *type, const void *device,
                       const void *host)
{
    if (cudagen_find_copy(device) == NULL && cudagen_find_copy(host) != NULL &&
        cudagen_find_copy(host)->device != NULL)
        return cudagen_refuse_argument(
            self, "the host and device pointers are swapped; the destination comes first");
    return cudagen_open_copy(self, type, device) && cudagen_check_host(self, host);
}

bool cudagen_check_host(transfer *self, const void *host)
{
    const roots *const start = &self->record->start;
    if ((uintptr_t)host == start->host || start->count == 0)
        return true;
    if (host == NULL)
        return cudagen_refuse_argument(self, "the host pointer is NULL");
    return cudagen_fail(&self->call.failure, CUDAGEN_ERROR_HOST_CHANGED,
                        "the copy was made from the roots at %p, not from %p; make a new copy, or "
                        "clone this one",
                        (void *)start->host, host);
}

mark_set *cudagen_mark_again(transfer *self)
{
    if (self->options.shape_unchanged)
        return self->record->last_marks;
    begin_phase(self, "mark");
    const walk_request request = walk_of_host(self->record);
    mark_set *const marks = cudagen_mark(&self->call, &request);
    if (marks == NULL || cudagen_reserve_host_members(self))
        return marks;
    cudagen_free_mark_set(marks);
    return NULL;
}

page_at_hand cudagen_page_at_hand(const transfer *self, const mark_set *marks, size_t index,
                                  uint8_t *image)
{
    const layout *const placed = &self->record->placed;
    return (page_at_hand){
        .placed = placed,
        .marks = marks,
        .marked = cudagen_marked_page(&self->call, marks, placed->addresses[index]),
        .pair = {placed->addresses[index], placed->cells[index], image},
        .offset = placed->offsets[index],
        .image_bytes = placed->offsets[index + 1] - placed->offsets[index],
        .unaligned_pointers = self->record->kinds.has_unaligned_pointers,
    };
}
