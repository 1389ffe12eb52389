/*
 * The whole image is fetched, and the host's values replace the pointers, counts and tags in it
 * that do not return. That is the structure as the host will have it, so it is walked and checked
 * first.
 */
#include "reshape.h"

#include "compare.h"
#include "image.h"

#include <stdlib.h>

typedef struct reshaping {
    transfer *self;
    range window;
    uint8_t *image;
    const shadow *host_marks, *new_marks;
} reshaping;

static marked_page same_page_in(const reshaping *state, const shadow *marks,
                                const marked_page *page)
{
    return cudagen_marked_page(&state->self->call, marks, page->address);
}

static void render_returnable(byte_mask *mask, const reshaping *state, const marked_page *page)
{
    const copy *const record = state->self->record;
    const marked_page first = same_page_in(state, record->first_marks, page);
    cudagen_render(mask, &first, PLANE_RETURNABLE);
    if (record->reach != record->first_marks) {
        const marked_page last = same_page_in(state, record->reach, page);
        cudagen_render_onto(mask, &last, PLANE_RETURNABLE);
    }
}

static void restore_shape_that_stays(const void *job, const page_at_hand *page)
{
    const reshaping *const state = job;
    if (!(page->marked.some & IN_PLANE(SHAPE)))
        return;
    byte_mask stays, returns;
    cudagen_render(&stays, &page->marked, PLANE_SHAPE);
    /* A pointer whose @if does not hold on the host may be right on the device. */
    cudagen_render(&returns, &page->marked, PLANE_SEND);
    mask_keep(&stays, &returns);
    render_returnable(&returns, state, &page->marked);
    mask_clip(&returns, page->pair.host, state->window);
    mask_remove(&stays, &returns);
    if (!mask_is_empty(&stays))
        cudagen_merge_page(page, &stays);
}

/*
 * What returns in the new shape. Of what returned in the old one, that too which is data, as the
 * quick way may have stored it already, or which the new shape still depends on.
 */
static void render_written(byte_mask *written, const reshaping *state, const marked_page *page)
{
    const marked_page host = same_page_in(state, state->host_marks, page);
    byte_mask back, other, old_shape;
    cudagen_render(&old_shape, &host, PLANE_SHAPE);
    cudagen_render(&other, page, PLANE_SHAPE);
    mask_remove(&old_shape, &other);
    cudagen_render(written, &host, PLANE_BACK);
    mask_remove(written, &old_shape);
    render_returnable(&other, state, page);
    mask_keep(written, &other);
    cudagen_render(&back, page, PLANE_BACK);
    mask_add(written, &back);
    if (window_holds_page(state->window, page->address))
        return;

    mask_clip(written, page->address, state->window);
    cudagen_render(&other, &host, PLANE_UPDATE);
    cudagen_render_onto(&other, &host, PLANE_BACK);
    mask_remove(&back, &other);
    mask_add(written, &back);
}

static uintptr_t find_unreturnable(const void *job, const marked_page *page)
{
    byte_mask back, returnable;
    cudagen_render(&back, page, PLANE_BACK);
    render_returnable(&returnable, job, page);
    mask_remove(&back, &returnable);
    return first_address_in(&back, page->address);
}

static uintptr_t find_data_turned_pointer(const void *job, const marked_page *page)
{
    const reshaping *const state = job;
    if (!(page->some & IN_PLANE(POINTER)))
        return 0;
    const marked_page before = same_page_in(state, state->self->record->reach, page);
    byte_mask turned, other;
    cudagen_render(&turned, &before, PLANE_SEND);
    cudagen_render_onto(&turned, &before, PLANE_BACK);
    cudagen_render(&other, &before, PLANE_SHAPE);
    mask_remove(&turned, &other);
    cudagen_render(&other, page, PLANE_POINTER);
    mask_keep(&turned, &other);
    return first_address_in(&turned, page->address);
}

/* The new shape may depend on bytes that do not return, such as an appended element's @in pointer.
 */
static uintptr_t find_shape_left_behind(const void *job, const marked_page *page)
{
    const reshaping *const state = job;
    if (!(page->some & IN_PLANE(SHAPE)))
        return 0;
    byte_mask stays, written;
    cudagen_render(&stays, page, PLANE_SHAPE);
    /* Nothing depends on a pointer whose @if does not hold. */
    cudagen_render(&written, page, PLANE_SEND);
    mask_keep(&stays, &written);
    render_written(&written, state, page);
    mask_remove(&stays, &written);
    const uintptr_t first = first_address_in(&stays, page->address);
    if (first == 0)
        return 0;

    const layout *const placed = &state->self->record->placed;
    uint8_t expected[PAGE_BYTES];
    const page_at_hand host = cudagen_page_at_hand(
        state->self, state->new_marks, cudagen_first_page_from(placed, page->address), expected);
    memcpy(expected, state->image + host.offset, host.image_bytes);
    if (cudagen_merge_page(&host, &stays) == 0)
        return 0;
    for (size_t i = 0; i < host.image_bytes; i++)
        if (expected[i] != state->image[host.offset + i])
            return cudagen_host_at_offset(placed, host.offset + i);
    return first;
}

