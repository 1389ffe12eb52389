/* Finds the kind of a reference's elements in a cache of the thread's own, without the table's
 * lock. */
#ifndef CUDAGEN_MARK_KIND_CACHE_H
#define CUDAGEN_MARK_KIND_CACHE_H

#include "mark/marker.h"

static ALWAYS_INLINE uint64_t use_of_kind(direction_mask directions, flag_set flags,
                                          uintptr_t address)
{
    return (uint64_t)flags << 5 | directions << 3 | address % POINTER_BYTES;
}

object_kind *cudagen_look_up_kind(marker *self, cached_kind *entry, const cudagen_type *type,
                                  direction_mask directions, flag_set flags, uintptr_t address);

/*
 * As cudagen_variant_of. If the variant mixes arguments, the marker's `last_arguments` is left
 * pointing at a copy of them that lasts for the walk.
 */
object_kind *cudagen_choose_variant(marker *self, object_kind *base, const void *arguments);

/* cudagen_kind_of, through the marker's cache. */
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

/*
 * Gives `objects` their kind's variant for `arguments`, and a copy of those that lasts for the
 * walk.
 */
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

static ALWAYS_INLINE void classify(marker *self, task *objects, const cudagen_type *element,
                                   const void *arguments, flag_set flags)
{
    objects->kind = kind_for(self, element, directions_here(&self->base), flags, objects->host);
    if (arguments != NULL && element->arguments_size != 0 && element->walker != NULL)
        bind_arguments(self, objects, arguments, element->arguments_size);
}

/*
 * The kind of one `element`, or NULL unless a set bit of that kind proves that a whole element was
 * marked, with these arguments.
 */
static ALWAYS_INLINE object_kind *
kind_of_singles(marker *self, uintptr_t address, const cudagen_type *element, const void *arguments)
{
    task model = {.host = address};
    classify(self, &model, element, arguments, 0);
    /* Plain types of all sizes share a kind, whose bits may each stand for less than an element. */
    return model.kind->size == element->size && !model.kind->mixes_arguments ? model.kind : NULL;
}

#endif
