#include "oracle.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

typedef struct walker {
    reader reader;
    const memory *memory;
    const unsigned char *plane;
    const device_side *device;
    description result;
    /* For each cell, the last visit there. */
    uint32_t *latest_visits;
    site last_read;
    /* The route to the pointer or array whose extents are being read. */
    unsigned owner_way;
    /* What a number gets from being loaded. */
    marks reading;
    /* For explain. */
    size_t watched;
    visit object;
    const field *field;
} walker;

static bool is_fine(const walker *w)
{
    return w->reader.outcome == FINE;
}

static size_t mark(walker *w, uintptr_t address, size_t size, unsigned added)
{
    const size_t cell = cell_of(w->memory, address, size);
    if (cell == NO_CELL) {
        give_up(&w->reader, OUTSIDE);
        return NO_CELL;
    }
    marks *const own = w->result.marks + cell;
    for (size_t i = 0; i < size; i++)
        own[i] |= (marks)(added | ROOM);
    if (w->watched - cell < size && w->field != NULL)
        fprintf(stderr,
                "  byte %zu of %zu, marks %#x, by %s at %#" PRIxPTR " (%" PRId64 ", %" PRId64
                "): %s\n",
                w->watched - cell, size, added, w->object.record->name, w->object.names.self,
                w->object.names.arguments[0], w->object.names.arguments[1],
                w->field->idl != NULL ? w->field->idl : w->field->c);
    return cell;
}

static unsigned data_marks(unsigned way)
{
    return way | CONTENT | (way & RETURNED ? RETURNABLE : 0);
}

static unsigned way_through(const field *member, unsigned way)
{
    return member->attribute == IN ? SENT : member->attribute == OUT ? way & RETURNED : way;
}

/* Whether a return puts the host's value in place of the device's. */
static bool keeps_host_value(const walker *w, size_t cell)
{
    if (w->device == NULL || w->device->host == NULL)
        return false;
    const marks now = w->device->current->marks[cell];
    return now & (READ | IN_SLOT) && !((now | w->device->sent->marks[cell]) & RETURNABLE) &&
           !(now & GOVERNS);
}

/* In host terms. A pointer that lies `bias` bytes before its elements goes by those. */
static uintptr_t pointer_at(walker *w, size_t cell, size_t bias)
{
    if (keeps_host_value(w, cell))
        return get_bits(w->device->host + cell, sizeof(void *));
    uintptr_t value = get_bits(w->plane + cell, sizeof value);
    /* Junk that happens to look like a stand-in is safe only where it was. */
    const bool is_old_junk = w->device != NULL && w->device->host != NULL &&
                             !could_be_address(value) &&
                             value == get_bits(w->device->host + cell, sizeof value);
    if (w->device != NULL && value != 0 && !is_old_junk) {
        give_up(&w->reader, find_host_value(w->device->pointers, value + bias, &value));
        value -= bias;
    }
    return value;
}

static uint64_t load(reader *from, uintptr_t address, size_t size, bool is_pointer)
{
    walker *const w = (walker *)from;
    const marks governs = w->owner_way & RETURNED && w->reading & READ ? GOVERNS : 0;
    const size_t cell = mark(w, address, size, governs | (is_pointer ? 0 : IN_NUMBER | w->reading));
    if (cell == NO_CELL)
        return 0;
    if (is_pointer)
        return pointer_at(w, cell, 0);
    w->last_read = (site){cell, size};
    return get_bits((keeps_host_value(w, cell) ? w->device->host : w->plane) + cell, size);
}

static size_t count_of(walker *w, const expression *count, const scope *names)
{
    const int64_t value = evaluate(count, names, &w->reader);
    if (value < 0)
        give_up(&w->reader, IMPOSSIBLE);
    return is_fine(w) ? (size_t)value : 0;
}

static void mark_padding(walker *w, const record *type, uintptr_t address, unsigned added)
{
    size_t end = 0;
    for (size_t i = 0; i <= type->n_fields; i++) {
        const field *const next = i < type->n_fields ? type->declared[i] : NULL;
        const size_t start = next != NULL ? next->offset : type->size;
        if (start > end)
            mark(w, address + end, start - end, added);
        end = next != NULL ? start + size_of(next->shape) : end;
    }
}

