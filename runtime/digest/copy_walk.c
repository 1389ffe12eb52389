#include "digest/copy_walk.h"

location cudagen_locate_in_copy(walk_state *base, uintptr_t pointer, size_t bytes)
{
    const layout *const placed = ((copy_walk *)base)->copy->placed;
    const size_t offset = offset_of_host(placed, pointer);
    if (offset == NOT_PLACED || offset_of_host(placed, pointer + bytes - 1) != offset + bytes - 1)
        cudagen_refuse(&base->walk, "leads outside the copy");
    return (location){pointer, 0};
}

void cudagen_ignore_scratch(walk_state *base, const reference *found)
{
    (void)base;
    (void)found;
}

object_kind *cudagen_plain_kind(copy_walk *self, const cudagen_type *type)
{
    object_kind *const kind = cudagen_kind_of(self->copy->kinds, type, 0, 0, 0);
    cudagen_need_memory(&self->base, kind != NULL);
    return kind;
}

const void *cudagen_keep_arguments(copy_walk *self, const cudagen_type *type, const void *arguments)
{
    if (arguments == NULL || type->arguments_size == 0)
        return NULL;
    void *const kept = cudagen_allocate(&self->memory, type->arguments_size);
    cudagen_need_memory(&self->base, kept != NULL);
    return memcpy(kept, arguments, type->arguments_size);
}
