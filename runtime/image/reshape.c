/*
 * Brings back a copy that kernels have reshaped. The whole image is fetched, and the host's values
 * replace those pointers, counts and tags in it that do not return. The result is the "future
 * host": the structure as the host will have it. It is walked, from the roots and from the objects
 * that a kernel has unlinked, and checked. The new blocks that it reaches get host blocks. Only
 * then is anything stored.
 */
#include "image/reshape.h"

#include "base/sanitizer.h"
#include "image/adoption.h"
#include "image/dropped.h"
#include "image/fetch.h"
#include "image/host_members.h"
#include "image/new_blocks.h"
#include "image/reserve_pages.h"
#include "mark/faulty_field.h"
#include "mark/unlinked.h"
#include "marks/compare.h"

#include <stdlib.h>

typedef struct reshaping {
    image_transfer *self;
    range window;
    uint8_t *image;
    /* `before` is what the host reaches now, and `linked` is what the image's roots reach. */
    const mark_set *before;
    mark_set *linked;
    /* A walk of the host that lists the unlinked objects, or NULL if there are none. */
    mark_set *losses;
    /* `linked`, with what the unlinked objects reach. */
    mark_set *after;
    /* Whether some idle pointer on the host holds junk that looks like a stand-in. */
    bool has_look_alike;
} reshaping;

static void render_in(byte_mask *mask, const reshaping *state, const mark_set *marks,
                      const marked_page *page, byte_flag which)
{
    const marked_page same = cudagen_marked_page(&state->self->link->call, marks, page->address);
    cudagen_render(mask, &same, which);
}

/* The bytes that had the flag when the copy was made, or have it on the host now. */
static void render_known(byte_mask *mask, const reshaping *state, const marked_page *page,
                         byte_flag which)
{
    const mark_set *const first_marks = state->self->record->first_marks;
    render_in(mask, state, first_marks, page, which);
    if (state->before != first_marks) {
        byte_mask now;
        render_in(&now, state, state->before, page, which);
        mask_add(mask, &now);
    }
}

/*
 * The lost bytes: they return in the host's shape, but the image's roots no longer bring them back.
 */
static void render_lost(byte_mask *lost, const reshaping *state, const marked_page *page)
{
    byte_mask kept;
    render_in(lost, state, state->before, page, FLAG_BACK);
    render_in(&kept, state, state->linked, page, FLAG_BACK);
    mask_remove(lost, &kept);
}

/* The bytes that the call is to bring back: the window, and the lost bytes once they are known. */
static void render_asked_for(byte_mask *mask, const reshaping *state, const marked_page *page)
{
    mask_of_window(mask, page->address, state->window);
    if (state->linked != NULL && !window_holds_page(state->window, page->address)) {
        byte_mask lost;
        render_lost(&lost, state, page);
        mask_add(mask, &lost);
    }
}

/*
 * Writes into the image the host's pointers, counts and tags that will not return. But a count that
 * governs a returning pointer keeps the device's value, for find_shape_left_behind to compare.
 */
static void restore_shape_that_stays(const void *job, const page_at_hand *page)
{
    const reshaping *const state = job;
    if (!(page->marked.some & FLAG(SHAPE)))
        return;
    byte_mask stays, from_device, asked_for;
    render_known(&from_device, state, &page->marked, FLAG_RETURNABLE);
    cudagen_render_onto(&from_device, &page->marked, FLAG_GOVERNING);
    render_asked_for(&asked_for, state, &page->marked);
    mask_keep(&from_device, &asked_for);
    cudagen_render(&stays, &page->marked, FLAG_SHAPE);
    mask_remove(&stays, &from_device);
    if (mask_is_empty(&stays))
        return;
    page_buffer buffer;
    const page_at_hand readable = cudagen_with_host_bytes(page, &buffer, &stays);
    cudagen_merge_page(&readable, &stays);
}

static bool fetch_future_host(reshaping *state)
{
    free(state->image);
    state->image = cudagen_fetch_image(state->self);
    if (state->image != NULL)
        cudagen_for_each_image_page(state->self, state->before, EVERYWHERE, state->image,
                                    restore_shape_that_stays, state);
    return state->image != NULL;
}

static uintptr_t find_lost_shape(const void *job, const marked_page *page)
{
    if (!(page->some & FLAG(SHAPE)))
        return 0;
    byte_mask lost, shape;
    render_lost(&lost, job, page);
    cudagen_render(&shape, page, FLAG_SHAPE);
    mask_keep(&lost, &shape);
    return first_address_in(&lost, page->address);
}

