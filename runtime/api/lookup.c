/* Questions about a copy that change nothing. */
#include "api/call.h"
#include "api/entry.h"

static const layout *layout_of_copy(const void *device)
{
    const copy *const record = cudagen_find_copy(device);
    return record != NULL && record->device != NULL && record->schema == NULL ? &record->placed
                                                                              : NULL;
}

static bool has_room(const layout *placed, uintptr_t host)
{
    return cudagen_has_flag(placed->marks, host, FLAG_ROOM);
}

void *cudagen_device_pointer(const void *device, const void *host_address)
{
    const layout *const placed = layout_of_copy(device);
    const uintptr_t host = (uintptr_t)host_address;
    for (size_t past = 0; placed != NULL && past <= 1; past++)
        if (has_room(placed, host - past))
            return (void *)(pointer_for_device(placed, host - past) + past);
    return NULL;
}

void *cudagen_host_pointer(const void *device, const void *device_address)
{
    const layout *const placed = layout_of_copy(device);
    for (size_t past = 0; placed != NULL && past <= 1; past++) {
        const size_t offset = (uintptr_t)device_address - past - placed->device;
        const uintptr_t host =
            offset < placed->image_size ? cudagen_host_at_offset(placed, offset) : 0;
        if (has_room(placed, host))
            return (void *)(host + past);
    }
    return NULL;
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
    self->device->download(&self->scope, self->ring->queue, view, device, start->type->size);
    self->device->drain(&self->scope, self->ring->queue);
}

cudagen_status cudagen_device_view_body(const cudagen_type *type, void *view, const void *device,
                                        const cudagen_options *options)
{
    transfer self;
    if (cudagen_begin_call(&self, type, "device_view", options) &&
        (view != NULL || cudagen_refuse_argument(&self, "the place for the view is NULL")) &&
        cudagen_open_copy_around(&self, type, device))
        fetch_view(&self, view, (uintptr_t)device);
    return cudagen_end_call(&self);
}
