#include "oracle.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* A record to walk. */
typedef struct visit {
    const record *record;
    scope names;
    /* SENT and RETURNED, as the fields on the way have left them. */
    unsigned way;
    /* The visit before this one at the same address, counting from 1. */
    uint32_t earlier;
} visit;

typedef struct walker {
    reader reader;
    const memory *memory;
    const unsigned char *plane;
    const device_side *device;
    description result;
    LIST(visit) queue;
    /* For each cell, the last visit there. */
    uint32_t *latest_visits;
    site last_read;
    /* The pointer at hand holds something on the host, and NULL on the device. */
    bool is_hidden;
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

static unsigned spare_marks(unsigned way)
{
    return CONTENT | (way & RETURNED ? RETURNABLE : 0);
}

static unsigned data_marks(unsigned way)
{
    return way | spare_marks(way);
}

static unsigned way_through(const field *member, unsigned way)
{
    return member->attribute == IN ? SENT : member->attribute == OUT ? way & RETURNED : way;
}

static uint64_t load(reader *from, uintptr_t address, size_t size, bool is_pointer)
{
    walker *const w = (walker *)from;
    const size_t cell = mark(w, address, size, is_pointer ? 0 : IN_NUMBER | w->reading);
    if (cell == NO_CELL)
        return 0;
    const uint64_t bits = get_bits(w->plane + cell, size);
    const uint64_t raw = w->device != NULL ? get_bits(w->device->raw + cell, size) : bits;
    if (raw != bits && (!is_pointer || (raw == 0 && !w->is_hidden)))
        give_up(from, UNSPECIFIED);
    if (!is_pointer)
        w->last_read = (site){cell, size};
    return bits;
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

/* Capacity beyond @used: nothing is read, but a kernel may put it to use. */
static void mark_spare(walker *w, const shape *form, uintptr_t address, size_t count, unsigned way)
{
    if (form->kind == ARRAY) {
        mark_spare(w, form->element, address, count * form->length, way);
    } else if (form->kind == RECORD) {
        for (size_t i = 0; i < count; i++, address += size_of(form)) {
            mark_padding(w, form->record, address, 0);
            for (size_t f = 0; f < form->record->n_fields; f++) {
                const field *const member = &form->record->fields[f];
                mark_spare(w, member->shape, address + member->offset, 1, way_through(member, way));
            }
        }
    } else {
        static const marks by_kind[] = {
            [NUMBER] = IN_NUMBER, [POINTER] = POINTER_ROOM, [UNION] = IN_UNION};
        const bool stays = form->kind == OPAQUE || form->kind == SCRATCH;
        mark(w, address, count * form->size,
             UNUSED | (stays ? 0 : spare_marks(way) | by_kind[form->kind]));
    }
}

static void walk_object(walker *w, const shape *form, uintptr_t address, const scope *names,
                        unsigned way);

/* `owner` is the array or the pointer that has the elements. */
static void walk_elements(walker *w, const shape *owner, const shape *element, uintptr_t address,
                          size_t count, scope names, unsigned way)
{
    const size_t stride = size_of(element);
    const size_t used = owner->used != NULL ? count_of(w, owner->used, &names) : count;
    if (count > w->memory->n_cells || cell_of(w->memory, address, count * stride) == NO_CELL)
        give_up(&w->reader, OUTSIDE);
    if (!is_fine(w))
        return;
    if (used < count)
        mark_spare(w, element, address + used * stride, count - used, way);
    if (element->kind == BITS)
        mark(w, address, used * stride, data_marks(way));
    for (size_t i = 0; i < used && element->kind != BITS && is_fine(w); i++) {
        if (owner->binds_index)
            names.index = (int64_t)i;
        walk_object(w, element, address + i * stride, &names, way);
    }
}

static size_t count_to_terminator(walker *w, const shape *form, uintptr_t target, scope names)
{
    const int64_t last_key = evaluate(form->last_key, &names, &w->reader);
    const bool is_string = form->element->kind == BITS;
    size_t count = 0;
    /* A string's letters are data; its shape is where they end. */
    w->reading = is_string ? SENT : SENT | READ;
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

/* The pointer on the device must lead where its value in host terms does. */
static void compare_with_device(walker *w, const slot *view, uintptr_t raw)
{
    const uintptr_t target = raw + (view->target - view->value);
    const run *const found = run_at_device(w->device->layout, target);
    if (found == NULL)
        give_up(&w->reader, OUTSIDE);
    else if (found->host + (target - found->device) != view->target)
        give_up(&w->reader, UNSPECIFIED);
}

/* Fills in the kind, element, target and count of a pointer that is active and not NULL. */
static void measure(walker *w, const shape *form, slot *view, scope names)
{
    const uintptr_t raw =
        w->device != NULL ? get_bits(w->device->raw + view->cell, sizeof raw) : view->value;
    w->is_hidden = raw == 0;
    w->last_read = (site){0, 0};
    view->count = form->count != NULL ? count_of(w, form->count, &names) : 1;
    view->counter = w->last_read;
    if (form->first != NULL)
        view->target += (size_t)evaluate(form->first, &names, &w->reader) * size_of(form->element);
    if (w->is_hidden && !is_fine(w))
        w->reader.outcome = UNSPECIFIED;
    const bool uncovers_null = w->is_hidden && view->count != 0;
    w->is_hidden = false;
    w->result.uncovers_null |= uncovers_null;
    if (uncovers_null)
        return;
    view->kind = view->count != 0 ? FOLLOWED : EMPTY;

    if (view->kind == FOLLOWED && w->device != NULL)
        compare_with_device(w, view, raw);
    if (form->key != NULL)
        view->count = count_to_terminator(w, form, view->target, names);
    names.it = view->target;
    if (form->choice != NULL && evaluate(form->choice, &names, &w->reader) == 0)
        view->element = form->alternative;
    /* C itself does not allow a misaligned object. */
    if (view->kind == FOLLOWED && view->target % alignment_of(view->element) != 0)
        give_up(&w->reader, UNSPECIFIED);
}

static void walk_pointer(walker *w, const shape *form, uintptr_t address, const scope *names,
                         unsigned way, bool in_union)
{
    static const marks by_kind[] = {[INACTIVE] = 0,
                                    [NULL_POINTER] = SENT | ACTIVE,
                                    [EMPTY] = SENT | ACTIVE,
                                    [FOLLOWED] = SENT | ACTIVE | LEADS_ON};
    slot view = {INACTIVE,
                 address,
                 .cell = cell_of(w->memory, address, sizeof address),
                 .element = form->element,
                 .returns = way & RETURNED,
                 .in_union = in_union};
    view.target = view.value = get_bits(w->plane + view.cell, sizeof address);
    view.is_cursor =
        form->count != NULL && form->count->operation == CONSTANT && form->count->value == 0;
    if (form->guard == NULL || evaluate(form->guard, names, &w->reader) != 0)
        view.kind = NULL_POINTER;
    else if (in_union)
        return;
    view.tag = w->last_read;
    if (view.kind == NULL_POINTER && view.value != 0 && is_fine(w))
        measure(w, form, &view, *names);

    mark(w, address, sizeof address,
         data_marks(way & RETURNED) | POINTER_ROOM | IN_SLOT | by_kind[view.kind]);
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
    for (uint32_t i = *latest; i != 0; i = w->queue.items[i - 1].earlier) {
        const visit *const old = &w->queue.items[i - 1];
        if (old->record == wanted.record && old->way == wanted.way &&
            memcmp(&old->names, &wanted.names, sizeof wanted.names) == 0)
            return;
    }
    wanted.earlier = *latest;
    *latest = 1 + (uint32_t)APPEND(w->queue, wanted);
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
    w->field = NULL;
    mark_padding(w, type, object.names.self, PADDING);
    for (size_t i = 0; i < type->n_fields && is_fine(w); i++) {
        w->field = &type->fields[i];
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
        if (((own & IN_SLOT) && (own & IN_NUMBER)) || ((own & IN_SCRATCH_SLOT) && (own & moved)) ||
            ((own & POINTER_ROOM) && !(own & IN_SLOT) && (own & moved)))
            return true;
    }
    EACH (const slot, view, whole->slots) {
        const marks *const own = whole->marks + view->cell;
        for (size_t i = 0; i < sizeof(void *); i++)
            if ((i > 0 && (own[i] & SLOT_START)) || ((own[i] ^ own[0]) & (RETURNED | RETURNABLE)) ||
                (view->kind == INACTIVE && (own[i] & (SENT | MAYBE_SENT)) && !(own[i] & ACTIVE)))
                return true;
    }
    return false;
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
    for (size_t next = 0; next < w.queue.count && is_fine(&w); next++)
        walk_record(&w, w.queue.items[next]);
    if (is_fine(&w) && has_conflict(&w.result, w.memory->n_cells))
        give_up(&w.reader, UNSPECIFIED);
    free(w.latest_visits);
    free(w.queue.items);
    w.result.outcome = w.reader.outcome;
    return w.result;
}

description describe(const heap *objects, const unsigned char *plane, const device_side *device)
{
    return walk_heap(objects, (walker){.plane = plane, .device = device, .watched = NO_CELL});
}

void explain(const heap *objects, const unsigned char *plane, size_t cell)
{
    description unused = walk_heap(objects, (walker){.plane = plane, .watched = cell});
    free_description(&unused);
}

void free_description(description *old)
{
    free(old->marks);
    free(old->slots.items);
    free(old->numbers.items);
}

bool prevails(const description *whole, const slot *view)
{
    const marks own = whole->marks[view->cell];
    if (view->kind == SCRATCH_BLOCK)
        return false;
    return own & LEADS_ON ? view->kind == FOLLOWED : !(own & ACTIVE) || view->kind != INACTIVE;
}