static walk_request walk_of_future_host(const reshaping *state)
{
    walk_request request = cudagen_walk_of_image(state->self, state->image);
    request.seeds = state->losses != NULL ? state->losses->listed : NULL;
    return request;
}

static bool mark_future_host(reshaping *state)
{
    image_transfer *const self = state->self;
    walk_request request = walk_of_future_host(state);
    if ((state->after = state->linked = cudagen_mark_image(self, &request)) == NULL)
        return false;
    if (cudagen_search_pages(&self->link->call, state->before, find_lost_shape, state) == 0)
        return true;

    state->losses =
        cudagen_find_unlinked(&self->link->call, walk_of_host(self->record), state->linked);
    /* A pull fetches again, since its first fetch put the host's shape back in the unlinked
     * objects. */
    if (state->losses == NULL || (state->window.begin != 0 && !fetch_future_host(state)))
        return false;
    request = walk_of_future_host(state);
    return request.seeds == NULL || (state->after = cudagen_mark_image(self, &request)) != NULL;
}

/* The host has no values of its own for a fresh block, so there even @in data comes back. */
static void add_fresh_inputs(byte_mask *back, const reshaping *state, const marked_page *page)
{
    byte_mask inputs, fresh = {{0}};
    cudagen_render(&inputs, page, FLAG_SEND);
    mask_remove(&inputs, back);
    if (mask_is_empty(&inputs))
        return;
    const reserve_state *const reserve = &state->self->record->placed.reserve;
    FOR_EACH_BLOCK_PART(part, reserve, page->address)
    if (is_fresh_block(reserve, part.block))
        set_bits(fresh.words, part.begin, part.end);
    mask_keep(&inputs, &fresh);
    mask_add(back, &inputs);
}

/*
 * The bytes to store: those asked for that return in the old shape or the new, and those that only
 * the new shape reaches.
 */
static void render_written(byte_mask *written, const reshaping *state, const marked_page *page)
{
    byte_mask back, other;
    cudagen_render(&back, page, FLAG_BACK);
    if (is_reserve_address(page->address))
        add_fresh_inputs(&back, state, page);
    render_in(written, state, state->before, page, FLAG_BACK);
    if (window_holds_page(state->window, page->address)) {
        mask_add(written, &back);
        return;
    }
    byte_mask newly_reached = back;
    mask_remove(&newly_reached, written);
    render_in(&other, state, state->before, page, FLAG_SEND);
    mask_remove(&newly_reached, &other);
    mask_add(written, &back);
    render_asked_for(&other, state, page);
    mask_keep(written, &other);
    mask_add(written, &newly_reached);
}

/* The starts of pointers that return in the old shape, but that no walk of the image has met. */
static void render_unwalked_pointers(byte_mask *slots, const reshaping *state,
                                     const marked_page *page)
{
    byte_mask other;
    render_in(slots, state, state->before, page, FLAG_POINTER);
    render_in(&other, state, state->before, page, FLAG_BACK);
    mask_keep(slots, &other);
    render_in(&other, state, state->after, page, FLAG_BACK);
    mask_remove(slots, &other);
}

static uintptr_t pointer_in_image(const reshaping *state, uintptr_t slot)
{
    return load_pointer((uintptr_t)state->image +
                        offset_of_host(&state->self->record->placed, slot));
}

static uintptr_t pointer_on_host(const reshaping *state, uintptr_t slot)
{
    return load_pointer(cudagen_real_address(&state->self->record->placed.reserve, slot));
}

static page_at_hand page_of_image(const reshaping *state, const marked_page *page)
{
    const layout *const placed = &state->self->record->placed;
    const size_t index = cudagen_first_page_from(placed, page->address);
    return cudagen_page_at_hand(state->self, state->after, index,
                                state->image + placed->offsets[index]);
}

static uintptr_t find_unreturnable(const void *job, const marked_page *page)
{
    byte_mask back, returnable;
    cudagen_render(&back, page, FLAG_BACK);
    /* In new blocks anything may return, except what the host now has as @in data. */
    if (is_reserve_address(page->address)) {
        byte_mask sent;
        render_in(&sent, job, ((const reshaping *)job)->before, page, FLAG_SEND);
        mask_keep(&back, &sent);
    }
    render_known(&returnable, job, page, FLAG_RETURNABLE);
    mask_remove(&back, &returnable);
    return first_address_in(&back, page->address);
}

/*
 * Finds a string that overlaps a pointer. The pointer's bytes differ on the host, so its length
 * might.
 */
