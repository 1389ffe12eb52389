#include "arena.h"

#include "geometry.h"
#include "spin.h"

#include <stdlib.h>

enum { CACHE_LINE = 64, CHUNK_BYTES = 32 << 10, MOST_SPARE_CHUNKS = 2048 };

typedef struct chunk {
    _Alignas(CACHE_LINE) struct chunk *next;
    size_t bytes;
} chunk;

/* An array, since following links would touch every chunk under the lock. */
static struct {
    spin_lock lock;
    size_t count;
    chunk *chunks[MOST_SPARE_CHUNKS];
} spare;

static chunk *take_spare_chunk(void)
{
    spin_acquire(&spare.lock);
    chunk *const taken = spare.count > 0 ? spare.chunks[--spare.count] : NULL;
    spare.chunks[spare.count] = NULL;
    spin_release(&spare.lock);
    return taken;
}

static bool keep_spare_chunk(chunk *kept)
{
    spin_acquire(&spare.lock);
    const bool fits = spare.count + 1 < MOST_SPARE_CHUNKS;
    if (fits)
        spare.chunks[spare.count++] = kept;
    spin_release(&spare.lock);
    return fits;
}

static chunk *add_chunk(arena *owner, size_t bytes)
{
    chunk *added = bytes == CHUNK_BYTES ? take_spare_chunk() : NULL;
    if (added == NULL)
        added = aligned_alloc(CACHE_LINE, bytes);
    if (added != NULL) {
        *added = (chunk){owner->chunks, bytes};
        owner->chunks = added;
    }
    return added;
}

void *cudagen_allocate(arena *from, size_t bytes)
{
    uintptr_t block = round_up(from->next, bytes >= CACHE_LINE ? CACHE_LINE : sizeof(max_align_t));
    if (block == 0 || block + bytes > from->end) {
        const size_t needed = round_up(sizeof(chunk) + bytes, CACHE_LINE);
        chunk *const added = add_chunk(from, larger(needed, CHUNK_BYTES));
        if (added == NULL)
            return NULL;
        if (needed > CHUNK_BYTES)
            return memset(added + 1, 0, bytes);
        block = (uintptr_t)(added + 1);
        from->end = (uintptr_t)added + CHUNK_BYTES;
    }
    from->next = block + bytes;
    return memset((void *)block, 0, bytes);
}

void cudagen_adopt_arena(arena *owner, arena *other)
{
    chunk **last = &other->chunks;
    while (*last != NULL)
        last = &(*last)->next;
    *last = owner->chunks;
    if (owner->chunks == NULL)
        *owner = *other;
    owner->chunks = other->chunks;
    *other = (arena){0};
}

void cudagen_release_arena(arena *released)
{
    for (chunk *each = released->chunks, *next; each != NULL; each = next) {
        next = each->next;
        if (each->bytes != CHUNK_BYTES || !keep_spare_chunk(each))
            free(each);
    }
    *released = (arena){0};
}

void cudagen_release_spare_chunks(void)
{
    for (chunk *each; (each = take_spare_chunk()) != NULL;)
        free(each);
}