/* Capacity beyond @used: nothing is read, but a kernel may put any of it to use. */
static void mark_spare(walker *w, const shape *form, uintptr_t address, size_t count, unsigned way)
{
    const marks unused = UNUSED | (way & RETURNED ? RETURNABLE : 0);
    mark(w, address, count * size_of(form), unused);
    if (form->kind == ARRAY) {
        mark_spare(w, form->element, address, count * form->length, way);
    } else if (form->kind == RECORD) {
        for (size_t i = 0; i < count; i++, address += size_of(form))
            for (size_t f = 0; f < form->record->n_fields; f++)
                mark_spare(w, form->record->fields[f].shape,
                           address + form->record->fields[f].offset, 1, way);
    } else if (form->kind != OPAQUE && form->kind != SCRATCH) {
        static const marks by_kind[] = {
            [NUMBER] = IN_NUMBER, [POINTER] = POINTER_ROOM, [UNION] = IN_UNION};
        mark(w, address, count * form->size, CONTENT | by_kind[form->kind]);
    }
}

static void walk_object(walker *w, const shape *form, uintptr_t address, const scope *names,
                        unsigned way);

/* `owner` is the array or the pointer that has the elements. */
static void walk_elements(walker *w, const shape *owner, const shape *element, uintptr_t address,
                          size_t count, scope names, unsigned way)
{
    const size_t stride = size_of(element);
    const unsigned owner_way = w->owner_way;
    const size_t used = owner->used != NULL ? count_of(w, owner->used, &names) : count;
    if (count > w->memory->n_cells || cell_of(w->memory, address, count * stride) == NO_CELL)
        give_up(&w->reader, OUTSIDE);
    if (!is_fine(w))
        return;
    w->result.has_counts |= owner->used != NULL;
    if (used < count)
        mark_spare(w, element, address + used * stride, count - used, way);
    if (element->kind == BITS)
        mark(w, address, used * stride, data_marks(way));
    for (size_t i = 0; i < used && element->kind != BITS && is_fine(w); i++) {
        if (owner->binds_index)
            names.index = (int64_t)i;
        /* Pointers in an inline array are the owner's links; those in a table are its contents. */
        w->owner_way =
            owner->kind == POINTER || owner->used != NULL || owner->length == 0 ? way : owner_way;
        walk_object(w, element, address + i * stride, &names, way);
    }
    w->owner_way = owner_way;
}

static size_t count_to_terminator(walker *w, const shape *form, uintptr_t target, scope names)
{
    const int64_t last_key = evaluate(form->last_key, &names, &w->reader);
    const bool is_string = form->element->kind == BITS;
    size_t count = 0;
    /* A string's letters are data; its shape is where they end. */
    w->reading = is_string ? SENT | IN_STRING : SENT | READ;
    do
        names.it = target + size_of(form->element) * count++;
    while (evaluate(form->key, &names, &w->reader) != last_key && is_fine(w));
    w->reading = SENT | READ;
    if (is_string && is_fine(w)) {
        mark(w, names.it, 1, READ);
        APPEND(w->result.numbers, w->last_read);
        APPEND(w->result.numbers, (site){w->last_read.cell - count / 2, 1});
    }
    return count;
}

/* Fills in the kind, element, value, target and count of a pointer that is active and not NULL. */
static void measure(walker *w, const shape *form, slot *view, scope names)
{
    w->last_read = (site){0, 0};
    view->count = form->count != NULL ? count_of(w, form->count, &names) : 1;
    view->counter = w->last_read;
    const size_t bias = form->first != NULL ? (size_t)evaluate(form->first, &names, &w->reader) *
                                                  size_of(form->element)
                                            : 0;
    view->kind = view->count != 0 ? FOLLOWED : EMPTY;
    if (view->kind == FOLLOWED && w->device != NULL && !keeps_host_value(w, view->cell) &&
        run_at_device(w->device->pointers->layout,
                      get_bits(w->plane + view->cell, sizeof(void *)) + bias) == NULL)
        give_up(&w->reader, OUTSIDE);
    view->value = pointer_at(w, view->cell, view->kind == FOLLOWED ? bias : 0);
    view->target = view->value + bias;
    if (form->key != NULL)
        view->count = count_to_terminator(w, form, view->target, names);
    names.it = view->target;
    if (form->choice != NULL && evaluate(form->choice, &names, &w->reader) == 0)
        view->element = form->alternative;
    /* Beyond malloc's alignment, it is the address on the device that counts. */
    const size_t alignment = alignment_of(view->element);
    if (view->kind == FOLLOWED &&
        view->target % (w->device != NULL ? MIN(alignment, 16) : alignment) != 0)
        give_up(&w->reader, IMPOSSIBLE);
}

