/* Makes a new image: marks the host, gives each byte its place, and packs and sends the pages. */
#include "image/transfers.h"

#include "image/host_members.h"
#include "image/place.h"
#include "image/records.h"
#include "image/sweep.h"
#include "mark/speculation.h"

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
    image_transfer *const self = job;
    if (!cudagen_confirm_page(&self->link->call.failure, page->marks, &page->marked))
        return false;
    return !(cudagen_pack_page(page) & OUTCOME_LOST_POINTER) ||
           cudagen_fail(&self->link->call.failure, CUDAGEN_ERROR_HOST_CHANGED,
                        "a pointer near %p changed during the call", (void *)page->pair.host);
}

bool cudagen_lay_out_image(image_transfer *self, bool leaves_speculations)
{
    image_copy *const record = self->record;
    begin_phase(self->link, "mark");
    walk_request request = walk_of_host(record);
    request.leaves_speculations = leaves_speculations;
    record->last_marks = record->first_marks = cudagen_mark(&self->link->call, &request);
    if (record->first_marks == NULL)
        return false;
    if (record->placed.is_for_clone)
        record->first_marks->n_scratch = 0;
    begin_phase(self->link, "place");
    return cudagen_place(&self->link->call, &record->placed, record->first_marks) &&
           (record->placed.is_for_clone || cudagen_reserve_host_members(self));
}

bool cudagen_send_image(image_transfer *self, uintptr_t device)
{
    layout *const placed = &self->record->placed;
    begin_phase(self->link, "send");
    cudagen_place_on_device(placed, device);
    if (placed->size > placed->image_size &&
        !self->link->device->zero(&self->link->scope, self->link->ring->queue,
                                  device + placed->image_size, placed->size - placed->image_size))
        return false;
    if (!cudagen_send_records(self) &&
        (has_failed(&self->link->call.failure) ||
         !run_sweep((sweep){self, EVERYWHERE, placed->marks, traffic_to_device, TRAFFIC_SEND,
                            pack_new_page, self, .afterwards = NULL})))
        return false;
    cudagen_remember_host_members(self, placed->marks, EVERYWHERE);
    if (placed->has_wide_gaps)
        cudagen_poison_gaps(&self->link->call, placed);
    return true;
}
