#include "mark/kind_cache.h"

object_kind *cudagen_look_up_kind(marker *self, cached_kind *entry, const cudagen_type *type,
                                  direction_mask directions, flag_set flags, uintptr_t address)
{
    object_kind *const kind =
        cudagen_kind_of(self->shared->request->kinds, type, directions, flags, address);
    cudagen_need_memory(&self->base, kind != NULL);
    *entry = (cached_kind){type, use_of_kind(directions, flags, address), kind};
    return kind;
}

object_kind *cudagen_choose_variant(marker *self, object_kind *base, const void *arguments)
{
    const size_t bytes = base->key.type->arguments_size;
    object_kind *const variant = cudagen_variant_of(self->shared->request->kinds, base, arguments);
    cudagen_need_memory(&self->base, variant != NULL);
    if (variant->mixes_arguments && (self->last_arguments_size != bytes ||
                                     !same_arguments(self->last_arguments, arguments, bytes))) {
        void *const kept = cudagen_allocate(&self->temporary, bytes);
        cudagen_need_memory(&self->base, kept != NULL);
        self->last_arguments = memcpy(kept, arguments, bytes);
        self->last_arguments_size = bytes;
    }
    return variant;
}
