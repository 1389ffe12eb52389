/* Brings a copy back in place: all of it, or one range. */
#include "compare.h"
#include "image.h"
#include "reshape.h"
#include "sweep.h"
#include "window.h"

#include <stdlib.h>

/* The host no longer has the link, but the device probably has, and so can name the field. */
static bool blame_loss(transfer *self, uintptr_t address)
{
    const tripwire wire = {address, PLANE_HELD, CUDAGEN_ERROR_HOST_CHANGED,
                           "has changed on the host, and no longer reaches memory that it did at "
                           "the last transfer; nothing was written"};
    uint8_t *const image = cudagen_fetch_image(self);
    if (image != NULL)
        cudagen_blame(&self->call, cudagen_walk_of_image(self, image, NULL), wire);
    free(image);
    return false;
}

static bool reaches_same_memory(transfer *self, const shadow *marks)
{
    copy *const record = self->record;
    const uintptr_t gained = cudagen_first_excess(&self->call, marks, record->reach, PLANE_HELD);
    if (gained != 0)
        return cudagen_blame(&self->call, walk_of_host(record),
                             (tripwire){gained, PLANE_HELD, CUDAGEN_ERROR_HOST_CHANGED,
                                        "has changed on the host, and reaches memory that it did "
                                        "not at the last transfer; nothing was written"});
    const uintptr_t lost = cudagen_first_excess(&self->call, record->reach, marks, PLANE_HELD);
    return lost == 0 || blame_loss(self, lost);
}

/* What the host reaches now: the copy's own record if that still holds. NULL on failure. */
static shadow *mark_for_return(transfer *self)
{
    copy *const record = self->record;
    shadow *const marks = cudagen_mark_again(self);
    if (marks == NULL || marks == record->reach)
        return marks;
    begin_phase(self, "compare");
    const likeness found = cudagen_compare_reach(&self->call, marks, record->reach);
    if (found == OTHER_PLANES && reaches_same_memory(self, marks))
        return marks;
    /* The next comparison is then the quick one. */
    if (found == SAME_PLANES)
        cudagen_set_reach(record, marks);
    cudagen_drop_marks(record, marks);
    return found != OTHER_PLANES ? record->reach : NULL;
}

static traffic traffic_for_return(void *job, const page_at_hand *page)
{
    (void)job;
    return page->marked.some & IN_PLANE(BACK) ? TRAFFIC_FETCH : 0;
}

static bool unpack_in_window(void *window, const page_at_hand *page, traffic needed)
{
    (void)needed;
    return cudagen_unpack_page(page, *(const range *)window);
}

static sweep plan_return(transfer *self, range *window)
{
    return (sweep){
        self,  *window, self->record->reach, traffic_for_return, TRAFFIC_FETCH, unpack_in_window,
        window};
}

/* Takes over the marks, which may be NULL after a failure. */
static void return_slowly(transfer *self, shadow *marks, range window)
{
    const bool borrowed = marks == self->record->reach;
    if (!has_failed(&self->call.failure))
        cudagen_return_reshaped(self, marks, window);
    if (!borrowed)
        cudagen_free_shadow(marks);
}

/* The link fills the slots while the host is walked. */
static void return_all(transfer *self)
{
    range window = EVERYWHERE;
    begin_phase(self, "plan");
    sweep plan = plan_return(self, &window);
    pipeline *const started = cudagen_start_sweep(&plan);
    if (started == NULL)
        return;
    shadow *const marks = mark_for_return(self);
    plan.marks = self->record->reach;
    begin_phase(self, "receive");
    if (!cudagen_finish_pipeline(started, marks == self->record->reach))
        return_slowly(self, marks, window);
}

cudagen_status cudagen_from_device(const cudagen_type *type, void *host, const void *device,
                                   const cudagen_options *options)
{
    transfer self;
    if (cudagen_begin_call(&self, type, "from_device", options) &&
        cudagen_open_pair(&self, type, device, host))
        return_all(&self);
    return cudagen_end_call(&self);
}

static void pull_window(transfer *self, range window)
{
    const window_survey survey = cudagen_survey_window(self, self->record->reach, window);
    if (!cudagen_check_window(self, self->record->reach, window, survey))
        return;
    if (!(survey.planes & IN_PLANE(BACK))) {
        cudagen_refuse_argument(self, "nothing in the range returns: it is @in, @host, or capacity "
                                      "beyond its @used count (pull the count first)");
        return;
    }
    begin_phase(self, "receive");
    if (!run_sweep(plan_return(self, &window)) && !has_failed(&self->call.failure))
        return_slowly(self, mark_for_return(self), window);
}

cudagen_status cudagen_pull_with(const void *device, void *host_address, size_t bytes,
                                 const cudagen_options *options)
{
    transfer self;
    range window;
    if (cudagen_begin_call(&self, NULL, "pull", options) &&
        cudagen_open_window(&self, device, host_address, bytes, &window))
        pull_window(&self, window);
    return cudagen_end_call(&self);
}

cudagen_status cudagen_pull(const void *device, void *host_address, size_t bytes)
{
    return cudagen_pull_with(device, host_address, bytes, NULL);
}
