/* A clone is the image itself, with its pointers moved to where it lies on the host. */
#include "api/entry.h"
#include "base/byte_mask.h"
#include "image/fetch.h"

#include <stdlib.h>

static void relocate_page(const void *image, const page_at_hand *page)
{
    if (!(page->marked.some & START_FLAGS))
        return;
    const uintptr_t distance = (uintptr_t)image - page->placed->device;
    byte_mask slots;
    cudagen_render(&slots, &page->marked, FLAG_POINTER);
    FOR_EACH_BYTE(position, &slots)
    {
        const uintptr_t slot =
            (uintptr_t)page->pair.image + offset_in_page(page->pair.cells, position);
        const uintptr_t pointer = load_pointer(slot);
        store_pointer(slot, pointer - page->placed->device < page->placed->image_size
                                ? pointer + distance
                                : 0);
    }
}

static void clear_scratch_pointers(uint8_t *image, const layout *placed, const mark_set *marks)
{
    for (size_t i = 0; i < marks->n_scratch; i++)
        store_pointer((uintptr_t)image + offset_of_host(placed, marks->scratch[i].slot), 0);
}

static bool relocate(transfer *self, uint8_t *image)
{
    const layout *const placed = &self->record->placed;
    const walk_request request = cudagen_walk_of_image(self, image);
    mark_set *const marks = cudagen_mark_image(self, &request);
    if (marks == NULL)
        return false;
    begin_phase(self, "relocate");
    cudagen_for_each_image_page(self, marks, EVERYWHERE, image, relocate_page, image);
    clear_scratch_pointers(image, placed, placed->marks);
    clear_scratch_pointers(image, placed, marks);
    cudagen_free_mark_set(marks);
    return true;
}

static uintptr_t register_clone(transfer *self, uintptr_t block)
{
    const copy *const original = self->record;
    const uintptr_t distance = block - original->placed.device;
    copy *const record = cudagen_new_copy((roots){.type = original->start.type});
    if (record != NULL) {
        record->handle =
            (range){original->handle.begin + distance, original->handle.end + distance};
        record->block = block;
        record->size = original->placed.image_size;
        if (cudagen_register_copy(record))
            return record->handle.begin;
    }
    cudagen_discard_copy(record);
    return cudagen_fail_for_memory(&self->call.failure);
}

cudagen_status cudagen_clone_from_device_body(const cudagen_type *type, void *result,
                                              const void *device, const cudagen_options *options)
{
    transfer self;
    uintptr_t clone = 0;
    if (cudagen_begin_call(&self, type, "clone_from_device", options) &&
        (result != NULL ||
         cudagen_refuse_argument(&self, "the place for the host pointer is NULL")) &&
        cudagen_open_copy(&self, type, device)) {
        uint8_t *const image = cudagen_fetch_image(&self);
        if (image != NULL && relocate(&self, image))
            clone = register_clone(&self, (uintptr_t)image);
        if (clone == 0)
            free(image);
    }
    if (result != NULL)
        store_pointer((uintptr_t)result, clone);
    return cudagen_end_call(&self);
}
