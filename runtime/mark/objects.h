/* Marks what a checked reference leads to, and sees to it that new objects get walked. */
#ifndef CUDAGEN_MARK_OBJECTS_H
#define CUDAGEN_MARK_OBJECTS_H

#include "mark/flush.h"
#include "mark/kind_cache.h"

/* From this size on, an extent is tested for being large, or marked before by another pointer. */
enum { LONG_EXTENT_BYTES = 2048 };

void cudagen_mark_objects(marker *self, const task *objects);

/*
 * A marking visitor's `elements`, `bytes` and `scratch`. Bytes that get one of the START_FLAGS must
 * be whole pointers.
 */
void cudagen_mark_elements(walk_state *base, const reference *found);
void cudagen_mark_bytes(walk_state *base, uintptr_t host, size_t bytes, flag_set flags);
void cudagen_note_scratch(walk_state *base, const reference *found);

/* The flags that cudagen_mark_elements gives to the byte at `offset` from the first element. */
flag_set cudagen_flags_in_reference(marker *self, const reference *found, size_t offset);

/* A visitor that finds objects as `like` does, but sees every report, with no short cuts. */
static inline visitor watching_visitor(const visitor *like,
                                       __typeof__(cudagen_mark_elements) *elements,
                                       __typeof__(cudagen_mark_bytes) *bytes)
{
    return (visitor){cudagen_check_follow,
                     cudagen_check_follow_each,
                     cudagen_check_follow_until,
                     like->locate,
                     like->host_value,
                     elements,
                     bytes,
                     cudagen_note_scratch};
}

/* Calls the objects' walker. */
static ALWAYS_INLINE void walk_objects(marker *self, const task *objects, size_t count)
{
    const object_kind *const kind = objects->kind;
    if (UNLIKELY(self->on_walk != NULL))
        self->on_walk(self, objects);
    self->base.directions = kind->key.directions;
    self->table = kind->is_solid ? objects : NULL;
    self->base.shift = objects->shift;
    self->n_walked += count;
    cudagen_enter(&self->base.walk, kind->key.type->name, CUDAGEN_INHERIT);
    kind->key.type->walker(&self->base.walk, (const void *)(objects->host + objects->shift), count,
                           objects->arguments);
}

#endif
