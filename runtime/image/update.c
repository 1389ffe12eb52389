/*
 * Sends new values into an existing copy: all of them, or one range. The host is walked again and
 * must still fit the layout. A page that has bytes to leave alone is fetched, merged and sent back.
 */
#include "image/host_members.h"
#include "image/new_blocks.h"
#include "image/place.h"
#include "image/records.h"
#include "image/remark.h"
#include "image/sweep.h"
#include "image/transfers.h"
#include "image/window.h"
#include "mark/faulty_field.h"
#include "marks/compare.h"

typedef struct update {
    image_transfer *self;
    range window;
    /*
     * The flag of the bytes to write: FLAG_SEND, or FLAG_BACK for a push of nothing but @out bytes.
     */
    byte_flag written;
    /* Whether the kernel has already written the pages without bytes to keep. */
    bool has_sent_data;
} update;

static uintptr_t find_misplaced_anchor(const void *job, const marked_page *page)
{
    const image_transfer *const self = job;
    return cudagen_misplaced_anchor(page, &self->record->placed);
}

static bool scratch_fits(image_transfer *self, const mark_set *marks)
{
    const mark_set *const placed = self->record->first_marks;
    for (size_t i = 0; i < marks->n_scratch; i++) {
        const scratch_block *const wanted = &marks->scratch[i];
        const scratch_block *const given = cudagen_scratch_at(placed, wanted->slot);
        const size_t bytes = given != NULL ? given->bytes : 0;
        if (wanted->bytes > bytes)
            return cudagen_fail(
                &self->link->call.failure, CUDAGEN_ERROR_HOST_CHANGED,
                "%s now needs %zu bytes of scratch memory, and the copy has %zu; " RESEND_ADVICE,
                wanted->field, wanted->bytes, bytes);
    }
    return true;
}

static bool refuse_misfit(image_transfer *self, uintptr_t address, byte_flag which,
                          const char *complaint)
{
    if (self->expects_misfit)
        return cudagen_fail(&self->link->call.failure, CUDAGEN_ERROR_HOST_CHANGED, "%s", complaint);
    return cudagen_locate_field(
        &self->link->call, walk_of_host(self->record),
        (field_search){address, which, CUDAGEN_ERROR_HOST_CHANGED, complaint});
}

static bool host_fits(image_transfer *self, const mark_set *marks)
{
    static const char no_room[] =
        "now reaches memory that the copy has no room for; " RESEND_ADVICE;
    image_copy *const record = self->record;
    for (byte_flag which = FLAG_ROOM; which <= FLAG_HELD; which++) {
        const uintptr_t address =
            cudagen_first_excess(&self->link->call, marks, record->first_marks, which);
        /* The walk itself has kept within the new blocks. */
        if (address != 0 && !is_reserve_address(address))
            return refuse_misfit(self, address, which, no_room);
    }
    const uintptr_t reused = cudagen_first_over_adopted(&record->placed.reserve, marks);
    if (reused != 0)
        return refuse_misfit(self, reused, FLAG_HELD, no_room);
    const uintptr_t address =
        cudagen_search_pages(&self->link->call, marks, find_misplaced_anchor, self);
    return address == 0 ||
           refuse_misfit(self, address, FLAG_HELD,
                         "now reaches an object that the copy cannot align; " RESEND_ADVICE);
}

/* What the host reaches now, which fits the copy. NULL on failure. */
static mark_set *mark_for_update(image_transfer *self)
{
    image_copy *const record = self->record;
    mark_set *const marks = cudagen_mark_again(self);
    if (marks == NULL || marks == record->last_marks)
        return marks;
    begin_phase(self->link, "compare");
    const bool same =
        cudagen_compare_marks(&self->link->call, marks, record->last_marks) == SAME_MARKS;
    const bool fits = (same || host_fits(self, marks)) && scratch_fits(self, marks);
    if (fits && !same)
        return marks;
    cudagen_free_mark_set(marks);
    return fits ? record->last_marks : NULL;
}

/*
 * A page with fields that must keep their device values is fetched first. Padding is not worth
 * that.
 */
static traffic traffic_for_update(void *job, const page_at_hand *page)
{
    const update *const state = job;
    const marked_page *const now = &page->marked;
    if (!(now->some & 1u << state->written) && !cudagen_has_scratch_pointers(page, state->window))
        return 0;
    /* No marks show the blocks there that only kernels know of. */
    if (is_reserve_address(now->address) && !(now->all & 1u << state->written))
        return TRAFFIC_FETCH | TRAFFIC_SEND;
    if (state->has_sent_data && !now->may_keep_bytes)
        return 0;
    const mark_set *const first_marks = page->placed->marks;
    if (now->all & 1u << state->written || (page->marks == first_marks && !now->may_keep_bytes))
        return TRAFFIC_SEND;

    const marked_page first =
        cudagen_marked_page(&state->self->link->call, first_marks, now->address);
    byte_mask kept, written;
    cudagen_render(&kept, &first, FLAG_FIELD);
    if (page->marks != first_marks)
        cudagen_render_onto(&kept, now, FLAG_FIELD);
    cudagen_render(&written, now, state->written);
    mask_remove(&kept, &written);
    mask_clip(&kept, now->address, state->window);
    return mask_is_empty(&kept) ? TRAFFIC_SEND : TRAFFIC_FETCH | TRAFFIC_SEND;
}

