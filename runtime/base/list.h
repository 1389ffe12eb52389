/* An array that grows at its end. A zeroed one is empty, and `free(items)` releases it. */
#ifndef CUDAGEN_BASE_LIST_H
#define CUDAGEN_BASE_LIST_H

#include "base/bits.h"

#include <stdlib.h>

#define LIST_OF(T)                                                                                 \
    struct {                                                                                       \
        T *items;                                                                                  \
        size_t count, capacity;                                                                    \
    }

typedef LIST_OF(range) range_list;

/* Returns the array with room for one more item. If memory runs out, it is as full as it was. */
static inline void *with_room_for_one(void *items, size_t count, size_t *capacity, size_t size)
{
    if (count < *capacity)
        return items;
    void *const moved = realloc(items, (2 * count + 16) * size);
    if (moved == NULL)
        return items;
    *capacity = 2 * count + 16;
    return moved;
}

/* False if memory runs out. */
#define APPEND_TO(list, ...)                                                                       \
    ((list).items =                                                                                \
         with_room_for_one((list).items, (list).count, &(list).capacity, sizeof *(list).items),    \
     (list).count < (list).capacity && ((list).items[(list).count++] = (__VA_ARGS__), true))

#endif
