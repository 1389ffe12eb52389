/*
 * An arena hands out memory that is released all at once. It cuts blocks from chunks, which the
 * process recycles, so that a warm call takes no page faults.
 */
#ifndef CUDAGEN_BASE_ARENA_H
#define CUDAGEN_BASE_ARENA_H

#include <stddef.h>
#include <stdint.h>

/* For one thread at a time. A zeroed arena is empty. */
typedef struct arena {
    struct chunk *chunks;
    uintptr_t next, end;
    /* How many more bytes the arena takes from malloc in small pieces, before it takes whole
     * chunks. */
    size_t allowance;
} arena;

/*
 * An arena that starts small, for what lasts as long as a copy: a program may have many small ones.
 */
#define LASTING_ARENA ((arena){.allowance = 16 << 10})

/* Zeroed memory, or NULL. A block of a cache line or more is aligned to one. */
void *cudagen_allocate(arena *from, size_t bytes);

/* Moves the memory of `other`, which ends up empty, into `owner`. */
void cudagen_adopt_arena(arena *owner, arena *other);

void cudagen_release_arena(arena *released);

void cudagen_release_spare_chunks(void);

#endif