static uintptr_t find_text_over_pointer(const void *job, const marked_page *page)
{
    if (!(page->some & FLAG(TEXT)))
        return 0;
    const page_at_hand image = page_of_image(job, page);
    byte_mask text, starts;
    cudagen_render(&text, page, FLAG_TEXT);
    cudagen_render(&starts, page, FLAG_POINTER);
    byte_mask plain_text = text;
    mask_remove_pointers(&plain_text, &starts, cudagen_overhang_into(&image));
    mask_remove(&text, &plain_text);
    return first_address_in(&text, page->address);
}

static bool is_freed(const reserve_state *reserve, uintptr_t address)
{
    const new_block *const block = block_around(reserve, address);
    return (block == NULL || block->host != 0) &&
           cudagen_first_poisoned(cudagen_real_address(reserve, address), 1) != 0;
}

static uintptr_t find_freed(const void *job, const marked_page *page)
{
    const reshaping *const state = job;
    if (!cudagen_has_address_sanitizer())
        return 0;
    byte_mask relinked, other;
    cudagen_render(&relinked, page, FLAG_BACK);
    cudagen_render_onto(&relinked, page, FLAG_SEND);
    render_in(&other, state, state->before, page, FLAG_HELD);
    mask_remove(&relinked, &other);
    FOR_EACH_BYTE(position, &relinked)
    if (is_freed(&state->self->record->placed.reserve, page->address + position))
        return page->address + position;
    return 0;
}

static uintptr_t find_changed_fixed_pointer(const void *job, const marked_page *page)
{
    const reshaping *const state = job;
    if (!(page->some & FLAG(FIXED)))
        return 0;
    const layout *const placed = &state->self->record->placed;
    byte_mask slots, known, expired;
    cudagen_render(&slots, page, FLAG_FIXED);
    render_known(&known, state, page, FLAG_FIXED);
    render_in(&expired, state, state->before, page, FLAG_EXPIRED);
    FOR_EACH_BYTE(position, &slots)
    {
        const uintptr_t slot = page->address + position;
        if (!test_bit(known.words, position) ||
            pointer_in_image(state, slot) !=
                (test_bit(expired.words, position)
                     ? 0
                     : pointer_for_device(placed, pointer_on_host(state, slot))))
            return slot;
    }
    return 0;
}

static uintptr_t find_look_alike(const void *job, const marked_page *page)
{
    const reshaping *const state = job;
    if (!(page->some & FLAG(IDLE)))
        return 0;
    byte_mask slots;
    cudagen_render(&slots, page, FLAG_IDLE);
    FOR_EACH_BYTE(position, &slots)
    if (looks_like_stand_in(pointer_on_host(state, page->address + position)))
        return page->address + position;
    return 0;
}

/* Beside a look-alike, a stand-in that a kernel has moved may be either. */
static uintptr_t find_ambiguous_pointer(const void *job, const marked_page *page)
{
    const reshaping *const state = job;
    if (!state->has_look_alike || !(page->some & FLAG(IDLE)))
        return 0;
    const layout *const placed = &state->self->record->placed;
    byte_mask slots, known;
    cudagen_render(&slots, page, FLAG_IDLE);
    render_in(&known, state, state->before, page, FLAG_HELD);
    FOR_EACH_BYTE(position, &slots)
    {
        const uintptr_t slot = page->address + position, device = pointer_in_image(state, slot);
        if (looks_like_stand_in(device) &&
            (!test_bit(known.words, position) ||
             device != pointer_for_device(placed, pointer_on_host(state, slot))))
            return slot;
    }
    return 0;
}

/* The new shape may depend on bytes that do not return, such as an appended element's @in count. */
static uintptr_t find_shape_left_behind(const void *job, const marked_page *page)
{
    const reshaping *const state = job;
    if (!(page->some & FLAG(SHAPE)))
        return 0;
    byte_mask stays, written;
    cudagen_render(&stays, page, FLAG_SHAPE);
    render_written(&written, state, page);
    mask_remove(&stays, &written);
    const uintptr_t first = first_address_in(&stays, page->address);
    if (first == 0)
        return 0;

    page_buffer buffer;
    page_at_hand host = page_of_image(state, page);
    host = cudagen_with_host_bytes(&host, &buffer, &stays);
    const uint8_t *const actual = host.pair.image;
    uint8_t expected[PAGE_BYTES];
    host.pair.image = memcpy(expected, actual, host.image_bytes);
    if (cudagen_has_same_shape(&host, &stays))
        return 0;
    for (size_t i = 0; i < host.image_bytes; i++)
        if (expected[i] != actual[i])
            return cudagen_host_at_offset(host.placed, host.offset + i);
    return first;
}

