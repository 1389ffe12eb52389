#include "api/blocks.h"

#include "api/entry.h"
#include "base/sanitizer.h"

#include <stdlib.h>

static bool allocate_from_user(api_call *self, owned_block *block)
{
    block->address = (uintptr_t)block->allocator.allocate(block->allocator.context, block->bytes,
                                                          block->alignment,
                                                          cudagen_stream_or_legacy(&self->link));
    if (block->address == 0)
        return cudagen_fail(failure_of(self), CUDAGEN_ERROR_NO_MEMORY,
                            "the allocator has no block of %zu bytes", block->bytes);
    if (block->address % block->alignment != 0)
        return cudagen_fail(failure_of(self), CUDAGEN_ERROR_ARGUMENT,
                            "the allocator's block at %p is not aligned to %zu",
                            (void *)block->address, block->alignment);
    return cudagen_await_stream(&self->link);
}

bool cudagen_allocate_block(api_call *self, owned_block *block, size_t size, size_t alignment)
{
    begin_phase(&self->link, "allocate");
    /* An empty copy needs an address of its own too. */
    *block = (owned_block){.size = size,
                           .bytes = larger(size, GRANULE),
                           .alignment = alignment,
                           .allocator = self->options.allocator};
    if (block->allocator.allocate != NULL)
        return allocate_from_user(self, block);
    const size_t slack = larger(alignment, DEVICE_ALIGNMENT) - DEVICE_ALIGNMENT;
    return self->link.device->allocate(&self->link.scope, &block->address, block->bytes + slack);
}

static void release_block(api_call *self, owned_block *block)
{
    const device_copy *const record = copy_in(block);
    if (record != NULL && record->image != NULL && record->image->placed.has_wide_gaps)
        cudagen_unpoison(block->address, block->bytes);
    if (block->allocator.release != NULL)
        block->allocator.release(block->allocator.context, (void *)block->address, block->bytes,
                                 block->alignment, cudagen_stream_or_legacy(&self->link));
    else if (block->is_clone)
        free((void *)block->address);
    else
        self->link.device->release(&self->link.scope, block->address);
}

typedef struct copy_attempt {
    api_call *self;
    roots start;
    bool (*fill)(api_call *self, device_copy *record, bool speculates);
    device_copy *made;
    bool has_released_block;
} copy_attempt;

static bool try_making_copy(void *job, bool speculates)
{
    copy_attempt *const attempt = job;
    api_call *const self = attempt->self;
    transfer *const link = &self->link;
    if (attempt->has_released_block && !cudagen_await_stream(link))
        return false;
    device_copy *const record = cudagen_new_copy(attempt->start);
    if (record == NULL)
        return cudagen_fail_for_memory(failure_of(self));
    record->made_with = self->options;
    record->device = link->device;
    record->ordinal = link->scope.ordinal;
    record->generation = link->scope.generation;
    if (attempt->fill(self, record, speculates) &&
        (cudagen_register_block(&record->block) || cudagen_fail_for_memory(failure_of(self)))) {
        attempt->made = record;
        return true;
    }
    if (record->block.address != 0) {
        link->device->drain(&link->scope, link->ring->queue);
        release_block(self, &record->block);
        attempt->has_released_block = true;
    }
    cudagen_discard_block(&record->block);
    return false;
}

device_copy *cudagen_make_copy(api_call *self, roots start, bool speculates,
                               bool (*fill)(api_call *self, device_copy *record, bool speculates))
{
    copy_attempt attempt = {self, start, fill, NULL, false};
    if (require(self, start.host != 0 || start.count == 0, "the host pointer is NULL") &&
        (self->record != NULL || cudagen_enter_default_device(self)))
        cudagen_speculate(failure_of(self), speculates, try_making_copy, &attempt);
    return attempt.made;
}

void cudagen_free_open_copy(api_call *self)
{
    device_copy *const record = self->record;
    cudagen_unregister_block(&record->block);
    release_block(self, &record->block);
    self->record = NULL;
    pthread_mutex_unlock(&record->lock);
    cudagen_discard_block(&record->block);
    failure_of(self)->status = CUDAGEN_OK;
}

/* A copy that cannot be freed now, as during a capture, stays valid. */
static void free_block(api_call *self, owned_block *block)
{
    const device_copy *const record = copy_in(block);
    device_scope *const scope = &self->link.scope;
    const bool is_alive = record != NULL && cudagen_enter_device_of(self, record) &&
                          scope->generation == record->generation;
    if (is_alive && self->options.stream == NULL)
        self->link.device->synchronize(scope);
    if (failure_of(self)->status == CUDAGEN_ERROR_ARGUMENT)
        return;
    /* Unregister before the memory is freed, since another thread's next copy may get the same
     * address. */
    cudagen_unregister_block(block);
    if (record != NULL && record->was_busy_at_fork)
        return;
    /*
     * A block from the user's allocator is released even after a reset, since a pool outlives that.
     */
    if (block->is_clone || is_alive || (block->allocator.release != NULL && !scope->unloading))
        release_block(self, block);
    cudagen_discard_block(block);
    /* A static destructor may run after CUDA's own, which has freed everything. */
    if (scope->unloading)
        failure_of(self)->status = CUDAGEN_OK;
}

cudagen_status cudagen_free_with_body(void *copy_or_clone, const cudagen_options *options)
{
    if (copy_or_clone == NULL)
        return CUDAGEN_OK;
    api_call self;
    if (cudagen_begin_call(&self, NULL, "free", options)) {
        owned_block *const block = cudagen_find_block(copy_or_clone);
        if (block != NULL && block->handle.begin == (uintptr_t)copy_or_clone)
            free_block(&self, block);
        else
            cudagen_fail(failure_of(&self), CUDAGEN_ERROR_ARGUMENT,
                         "%p is not a copy or a clone, or has been freed", copy_or_clone);
    }
    return cudagen_end_call(&self);
}