static void walk_pointer(walker *w, const shape *form, uintptr_t address, const scope *names,
                         unsigned way, bool in_union)
{
    slot view = {INACTIVE, address, .cell = cell_of(w->memory, address, sizeof address),
                 .element = form->element, .in_union = in_union};
    w->result.has_counts |=
        form->used != NULL ||
        (form->count != NULL && (form->count->operation != CONSTANT || form->count->value == 0 ||
                                 form->count->text[0] > '9'));
    const bool is_active = form->guard == NULL || evaluate(form->guard, names, &w->reader) != 0;
    if (!is_active && in_union)
        return;
    view.tag = w->last_read;
    const unsigned char *const plane = keeps_host_value(w, view.cell) ? w->device->host : w->plane;
    if (!is_active)
        view.target = view.value = pointer_at(w, view.cell, 0);
    else if (get_bits(plane + view.cell, sizeof address) == 0 || !is_fine(w))
        view.kind = NULL_POINTER;
    else
        measure(w, form, &view, *names);

    mark(w, address, sizeof address,
         data_marks(SENT | ((in_union ? way : w->owner_way) & RETURNED)) | POINTER_ROOM | IN_SLOT |
             (view.kind == FOLLOWED ? LEADS_ON : 0));
    w->result.marks[view.cell] |= SLOT_START;
    APPEND(w->result.slots, view);
    if (view.kind == FOLLOWED)
        walk_elements(w, form, view.element, view.target, view.count, *names, way);
    else if (view.kind == EMPTY && form->used != NULL)
        count_of(w, form->used, names);
}

static void queue_record(walker *w, visit wanted)
{
    uint32_t *const latest = &w->latest_visits[cell_of(w->memory, wanted.names.self, 1)];
    const visit *const visits = w->result.visits.items;
    for (uint32_t i = *latest; visits != NULL && i != 0; i = visits[i - 1].earlier) {
        const visit *const old = &visits[i - 1];
        if (old->record == wanted.record && old->way == wanted.way &&
            memcmp(&old->names, &wanted.names, sizeof wanted.names) == 0)
            return;
    }
    wanted.earlier = *latest;
    *latest = 1 + (uint32_t)APPEND(w->result.visits, wanted);
}

static void walk_object(walker *w, const shape *form, uintptr_t address, const scope *names,
                        unsigned way)
{
    switch (form->kind) {
    case BITS:
        mark(w, address, form->size, data_marks(way));
        break;
    case NUMBER:
        APPEND(w->result.numbers,
               (site){mark(w, address, form->size, data_marks(way) | IN_NUMBER | MAYBE_SENT),
                      form->size / form->lanes});
        break;
    case OPAQUE:
        mark(w, address, form->size, 0);
        break;
    case SCRATCH: {
        const size_t cell = mark(w, address, form->size, IN_SCRATCH_SLOT);
        const size_t count = count_of(w, form->count, names);
        APPEND(w->result.slots, (slot){SCRATCH_BLOCK, address, .cell = cell, .count = count,
                                       .element = form->element});
        break;
    }
    case RECORD:
        /* An argument that its record never uses need not be read. */
        w->reading = MAYBE_SENT;
        queue_record(w,
                     (visit){form->record, enter_record(form, address, names, &w->reader), way, 0});
        w->reading = SENT | READ;
        break;
    case ARRAY:
        walk_elements(w, form, form->element, address, count_of(w, form->count, names), *names,
                      way);
        break;
    case POINTER:
        walk_pointer(w, form, address, names, way, false);
        break;
    case UNION:
        mark(w, address, form->size, data_marks(way) | IN_UNION);
        for (const shape *member = form->next_member; member != NULL; member = member->next_member)
            walk_pointer(w, member, address, names, way, true);
        break;
    }
}

