#include "image/sweep.h"

#include "image/device_code.h"
#include "image/reserve_pages.h"

static page_at_hand readable_page(const sweep *plan, size_t index, uint8_t *image,
                                  page_buffer *buffer)
{
    const page_at_hand page = cudagen_page_at_hand(plan->self, plan->marks, index, image);
    return cudagen_with_travelling_bytes(&page, buffer, plan->window);
}

static traffic traffic_of_page(void *job, size_t index)
{
    const sweep *const plan = job;
    const page_at_hand page = cudagen_page_at_hand(plan->self, plan->marks, index, NULL);
    return plan->traffic_of(plan->job, &page);
}

static bool work_on_page(void *job, size_t index, uint8_t *image, traffic needed)
{
    const sweep *const plan = job;
    page_buffer buffer;
    const page_at_hand page = readable_page(plan, index, image, &buffer);
    return plan->work(plan->job, &page, needed);
}

static void revisit_page(void *job, size_t index, uint8_t *image)
{
    const sweep *const plan = job;
    page_buffer buffer;
    const page_at_hand page = readable_page(plan, index, image, &buffer);
    plan->afterwards(plan->job, &page);
}

pipeline *cudagen_start_sweep(sweep *plan)
{
    if (!cudagen_load_device_code(plan->self))
        return NULL;
    const layout *const placed = &plan->self->record->placed;
    pipeline_plan pages = {.device = placed->device,
                           .offsets = placed->offsets,
                           .end_part = placed->n_pages,
                           .clip = {0, placed->image_size},
                           .traffic_of = traffic_of_page,
                           .filler = plan->filler,
                           .work = work_on_page,
                           .job = plan,
                           .afterwards = plan->afterwards != NULL ? revisit_page : NULL};
    if (plan->kernel != NULL) {
        pages.kernel = plan->kernel;
        pages.offsets = plan->self->record->help.record_offsets;
        pages.clip.end = pages.offsets[placed->n_pages];
    }
    const range window = plan->window;
    if (window.begin != 0) {
        pages.first_part = cudagen_first_page_from(placed, window.begin);
        pages.end_part = cudagen_first_page_from(placed, window.end - 1) + 1;
        pages.clip.begin = offset_of_host(placed, window.begin);
        pages.clip.end = pages.clip.begin + (window.end - window.begin);
    }
    return cudagen_start_pipeline(plan->self->link, pages);
}
