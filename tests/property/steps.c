#include "steps.h"

#include "calls.h"
#include "device_memory.h"
#include "growth.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

/* Every edit that is tried costs a description of the whole heap. */
enum { LARGE_HEAP = 1 << 18, TRIES_IF_LARGE = 2, TRIES = 8 };

atomic_size_t tally[N_EVENTS];

static const cell_range everything = {0, SIZE_MAX, true};

/* Reshaping */

/* `fit` is the verdict on `whole`. */
typedef bool wish(const trial *t, const description *whole, verdict fit);

static bool is_valid(const trial *t, const description *whole, verdict fit)
{
    (void)t, (void)fit;
    return whole->outcome == FINE && !whole->has_conflict;
}

static bool fits(const trial *t, const description *whole, verdict fit)
{
    (void)t, (void)whole;
    return fit == FITS;
}

static bool does_not_fit(const trial *t, const description *whole, verdict fit)
{
    (void)t, (void)whole;
    return fit == DOES_NOT_FIT;
}

static bool is_clear(const trial *t, const description *whole, verdict fit)
{
    return is_valid(t, whole, fit) && fit != UNCLEAR;
}

static bool is_unclear(const trial *t, const description *whole, verdict fit)
{
    (void)t;
    return whole->outcome == FINE && fit == UNCLEAR;
}

static bool has_more(const trial *t, const description *whole, const description *than, marks which)
{
    for (size_t cell = 0; cell < t->n_cells; cell++)
        if (whole->marks[cell] & which & ~than->marks[cell])
            return true;
    return false;
}

static bool differs(const trial *t, const description *a, const description *b, marks which)
{
    return has_more(t, a, b, which) || has_more(t, b, a, which);
}

static bool reaches_other_memory(const trial *t, const description *whole, verdict fit)
{
    return is_valid(t, whole, fit) && differs(t, whole, &t->current, ROOM);
}

static bool reaches_the_same(const trial *t, const description *whole, verdict fit)
{
    return is_valid(t, whole, fit) && !differs(t, whole, &t->current, UINT32_MAX);
}

static bool reaches_nothing_new(const trial *t, const description *whole, verdict fit)
{
    return fits(t, whole, fit) && !has_more(t, whole, &t->current, ~(marks)UNUSED);
}

static void note_edit(const trial *t, const edit *made)
{
    const unsigned char *const plane = made->side == KERNEL ? t->raw : t->host;
    for (size_t i = 0; i < made->n_changes && is_verbose; i++) {
        const change *const old = &made->changes[i];
        note("%s changes cell %zu from %#" PRIx64 " to %#" PRIx64,
             made->side == KERNEL ? "a kernel" : "the host", old->place.cell, old->old_value,
             get_bits(plane + old->place.cell, old->place.size));
        explain(&t->heap, t->host, NULL, old->place.cell);
    }
}

/* Looks for an edit with the result that is wanted, and keeps `whole` up to date. */
static edit find_edit(trial *t, side by, description *whole, wish *is_wanted)
{
    for (size_t try = t->n_cells > LARGE_HEAP ? TRIES_IF_LARGE : TRIES; try > 0; try--) {
        const edit made = random_edit(t, by, whole);
        if (made.n_changes == 0)
            continue;
        description after = describe_side(t, by);
        /* Before the heap is sent, there is nothing to fit. */
        const verdict fit = t->device != NULL ? judge_fit(t, by, &after) : FITS;
        tally[KERNEL_EDITS] += by == KERNEL;
        tally[UNCLEAR_EDITS] += by == KERNEL && fit == UNCLEAR;
        if (is_wanted(t, &after, fit)) {
            tally[SORTS] += by == KERNEL && fit == FITS && made.kind == SORTING;
            tally[DETACHMENTS] += by == KERNEL && fit == FITS && made.kind == DETACHING;
            note_edit(t, &made);
            t->last_edited = made.changes[0].place.cell;
            free_description(whole);
            *whole = after;
            return made;
        }
        free_description(&after);
        undo(t, &made);
    }
    return (edit){.n_changes = 0};
}

