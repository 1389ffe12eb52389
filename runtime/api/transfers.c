/* The public calls of the layout with pointers. Each checks its arguments, and leaves the work to
 * image/. */
#include "api/transfers.h"

#include "api/blocks.h"
#include "api/entry.h"
#include "base/sanitizer.h"
#include "image/tables.h"
#include "image/transfers.h"

#include <stdlib.h>

bool cudagen_fill_image(api_call *self, device_copy *record, bool speculates)
{
    if ((record->image = cudagen_new_image_copy(record->start)) == NULL)
        return cudagen_fail_for_memory(failure_of(self));
    image_transfer job = image_of(self, record);
    layout *const placed = &record->image->placed;
    record->image->kinds.has_missed = !speculates;
    placed->reserve.capacity = self->options.reserve;
    placed->has_wide_gaps = record->device == &cudagen_host_device &&
                            cudagen_has_address_sanitizer() &&
                            self->link.kernel_use != KERNEL_ALWAYS;
    /* A user's allocator must be asked only once, so with one, speculations are checked before
     * that. */
    if (!cudagen_lay_out_image(&job, self->options.allocator.allocate == NULL))
        return false;
    const size_t table_bytes = cudagen_size_of_tables(&job);
    record->image->help.has_room = table_bytes > 0;
    if (!cudagen_allocate_block(self, &record->block, placed->size + table_bytes,
                                placed->alignment))
        return false;
    record->block.size = placed->size;
    const uintptr_t device = round_up(record->block.address, placed->alignment);
    record->block.handle = handle_of_roots(device + offset_of_roots(record->image), record->start);
    return cudagen_send_image(&job, device);
}

cudagen_status cudagen_to_device_body(const cudagen_type *type, void *result, const void *host,
                                      size_t count, const void *arguments,
                                      const cudagen_options *options)
{
    api_call self;
    const device_copy *made = NULL;
    if (cudagen_begin_call(&self, type, "to_device", options) &&
        require(&self, result != NULL, "the place for the device pointer is NULL"))
        made = cudagen_make_copy(&self, (roots){type, (uintptr_t)host, count, arguments}, true,
                                 cudagen_fill_image);
    if (result != NULL)
        store_pointer((uintptr_t)result, made != NULL ? made->block.handle.begin : 0);
    return cudagen_end_call(&self);
}

static cudagen_status move_all(const char *function, void (*move)(image_transfer *self),
                               const cudagen_type *type, const void *device, const void *host,
                               const cudagen_options *options)
{
    api_call self;
    if (cudagen_begin_call(&self, type, function, options) &&
        require(&self,
                cudagen_find_block(device) != NULL || copy_in(cudagen_find_block(host)) == NULL,
                "the host and device pointers are swapped; the destination comes first") &&
        cudagen_open_copy(&self, type, NULL, device) && cudagen_check_host(&self, host)) {
        image_transfer job = image_of(&self, self.record);
        move(&job);
    }
    return cudagen_end_call(&self);
}

cudagen_status cudagen_from_device_body(const cudagen_type *type, void *host, const void *device,
                                        const cudagen_options *options)
{
    return move_all("from_device", cudagen_return_image, type, device, host, options);
}

cudagen_status cudagen_update_device_body(const cudagen_type *type, void *device, const void *host,
                                          const cudagen_options *options)
{
    return move_all("update_device", cudagen_update_image, type, device, host, options);
}

static cudagen_status move_window(const char *function,
                                  void (*move)(image_transfer *self, range window),
                                  const void *device, const void *host, size_t bytes,
                                  const cudagen_options *options)
{
    api_call self;

    if (cudagen_begin_call(&self, NULL, function, options) &&
        cudagen_open_copy(&self, NULL, NULL, device) && bytes > 0) {
        image_transfer job = image_of(&self, self.record);
        const uintptr_t begin =
            cudagen_address_in_marks(&job.record->placed, (uintptr_t)host, false);
        if (begin != 0 && begin + bytes > begin && !is_reserve_address((uintptr_t)host))
            move(&job, (range){begin, begin + bytes});
        else
            cudagen_fail(failure_of(&self), CUDAGEN_ERROR_ARGUMENT,
                         "%zu bytes at %p cannot be in the copy", bytes, host);
    }
    return cudagen_end_call(&self);
}

cudagen_status cudagen_push_with_body(void *device, const void *host_address, size_t bytes,
                                      const cudagen_options *options)
{
    return move_window("push", cudagen_push_window, device, host_address, bytes, options);
}

cudagen_status cudagen_pull_with_body(const void *device, void *host_address, size_t bytes,
                                      const cudagen_options *options)
{
    return move_window("pull", cudagen_pull_window, device, host_address, bytes, options);
}

/* Returns the clone's first root, or 0. */
static uintptr_t make_clone(api_call *self)
{
    image_transfer job = image_of(self, self->record);
    size_t bytes;
    uint8_t *const image = cudagen_clone_image(&job, &bytes);
    if (image == NULL)
        return 0;
    const range handle =
        handle_of_roots((uintptr_t)image + offset_of_roots(job.record), job.record->start);
    if (cudagen_register_clone((owned_block){handle, bytes, .address = (uintptr_t)image}) != NULL)
        return handle.begin;
    free(image);
    return cudagen_fail_for_memory(failure_of(self));
}

cudagen_status cudagen_clone_from_device_body(const cudagen_type *type, void *result,
                                              const void *device, const cudagen_options *options)
{
    api_call self;
    uintptr_t clone = 0;
    if (cudagen_begin_call(&self, type, "clone_from_device", options) &&
        require(&self, result != NULL, "the place for the host pointer is NULL") &&
        cudagen_open_copy(&self, type, NULL, device))
        clone = make_clone(&self);
    if (result != NULL)
        store_pointer((uintptr_t)result, clone);
    return cudagen_end_call(&self);
}

static void fetch_view(api_call *self, void *view, uintptr_t device)
{
    const roots *const start = &self->record->start;
    if (start->count == 0 || (device - self->record->block.handle.begin) % start->type->size != 0) {
        cudagen_fail(failure_of(self), CUDAGEN_ERROR_ARGUMENT,
                     "%p is not one of the copy's %zu roots", (void *)device, start->count);
        return;
    }
    if ((uintptr_t)view - start->host < start->count * start->type->size) {
        cudagen_refuse_argument(failure_of(self),
                                "the view would overwrite the host's own roots with device "
                                "pointers; pass a separate struct");
        return;
    }
    begin_phase(&self->link, "fetch");
    cudagen_download_now(&self->link, view, device, start->type->size);
}

cudagen_status cudagen_device_view_body(const cudagen_type *type, void *view, const void *device,
                                        const cudagen_options *options)
{
    api_call self;
    if (cudagen_begin_call(&self, type, "device_view", options) &&
        (view != NULL ||
         cudagen_refuse_argument(failure_of(&self), "the place for the view is NULL")) &&
        cudagen_open_copy_around(&self, type, NULL, device))
        fetch_view(&self, view, (uintptr_t)device);
    return cudagen_end_call(&self);
}
