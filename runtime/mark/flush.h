/*
 * Setting a bit of the mark set usually misses the cache. So bits wait in the marker until there is
 * a batch, whose misses then overlap. Objects whose bits turn out to be new are queued for a walk.
 */
#ifndef CUDAGEN_MARK_FLUSH_H
#define CUDAGEN_MARK_FLUSH_H

#include "mark/marker.h"

/* Adjacent objects become one task, up to a size that is still worth sharing. */
enum { MOST_TASK_BYTES = 8192 };

/* Writes all waiting bits, or only those of objects that need no walk. */
void cudagen_flush(marker *self);
void cudagen_flush_marks(marker *self);

/* After a refusal: writes the waiting bits, and queues nothing. */
void cudagen_flush_remains(marker *self);

/* Marks objects without queueing any. */
void cudagen_mark_piece(marker *self, const task *piece);

/* Whether the first of the objects has its bit, not counting bits that are waiting. */
bool cudagen_starts_marked(marker *self, const task *objects);

/* Writes the follow cache's bits into the mark set, and moves it to the word that holds `host`. */
void cudagen_move_follow_cache(marker *self, follow_cache *known, uintptr_t host);

/* Adds pending bits of objects that need no walk. */
static ALWAYS_INLINE void add_marks(marker *self, pending_bits added)
{
    self->marks[self->n_marks] = added;
    if (UNLIKELY(++self->n_marks == PENDING_BATCH))
        cudagen_flush_marks(self);
}

static ALWAYS_INLINE void queue_task(marker *self, task found)
{
    task_stack *const stack = &self->stack;
    if (UNLIKELY(stack->count == stack->capacity))
        cudagen_need_memory(&self->base, cudagen_grow_stack(stack));
    task *const next = &stack->tasks[stack->count];
    if (stack->count > 0 && next[-1].host + next[-1].bytes == found.host &&
        next[-1].kind == found.kind && next[-1].arguments == found.arguments &&
        next[-1].bytes < MOST_TASK_BYTES) {
        next[-1].bytes += found.bytes;
    } else {
        *next = found;
        stack->count++;
    }
}

/* Notes `bits` for the word of the mark set that holds `address`. */
static ALWAYS_INLINE void add_pending(marker *self, const task *objects, uintptr_t address,
                                      uint64_t bits, bool visit)
{
    object_kind *const kind = objects->kind;
    const uintptr_t base = address & kind->word_mask;
    if (visit) {
        self->visits[self->n_visits] = (pending_visit){
            {base, bits, kind, self->base.walk.field}, objects->arguments, objects->shift};
        if (UNLIKELY(++self->n_visits == PENDING_BATCH))
            cudagen_flush(self);
        return;
    }
    add_marks(self, (pending_bits){base, bits, kind, self->base.walk.field});
}

/* Adds pending bits for objects of a solid kind, which has a bit for every grain. */
static ALWAYS_INLINE void add_solid(marker *self, const task *objects, bool visit)
{
    const unsigned grain = objects->kind->key.grain;
    uintptr_t bit = objects->host >> grain;
    size_t count = objects->bytes >> grain;
    while (UNLIKELY(bit % 64 + count > 64)) {
        add_pending(self, objects, bit << grain, UINT64_MAX << bit % 64, visit);
        count -= 64 - bit % 64;
        bit += 64 - bit % 64;
    }
    add_pending(self, objects, bit << grain, low_bits(count) << bit % 64, visit);
}

/* Adds the pending bit of one object that needs a visit. */
static ALWAYS_INLINE void add_start(marker *self, const task *object)
{
    add_pending(self, object, object->host,
                UINT64_C(1) << (object->host >> object->kind->key.grain) % 64, true);
}

/* The bits of the objects from `*at` to `end` that start in one word. Steps `*at` past those. */
static ALWAYS_INLINE uint64_t take_starts(const object_kind *kind, uintptr_t *at, uintptr_t end)
{
    const unsigned grain = kind->key.grain;
    const uintptr_t last = smaller(end - 1, *at | ~kind->word_mask);
    const uint64_t bits =
        kind->array_bits << (*at >> grain) % 64 & low_bits((last >> grain) % 64 + 1);
    *at = (*at & kind->word_mask) + ((uintptr_t)highest_bit(bits) << grain) + kind->size;
    return bits;
}

static ALWAYS_INLINE void add_starts(marker *self, const task *objects, bool visit)
{
    const uintptr_t end = objects->host + objects->bytes;
    for (uintptr_t at = objects->host; at < end;) {
        const uintptr_t first = at;
        add_pending(self, objects, first, take_starts(objects->kind, &at, end), visit);
    }
}

#endif