/* Returns whether anything changed. */
static bool reshape(trial *t, side by, description *whole, wish *is_wanted)
{
    bool has_changed = false;
    for (size_t i = t->n_cells > LARGE_HEAP ? below(2) : below(5); i > 0; i--)
        has_changed |= find_edit(t, by, whole, is_wanted).n_changes != 0;
    return has_changed;
}

/* The host must now have the shape that the transfer was expected to leave. */
static void settle(trial *t, description *expected)
{
    free_description(&t->current);
    t->current = describe_side(t, HOST);
    if (t->current.outcome != FINE || differs(t, &t->current, expected, ROOM | RETURNED))
        fail(t, NO_CELL, "the host's shape is not the device's");
    free_description(expected);
}

/* Steps. Each gets the device's description and frees it, and leaves both sides in one shape. */

/* A clone has the device's own shape, whether or not that would return. */
static void clone_copy(trial *t)
{
    description whole = describe(&t->heap, t->raw, &(device_side){.pointers = &t->pointers});
    if (is_valid(t, &whole, FITS) && !has_more(t, &whole, &t->sent, ROOM)) {
        void *const clone = perform(t, (call){.function = CLONE}).made;
        check_clone(t, &whole, clone);
        perform(t, (call){FREE, .address = clone});
        tally[CLONES]++;
    }
    free_description(&whole);
}

/* Makes the return or pull, and checks both sides. */
static void bring_back(trial *t, call wanted, description *linked, cell_range moved)
{
    description all = describe_return(t, linked);
    unsigned char *const expected = predict_return(t, linked, &all, moved);
    wanted.reach[0] = &t->current;
    wanted.reach[1] = &all;
    wanted.outcome = expected;
    perform(t, wanted);
    free_description(&all);
    free(t->host);
    t->host = expected;
    check_device_unchanged(t);
    if (t->settings.grows)
        check_growth(t, linked);
    settle(t, linked);
}

static void refuse_kernel(trial *t, const description *whole)
{
    description broken = describe_side(t, KERNEL);
    const edit made = find_edit(t, KERNEL, &broken, does_not_fit);
    free_description(&broken);
    if (made.n_changes == 0)
        return;
    write_image(t);
    perform(t, (call){FROM_DEVICE,
                      {&t->sent, whole},
                      .host_is_unchanged = true,
                      .expected = CUDAGEN_ERROR_DEVICE_DATA});
    undo(t, &made);
    note("the kernel undoes that");
    tally[REFUSED_RETURNS]++;
}

static void refuse_host(trial *t, bool is_update)
{
    description changed = describe_side(t, HOST);
    const edit made = find_edit(t, HOST, &changed, is_update ? does_not_fit : reaches_other_memory);
    if (made.n_changes != 0 && is_update) {
        perform(t, (call){UPDATE, {&changed}, .expected = CUDAGEN_ERROR_HOST_CHANGED});
        check_device_unchanged(t);
        tally[REFUSED_UPDATES]++;
    } else if (made.n_changes != 0) {
        perform(t, (call){FROM_DEVICE, {&changed}, .expected = CUDAGEN_ERROR_HOST_CHANGED});
        tally[CHANGED_HOSTS]++;
    }
    if (made.n_changes != 0)
        note("the host undoes that");
    undo(t, &made);
    free_description(&changed);
}

/* Changes a link or count that the return will overwrite. Returns whether it found one. */
static bool contradict_device(trial *t, const description *on_device)
{
    description changed = describe_side(t, HOST);
    const edit made = find_edit(t, HOST, &changed, reaches_the_same);
    free_description(&changed);
    for (size_t i = 0; i < made.n_changes; i++) {
        const site place = made.changes[i].place;
        for (size_t cell = place.cell; cell < place.cell + place.size; cell++) {
            const marks own = t->current.marks[cell];
            if (own != on_device->marks[cell] || !(own & (RETURNED | PADDING))) {
                note("the host undoes that");
                undo(t, &made);
                return false;
            }
        }
    }
    tally[CONTRADICTED_RETURNS] += made.n_changes != 0;
    return made.n_changes != 0;
}

