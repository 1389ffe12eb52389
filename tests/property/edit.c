#include "edit.h"

#include <inttypes.h>

/* A pointer's new value, and the address in its target that decides its translation. */
typedef struct destination {
    uintptr_t value, target;
} destination;

static unsigned char *plane_of(const trial *t, side which)
{
    return which == KERNEL ? t->raw : t->host;
}

void scribble(trial *t, side by)
{
    static const size_t longest_gaps[] = {1, 4, 64, 4096};
    const marks shape_marks = IN_NUMBER | POINTER_ROOM | IN_SCRATCH_SLOT;
    const size_t longest_gap = ANY_OF(longest_gaps);
    EACH (const region, part, t->heap.memory.regions) {
        for (size_t i = below(longest_gap); i < part->size && !part->is_read_only;
             i += 1 + below(longest_gap)) {
            const size_t cell = part->cell + i;
            const marks own = t->current.marks[cell];
            if (!(own & ROOM) || (own & shape_marks))
                continue;
            if (by == HOST)
                t->host[cell] = (unsigned char)random_bits();
            else if (!(t->sent.marks[cell] & shape_marks))
                t->raw[cell] = (unsigned char)random_bits();
        }
    }
    EACH (const scratch_block, block, t->scratch_blocks) {
        if (by == KERNEL)
            random_bytes(t->image + (block->device - t->base), block->size);
    }
}

static void store(trial *t, edit *made, site place, uint64_t value)
{
    unsigned char *const bytes = plane_of(t, made->side) + place.cell;
    made->changes[made->n_changes++] = (change){place, get_bits(bytes, place.size)};
    put_bits(bytes, place.size, value);
}

void undo(trial *t, const edit *made)
{
    for (size_t i = made->n_changes; i-- > 0;) {
        const change *const old = &made->changes[i];
        put_bits(plane_of(t, made->side) + old->place.cell, old->place.size, old->old_value);
    }
}

/* A kernel's change to a pointer or count that never returns comes only with a sort. */
static bool may_change(const edit *made, const description *whole, size_t cell)
{
    return made->side == HOST || (whole->marks[cell] & RETURNED);
}

static void store_number(trial *t, edit *made, const description *whole, site place, uint64_t value)
{
    if (place.size != 0 && may_change(made, whole, place.cell))
        store(t, made, place, value);
}

static void store_pointer(trial *t, edit *made, const slot *view, destination to)
{
    const site place = {view->cell, sizeof to.value};
    const uintptr_t anchor = made->side == KERNEL ? device_address(&t->layout, to.target) : 0;
    if (made->side == HOST || to.value == 0)
        store(t, made, place, to.value);
    /* Only a pointer with a count can be at an array's end. */
    else if (anchor != 0 && (view->kind != EMPTY || to.target == to.value) &&
             (view->kind != INACTIVE || run_at_host(&t->layout, to.target) != NULL))
        store(t, made, place, anchor - (to.target - to.value));
}

static destination aimed_at(const slot *view, uintptr_t target)
{
    return (destination){target - (view->target - view->value), target};
}

static uint64_t number_at(const trial *t, const edit *made, site place)
{
    return get_bits(plane_of(t, made->side) + place.cell, place.size);
}

static void change_number(trial *t, edit *made, const description *whole)
{
    if (whole->numbers.count == 0)
        return;
    const site place = ANY_IN(whole->numbers);
    const uint64_t old = number_at(t, made, place), small = below(5);
    const uint64_t values[] = {old + 1, old + 1, old - 1, old / 2, small, small, old + small};
    store_number(t, made, whole, place, ANY_OF(values));
}

/* Anywhere in a pool of the right type. Data may also lie over structs, pointers and all. */
static void retarget(trial *t, edit *made, const description *whole, const slot *view)
{
    const size_t stride = size_of(view->element), alignment = alignment_of(view->element);
    const slot *const other = &ANY_IN(whole->slots);
    if (view->element->kind == BITS && one_in(3)) {
        const uintptr_t near =
            one_in(2) || other->kind != FOLLOWED ? other->address : other->target;
        store_pointer(t, made, view, aimed_at(view, near / alignment * alignment));
    } else if (t->heap.pools[view->element->type].count != 0) {
        const pool *const old = &ANY_IN(t->heap.pools[view->element->type]);
        store_pointer(t, made, view,
                      aimed_at(view, old->address + stride * below(old->bytes / stride)));
    }
}

static void swap(trial *t, edit *made, const description *whole, const slot *view)
{
    const size_t start = below(whole->slots.count);
    for (size_t i = 0; i < MIN(whole->slots.count, 64); i++) {
        const slot *const other = &whole->slots.items[(start + i) % whole->slots.count];
        if (other->kind != FOLLOWED || other->element->type != view->element->type ||
            other->cell == view->cell)
            continue;
        store_pointer(t, made, view, aimed_at(view, other->target));
        if (view->kind == FOLLOWED && !one_in(4))
            store_pointer(t, made, other, aimed_at(other, view->target));
        return;
    }
}

