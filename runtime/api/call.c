#include "api/call.h"

#include "api/signature.h"
#include "base/processors.h"
#include "base/stack.h"
#include "base/workers.h"

#include <stdlib.h>

enum { MOST_DEFAULT_THREADS = 16 };

static const char *setting_or(const char *name, const char *fallback)
{
    const char *const value = getenv(name);
    return value != NULL && *value != '\0' ? value : fallback;
}

static bool choose_threads(api_call *self)
{
    const char *const setting = setting_or("CUDAGEN_THREADS", "256");
    char *end;
    const long cap = strtol(setting, &end, 10);
    if (cap < 1 || *end != '\0')
        return cudagen_fail(failure_of(self), CUDAGEN_ERROR_ARGUMENT,
                            "CUDAGEN_THREADS is \"%s\", but must be a number from 1 up", setting);
    const size_t wanted = self->options.threads != 0
                              ? self->options.threads
                              : smaller(cudagen_usable_processors(), MOST_DEFAULT_THREADS);
    self->link.call.threads = (unsigned)smaller(smaller(wanted, (size_t)cap), MOST_THREADS);
    return true;
}

static bool choose_instructions(api_call *self)
{
    const char *const setting = setting_or("CUDAGEN_VECTOR", "avx512");
    return cudagen_choose_instructions(setting, &self->link.call.instructions) ||
           cudagen_fail(failure_of(self), CUDAGEN_ERROR_ARGUMENT,
                        "CUDAGEN_VECTOR is \"%s\", but must be portable, avx2 or avx512", setting);
}

static bool is_whole(cudagen_allocator allocator)
{
    return (allocator.allocate == NULL) == (allocator.release == NULL);
}

static bool choose_kernel_use(api_call *self)
{
    static const char *const names[] = {
        [KERNEL_AUTO] = "auto", [KERNEL_ALWAYS] = "always", [KERNEL_NEVER] = "never"};
    const char *const setting = setting_or("CUDAGEN_KERNEL", names[KERNEL_AUTO]);
    for (kernel_setting each = KERNEL_AUTO; each <= KERNEL_NEVER; each++) {
        self->link.kernel_use = each;
        if (strcmp(setting, names[each]) == 0)
            return true;
    }
    return cudagen_fail(failure_of(self), CUDAGEN_ERROR_ARGUMENT,
                        "CUDAGEN_KERNEL is \"%s\", but must be auto, always or never", setting);
}

bool cudagen_begin_call(api_call *self, const cudagen_type *type, const char *function,
                        const cudagen_options *options)
{
    *self = (api_call){.type_name = type != NULL ? type->name : "cudagen", .function = function};
    cudagen_start_trace(&self->link.timing);
    if (cudagen_lacks_stack())
        return cudagen_fail_for_memory(failure_of(self));
    if (options != NULL)
        self->options = *options;
    for (size_t i = 0; i < sizeof options->reserved / sizeof *options->reserved; i++)
        if (self->options.reserved[i] != 0)
            return cudagen_refuse_argument(
                failure_of(self),
                "the options' reserved space is not zero; start from a zeroed struct");
    if (!is_whole(self->options.allocator) || !is_whole(self->options.host_allocator))
        return cudagen_refuse_argument(failure_of(self),
                                       "an allocator needs both allocate and release");
    return choose_threads(self) && choose_instructions(self) && choose_kernel_use(self);
}

cudagen_status cudagen_end_call(api_call *self)
{
    cudagen_end_trace(&self->link.timing, self->type_name, self->function,
                      has_failed(failure_of(self)));
    cudagen_leave_device(&self->link);
    if (self->record != NULL)
        pthread_mutex_unlock(&self->record->lock);
    return cudagen_report(failure_of(self), self->type_name, self->function);
}

