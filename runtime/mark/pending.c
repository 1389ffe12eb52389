/* The less common ways of reaching memory, and the checks on what is reached. */
#include "mark/pending.h"

#include "base/readable.h"
#include "base/sanitizer.h"
#include "marks/segments.h"

#include <stdlib.h>

const cudagen_type cudagen_bytes = CUDAGEN_PLAIN(uint8_t);
static const cudagen_type half_words = CUDAGEN_PLAIN(uint32_t),
                          words_type = CUDAGEN_PLAIN(uint64_t);

size_t cudagen_inspected_from(const field_search *search)
{
    return search != NULL || cudagen_has_address_sanitizer() ? 0 : LONG_EXTENT_BYTES;
}

object_kind *cudagen_look_up_kind(marker *self, cached_kind *entry, const cudagen_type *type,
                                  direction_mask directions, flag_set flags, uintptr_t address)
{
    object_kind *const kind =
        cudagen_kind_of(self->shared->request->kinds, type, directions, flags, address);
    cudagen_need_memory(self, kind != NULL);
    *entry = (cached_kind){type, use_of_kind(directions, flags, address), kind};
    return kind;
}

object_kind *cudagen_choose_variant(marker *self, object_kind *base, const void *arguments)
{
    const size_t bytes = base->key.type->arguments_size;
    object_kind *const variant = cudagen_variant_of(self->shared->request->kinds, base, arguments);
    cudagen_need_memory(self, variant != NULL);
    if (variant->mixes_arguments && (self->last_arguments_size != bytes ||
                                     !same_arguments(self->last_arguments, arguments, bytes))) {
        void *const kept = cudagen_allocate(&self->temporary, bytes);
        cudagen_need_memory(self, kept != NULL);
        self->last_arguments = memcpy(kept, arguments, bytes);
        self->last_arguments_size = bytes;
    }
    return variant;
}

bool cudagen_grow_stack(task_stack *stack)
{
    const size_t capacity = larger(2 * stack->capacity, 16);
    task *const tasks = realloc(stack->tasks, capacity * sizeof *tasks);
    if (tasks != NULL)
        *stack = (task_stack){tasks, stack->count, capacity};
    return tasks != NULL;
}

static bool is_host_object(const marker *self, const object_kind *kind)
{
    return self->walk.image == 0 && kind->segments->flags & FLAG(HELD);
}

void cudagen_check_mapped(marker *self, const task *objects)
{
    if (is_host_object(self, objects->kind) && objects->bytes > 0 &&
        !cudagen_seems_readable(objects->host, objects->bytes))
        cudagen_refuse(&self->walk,
                       "the %zu bytes at %p are not all in this process's memory; is the count or "
                       "the pointer uninitialised? A pointer to device memory needs @raw",
                       objects->bytes, (void *)objects->host);
}

void cudagen_check_not_poisoned(marker *self, const task *objects)
{
    /* A std::vector poisons its own spare capacity. */
    if (!cudagen_has_address_sanitizer() || !is_host_object(self, objects->kind) ||
        objects->kind->key.flags & FLAG(SPARE))
        return;
    const uintptr_t bad = cudagen_first_poisoned(objects->host, objects->bytes);
    if (bad != 0)
        cudagen_refuse(&self->walk,
                       "AddressSanitizer reports that byte %zu of the %zu at %p is freed or "
                       "outside its block: %s",
                       (size_t)(bad - objects->host), objects->bytes, (void *)objects->host,
                       bad == objects->host ? "the pointer dangles" : "the extent is too long");
}

void cudagen_check_readable(marker *self, uintptr_t host, size_t bytes)
{
    const uintptr_t region = host >> REGION_BITS;
    uintptr_t *const known = &self->readable_regions[region % CACHED_BITMAPS];
    if (LIKELY(*known == region + 1 && self->inspected_from != 0))
        return;
    const task objects = {kind_for(self, &cudagen_bytes, 0, 0, 0), NULL, host, bytes, 0};
    if (*known != region + 1)
        cudagen_check_mapped(self, &objects);
    cudagen_check_not_poisoned(self, &objects);
    *known = region + 1;
}

static void check_search(marker *self, const field_search *search, const task *objects)
{
    const size_t offset = search->address - objects->host;
    if (offset < objects->bytes &&
        cudagen_flags_at(objects->kind, offset % objects->kind->size) & 1u << search->which) {
        cudagen_fail(&self->shared->call->failure, search->status, "%s %s (at host address %p)",
                     self->walk.field, search->complaint, (void *)search->address);
        longjmp(self->escape, 1);
    }
}

bool cudagen_inspect_extent(marker *self, const task *objects)
{
    if (self->shared->request->search != NULL)
        check_search(self, self->shared->request->search, objects);
    if (objects->bytes >= LONG_EXTENT_BYTES)
        return cudagen_mark_long_extent(self, objects);
    cudagen_check_not_poisoned(self, objects);
    return false;
}

void cudagen_mark_objects(marker *self, const task *objects)
{
    mark_objects(self, *objects);
}

void cudagen_mark_bytes(marker *self, uintptr_t host, size_t bytes, flag_set flags)
{
    const cudagen_type *unit = bytes % 4 == 0 ? &half_words : &cudagen_bytes;
    if (bytes % POINTER_BYTES == 0)
        unit = &words_type;
    if (bytes > 0)
        mark_objects(self, (task){kind_for(self, unit, 0, flags, host), NULL, host, bytes, 0});
}

const void *cudagen_read_bit_field(cudagen_walk *walk, const void *pointer, int64_t index,
                                   size_t stride, size_t offset, size_t size,
                                   const cudagen_type *holder, size_t within)
{
    const outline *const shape = kind_for(marker_of(walk), holder, 0, 0, 0)->key.shape;
    const void *object = NULL;
    for (size_t i = 0; i < size; i++)
        if (shape == NULL || !cudagen_is_padding(shape, within + i))
            object = cudagen_read(walk, pointer, index, stride, offset + i, 1);
    return object;
}
