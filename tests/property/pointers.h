/* The host value that each of the device's pointer values stands for. */
#ifndef POINTERS_H
#define POINTERS_H

#include "expression.h"
#include "layout.h"

typedef struct pointer_pair {
    uintptr_t device, host;
} pointer_pair;

typedef struct pointer_map {
    const layout *layout;
    /* The whole allocation. */
    uintptr_t base;
    size_t size;
    /* A hash table of the pointers that were sent and lead to no run. */
    pointer_pair *sent;
    size_t n_sent, capacity;
} pointer_map;

bool could_be_address(uintptr_t value);

/* Notes how a pointer was sent. False if that value already stands for another. */
bool note_sent_pointer(pointer_map *map, pointer_pair sent);

/* Whether the contract lets a pointer that is not followed be sent so. */
bool may_be_sent_as(const pointer_map *map, pointer_pair sent);

/* FINE, OUTSIDE if the value cannot return, or UNSPECIFIED if it lies between the runs. */
outcome find_host_value(const pointer_map *map, uintptr_t device, uintptr_t *host);

#endif
