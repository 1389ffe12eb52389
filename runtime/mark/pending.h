/* Turns a checked reference into pending bits for settle.c. Inline, since every reference does. */
#ifndef CUDAGEN_MARK_PENDING_H
#define CUDAGEN_MARK_PENDING_H

#include "mark/marker.h"

enum {
    /* From this size on, an extent may be one that is shared or large. */
    LONG_EXTENT_BYTES = 2048,
    /* Adjacent objects become one task, up to a size that is still worth sharing. */
    MOST_TASK_BYTES = 8192
};

static ALWAYS_INLINE uint64_t use_of_kind(direction_mask directions, flag_set flags,
                                          uintptr_t address)
{
    return (uint64_t)flags << 5 | directions << 3 | address % POINTER_BYTES;
}

/* As cudagen_kind_of. */
static ALWAYS_INLINE object_kind *kind_for(marker *self, const cudagen_type *type,
                                           direction_mask directions, flag_set flags,
                                           uintptr_t address)
{
    const uint64_t use = use_of_kind(directions, flags, address);
    cached_kind *const entry = &self->kinds[scramble((uintptr_t)type + (use << 8)) >> 57];
    if (LIKELY(entry->type == type && entry->use == use))
        return entry->kind;
    return cudagen_look_up_kind(self, entry, type, directions, flags, address);
}

static ALWAYS_INLINE bool same_arguments(const void *a, const void *b, size_t bytes)
{
    if (bytes == 4)
        return memcmp(a, b, 4) == 0;
    return bytes == 8 ? memcmp(a, b, 8) == 0 : memcmp(a, b, bytes) == 0;
}

/* Gives `objects` the kind and the lasting arguments that stand for `arguments`. */
static ALWAYS_INLINE void bind_arguments(marker *self, task *objects, const void *arguments,
                                         size_t bytes)
{
    object_kind *const first = objects->kind->next_variant;
    if (LIKELY(first != NULL && same_arguments(first->arguments, arguments, bytes))) {
        objects->kind = first;
        objects->arguments = first->arguments;
    } else {
        objects->kind = cudagen_choose_variant(self, objects->kind, arguments);
        objects->arguments =
            objects->kind->mixes_arguments ? self->last_arguments : objects->kind->arguments;
    }
}

static ALWAYS_INLINE direction_mask directions_here(const marker *self)
{
    return extend_directions(self->directions, self->walk.direction);
}

static ALWAYS_INLINE void classify(marker *self, task *objects, const cudagen_type *element,
                                   const void *arguments, flag_set flags)
{
    objects->kind = kind_for(self, element, directions_here(self), flags, objects->host);
    if (arguments != NULL && element->arguments_size != 0 && element->walker != NULL)
        bind_arguments(self, objects, arguments, element->arguments_size);
}

static inline flag_set flags_of_text(const marker *self)
{
    return cudagen_flags_of_role(CUDAGEN_DATA, directions_here(self)) | TEXT_FLAGS;
}

static ALWAYS_INLINE void walk_objects(marker *self, const task *objects, size_t count)
{
    const object_kind *const kind = objects->kind;
    if (UNLIKELY(self->linked != NULL))
        cudagen_note_unlinked(self, objects);
    self->directions = kind->key.directions;
    self->table = kind->is_solid ? objects : NULL;
    self->shift = objects->shift;
    self->n_walked += count;
    cudagen_enter(&self->walk, kind->key.type->name, CUDAGEN_INHERIT);
    kind->key.type->walker(&self->walk, (const void *)(objects->host + objects->shift), count,
                           objects->arguments);
}

static ALWAYS_INLINE void queue_task(marker *self, task found)
{
    task_stack *const stack = &self->stack;
    if (UNLIKELY(stack->count == stack->capacity))
        cudagen_need_memory(self, cudagen_grow_stack(stack));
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
            {base, bits, kind, self->walk.field}, objects->arguments, objects->shift};
        if (UNLIKELY(++self->n_visits == PENDING_BATCH))
            cudagen_flush(self);
        return;
    }
    self->marks[self->n_marks] = (pending_bits){base, bits, kind, self->walk.field};
    if (UNLIKELY(++self->n_marks == PENDING_BATCH))
        cudagen_flush(self);
}

/* For a solid kind, which has a bit for every grain. */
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

/* For one object that needs a visit. */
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

/* Marks the objects, and sees to it that those which are new get walked. */
static ALWAYS_INLINE void mark_objects(marker *self, task objects)
{
    const object_kind *const kind = objects.kind;
    if (UNLIKELY(objects.bytes >= self->inspected_from)) {
        const task inspected = objects;
        if (cudagen_inspect_extent(self, &inspected))
            return;
    }
    if (kind->is_solid) {
        add_solid(self, &objects, kind->needs_visit);
    } else if (objects.bytes == kind->size && kind->needs_visit) {
        __builtin_prefetch((const void *)(objects.host + objects.shift));
        add_start(self, &objects);
    } else {
        add_starts(self, &objects, kind->needs_visit);
    }
}

#endif
