/* What the runtime remembers about each copy and clone, and how it finds that again. */
#ifndef CUDAGEN_API_COPY_H
#define CUDAGEN_API_COPY_H

#include "device/device.h"
#include "mark/mark.h"

#include <pthread.h>

typedef struct copy {
    /* The roots as the user knows them: on the device, or in a clone. Never empty. */
    range handle;
    /* NULL for a clone, which has only a block, a size and perhaps a way of release. */
    const device_table *device;
    uintptr_t block;
    size_t size;

    int ordinal;
    uint64_t generation;
    cudagen_allocator allocator;
    size_t block_bytes, block_alignment;

    /* Held for the length of a call. */
    pthread_mutex_t lock;
    /* In a forked child: a call was under way, so what follows may be half changed. */
    bool was_busy_at_fork;
    roots start;
    kind_table kinds;
    /* The first marks fix the layout. `reach` is what the host reached when the last transfer
     * ended, and may be the same mark set. */
    mark_set *first_marks, *last_marks;
    /* Set by a send that failed: its pointers may have arrived, though `reach` does not show them.
     */
    bool last_marks_are_in_doubt;
    layout placed;
    /* See host_members.h. */
    uint8_t *host_members;

    /* A copy in columns has these in place of marks and a layout, and its handle is its block. */
    const struct cudagen_schema *schema;
    struct column_copy *columns;
    arena row_map_memory;
} copy;

/* NULL if memory runs out. Keeps a copy of the arguments. */
copy *cudagen_new_copy(roots start);

/* Frees the record, but not the block. NULL is fine. */
void cudagen_discard_copy(copy *record);

/* Takes over `marks`, unless it is the current reach. */
void cudagen_set_last_marks(copy *record, mark_set *marks);

/* Frees marks that the copy has not taken over. */
void cudagen_drop_marks(const copy *record, mark_set *marks);

bool cudagen_register_copy(copy *record);
void cudagen_unregister_copy(const copy *record);

/* The copy or clone among whose roots `address` lies, or NULL. */
copy *cudagen_find_copy(const void *address);

#endif