bool cudagen_enter_default_device(api_call *self)
{
    const char *const setting = setting_or("CUDAGEN_DEVICE", "cuda");
    const bool on_host = strcmp(setting, "host") == 0;
    if (!on_host && strcmp(setting, "cuda") != 0)
        return cudagen_fail(failure_of(self), CUDAGEN_ERROR_ARGUMENT,
                            "CUDAGEN_DEVICE is \"%s\", but must be cuda or host", setting);
    /* Earlier work in a stream may still be writing the host's data. */
    return cudagen_enter_device(
               &self->link, on_host ? &cudagen_host_device : &cudagen_cuda_device,
               (device_scope){.ordinal = CURRENT_DEVICE, .stream = self->options.stream}) &&
           cudagen_borrow_buffers(&self->link) && cudagen_await_stream(&self->link);
}

bool cudagen_enter_device_of(api_call *self, const device_copy *record)
{
    /* The block is the witness of the copy's context, unless it is an allocator's: that memory may
     * belong to another context, or to none. */
    return cudagen_enter_device(&self->link, record->device,
                                (device_scope){.ordinal = record->ordinal,
                                               .stream = self->options.stream,
                                               .witness = record->block.allocator.allocate == NULL
                                                              ? record->block.address
                                                              : 0});
}

/* These options last from the call that made the copy, unless a later call has its own. */
static void inherit_options(cudagen_options *options, const cudagen_options *made_with)
{
    if (options->reserve == 0)
        options->reserve = made_with->reserve;
    if (options->host_allocator.allocate == NULL)
        options->host_allocator = made_with->host_allocator;
    if (options->on_unlinked == NULL) {
        options->on_unlinked = made_with->on_unlinked;
        options->on_unlinked_context = made_with->on_unlinked_context;
    }
}

bool cudagen_open_copy_around(api_call *self, const cudagen_type *type,
                              const cudagen_schema *schema, const void *device)
{
    owned_block *const block = cudagen_find_block(device);
    device_copy *const record = copy_in(block);
    if (record == NULL)
        return cudagen_fail(failure_of(self), CUDAGEN_ERROR_ARGUMENT,
                            block == NULL ? "%p is not a copy on the device, or has been freed"
                                          : "%p is a clone on the host, not a copy on the device",
                            device);
    if (record->was_busy_at_fork)
        return cudagen_fail(failure_of(self), CUDAGEN_ERROR_ARGUMENT,
                            "another thread was using the copy at %p when the process forked, so "
                            "the child can only free it",
                            device);
    if (type != NULL && type != record->start.type &&
        !cudagen_check_same_type(failure_of(self), device, record->start.type, type))
        return false;
    if ((record->columns == NULL) != (schema == NULL))
        return cudagen_fail(failure_of(self), CUDAGEN_ERROR_ARGUMENT,
                            record->columns != NULL
                                ? "%p is a copy in columns, not one with pointers"
                                : "%p is a copy with pointers, not one in columns",
                            device);
    pthread_mutex_lock(&record->lock);
    self->record = record;
    inherit_options(&self->options, &record->made_with);
    if (!cudagen_enter_device_of(self, record))
        return false;
    if (self->link.scope.generation != record->generation)
        return cudagen_fail(
            failure_of(self), CUDAGEN_ERROR_DEVICE,
            "the copy at %p is gone: its GPU has been reset or its context destroyed, or, "
            "with an allocator, another context is current",
            device);
    return cudagen_borrow_buffers(&self->link) && self->link.device->synchronize(&self->link.scope);
}

bool cudagen_open_copy(api_call *self, const cudagen_type *type, const cudagen_schema *schema,
                       const void *device)
{
    if (!cudagen_open_copy_around(self, type, schema, device))
        return false;
    return (uintptr_t)device == self->record->block.handle.begin ||
           cudagen_fail(failure_of(self), CUDAGEN_ERROR_ARGUMENT,
                        "%p is inside a copy; pass its first root, %p", device,
                        (void *)self->record->block.handle.begin);
}

bool cudagen_check_host(api_call *self, const void *host)
{
    const roots *const start = &self->record->start;
    if ((uintptr_t)host == start->host || start->count == 0)
        return true;
    if (host == NULL)
        return cudagen_refuse_argument(failure_of(self), "the host pointer is NULL");
    return cudagen_fail(failure_of(self), CUDAGEN_ERROR_HOST_CHANGED,
                        "the copy was made from the roots at %p, not from %p; make a new copy, or "
                        "clone this one",
                        (void *)start->host, host);
}
