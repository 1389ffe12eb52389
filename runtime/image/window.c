#include "image/window.h"

#include "marks/compare.h"

static void render_unused(byte_mask *unused, const marked_page *page)
{
    byte_mask used;
    cudagen_render(&used, page, FLAG_SEND);
    cudagen_render_onto(&used, page, FLAG_BACK);
    cudagen_render(unused, page, FLAG_SPARE);
    mask_remove(unused, &used);
}

static void summarize_page(window_summary *summary, const marked_page *page, range window)
{
    static const byte_flag wanted[] = {FLAG_SEND, FLAG_BACK, FLAG_SHAPE, FLAG_SPARE};
    byte_mask inside, mask;
    mask_of_window(&inside, page->address, window);
    if (!(page->all & FLAG(HELD))) {
        byte_mask unreached = inside;
        cudagen_render(&mask, page, FLAG_HELD);
        mask_remove(&unreached, &mask);
        summary->unreached = first_address_in(&unreached, page->address);
    }
    for (size_t i = 0; i < sizeof wanted / sizeof *wanted; i++) {
        if (!(page->some & ~summary->flags & 1u << wanted[i]))
            continue;
        if (wanted[i] == FLAG_SPARE)
            render_unused(&mask, page);
        else
            cudagen_render(&mask, page, wanted[i]);
        mask_keep(&mask, &inside);
        summary->flags |= mask_is_empty(&mask) ? 0 : 1u << wanted[i];
    }
}

window_summary cudagen_summarize_window(const image_transfer *self, const mark_set *marks,
                                        range window)
{
    window_summary summary = {0};
    for (uintptr_t address = page_of(window.begin); address < window.end && summary.unreached == 0;
         address += PAGE_BYTES) {
        const marked_page page = cudagen_marked_page(&self->link->call, marks, address);
        if (page.some & FLAG(HELD))
            summarize_page(&summary, &page, window);
        else
            summary.unreached = larger(address, window.begin);
    }
    return summary;
}

/*
 * Lists the bitmap's objects that start in `page` and touch the window. False if memory runs out.
 */
static bool list_objects(const object_list **list, arena *memory, const region_bitmap *marks,
                         uintptr_t page, range window)
{
    const object_kind *const kind = marks->kind;
    const uint64_t *const starts = marks->pages[page_in_region(page)];
    /* A type with parameters is left out: its arguments come from other objects, which may have
     * changed. */
    if (starts == NULL || kind->key.type == NULL || kind->key.type->walker == NULL ||
        kind->key.type->arguments_size != 0)
        return true;
    const uintptr_t step = (uintptr_t)1 << kind->key.grain;
    for (uintptr_t host = larger(round_up(window.begin - kind->size + 1, step), page);
         host < smaller(window.end, page + PAGE_BYTES); host += step) {
        if (!test_bit(starts, (host - page) / step))
            continue;
        object_list *const added = cudagen_allocate(memory, sizeof *added);
        if (added == NULL)
            return false;
        *added = (object_list){kind->key.type, kind->key.directions, NULL, host, 1, *list};
        *list = added;
    }
    return true;
}

/* Marks the objects in the window again, without following their pointers. NULL on failure. */
static mark_set *mark_window(image_transfer *self, range window)
{
    walk_request request = walk_of_host(self->record);
    request.visitor = &cudagen_member_visitor;
    arena memory = {0};
    bool listed = true;
    for (uintptr_t page = page_of(window.begin) - PAGE_BYTES; page < window.end;
         page += PAGE_BYTES) {
        const marked_region *const region = cudagen_region_at(self->record->last_marks, page);
        for (size_t i = 0; listed && i < region->n_bitmaps; i++)
            listed = list_objects(&request.seeds, &memory, region->bitmaps[i], page, window) ||
                     cudagen_fail_for_memory(&self->link->call.failure);
    }
    mark_set *const marks = listed ? cudagen_mark(&self->link->call, &request) : NULL;
    cudagen_release_arena(&memory);
    return marks;
}

bool cudagen_is_still_spare(image_transfer *self, range window)
{
    mark_set *const marks = mark_window(self, window);
    bool is_spare = marks != NULL;
    for (uintptr_t address = page_of(window.begin); is_spare && address < window.end;
         address += PAGE_BYTES) {
        const marked_page last =
            cudagen_marked_page(&self->link->call, self->record->last_marks, address);
        const marked_page now = cudagen_marked_page(&self->link->call, marks, address);
        byte_mask was_unused, is_unused;
        render_unused(&was_unused, &last);
        render_unused(&is_unused, &now);
        mask_remove(&was_unused, &is_unused);
        mask_clip(&was_unused, address, window);
        is_spare = mask_is_empty(&was_unused);
    }
    cudagen_free_mark_set(marks);
    return is_spare;
}

bool cudagen_check_window(image_transfer *self, const mark_set *marks, range window,
                          window_summary summary)
{
    const char *complaint = NULL;
    if (summary.unreached == window.begin &&
        (is_reserve_address(window.begin) ||
         cudagen_has_flag(self->record->first_marks, window.begin, FLAG_HELD)))
        complaint = "has been unlinked; transfer a pointer that leads to it first";
    else if (summary.unreached != 0)
        complaint = summary.unreached == window.begin
                        ? "is not in the copy"
                        : "runs past the end of what the copy has there";
    else if (summary.flags & FLAG(SHAPE) && (cudagen_pointer_overhang(marks, window.begin) != 0 ||
                                             cudagen_pointer_overhang(marks, window.end) != 0))
        complaint = "holds only part of a pointer";
    return complaint == NULL ||
           cudagen_fail(&self->link->call.failure, CUDAGEN_ERROR_ARGUMENT,
                        "the %zu-byte range at %p %s", (size_t)(window.end - window.begin),
                        (void *)cudagen_real_address(&self->record->placed.reserve, window.begin),
                        complaint);
}