static void run_kernel_and_return(trial *t, description *whole)
{
    scribble(t, KERNEL);
    const bool is_reshaped = reshape(t, KERNEL, whole, fits);
    if (one_in(4))
        refuse_kernel(t, whole);
    write_image(t);
    if (one_in(4))
        clone_copy(t);
    if (one_in(6))
        refuse_host(t, false);
    if (one_in(3))
        scribble(t, HOST);
    const bool is_contradicted = one_in(4) && contradict_device(t, whole);

    bring_back(t, (call){FROM_DEVICE, .host_is_unchanged = !is_contradicted}, whole, everything);
    tally[is_reshaped ? RESHAPED_RETURNS : RETURNS]++;
}

static void change_host_and_update(trial *t, description *on_device)
{
    if (one_in(2)) {
        scribble(t, KERNEL);
        if (one_in(3))
            reshape(t, KERNEL, on_device, fits);
        write_image(t);
    }
    free_description(on_device);
    scribble(t, HOST);
    description whole = describe_side(t, HOST);
    const bool is_reshaped = reshape(t, HOST, &whole, fits);
    if (one_in(4))
        refuse_host(t, true);

    perform(t, (call){UPDATE, {&whole}, .host_is_unchanged = !is_reshaped});
    check_sent(t, &whole, everything);
    free_description(&t->current);
    t->current = whole;
    tally[is_reshaped ? RESHAPED_UPDATES : UPDATES]++;
}

static bool splits_pointer(const marks *all, size_t boundary)
{
    return (all[boundary] & (IN_SLOT | SLOT_START)) == IN_SLOT;
}

/* Grows a range around `place` over bytes that have `needed`, ending at whole pointers. */
static cell_range range_around(const trial *t, const marks *all, site place, marks needed)
{
    cell_range range = {place.cell, place.cell + place.size, false};
    const size_t reach = one_in(4) ? t->n_cells : 24;
    for (size_t i = below(reach); i > 0 && (all[range.start - 1] & needed); i--)
        range.start--;
    for (size_t i = below(reach); i > 0 && (all[range.end] & needed); i--)
        range.end++;
    while (splits_pointer(all, range.start) || splits_pointer(t->current.marks, range.start))
        range.start--;
    while (splits_pointer(all, range.end) || splits_pointer(t->current.marks, range.end))
        range.end++;
    return range;
}

static void move_range(trial *t, description *on_device)
{
    const side from = one_in(2) ? HOST : KERNEL;
    const marks needed = from == HOST ? SENT : RETURNED;
    free_description(on_device);
    scribble(t, HOST);
    scribble(t, KERNEL);
    description whole = describe_side(t, from);
    edit made = one_in(3) ? find_edit(t, from, &whole, reaches_nothing_new) : (edit){.side = from};
    if (made.n_changes > 1 ||
        (made.n_changes == 1 && !(whole.marks[made.changes[0].place.cell] & needed))) {
        note("and undoes that");
        undo(t, &made);
        made.n_changes = 0;
        free_description(&whole);
        whole = describe_side(t, from);
    }
    write_image(t);

    site place = made.n_changes != 0 ? made.changes[0].place : (site){below(t->n_cells), 1};
    while (place.cell < t->n_cells && !(whole.marks[place.cell] & needed))
        place.cell++;
    if (place.cell == t->n_cells) {
        free_description(&whole);
        return;
    }
    cell_range range = range_around(t, whole.marks, place, needed);
    range.moves_more = made.n_changes != 0;
    note("cells %zu to %zu", range.start, range.end);
    const call wanted = {from == HOST ? PUSH : PULL,
                         {&t->current, &whole},
                         (void *)address_of_cell(&t->heap.memory, range.start),
                         range.end - range.start,
                         .host_is_unchanged = from == KERNEL || made.n_changes == 0};
    if (from == HOST) {
        perform(t, wanted);
        check_sent(t, &whole, range);
        settle(t, &whole);
    } else {
        bring_back(t, wanted, &whole, range);
    }
    tally[made.n_changes != 0 ? RESHAPED_RANGES : from == HOST ? PUSHES : PULLS]++;
}