/* As `p += k; n -= k`, perhaps right to the end. */
static void advance(trial *t, edit *made, const description *whole, const slot *view)
{
    const size_t steps = view->kind == FOLLOWED ? (one_in(2) ? view->count : 1) : (size_t)-1;
    store_pointer(t, made, view, aimed_at(view, view->target + steps * size_of(view->element)));
    if (made->n_changes != 0 && view->counter.size != 0)
        store_number(t, made, whole, view->counter, number_at(t, made, view->counter) - steps);
}

static void turn_into_data(trial *t, edit *made, const description *whole, const slot *view)
{
    store_number(t, made, whole, view->tag, 0);
    if (made->n_changes != 0)
        store_number(t, made, whole, (site){view->cell, sizeof view->value}, random_bits());
}

static void lose(trial *t, edit *made, const slot *view)
{
    const uintptr_t bias = view->target - view->value;
    const uintptr_t outside[] = {view->value, t->base - 64 - bias, t->base + t->size + 64 - bias};
    store(t, made, (site){view->cell, sizeof view->value}, ANY_OF(outside));
}

/* Swaps or rotates whole records of one type, as a sort does. */
static void sort_records(trial *t, edit *made, const description *whole)
{
    const size_t start = below(whole->visits.count), wanted = 2 + below(2);
    const record *const type = whole->visits.items[start].record;
    size_t cells[3], n_cells = 0;
    for (size_t i = 0; i < MIN(whole->visits.count, 64) && n_cells < wanted; i++) {
        const visit *const each = &whole->visits.items[(start + i) % whole->visits.count];
        const size_t cell = cell_of(&t->heap.memory, each->names.self, 1);
        bool is_apart = each->record == type && (made->side == HOST || each->way & RETURNED);
        for (size_t j = 0; j < n_cells; j++)
            is_apart &= cell >= cells[j] + type->size || cells[j] >= cell + type->size;
        if (is_apart)
            cells[n_cells++] = cell;
    }
    if (n_cells < 2 || type->has_tail || n_cells * ((type->size + 7) / 8) > MOST_CHANGES)
        return;
    made->kind = SORTING;
    for (size_t offset = 0; offset < type->size; offset += 8) {
        const size_t size = MIN(8, type->size - offset);
        uint64_t carried = number_at(t, made, (site){cells[n_cells - 1] + offset, size});
        for (size_t i = 0; i < n_cells; i++) {
            store(t, made, (site){cells[i] + offset, size}, carried);
            carried = made->changes[made->n_changes - 1].old_value;
        }
    }
}

/* Unlinks a record. One of its own links, if it has any of the kind, takes its place and is
 * cleared. */
static void detach(trial *t, edit *made, const description *whole, const slot *view)
{
    const slot *heir = NULL;
    EACH (const slot, link, whole->slots) {
        if (link->kind == FOLLOWED && link->address - view->target < size_of(view->element) &&
            link != view && may_change(made, whole, link->cell) &&
            (heir == NULL || link->element->type == view->element->type))
            heir = link;
    }
    made->kind = DETACHING;
    const bool is_replaced = heir != NULL && heir->element->type == view->element->type;
    store_pointer(t, made, view, is_replaced ? aimed_at(view, heir->target) : (destination){0, 0});
    if (heir != NULL && (is_replaced || one_in(2)))
        store_pointer(t, made, heir, (destination){0, 0});
}

edit random_edit(trial *t, side by, const description *whole)
{
    edit made = {.side = by};
    const slot *const view = whole->slots.count != 0 ? &ANY_IN(whole->slots) : NULL;
    const size_t choice = below(17);
    if (choice >= 14 && whole->visits.count != 0)
        sort_records(t, &made, whole);
    else if (view == NULL || view->kind == SCRATCH_BLOCK || choice < 3 ||
             !may_change(&made, whole, view->cell))
        change_number(t, &made, whole);
    else if (choice >= 12 && view->kind == FOLLOWED && view->element->kind == RECORD)
        detach(t, &made, whole, view);
    else if (view->in_union && choice < 6)
        turn_into_data(t, &made, whole, view);
    else if (choice == 6)
        store_pointer(t, &made, view, (destination){0, 0});
    else if (choice == 7 && view->kind != NULL_POINTER && by == KERNEL)
        lose(t, &made, view);
    else if (choice < 6 && view->kind != NULL_POINTER)
        advance(t, &made, whole, view);
    else if (choice < 10)
        swap(t, &made, whole, view);
    else
        retarget(t, &made, whole, view);
    return made;
}
