/* A clone is the image itself, with its pointers moved to where it lies on the host. */
#include "base/byte_mask.h"
#include "image/fetch.h"
#include "image/new_blocks.h"
#include "image/records.h"
#include "image/transfers.h"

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
                                : code_for_host(page->placed->code_words, pointer));
    }
}

static void clear_scratch_pointers(uint8_t *image, const layout *placed, const mark_set *marks)
{
    for (size_t i = 0; i < marks->n_scratch; i++)
        store_pointer((uintptr_t)image + offset_of_host(placed, marks->scratch[i].slot), 0);
}

static bool relocate(image_transfer *self, uint8_t *image)
{
    const layout *const placed = &self->record->placed;
    const walk_request request = cudagen_walk_of_image(self, image);
    mark_set *const marks = !self->record->kinds.reads_globals && cudagen_image_keeps_shape(self)
                                ? self->record->first_marks
                                : cudagen_mark_image(self, &request);
    if (marks == NULL)
        return false;
    begin_phase(self->link, "relocate");
    cudagen_for_each_image_page(self, marks, EVERYWHERE, image, relocate_page, image);
    clear_scratch_pointers(image, placed, placed->marks);
    clear_scratch_pointers(image, placed, marks);
    cudagen_drop_marks(self->record, marks);
    return true;
}

static uint8_t *clone_covered_image(image_transfer *self)
{
    uint8_t *const image = cudagen_fetch_image(self);
    if (image != NULL && relocate(self, image))
        return image;
    free(image);
    return NULL;
}

uint8_t *cudagen_clone_image(image_transfer *self, size_t *bytes)
{
    uint8_t *const image = cudagen_cover_new_blocks(self) ? clone_covered_image(self) : NULL;
    *bytes = self->record->placed.image_size;
    cudagen_cover_adopted_blocks(&self->record->placed);
    return image;
}
