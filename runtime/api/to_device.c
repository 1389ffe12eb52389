/* Makes a copy, and frees one. */
#include "api/entry.h"
#include "base/sanitizer.h"
#include "image/host_members.h"
#include "image/place.h"
#include "image/sweep.h"
#include "mark/speculation.h"

#include <stdlib.h>

static bool allocate_from_user(transfer *self, copy *record)
{
    record->block = (uintptr_t)record->allocator.allocate(
        record->allocator.context, record->block_bytes, record->block_alignment,
        cudagen_stream_or_legacy(self));
    if (record->block == 0)
        return cudagen_fail(&self->call.failure, CUDAGEN_ERROR_NO_MEMORY,
                            "the allocator has no block of %zu bytes", record->block_bytes);
    if (record->block % record->block_alignment != 0)
        return cudagen_fail(&self->call.failure, CUDAGEN_ERROR_ARGUMENT,
                            "the allocator's block at %p is not aligned to %zu",
                            (void *)record->block, record->block_alignment);
    return cudagen_await_stream(self);
}

bool cudagen_allocate_block(transfer *self, copy *record, size_t size, size_t alignment)
{
    record->size = size;
    /* An empty copy needs an address of its own too. */
    record->block_bytes = larger(size, GRANULE);
    record->block_alignment = alignment;
    record->allocator = self->options.allocator;
    if (record->allocator.allocate != NULL)
        return allocate_from_user(self, record);
    const size_t slack = larger(alignment, DEVICE_ALIGNMENT) - DEVICE_ALIGNMENT;
    return self->device->allocate(&self->scope, &record->block, record->block_bytes + slack);
}

static bool allocate_image(transfer *self, copy *record)
{
    layout *const placed = &record->placed;
    if (!cudagen_allocate_block(self, record, placed->size, placed->alignment))
        return false;
    cudagen_place_on_device(placed, round_up(record->block, placed->alignment));

    const roots *const start = &record->start;
    record->handle.begin =
        placed->device + (start->count > 0 ? offset_of_host(placed, start->host) : 0);
    record->handle.end = record->handle.begin + larger(start->count * start->type->size, 1);
    return true;
}

static void release_block(transfer *self, const copy *record)
{
    if (record->placed.has_wide_gaps)
        cudagen_unpoison(record->block, record->block_bytes);
    if (record->allocator.release != NULL)
        record->allocator.release(record->allocator.context, (void *)record->block,
                                  record->block_bytes, record->block_alignment,
                                  cudagen_stream_or_legacy(self));
    else
        self->device->release(&self->scope, record->block);
}

static traffic traffic_to_device(void *job, const page_at_hand *page)
{
    (void)job;
    return page->marked.some & FLAG(SEND) || cudagen_has_scratch_pointers(page, EVERYWHERE)
               ? TRAFFIC_SEND
               : TRAFFIC_ZERO;
}

static bool pack_new_page(void *job, const page_at_hand *page, traffic needed)
{
    (void)needed;
    transfer *const self = job;
    if (cudagen_page_misses(page->marks, &page->marked))
        return false;
    return !(cudagen_pack_page(page) & OUTCOME_LOST_POINTER) ||
           cudagen_fail(&self->call.failure, CUDAGEN_ERROR_HOST_CHANGED,
                        "a pointer near %p changed during the call", (void *)page->pair.host);
}

bool cudagen_send_image(transfer *self)
{
    return run_sweep((sweep){self, EVERYWHERE, self->record->last_marks, traffic_to_device,
                             TRAFFIC_SEND, pack_new_page, self, NULL});
}

/* Fails without an error if an speculation of the walk turns out to be wrong. */
static bool fill_copy(transfer *self, copy *record)
{
    layout *const placed = &record->placed;
    begin_phase(self, "mark");
    walk_request request = walk_of_host(record);
    /* A user's allocator is asked only once. */
    request.leaves_speculations = self->options.allocator.allocate == NULL;
    record->last_marks = record->first_marks = cudagen_mark(&self->call, &request);
    if (record->last_marks == NULL)
        return false;
    begin_phase(self, "place");
    placed->has_wide_gaps = self->device == &cudagen_host_device && cudagen_has_address_sanitizer();
    if (!cudagen_place(&self->call, placed, record->first_marks) ||
        !cudagen_reserve_host_members(self))
        return false;
    begin_phase(self, "allocate");
    if (!allocate_image(self, record))
        return false;

    begin_phase(self, "send");
    if (placed->size > placed->image_size &&
        !self->device->zero(&self->scope, self->ring->queue, placed->device + placed->image_size,
                            placed->size - placed->image_size))
        return false;
    if (!cudagen_send_image(self))
        return false;
    cudagen_remember_host_members(self, record->last_marks, EVERYWHERE);
    if (placed->has_wide_gaps)
        cudagen_poison_gaps(&self->call, placed);
    return true;
}

