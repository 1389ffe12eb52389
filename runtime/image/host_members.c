#include "image/host_members.h"

#include "base/byte_mask.h"
#include "image/fetch.h"
#include "image/reserve_pages.h"

#include <stdlib.h>

bool cudagen_reserve_host_members(image_transfer *self)
{
    image_copy *const record = self->record;
    if (!(record->kinds.flags_in_use & FLAG(HOST_MEMBER)) || record->host_members != NULL)
        return true;
    /* The block is laid out as the image is. Pages of it that are never written cost no memory. */
    record->host_members = calloc(1, end_of_reserve(&record->placed.reserve));
    return record->host_members != NULL || cudagen_fail_for_memory(&self->link->call.failure);
}

void cudagen_remember_stored(const image_copy *record, const page_at_hand *page,
                             const byte_mask *written)
{
    if (!(page->marked.some & FLAG(HOST_MEMBER)))
        return;
    byte_mask members;
    cudagen_render(&members, &page->marked, FLAG_HOST_MEMBER);
    mask_keep(&members, written);
    page->simd->merge(
        (page_pair){page->pair.host, page->pair.cells, record->host_members + page->offset},
        &members);
}

typedef struct copied_window {
    const image_copy *record;
    range window;
} copied_window;

static void remember_page(const void *job, const page_at_hand *page)
{
    const copied_window *const copied = job;
    byte_mask inside;
    mask_of_window(&inside, page->marked.address, copied->window);
    page_buffer buffer;
    const page_at_hand readable = cudagen_with_travelling_bytes(page, &buffer, copied->window);
    cudagen_remember_stored(copied->record, &readable, &inside);
}

void cudagen_remember_host_members(const image_transfer *self, const mark_set *marks, range window)
{
    if (self->record->host_members != NULL)
        cudagen_for_each_image_page(self, marks, window, self->record->host_members, remember_page,
                                    &(copied_window){self->record, window});
}

bool cudagen_has_same_host_members(const page_at_hand *page, const byte_mask *bytes)
{
    if (!(page->marked.some & FLAG(HOST_MEMBER)))
        return true;
    byte_mask members;
    cudagen_render(&members, &page->marked, FLAG_HOST_MEMBER);
    mask_keep(&members, bytes);
    return page->simd->merge(page->pair, &members) == 0;
}

uintptr_t cudagen_find_host_changes(const image_copy *record, const page_at_hand *page,
                                    byte_mask *members)
{
    byte_mask by_host = {{0}}, by_kernel = {{0}}, differing = {{0}};
    FOR_EACH_BYTE(position, members)
    {
        const size_t offset = offset_in_page(page->pair.cells, position);
        const uint8_t host = *(const uint8_t *)(page->pair.host + position);
        const uint8_t last = record->host_members[page->offset + offset];
        const uint64_t word = UINT64_C(0xff) << position % 64 / 8 * 8;
        by_host.words[position / 64] |= host != last ? word : 0;
        by_kernel.words[position / 64] |= page->pair.image[offset] != last ? word : 0;
        differing.words[position / 64] |= page->pair.image[offset] != host ? word : 0;
    }
    mask_keep(members, &by_host);
    mask_keep(members, &differing);
    mask_keep(&by_kernel, members);
    return first_address_in(&by_kernel, page->marked.address);
}