static uintptr_t find_unwalked_outsider(const void *job, const marked_page *page)
{
    const reshaping *const state = job;
    if (!(page->some & FLAG(POINTER)))
        return 0;
    byte_mask slots;
    render_unwalked_pointers(&slots, state, page);
    FOR_EACH_BYTE(position, &slots)
    {
        const uintptr_t device = pointer_in_image(state, page->address + position);
        const layout *const placed = &state->self->record->placed;
        if (!can_return(placed, device) || !cudagen_want_target(placed, device))
            return page->address + position;
    }
    return 0;
}

/* A new block that only a pointer to no elements leads to needs a host block too. */
static uintptr_t want_idle_targets(const void *job, const marked_page *page)
{
    const reshaping *const state = job;
    const layout *const placed = &state->self->record->placed;
    if (!(page->some & FLAG(IDLE)) || placed->reserve.n_blocks == 0)
        return 0;
    byte_mask slots;
    cudagen_render(&slots, page, FLAG_IDLE);
    FOR_EACH_BYTE(position, &slots)
    if (!cudagen_want_target(placed, pointer_in_image(state, page->address + position)))
        return page->address + position;
    return 0;
}

/*
 * Takes out of `written` the @host members of unions that the host has changed. Returns the first
 * such byte that a kernel has changed too, or 0. Bytes that are shape, before or after, are exempt:
 * a tag says that they are no @host member.
 */
static uintptr_t spare_host_members(byte_mask *written, const reshaping *state,
                                    const page_at_hand *page)
{
    byte_mask members, shape;
    render_known(&members, state, &page->marked, FLAG_HOST_MEMBER);
    mask_keep(&members, written);
    render_in(&shape, state, state->before, &page->marked, FLAG_SHAPE);
    cudagen_render_onto(&shape, &page->marked, FLAG_SHAPE);
    mask_remove(&members, &shape);
    const uintptr_t conflict = cudagen_find_host_changes(state->self->record, page, &members);
    mask_remove(written, &members);
    return conflict;
}

static uintptr_t find_contested_member(const void *job, const marked_page *page)
{
    if (!(page->some & FLAG(HOST_MEMBER)))
        return 0;
    byte_mask written;
    render_written(&written, job, page);
    page_buffer buffer;
    page_at_hand image = page_of_image(job, page);
    image = cudagen_with_host_bytes(&image, &buffer, &written);
    return spare_host_members(&written, job, &image);
}

static bool check_future_host(reshaping *state)
{
    static const struct {
        uintptr_t (*find)(const void *job, const marked_page *page);
        bool is_in_old_shape;
        byte_flag which;
        cudagen_status status;
        const char *complaint;
    } checks[] = {
        {find_changed_fixed_pointer, false, FLAG_FIXED, CUDAGEN_ERROR_DEVICE_DATA,
         "was changed on the device, but shares its ownership with state on the host; let kernels "
         "move a plain pointer or an index instead"},
        {find_unreturnable, false, FLAG_BACK, CUDAGEN_ERROR_DEVICE_DATA,
         "leads, on the device, to bytes that cannot return, being @in or @host"},
        {find_text_over_pointer, false, FLAG_TEXT, CUDAGEN_ERROR_DEVICE_DATA,
         "leads, on the device, to a string that runs over a pointer"},
        {find_freed, false, FLAG_HELD, CUDAGEN_ERROR_DEVICE_DATA,
         "leads, on the device, to memory that AddressSanitizer reports as freed"},
        {find_ambiguous_pointer, false, FLAG_IDLE, CUDAGEN_ERROR_DEVICE_DATA,
         "was moved on the device, and cannot be told from the junk in an unused pointer; set "
         "unused "
         "pointers to NULL before sending"},
        {find_shape_left_behind, false, FLAG_SHAPE, CUDAGEN_ERROR_DEVICE_DATA,
         "depends on a pointer, count or tag that differs on the device and does not return"},
        {find_unwalked_outsider, true, FLAG_POINTER, CUDAGEN_ERROR_DEVICE_DATA,
         "led to an object that now has a pointer out of the copy on the device"},
        {want_idle_targets, false, FLAG_IDLE, CUDAGEN_ERROR_DEVICE_DATA,
         "points, on the device, past the end of its block from cudagen_malloc"},
        {find_contested_member, false, FLAG_HOST_MEMBER, CUDAGEN_ERROR_HOST_CHANGED,
         "has a union with a @host member, which both the host and a kernel have changed"},
    };
    image_transfer *const self = state->self;
    state->has_look_alike =
        cudagen_search_pages(&self->link->call, state->before, find_look_alike, state) != 0;
    for (size_t i = 0; i < sizeof checks / sizeof *checks; i++) {
        const bool is_old = checks[i].is_in_old_shape;
        const uintptr_t address = cudagen_search_pages(
            &self->link->call, is_old ? state->before : state->after, checks[i].find, state);
        if (address != 0)
            return cudagen_locate_field(
                &self->link->call, is_old ? walk_of_host(self->record) : walk_of_future_host(state),
                (field_search){address, checks[i].which, checks[i].status, checks[i].complaint});
    }
    return true;
}

