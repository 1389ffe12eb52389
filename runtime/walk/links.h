/*
 * Many types have fixed links: in every object, each pointer that is not NULL leads to the same
 * number of the same elements, or to a string. Their walker is run once, over a made-up object, to
 * list the links. A walk can then take one link at a time over a batch of objects, with few
 * branches and with many cache misses under way at once.
 */
#ifndef CUDAGEN_WALK_LINKS_H
#define CUDAGEN_WALK_LINKS_H

#include "walk/walk.h"

enum { BATCH_OBJECTS = 128, MOST_LINK_BYTES = 1024 };

/* A pointer, or an inline array of pointers that are all alike. */
typedef struct fixed_link {
    /* NULL in a table of pointers, whose field is the one that led to the table. */
    const char *field;
    cudagen_direction direction;
    size_t offset, n_slots;
    const cudagen_type *element;
    /* What a pointer leads to, which is at most MOST_LINK_BYTES. `bytes` is 0 for a string. */
    object_kind *target;
    size_t bytes;
} fixed_link;

typedef struct link_table {
    /* 0 if the kind's links are not fixed. Otherwise they are all of its shape. */
    size_t count;
    fixed_link links[];
} link_table;

const link_table *cudagen_list_links(kind_table *table, object_kind *kind);

static ALWAYS_INLINE const link_table *links_of(kind_table *table, object_kind *kind)
{
    const link_table *const known = atomic_load_explicit(&kind->links, memory_order_acquire);
    return LIKELY(known != NULL) ? known : cudagen_list_links(table, kind);
}

/* The addresses of some objects of one kind. */
typedef struct object_batch {
    size_t count;
    uintptr_t hosts[BATCH_OBJECTS];
} object_batch;

#endif