static void walk_record(walker *w, visit object)
{
    const record *const type = object.record;
    const unsigned way = object.way;
    w->object = object;
    w->owner_way = way;
    w->field = NULL;
    mark_padding(w, type, object.names.self, PADDING);
    for (size_t i = 0; i < type->n_fields && is_fine(w); i++) {
        w->field = &type->fields[i];
        if (w->field->is_named)
            mark(w, object.names.self + w->field->offset, size_of(w->field->shape),
                 NAMED | (way & RETURNED && w->field->is_in_extent &&
                                  w->field->shape->kind == NUMBER && w->field->shape->lanes == 1
                              ? GOVERNS
                              : 0));
        walk_object(w, w->field->shape, object.names.self + w->field->offset, &object.names,
                    way_through(w->field, way));
    }
}

/* Overlaps that cannot get both meanings, as of a pointer and a count. */
static bool has_conflict(const description *whole, size_t n_cells)
{
    const marks moved = SENT | RETURNED | MAYBE_SENT | IN_SLOT;
    for (size_t cell = 0; cell < n_cells; cell++) {
        const marks own = whole->marks[cell];
        if (((own & IN_SLOT) && (own & IN_NUMBER)) || ((own & IN_SCRATCH_SLOT) && (own & moved)))
            return true;
    }
    EACH (const slot, view, whole->slots) {
        const marks *const own = whole->marks + view->cell;
        for (size_t i = 0; i < sizeof(void *); i++)
            if ((i > 0 && (own[i] & SLOT_START)) || ((own[i] ^ own[0]) & (RETURNED | RETURNABLE)))
                return true;
    }
    return false;
}

/* Whether the field is bits or pointers that lie in its record, all of them in use. */
static bool is_fixed(const shape *form)
{
    if (form->kind == ARRAY)
        return form->used == NULL && form->length != 0 && is_fixed(form->element);
    return form->kind != RECORD;
}

/* An object is unlinked if some field no longer returns, unless it has become one of another type.
 */
static bool is_unlinked(const walker *w, const visit *old)
{
    const size_t start = cell_of(w->memory, old->names.self, 1);
    bool has_lost_field = false;
    for (size_t i = 0; i < old->record->n_fields && old->way & RETURNED; i++) {
        const field *const member = &old->record->fields[i];
        const marks then = w->device->current->marks[start + member->offset];
        const marks now = w->device->linked->marks[start + member->offset];
        if (!is_fixed(member->shape) || !(then & RETURNED))
            continue;
        if (then & (READ | IN_SLOT) && now & RETURNED && !(now & (IN_NUMBER | IN_SLOT)))
            return false;
        has_lost_field |= !(now & RETURNED);
    }
    return has_lost_field;
}

static description walk_heap(const heap *objects, walker w)
{
    static const shape root_pointer = {.kind = POINTER};
    w.reader.load = load;
    w.reading = SENT | READ;
    w.memory = &objects->memory;
    w.result.marks = zeroed(w.memory->n_cells, sizeof(marks));
    w.latest_visits = zeroed(w.memory->n_cells, sizeof *w.latest_visits);
    walk_elements(&w, &root_pointer, &objects->root, objects->roots, objects->n_roots,
                  objects->root_names, SENT | RETURNED);
    if (w.device != NULL && w.device->linked != NULL) {
        EACH (const visit, old, w.device->current->visits) {
            if (is_unlinked(&w, old))
                queue_record(&w, *old);
        }
    }
    for (size_t next = 0; next < w.result.visits.count && is_fine(&w); next++)
        walk_record(&w, w.result.visits.items[next]);
    w.result.has_conflict = is_fine(&w) && has_conflict(&w.result, w.memory->n_cells);
    free(w.latest_visits);
    w.result.outcome = w.reader.outcome;
    return w.result;
}

description describe(const heap *objects, const unsigned char *plane, const device_side *device)
{
    return walk_heap(objects, (walker){.plane = plane, .device = device, .watched = NO_CELL});
}

void explain(const heap *objects, const unsigned char *plane, const device_side *device,
             size_t cell)
{
    description unused =
        walk_heap(objects, (walker){.plane = plane, .device = device, .watched = cell});
    free_description(&unused);
}

void free_description(description *old)
{
    free(old->marks);
    free(old->slots.items);
    free(old->numbers.items);
    free(old->visits.items);
}