/* Where the contract is silent, either answer will do, but not a crash or a stray write. */
static void end_in_doubt(trial *t, description *whole)
{
    if (find_edit(t, KERNEL, whole, is_unclear).n_changes != 0) {
        write_image(t);
        perform(t, (call){FROM_DEVICE, {&t->sent}, .is_in_doubt = true});
        check_host_after_doubt(t);
    }
    free_description(whole);
}

/* The first copy gets its memory from the test, which so learns where all of it is. */

static void *allocate_copy(void *context, size_t bytes, size_t alignment, cudagen_stream stream)
{
    trial *const t = context;
    (void)stream;
    if ((t->is_resending ? t->next_base : t->base) != 0)
        fail(t, NO_CELL, "the copy takes a second allocation");
    void *const block = allocate_on_device(bytes, alignment);
    *(t->is_resending ? &t->next_base : &t->base) = (uintptr_t)block;
    *(t->is_resending ? &t->next_allocated : &t->allocated) = bytes;
    return block;
}

static void release_copy(void *context, void *block, size_t bytes, size_t alignment,
                         cudagen_stream stream)
{
    trial *const t = context;
    (void)alignment, (void)stream;
    const bool is_next = (uintptr_t)block == t->next_base;
    if ((!is_next && (uintptr_t)block != t->base) ||
        bytes != (is_next ? t->next_allocated : t->allocated))
        fail(t, NO_CELL, "the allocator gets back another block than it gave");
    release_on_device(block);
    *(is_next ? &t->next_base : &t->base) = 0;
}

/* How much the kernel's tables may add to the block. The manual sets no limit if they are forced.
 */
static size_t room_for_tables(const trial *t)
{
    const char *const kernel = getenv("CUDAGEN_KERNEL");
    if (kernel != NULL && strcmp(kernel, "always") == 0)
        return SIZE_MAX;
    return t->size >= 4 << 20 ? t->size / 10 : 0;
}

/* `replaced` is NULL, or the trial as it was before a resend. */
static void check_new_copy(trial *t, const trial *replaced)
{
    t->size = cudagen_size(t->device);
    if (t->heap.n_roots > 0 &&
        (t->allocated < t->size || t->allocated - t->size > room_for_tables(t)))
        fail(t, NO_CELL, "cudagen_size gives %zu for %zu bytes", t->size, t->allocated);
    t->raw = zeroed(t->n_cells, 1);
    t->scratch_sizes = zeroed(t->n_cells, 1);
    t->image = zeroed(t->size, 1);
    read_device(t->image, t->base, t->size);
    check_layout(t);
    memset(t->image, 0, t->size);
    if (replaced != NULL)
        expect_carried_over(t, replaced);
    check_sent(t, &t->sent, everything);

    description on_device = describe_side(t, KERNEL);
    if (on_device.outcome != FINE || differs(t, &on_device, &t->sent, ROOM))
        fail(t, NO_CELL, "a kernel would see another shape than the host's");
    free_description(&on_device);
}

static void send_and_check(trial *t)
{
    t->sent = describe_side(t, HOST);
    if (t->sent.outcome != FINE)
        fail(t, NO_CELL, "the test built an invalid heap");
    for (size_t i = t->n_cells > LARGE_HEAP ? 0 : below(3); i > 0; i--)
        reshape(t, HOST, &t->sent, is_valid);
    t->current = describe_side(t, HOST);

    t->device =
        perform(t, (call){TO_DEVICE, {&t->sent}, .allocator = {allocate_copy, release_copy, t}})
            .made;
    check_new_copy(t, NULL);

    for (size_t i = 0; i < 2; i++) {
        void *const twin = perform(t, (call){TO_DEVICE, .reach = {&t->sent}}).made;
        check_twin(t, twin);
        perform(t, (call){FREE, .address = twin});
    }
    tally[SENDS]++;
}

