/* Questions about a copy that change nothing. */
#include "call.h"

static const layout *layout_of_copy(const void *device)
{
    const copy *const record = cudagen_find_copy(device);
    return record != NULL && record->device != NULL && record->schema == NULL ? &record->placed
                                                                              : NULL;
}

void *cudagen_device_pointer(const void *device, const void *host_address)
{
    const layout *const placed = layout_of_copy(device);
    return placed != NULL ? (void *)cudagen_device_address(placed, (uintptr_t)host_address) : NULL;
}

void *cudagen_host_pointer(const void *device, const void *device_address)
{
    const layout *const placed = layout_of_copy(device);
    return placed != NULL ? (void *)cudagen_host_address(placed, (uintptr_t)device_address, 0)
                          : NULL;
}

size_t cudagen_size(const void *device)
{
    const copy *const record = cudagen_find_copy(device);
    return record != NULL ? record->size : 0;
}

static void fetch_view(transfer *self, void *view, uintptr_t device)
{
    const roots *const start = &self->record->start;
    if (start->count == 0 || (device - self->record->handle.begin) % start->type->size != 0) {
        cudagen_fail(&self->call.failure, CUDAGEN_ERROR_ARGUMENT,
                     "%p is not one of the copy's %zu roots", (void *)device, start->count);
        return;
    }
    if ((uintptr_t)view - start->host < start->count * start->type->size) {
        cudagen_refuse_argument(self, "the view would overwrite the host's own roots with device "
                                      "pointers; pass a separate struct");
        return;
    }
    begin_phase(self, "fetch");
    self->timing.bytes = start->type->size;
    self->device->download(&self->visit, self->lane->queue, view, device, start->type->size);
    self->device->drain(&self->visit, self->lane->queue);
}

cudagen_status cudagen_device_view(const cudagen_type *type, void *view, const void *device,
                                   const cudagen_options *options)
{
    transfer self;
    if (cudagen_begin_call(&self, type, "device_view", options) &&
        (view != NULL || cudagen_refuse_argument(&self, "the place for the view is NULL")) &&
        cudagen_open_copy_around(&self, type, device))
        fetch_view(&self, view, (uintptr_t)device);
    return cudagen_end_call(&self);
}