static void return_pointer(const layout *placed, uintptr_t slot, uintptr_t device)
{
    const uintptr_t old = load_pointer(slot),
                    in_reserve = reserve_address_of_device(placed, device);
    if (old == 0 ? device == 0 : pointer_for_device(placed, old) == device)
        return;
    const uintptr_t host = in_reserve != 0 ? cudagen_real_address(&placed->reserve, in_reserve)
                                           : pointer_for_host(placed, device);
    if (host != old)
        store_pointer(slot, host);
}

static void store_page(const void *job, const page_at_hand *fetched)
{
    const reshaping *const state = job;
    const image_copy *const record = state->self->record;
    const uintptr_t address = fetched->marked.address;
    byte_mask written, slots;
    render_written(&written, state, &fetched->marked);
    page_buffer buffer;
    const page_at_hand readable = cudagen_with_host_bytes(fetched, &buffer, &written),
                       *const page = &readable;
    if (record->host_members != NULL)
        spare_host_members(&written, state, page);
    byte_mask data = written;
    render_unwalked_pointers(&slots, state, &page->marked);
    cudagen_render_onto(&slots, &page->marked, FLAG_POINTER);
    mask_keep(&slots, &written);
    FOR_EACH_BYTE(position, &slots)
    return_pointer(
        page->placed, page->pair.host + position,
        load_pointer((uintptr_t)page->pair.image + offset_in_page(page->pair.cells, position)));

    size_t overhang = cudagen_overhang_into(page);
    if (overhang == 0 && page->unaligned_pointers &&
        !cudagen_has_flag(page->marks, address, FLAG_BACK))
        overhang = cudagen_pointer_overhang(state->before, address);
    /* The page before has stored the whole pointer, but in the reserve only to its own buffer. */
    if (overhang != 0 && is_reserve_address(address) && test_bit(written.words, 0))
        return_pointer(page->placed, page->pair.host + overhang - POINTER_BYTES,
                       pointer_in_image(state, address + overhang - POINTER_BYTES));
    mask_remove_pointers(&data, &slots, overhang);
    page->simd->scatter(page->pair, &data);
    cudagen_store_in_blocks(page, &written);
    if (record->host_members != NULL)
        cudagen_remember_stored(record, page, &written);
}

/* All that may fail. */
static bool prepare_return(reshaping *state, dropped_blocks *dropped)
{
    image_transfer *const self = state->self;
    if (!cudagen_cover_new_blocks(self) || !fetch_future_host(state) || !mark_future_host(state) ||
        !cudagen_reserve_host_members(self) || !cudagen_begin_adoption(self, state->after) ||
        !check_future_host(state))
        return false;
    const shape_change change = {state->before, state->linked, walk_of_future_host(state)};
    return cudagen_find_dropped(self, &change, dropped) &&
           cudagen_adopt_wanted(self, state->before, state->after, change.future);
}

void cudagen_return_reshaped(image_transfer *self, const mark_set *host_marks, range window)
{
    reshaping state = {.self = self, .window = window, .before = host_marks};
    dropped_blocks dropped = {0};
    const bool is_valid = prepare_return(&state, &dropped);
    if (is_valid) {
        begin_phase(self->link, "store");
        cudagen_for_each_image_page(self, state.after, EVERYWHERE, state.image, store_page, &state);
    }
    if (state.after != state.linked)
        cudagen_free_mark_set(state.after);
    cudagen_free_mark_set(state.losses);
    if (is_valid)
        cudagen_set_last_marks(self->record, state.linked);
    else
        cudagen_free_mark_set(state.linked);
    free(state.image);
    cudagen_end_adoption(&self->record->placed);
    cudagen_cover_adopted_blocks(&self->record->placed);
    cudagen_report_dropped(self, &dropped);
}