static outcome merge_flag(const page_at_hand *page, byte_flag which, range window)
{
    byte_mask written;
    cudagen_render(&written, &page->marked, which);
    mask_clip(&written, page->marked.address, window);
    /* Reset the @scratch pointers: a kernel may have moved them away from the counts being sent. */
    cudagen_point_at_scratch(page, window);
    return cudagen_merge_page(page, &written);
}

static bool update_page(void *job, const page_at_hand *page, traffic needed)
{
    const update *const state = job;
    const bool whole = needed == TRAFFIC_SEND && state->written == FLAG_SEND &&
                       window_holds_page(state->window, page->marked.address);
    const outcome found =
        whole ? cudagen_pack_page(page) : merge_flag(page, state->written, state->window);
    return !(found & OUTCOME_LOST_POINTER) ||
           cudagen_fail(
               &state->self->link->call.failure, CUDAGEN_ERROR_HOST_CHANGED,
               "a pointer near %p has changed and leads out of the copy",
               (void *)cudagen_real_address(&page->placed->reserve,
                                            larger(page->marked.address, state->window.begin)));
}

/* Sends the window. Takes over the marks. */
static void send_again(update state, mark_set *marks)
{
    begin_phase(state.self->link, "send");
    image_copy *const record = state.self->record;
    if (run_sweep((sweep){state.self, state.window, marks, traffic_for_update, 0, update_page,
                          &state, .afterwards = NULL})) {
        cudagen_set_last_marks(record, marks);
        cudagen_remember_host_members(state.self, marks, state.window);
        if (!state.self->shape_unchanged)
            record->last_marks_are_in_doubt = false;
    } else {
        record->last_marks_are_in_doubt = true;
    }
    cudagen_drop_marks(record, marks);
}

void cudagen_update_image(image_transfer *self)
{
    const bool has_sent_data = cudagen_update_data(self);
    if (has_failed(&self->link->call.failure) ||
        (has_sent_data && !self->record->kinds.has_kept_bytes))
        return;
    mark_set *const marks = has_sent_data ? self->record->last_marks : mark_for_update(self);
    if (marks != NULL)
        send_again((update){self, EVERYWHERE, FLAG_SEND, has_sent_data}, marks);
}

static traffic traffic_for_shape(void *job, const page_at_hand *page)
{
    (void)job;
    return page->marked.some & FLAG(SHAPE) ? TRAFFIC_FETCH : 0;
}

static bool page_has_same_shape(void *job, const page_at_hand *page, traffic needed)
{
    (void)needed;
    byte_mask bytes;
    mask_of_window(&bytes, page->marked.address, *(const range *)job);
    return cudagen_has_same_shape(page, &bytes);
}

/* Whether the last walk still describes the window, as far as the window itself can tell. */
static bool window_is_known(image_transfer *self, range window, window_summary summary)
{
    if (summary.unreached != 0)
        return false;
    if (!(summary.flags & (FLAG(SHAPE) | FLAG(SPARE))))
        return true;
    begin_phase(self->link, "compare");
    return cudagen_check_window(self, self->record->last_marks, window, summary) &&
           (!(summary.flags & FLAG(SPARE)) || cudagen_is_still_spare(self, window)) &&
           run_sweep((sweep){self, window, self->record->last_marks, traffic_for_shape,
                             TRAFFIC_FETCH, page_has_same_shape, &window, .afterwards = NULL});
}

void cudagen_push_window(image_transfer *self, range window)
{
    self->record->help.host_has_matched &= self->shape_unchanged;
    mark_set *marks = self->record->last_marks;
    window_summary summary = cudagen_summarize_window(self, marks, window);
    if (!self->shape_unchanged &&
        (self->record->last_marks_are_in_doubt || !window_is_known(self, window, summary))) {
        if (has_failed(&self->link->call.failure) || (marks = mark_for_update(self)) == NULL)
            return;
        summary = cudagen_summarize_window(self, marks, window);
    }
    if (cudagen_check_window(self, marks, window, summary) &&
        (summary.flags & (FLAG(SEND) | FLAG(BACK)) ||
         cudagen_refuse_argument(&self->link->call.failure,
                                 "nothing in the range is sent: it is @host, a @scratch "
                                 "pointer, or capacity beyond its @used count")))
        send_again(
            (update){self, window, summary.flags & FLAG(SEND) ? FLAG_SEND : FLAG_BACK, false},
            marks);
    else
        cudagen_drop_marks(self->record, marks);
}