static size_t move_runs(trial *t, side by, description *whole)
{
    size_t n_moved = 0;
    for (size_t i = 1 + below(6); i > 0; i--)
        n_moved += move_run(t, by, whole);
    return n_moved;
}

static void allocate_and_return(trial *t, description *whole)
{
    scribble(t, KERNEL);
    tally[NEW_BLOCKS] += move_runs(t, KERNEL, whole);
    write_image(t);
    if (one_in(3))
        clone_copy(t);
    bring_back(t, (call){FROM_DEVICE, .host_is_unchanged = true}, whole, everything);
}

/* Takes over the host's description. */
static void resend(trial *t, description whole)
{
    const verdict fit = judge_fit(t, HOST, &whole);
    trial old = *t;
    t->is_resending = true;
    t->device = perform(t, (call){RESEND, .reach = {&whole}}).made;
    t->is_resending = false;
    const bool is_new = t->next_base != 0;
    if (is_new != (t->device != old.device) || is_new != (t->base == 0) ||
        fit == (is_new ? FITS : DOES_NOT_FIT))
        fail(t, NO_CELL, "resend %s a new copy, or keeps two", is_new ? "makes" : "does not make");
    tally[is_new ? RESENDS_ANEW : RESENDS_IN_PLACE]++;
    if (!is_new) {
        check_sent(t, &whole, everything);
        free_description(&t->current);
        t->current = whole;
        return;
    }
    t->base = t->next_base;
    t->allocated = t->next_allocated;
    t->next_base = 0;
    t->sent = whole;
    t->current = describe_side(t, HOST);
    memset(&t->scratch_blocks, 0, sizeof t->scratch_blocks);
    check_new_copy(t, &old);
    free_copy_records(&old);
}

static void reallocate_and_resend(trial *t, description *on_device)
{
    free_description(on_device);
    scribble(t, KERNEL);
    write_image(t);
    scribble(t, HOST);
    description whole = describe_side(t, HOST);
    reshape(t, HOST, &whole, is_clear);
    if (one_in(2))
        move_runs(t, HOST, &whole);
    resend(t, whole);
}

void run_steps(trial *t, size_t n_steps)
{
    static void (*const steps[])(trial *, description *) = {
        run_kernel_and_return, change_host_and_update, run_kernel_and_return, move_range};
    send_and_check(t);
    for (size_t i = 0; i < n_steps; i++) {
        /* A return may leave the host with more need of @scratch memory than the copy has. */
        if (judge_fit(t, HOST, &t->current) == DOES_NOT_FIT) {
            perform(t, (call){UPDATE, {&t->current}, .expected = CUDAGEN_ERROR_HOST_CHANGED});
            if (!t->settings.grows)
                break;
            resend(t, describe_side(t, HOST));
        }
        description on_device = describe_side(t, KERNEL);
        if (judge_fit(t, KERNEL, &on_device) != FITS) {
            note("what the device now holds is beyond the contract");
            free_description(&on_device);
            break;
        }
        if (t->settings.grows && (i == 0 || one_in(3)))
            (one_in(3) ? reallocate_and_resend : allocate_and_return)(t, &on_device);
        else if (t->n_cells > LARGE_HEAP)
            steps[i % LENGTH(steps)](t, &on_device);
        else
            (i + 1 == n_steps && one_in(3) ? end_in_doubt : ANY_OF(steps))(t, &on_device);
    }
    perform(t, (call){FREE, .address = t->device});
    if (t->base != 0)
        fail(t, NO_CELL, "cudagen_free keeps the copy's memory");
}
