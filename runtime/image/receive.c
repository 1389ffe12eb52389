/*
 * Brings a copy back in place: all of it, or one range. Nothing is stored until every pointer,
 * count and tag of the device has been compared with the host's. If they are equal, only data has
 * to move. Otherwise reshape.c takes over.
 */
#include "image/fetch.h"
#include "image/host_members.h"
#include "image/records.h"
#include "image/remark.h"
#include "image/reshape.h"
#include "image/sweep.h"
#include "image/transfers.h"
#include "image/window.h"
#include "mark/faulty_field.h"
#include "marks/compare.h"

#include <stdlib.h>

/* The host no longer has the link, but the device probably has, and so can name the field. */
static bool locate_lost_field(image_transfer *self, uintptr_t address)
{
    const field_search search = {
        address, FLAG_HELD, CUDAGEN_ERROR_HOST_CHANGED,
        "has changed on the host, and no longer reaches memory that it did at "
        "the last transfer; nothing was written"};
    uint8_t *const image = cudagen_fetch_image(self);
    if (image != NULL)
        cudagen_locate_field(&self->link->call, cudagen_walk_of_image(self, image), search);
    free(image);
    return false;
}

static bool reaches_same_memory(image_transfer *self, const mark_set *marks)
{
    image_copy *const record = self->record;
    const uintptr_t gained =
        cudagen_first_excess(&self->link->call, marks, record->last_marks, FLAG_HELD);
    if (gained != 0)
        return cudagen_locate_field(
            &self->link->call, walk_of_host(record),
            (field_search){gained, FLAG_HELD, CUDAGEN_ERROR_HOST_CHANGED,
                           "has changed on the host, and reaches memory that it did "
                           "not at the last transfer; nothing was written"});
    const uintptr_t lost =
        cudagen_first_excess(&self->link->call, record->last_marks, marks, FLAG_HELD);
    return lost == 0 || locate_lost_field(self, lost);
}

/* What the host reaches now: the copy's last marks if they still hold. NULL on failure. */
static mark_set *mark_for_return(image_transfer *self)
{
    image_copy *const record = self->record;
    mark_set *const marks = cudagen_mark_again(self);
    if (marks == NULL || marks == record->last_marks)
        return marks;
    begin_phase(self->link, "compare");
    const likeness found = cudagen_compare_marks(&self->link->call, marks, record->last_marks);
    if (found == OTHER_FLAGS && reaches_same_memory(self, marks))
        return marks;
    /* Keep the new marks, so that the next comparison finds the same bits, which is quicker. */
    if (found == SAME_FLAGS)
        cudagen_set_last_marks(record, marks);
    cudagen_drop_marks(record, marks);
    return found != OTHER_FLAGS ? record->last_marks : NULL;
}

#define COMPARED_FLAGS (FLAG(SHAPE) | FLAG(HOST_MEMBER))

static traffic fetch_what_returns(void *job, const page_at_hand *page)
{
    (void)job;
    return page->marked.some & FLAG(BACK) ? TRAFFIC_FETCH : 0;
}

static traffic fetch_shape(void *job, const page_at_hand *page)
{
    return page->marked.some & COMPARED_FLAGS ? fetch_what_returns(job, page) : 0;
}

static traffic fetch_data(void *job, const page_at_hand *page)
{
    (void)job;
    return page->marked.returns_data ? TRAFFIC_FETCH : 0;
}

static bool compare_page(void *window, const page_at_hand *page, traffic needed)
{
    (void)needed;
    if (!(page->marked.some & COMPARED_FLAGS))
        return true;
    byte_mask back;
    cudagen_render(&back, &page->marked, FLAG_BACK);
    mask_clip(&back, page->marked.address, *(const range *)window);
    return cudagen_has_same_shape(page, &back) && cudagen_has_same_host_members(page, &back);
}

static void store_page_data(void *window, const page_at_hand *page)
{
    cudagen_store_data(page, *(const range *)window);
}

static bool store_fetched_data(void *window, const page_at_hand *page, traffic needed)
{
    (void)needed;
    store_page_data(window, page);
    return true;
}

/*
 * Plans the sweep that compares shapes. If the window fits in the staging buffers, its data waits
 * there for the result. Anything larger is fetched in two sweeps, the shape first.
 */
static sweep plan_comparison(image_transfer *self, range *window)
{
    const size_t bytes = smaller(self->record->placed.image_size, window->end - window->begin);
    const bool is_resident = bytes <= cudagen_resident_bytes(self->link);
    return (sweep){.self = self,
                   .window = *window,
                   .marks = self->record->last_marks,
                   .traffic_of = is_resident ? fetch_what_returns : fetch_shape,
                   .filler = TRAFFIC_FETCH,
                   .work = compare_page,
                   .job = window,
                   .afterwards = is_resident ? store_page_data : NULL};
}

/* Finishes a return whose shapes were equal: fetches and stores the data, unless that is done. */
static void return_data(sweep plan)
{
    plan.traffic_of = fetch_data;
    plan.work = store_fetched_data;
    if (plan.afterwards != NULL || run_sweep(plan))
        cudagen_remember_host_members(plan.self, plan.marks, plan.window);
}

/* Goes on to reshape.c. Takes over the marks, which may be NULL after a failure. */
static void return_slowly(image_transfer *self, mark_set *marks, range window)
{
    const bool borrowed = marks == self->record->last_marks;
    self->record->help.host_has_matched = false;
    if (!has_failed(&self->link->call.failure))
        cudagen_return_reshaped(self, marks, window);
    if (!borrowed)
        cudagen_free_mark_set(marks);
}

/* The first pages are fetched while the host is walked. */
void cudagen_return_image(image_transfer *self)
{
    if (cudagen_return_data(self) || has_failed(&self->link->call.failure))
        return;
    range window = EVERYWHERE;
    begin_phase(self->link, "plan");
    sweep plan = plan_comparison(self, &window);
    pipeline *const started = cudagen_start_sweep(&plan);
    if (started == NULL)
        return;
    mark_set *const marks = mark_for_return(self);
    plan.marks = self->record->last_marks;
    begin_phase(self->link, "receive");
    if (cudagen_finish_pipeline(started, marks == self->record->last_marks))
        return_data(plan);
    else
        return_slowly(self, marks, window);
}

void cudagen_pull_window(image_transfer *self, range window)
{
    self->record->help.host_has_matched &= self->shape_unchanged;
    const window_summary summary = cudagen_summarize_window(self, self->record->last_marks, window);
    if (!cudagen_check_window(self, self->record->last_marks, window, summary))
        return;
    if (!(summary.flags & FLAG(BACK))) {
        cudagen_refuse_argument(&self->link->call.failure,
                                "nothing in the range returns: it is @in, @host, or capacity "
                                "beyond its @used count (pull the count first)");
        return;
    }
    begin_phase(self->link, "receive");
    const sweep plan = plan_comparison(self, &window);
    if (run_sweep(plan))
        return_data(plan);
    else if (!has_failed(&self->link->call.failure))
        return_slowly(self, mark_for_return(self), window);
}
