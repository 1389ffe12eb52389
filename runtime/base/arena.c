#include "base/arena.h"

#include "base/bits.h"
#include "base/locks.h"

#include <stdlib.h>
#include <sys/mman.h>

enum {
    CACHE_LINE = 64,
    SMALL_CHUNK_BYTES = 1 << 10,
    CHUNK_BYTES = 32 << 10,
    /* Chunks are cut from huge pages: look-ups in the mark set and the layout go all over them. */
    BLOCK_BYTES = 2 << 20,
    BLOCK_CHUNKS = BLOCK_BYTES / CHUNK_BYTES,
    SPARE_CHUNKS_KEPT = 4096
};

typedef struct chunk {
    _Alignas(CACHE_LINE) struct chunk *next;
    size_t bytes;
    /* Used in a block's first chunk, by free_spare_blocks: how many of the block's chunks are
     * spare. */
    size_t spare_in_block;
} chunk;

static struct {
    chunk *list;
    size_t count, count_after_trim, n_blocks;
    /* The inside of the newest block that is still untouched. */
    uintptr_t fresh, fresh_end;
} spare;

static void add_block(void)
{
    void *const block = aligned_alloc(BLOCK_BYTES, BLOCK_BYTES);
    if (block == NULL)
        return;
    /* A program with only small copies does not pay for a huge page. */
    if (spare.n_blocks++ > 0)
        madvise(block, BLOCK_BYTES, MADV_HUGEPAGE);
    spare.fresh = (uintptr_t)block;
    spare.fresh_end = spare.fresh + BLOCK_BYTES;
}

static chunk *take_chunk(void)
{
    spin_acquire(&cudagen_chunks_lock);
    chunk *taken = spare.list;
    if (taken != NULL) {
        spare.list = taken->next;
        spare.count--;
    } else {
        if (spare.fresh == spare.fresh_end)
            add_block();
        if (spare.fresh != spare.fresh_end) {
            taken = (chunk *)spare.fresh;
            spare.fresh += CHUNK_BYTES;
        }
    }
    spin_release(&cudagen_chunks_lock);
    return taken;
}

static void put_chunk(chunk *unused)
{
    unused->next = spare.list;
    spare.list = unused;
    spare.count++;
}

static chunk *block_of(const chunk *inside)
{
    return (chunk *)((uintptr_t)inside & ~(uintptr_t)(BLOCK_BYTES - 1));
}

static void free_spare_blocks(void)
{
    for (; spare.fresh != spare.fresh_end; spare.fresh += CHUNK_BYTES)
        put_chunk((chunk *)spare.fresh);
    for (chunk *each = spare.list; each != NULL; each = each->next)
        block_of(each)->spare_in_block = 0;
    for (chunk *each = spare.list; each != NULL; each = each->next)
        block_of(each)->spare_in_block++;

    chunk *rest = spare.list, *blocks = NULL;
    spare.list = NULL;
    spare.count = 0;
    for (chunk *next; rest != NULL; rest = next) {
        next = rest->next;
        if (block_of(rest)->spare_in_block < BLOCK_CHUNKS) {
            put_chunk(rest);
        } else if (rest == block_of(rest)) {
            rest->next = blocks;
            blocks = rest;
        }
    }
    for (chunk *next; blocks != NULL; blocks = next, spare.n_blocks--) {
        next = blocks->next;
        free(blocks);
    }
    spare.count_after_trim = spare.count;
}

static chunk *add_chunk(arena *owner, size_t bytes)
{
    chunk *const added = bytes == CHUNK_BYTES ? take_chunk() : aligned_alloc(CACHE_LINE, bytes);
    if (added != NULL) {
        added->next = owner->chunks;
        added->bytes = bytes;
        owner->chunks = added;
    }
    return added;
}

void *cudagen_allocate(arena *from, size_t bytes)
{
    uintptr_t block = round_up(from->next, bytes >= CACHE_LINE ? CACHE_LINE : sizeof(max_align_t));
    if (block == 0 || block + bytes > from->end) {
        const size_t needed = round_up(sizeof(chunk) + bytes, CACHE_LINE);
        const size_t usual = needed <= from->allowance ? SMALL_CHUNK_BYTES : CHUNK_BYTES;
        chunk *const added = add_chunk(from, larger(needed, usual));
        if (added == NULL)
            return NULL;
        from->allowance -= smaller(from->allowance, added->bytes);
        if (needed > usual)
            return memset(added + 1, 0, bytes);
        block = (uintptr_t)(added + 1);
        from->end = (uintptr_t)added + usual;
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
    if (released->chunks == NULL)
        return;
    spin_acquire(&cudagen_chunks_lock);
    for (chunk *each = released->chunks, *next; each != NULL; each = next) {
        next = each->next;
        if (each->bytes == CHUNK_BYTES)
            put_chunk(each);
        else
            free(each);
    }
    if (spare.count > SPARE_CHUNKS_KEPT + spare.count_after_trim)
        free_spare_blocks();
    spin_release(&cudagen_chunks_lock);
    *released = (arena){0};
}

void cudagen_release_spare_chunks(void)
{
    spin_acquire(&cudagen_chunks_lock);
    free_spare_blocks();
    spin_release(&cudagen_chunks_lock);
}
