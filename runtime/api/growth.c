/* The public calls for structures that grow: the heap of a copy, and T_resend. */
#include "api/blocks.h"
#include "api/entry.h"
#include "api/transfers.h"
#include "base/sanitizer.h"
#include "image/carry.h"
#include "image/new_blocks.h"
#include "image/transfers.h"

cudagen_heap cudagen_heap_of(const void *device)
{
    const device_copy *const record = copy_in(cudagen_find_block(device));
    if (record == NULL || record->image == NULL || record->image->placed.reserve.capacity == 0)
        return (cudagen_heap){NULL, 0, NULL};
    return cudagen_heap_in(&record->image->placed);
}

void cudagen_unpoison_block(void *block, size_t bytes)
{
    if (cudagen_has_address_sanitizer())
        cudagen_unpoison((uintptr_t)block, bytes);
}

cudagen_status cudagen_heap_usage_with_body(const void *device, cudagen_usage *usage,
                                            const cudagen_options *options)
{
    api_call self;
    if (usage != NULL)
        *usage = (cudagen_usage){0, 0, 0};
    if (cudagen_begin_call(&self, NULL, "heap_usage", options) &&
        require(&self, usage != NULL, "the place for the usage is NULL") &&
        cudagen_open_copy(&self, NULL, NULL, device)) {
        image_transfer job = image_of(&self, self.record);
        cudagen_read_usage(&job, usage);
    }
    return cudagen_end_call(&self);
}

/* False, without a failure, if the host needs a new copy. */
static bool resend_in_place(api_call *self, uintptr_t host)
{
    const device_copy *const record = self->record;
    if ((host != record->start.host && record->start.count > 0) ||
        self->options.reserve != record->made_with.reserve)
        return false;
    image_transfer job = image_of(self, record);
    job.expects_misfit = true;
    cudagen_update_image(&job);
    cudagen_status misfit = CUDAGEN_ERROR_HOST_CHANGED;
    return !atomic_compare_exchange_strong(&failure_of(self)->status, &misfit, CUDAGEN_OK);
}

static bool fill_successor(api_call *self, device_copy *record, bool speculates)
{
    if (!cudagen_fill_image(self, record, speculates))
        return false;
    image_transfer job = image_of(self, record);
    return cudagen_carry_over(&job, self->record->image);
}

static void resend_anew(api_call *self, uintptr_t result, uintptr_t host)
{
    roots start = self->record->start;
    start.host = host;
    self->options.allocator = self->record->made_with.allocator;
    const device_copy *const made = cudagen_make_copy(self, start, true, fill_successor);
    if (made == NULL)
        return;
    store_pointer(result, made->block.handle.begin);
    cudagen_free_open_copy(self);
}

cudagen_status cudagen_resend_body(const cudagen_type *type, void *result, const void *host,
                                   const cudagen_options *options)
{
    api_call self;
    if (cudagen_begin_call(&self, type, "resend", options) &&
        require(&self, result != NULL, "the place of the device pointer is NULL") &&
        cudagen_open_copy(&self, type, NULL, (const void *)load_pointer((uintptr_t)result)) &&
        !resend_in_place(&self, (uintptr_t)host))
        resend_anew(&self, (uintptr_t)result, (uintptr_t)host);
    return cudagen_end_call(&self);
}
