#include "device/transfer.h"

bool cudagen_enter_device(transfer *self, const device_table *device, device_scope wanted)
{
    self->scope = wanted;
    self->scope.failure = &self->call.failure;
    if (!device->enter(&self->scope))
        return false;
    self->device = device;
    return true;
}

bool cudagen_borrow_buffers(transfer *self)
{
    self->ring = cudagen_borrow_ring(self->device, &self->scope);
    return self->ring != NULL;
}

void cudagen_leave_device(transfer *self)
{
    if (self->ring != NULL)
        cudagen_return_ring(self->ring);
    if (self->device != NULL)
        self->device->leave(&self->scope);
}

cudagen_stream cudagen_stream_or_legacy(const transfer *self)
{
    return self->scope.stream != NULL ? self->scope.stream : (cudagen_stream)(uintptr_t)1;
}

bool cudagen_await_stream(const transfer *self)
{
    device_scope in_stream = self->scope;
    in_stream.stream = cudagen_stream_or_legacy(self);
    return self->device->synchronize(&in_stream);
}

bool cudagen_download_now(transfer *self, void *to, uintptr_t from, size_t bytes)
{
    self->timing.bytes += bytes;
    const bool is_queued = self->device->download(&self->scope, self->ring->queue, to, from, bytes);
    return self->device->drain(&self->scope, self->ring->queue) && is_queued;
}

bool cudagen_upload_now(transfer *self, uintptr_t to, const void *from, size_t bytes)
{
    self->timing.bytes += bytes;
    const bool is_queued = self->device->upload(&self->scope, self->ring->queue, to, from, bytes);
    return self->device->drain(&self->scope, self->ring->queue) && is_queued;
}
