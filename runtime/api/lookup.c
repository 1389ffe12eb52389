/*
 * The public look-ups: matching addresses, and a copy's size. They only read what the registry has,
 * and never touch the device.
 */
#include "api/registry.h"

static const layout *layout_of_copy(const void *device)
{
    const device_copy *const record = copy_in(cudagen_find_block(device));
    return record != NULL && record->image != NULL ? &record->image->placed : NULL;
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
    const owned_block *const block = cudagen_find_block(device);
    return block != NULL ? block->size : 0;
}
