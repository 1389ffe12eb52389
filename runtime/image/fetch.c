#include "image/fetch.h"

#include "base/workers.h"
#include "image/new_blocks.h"
#include "image/sweep.h"
#include "mark/faulty_field.h"
#include "marks/compare.h"

#include <stdlib.h>
#include <sys/mman.h>

enum { IMAGE_PAGES_IN_A_BATCH = 16, HUGE_IMAGE_BYTES = 8 << 20, HUGE_ALIGNMENT = 2 << 20 };

static traffic fetch_every_page(void *job, const page_at_hand *page)
{
    (void)job;
    (void)page;
    return TRAFFIC_FETCH;
}

static bool keep_page(void *image, const page_at_hand *page, traffic needed)
{
    (void)needed;
    memcpy((uint8_t *)image + page->offset, page->pair.image, page->image_bytes);
    return true;
}

uint8_t *cudagen_fetch_image(image_transfer *self)
{
    const layout *const placed = &self->record->placed;
    /* Filling new memory costs mostly page faults, and huge pages have fewer. */
    const bool huge = placed->image_size >= HUGE_IMAGE_BYTES;
    const size_t alignment = huge ? HUGE_ALIGNMENT : larger(placed->alignment, DEVICE_ALIGNMENT);
    const size_t bytes = round_up(larger(placed->image_size, 1), alignment);
    uint8_t *const image = aligned_alloc(alignment, bytes);
    if (image == NULL) {
        cudagen_fail_for_memory(&self->link->call.failure);
        return NULL;
    }
    if (huge)
        madvise(image, bytes, MADV_HUGEPAGE);
    begin_phase(self->link, "fetch");
    if (run_sweep((sweep){self, EVERYWHERE, placed->marks, fetch_every_page, 0, keep_page, image,
                          .afterwards = NULL}))
        return image;
    free(image);
    return NULL;
}

walk_request cudagen_walk_of_image(image_transfer *self, const uint8_t *image)
{
    walk_request request = walk_of_host(self->record);
    request.visitor = &cudagen_image_visitor;
    request.image = image;
    return request;
}

mark_set *cudagen_mark_image(image_transfer *self, const walk_request *request)
{
    begin_phase(self->link, "verify");
    mark_set *const marks = cudagen_mark(&self->link->call, request);
    if (marks == NULL)
        return NULL;
    /* The walk notices only overruns that leave the granules with room. A smaller one shows in the
     * marks, and is the cause of any error that followed. */
    const uintptr_t address =
        cudagen_first_excess(&self->link->call, marks, request->placed->marks, FLAG_HELD);
    const uintptr_t overrun =
        cudagen_first_outside_blocks(&self->link->call, request->placed, marks);
    if (overrun != 0)
        cudagen_locate_field(&self->link->call, *request,
                             (field_search){overrun, FLAG_ROOM, CUDAGEN_ERROR_DEVICE_DATA,
                                            "runs past the end of its block from cudagen_malloc"});
    else if (address != 0 && !is_reserve_address(address))
        cudagen_locate_field(&self->link->call, *request,
                             (field_search){address, FLAG_HELD, CUDAGEN_ERROR_DEVICE_DATA,
                                            "runs past the end of what was copied, on the device"});
    if (!has_failed(&self->link->call.failure))
        return marks;
    cudagen_free_mark_set(marks);
    return NULL;
}

typedef struct image_loop {
    const image_transfer *self;
    const mark_set *marks;
    size_t first_page;
    uint8_t *image;
    void (*work)(const void *job, const page_at_hand *page);
    const void *job;
} image_loop;

static void work_on_image_page(void *job, size_t index)
{
    const image_loop *const loop = job;
    index += loop->first_page;
    const page_at_hand page = cudagen_page_at_hand(
        loop->self, loop->marks, index, loop->image + loop->self->record->placed.offsets[index]);
    loop->work(loop->job, &page);
}

void cudagen_for_each_image_page(const image_transfer *self, const mark_set *marks, range window,
                                 uint8_t *image,
                                 void (*work)(const void *job, const page_at_hand *page),
                                 const void *job)
{
    const layout *const placed = &self->record->placed;
    const size_t first = cudagen_first_page_from(placed, window.begin);
    const size_t end =
        smaller(cudagen_first_page_from(placed, window.end - 1) + 1, placed->n_pages);
    cudagen_run_for_each(self->link->call.threads, end - first, IMAGE_PAGES_IN_A_BATCH,
                         work_on_image_page, &(image_loop){self, marks, first, image, work, job});
}
