#include "pointers.h"

#include <stdlib.h>

enum { ADDRESS_BITS = 48, LOWEST_ADDRESS = 4096, STAND_IN_TAG = 0x7ff5 };

bool could_be_address(uintptr_t value)
{
    return value >= LOWEST_ADDRESS && value >> ADDRESS_BITS == 0;
}

static pointer_pair *entry_for(const pointer_map *map, uintptr_t device)
{
    size_t i = device * UINT64_C(0x9e3779b97f4a7c15) >> 32;
    while (map->sent[i % map->capacity].device != device &&
           map->sent[i % map->capacity].device != 0)
        i++;
    return &map->sent[i % map->capacity];
}

/* The run that holds the byte, or that ends just before it. */
static const run *run_around(const pointer_map *map, uintptr_t device)
{
    const run *const holder = run_at_device(map->layout, device);
    return holder != NULL ? holder : run_at_device(map->layout, device - 1);
}

bool note_sent_pointer(pointer_map *map, pointer_pair sent)
{
    const run *const holder = run_around(map, sent.device);
    if (holder != NULL)
        return holder->host + (sent.device - holder->device) == sent.host;
    if (sent.device == sent.host)
        return true;
    if (2 * map->n_sent >= map->capacity) {
        const pointer_map old = *map;
        map->capacity = 2 * old.capacity + 16;
        map->sent = zeroed(map->capacity, sizeof *map->sent);
        for (size_t i = 0; i < old.capacity; i++)
            if (old.sent[i].device != 0)
                *entry_for(map, old.sent[i].device) = old.sent[i];
        free(old.sent);
    }
    pointer_pair *const entry = entry_for(map, sent.device);
    if (entry->device == 0) {
        *entry = sent;
        map->n_sent++;
    }
    return entry->host == sent.host;
}

bool may_be_sent_as(const pointer_map *map, pointer_pair sent)
{
    if (!could_be_address(sent.host))
        return sent.device == sent.host;
    /* Only a copy without counts may lack room for an end pointer, which no kernel can then use. */
    if (run_at_host(map->layout, sent.host) != NULL)
        return sent.device == device_address(map->layout, sent.host);
    if (sent.device - map->base < map->size)
        return run_at_device(map->layout, sent.device) == NULL;
    return sent.device >> ADDRESS_BITS != 0;
}

outcome find_host_value(const pointer_map *map, uintptr_t device, uintptr_t *host)
{
    const run *const holder = run_around(map, device);
    const pointer_pair *const known = map->n_sent > 0 ? entry_for(map, device) : NULL;
    *host = device;
    if (holder != NULL)
        *host = holder->host + (device - holder->device);
    else if (known != NULL && known->device != 0)
        *host = known->host;
    else if (device - map->base < map->size || device >> ADDRESS_BITS == STAND_IN_TAG)
        return UNSPECIFIED;
    else if (could_be_address(device))
        return OUTSIDE;
    return FINE;
}
