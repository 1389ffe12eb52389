/*
 * The public look-ups: matching addresses, and a copy's size. They only read what the registry has,
 * and never touch the device.
 */
#include "api/registry.h"

static bool has_room(const layout *placed, uintptr_t address)
{
    const new_block *const block = block_around(&placed->reserve, address);
    return block != NULL ? block->host != 0 && address < range_of_block(block).end
                         : cudagen_has_flag(placed->marks, address, FLAG_ROOM);
}

/* These two give the other side's address of a byte of the copy, or 0. */
static uintptr_t byte_on_device(const layout *placed, uintptr_t host)
{
    const uintptr_t address = cudagen_address_in_marks(placed, host, false);
    return !is_reserve_address(host) && has_room(placed, address)
               ? placed->device + offset_of_host(placed, address)
               : 0;
}

static uintptr_t byte_on_host(const layout *placed, uintptr_t device)
{
    const size_t offset = device - placed->device;
    const uintptr_t address =
        offset < placed->image_size ? cudagen_host_at_offset(placed, offset) : 0;
    return has_room(placed, address) ? cudagen_real_address(&placed->reserve, address) : 0;
}

static void *look_up(const void *device, const void *pointer,
                     uintptr_t (*match)(const layout *placed, uintptr_t byte))
{
    device_copy *const record = copy_in(cudagen_find_block(device));
    if (record == NULL || record->image == NULL)
        return NULL;
    /* Only a layout with a reserve ever changes. */
    const layout *const placed = &record->image->placed;
    const bool needs_lock = placed->reserve.capacity > 0;
    if (needs_lock && record->was_busy_at_fork)
        return NULL;
    if (needs_lock)
        pthread_mutex_lock(&record->lock);
    uintptr_t found = match(placed, (uintptr_t)pointer);
    if (found == 0 && (found = match(placed, (uintptr_t)pointer - 1)) != 0)
        found++;
    if (needs_lock)
        pthread_mutex_unlock(&record->lock);
    return (void *)found;
}

void *cudagen_device_pointer(const void *device, const void *host_address)
{
    return look_up(device, host_address, byte_on_device);
}

void *cudagen_host_pointer(const void *device, const void *device_address)
{
    return look_up(device, device_address, byte_on_host);
}

size_t cudagen_size(const void *device)
{
    const owned_block *const block = cudagen_find_block(device);
    return block != NULL ? block->size : 0;
}