static bool check_new_shape(reshaping *state, const walk_request *request)
{
    static const struct {
        uintptr_t (*find)(const void *job, const marked_page *page);
        plane which;
        const char *complaint;
    } checks[] = {
        {find_unreturnable, PLANE_BACK,
         "leads, on the device, to bytes that cannot return, being @in or @host"},
        {find_data_turned_pointer, PLANE_POINTER,
         "has turned from data into a pointer on the device"},
        {find_shape_left_behind, PLANE_SHAPE,
         "depends on a pointer, count or tag that differs on the device and does not return"},
    };
    context *const call = &state->self->call;
    for (size_t i = 0; i < sizeof checks / sizeof *checks; i++) {
        const uintptr_t address =
            cudagen_search_pages(call, state->new_marks, checks[i].find, state);
        if (address != 0)
            return cudagen_blame(call, *request,
                                 (tripwire){address, checks[i].which, CUDAGEN_ERROR_DEVICE_DATA,
                                            checks[i].complaint});
    }
    return true;
}

/* A pointer that leads to no elements keeps its value if that would be sent as the device's. */
static uintptr_t idle_pointer_for_host(const reshaping *state, uintptr_t slot, uintptr_t device)
{
    const layout *const placed = &state->self->record->placed;
    const uintptr_t before = load_pointer(slot);
    if (device != 0 && cudagen_device_address(placed, before) == device)
        return before;
    /* The first marks know of objects that a kernel unlinked and has now linked again. */
    const shadow *const known = cudagen_is_in_plane(state->host_marks, slot, PLANE_SHAPE)
                                    ? state->host_marks
                                    : placed->marks;
    if (!cudagen_is_in_plane(known, slot, PLANE_POINTER) ||
        (known != state->host_marks && !cudagen_is_in_plane(state->new_marks, slot, PLANE_POINTER)))
        return device != 0 ? cudagen_host_address(placed, device, 0) : before;
    if (device != 0)
        return cudagen_host_address(placed, device, before);
    return cudagen_device_address(placed, before) == 0 ? before : 0;
}

static void store_page(const void *job, const page_at_hand *page)
{
    const reshaping *const state = job;
    const layout *const placed = page->placed;
    byte_mask written, slots, idle;
    render_written(&written, state, &page->marked);
    cudagen_render_slots(&slots, &page->marked);
    mask_keep(&slots, &written);
    cudagen_render(&idle, &page->marked, PLANE_POINTER);
    byte_mask followed = idle;
    cudagen_render(&idle, &page->marked, PLANE_IDLE);
    mask_remove(&followed, &idle);
    cudagen_render_onto(&followed, &page->marked, PLANE_LEADING);

    FOR_EACH_BYTE(position, &slots)
    {
        const uintptr_t slot = page->pair.host + position;
        const uintptr_t device =
            load_pointer((uintptr_t)page->pair.image + offset_in_page(page->pair.cells, position));
        uintptr_t host = 0;
        if (!test_bit(followed.words, position))
            host = idle_pointer_for_host(state, slot, device);
        else if (device != 0)
            host = cudagen_host_at_offset(placed, device - placed->device);
        if (load_pointer(slot) != host)
            store_pointer(slot, host);
    }

    size_t overhang = 0;
    if (page->unaligned_pointers)
        overhang = larger(cudagen_pointer_overhang(page->marks, page->pair.host, PLANE_POINTER),
                          cudagen_pointer_overhang(page->marks, page->pair.host, PLANE_GUARDED));
    mask_remove_pointers(&written, &slots, overhang);
    page->marked.vector->scatter(page->pair, &written);
}

void cudagen_return_reshaped(transfer *self, const shadow *host_marks, range window)
{
    reshaping state = {self, window, cudagen_fetch_image(self), host_marks, NULL};
    if (state.image == NULL)
        return;
    cudagen_for_each_image_page(self, host_marks, state.image, restore_shape_that_stays, &state);
    const walk_request request = cudagen_walk_of_image(self, state.image, host_marks);
    shadow *const marks = cudagen_mark_image(self, &request);
    state.new_marks = marks;
    if (marks != NULL && check_new_shape(&state, &request)) {
        begin_phase(self, "store");
        cudagen_for_each_image_page(self, marks, state.image, store_page, &state);
        cudagen_set_reach(self->record, marks);
    }
    cudagen_drop_marks(self->record, marks);
    free(state.image);
}