static bool fill_copy_with_strays(transfer *self, copy *record)
{
    record->kinds.has_missed = true;
    return fill_copy(self, record);
}

uintptr_t cudagen_make_copy(transfer *self, roots start, bool (*fill)(transfer *self, copy *record))
{
    copy *const record = cudagen_new_copy(start);
    if (record == NULL)
        return cudagen_fail_for_memory(&self->call.failure);
    self->record = record;
    record->device = self->device;
    record->ordinal = self->scope.ordinal;
    record->generation = self->scope.generation;
    if (fill(self, record) &&
        (cudagen_register_copy(record) || cudagen_fail_for_memory(&self->call.failure)))
        return record->handle.begin;

    if (record->block != 0) {
        self->device->drain(&self->scope, self->ring->queue);
        release_block(self, record);
    }
    cudagen_discard_copy(record);
    return 0;
}

cudagen_status cudagen_to_device_body(const cudagen_type *type, void *result, const void *host,
                                      size_t count, const void *arguments,
                                      const cudagen_options *options)
{
    transfer self;
    uintptr_t device = 0;
    if (cudagen_begin_call(&self, type, "to_device", options) &&
        (result != NULL ||
         cudagen_refuse_argument(&self, "the place for the device pointer is NULL")) &&
        (host != NULL || count == 0 ||
         cudagen_refuse_argument(&self, "the host pointer is NULL")) &&
        cudagen_enter_default_device(&self)) {
        const roots start = {type, (uintptr_t)host, count, arguments};
        device = cudagen_make_copy(&self, start, fill_copy);
        /* The wait is for the first block's release. */
        if (device == 0 && !has_failed(&self.call.failure) && cudagen_await_stream(&self))
            device = cudagen_make_copy(&self, start, fill_copy_with_strays);
    }
    if (result != NULL)
        store_pointer((uintptr_t)result, device);
    return cudagen_end_call(&self);
}

/* A copy that cannot be freed now, as during a capture, stays valid. */
static void free_copy(transfer *self, copy *record)
{
    const bool is_alive = record->device != NULL && cudagen_enter_device_of(self, record) &&
                          self->scope.generation == record->generation;
    if (is_alive && self->options.stream == NULL)
        self->device->synchronize(&self->scope);
    if (self->call.failure.status == CUDAGEN_ERROR_ARGUMENT)
        return;
    /* Before the memory goes, since another thread's next copy may get the same address. */
    cudagen_unregister_copy(record);
    if (record->was_busy_at_fork)
        return;
    if (record->device == NULL && record->allocator.release == NULL) {
        free((void *)record->block);
    } else if (is_alive || (record->allocator.release != NULL && !self->scope.unloading)) {
        /* A clone may have a way of release too, and a pool's blocks outlive a reset. */
        release_block(self, record);
    }
    cudagen_discard_copy(record);
    /* A static destructor may run after CUDA's own, which has freed everything. */
    if (self->scope.unloading)
        self->call.failure.status = CUDAGEN_OK;
}

cudagen_status cudagen_free_with_body(void *copy_or_clone, const cudagen_options *options)
{
    if (copy_or_clone == NULL)
        return CUDAGEN_OK;
    transfer self;
    if (cudagen_begin_call(&self, NULL, "free", options)) {
        copy *const record = cudagen_find_copy(copy_or_clone);
        if (record != NULL && record->handle.begin == (uintptr_t)copy_or_clone)
            free_copy(&self, record);
        else
            cudagen_fail(&self.call.failure, CUDAGEN_ERROR_ARGUMENT,
                         "%p is not a copy or a clone, or has been freed", copy_or_clone);
    }
    return cudagen_end_call(&self);
}
