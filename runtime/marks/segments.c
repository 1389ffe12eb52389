#include "marks/segments.h"

#include <stdlib.h>

flag_set cudagen_flags_of_role(cudagen_role role, direction_mask directions)
{
    const flag_set back = directions & NOT_RETURNED ? 0 : FLAG(BACK) | FLAG(RETURNABLE);
    switch (role) {
    case CUDAGEN_DATA:
        return OBJECT_FLAGS | back | (directions & NOT_SENT ? 0 : FLAG(SEND));
    case CUDAGEN_POINTERS:
        return COUNT_FLAGS | back | FLAG(POINTER);
    case CUDAGEN_COUNT:
        return COUNT_FLAGS | (back != 0 ? FLAG(GOVERNING) : 0);
    case CUDAGEN_SHARED_WITH_HOST:
        return OBJECT_FLAGS | FLAG(HOST_MEMBER);
    case CUDAGEN_ROOM:
    case CUDAGEN_EMBEDDED:
    case CUDAGEN_INLINED:
        break;
    }
    return OBJECT_FLAGS;
}

typedef struct segment_list {
    kind_table *table;
    segment *items;
    size_t count, capacity;
    bool has_failed;
} segment_list;

/* Extends `last` by `next`, if they touch and mean the same. */
static bool absorb_segment(segment *last, const segment *next)
{
    if (last->flags != next->flags || last->elements != NULL || next->elements != NULL ||
        next->begin < last->begin || next->begin > last->end)
        return false;
    last->end = larger(last->end, next->end);
    return true;
}

static void add_segment(segment_list *list, segment added)
{
    if (added.begin == added.end ||
        (list->count > 0 && absorb_segment(&list->items[list->count - 1], &added)))
        return;
    if (list->count == list->capacity) {
        const size_t capacity = larger(2 * list->capacity, 16);
        segment *const items = realloc(list->items, capacity * sizeof *items);
        if (items == NULL) {
            list->has_failed = true;
            return;
        }
        list->items = items;
        list->capacity = capacity;
    }
    list->items[list->count++] = added;
}

/* Moves the segments into the table's memory. NULL if memory runs out, or ran out for the list. */
static const segment *keep_segments(segment_list *list)
{
    segment *const kept =
        list->has_failed
            ? NULL
            : cudagen_allocate(&list->table->memory, larger(list->count, 1) * sizeof *kept);
    if (kept != NULL && list->count > 0)
        memcpy(kept, list->items, list->count * sizeof *kept);
    free(list->items);
    return kept;
}

static void add_outline(segment_list *list, const outline *shape, size_t offset, flag_set flags)
{
    for (const segment *each = shape->segments; each < shape->segments + shape->n_segments; each++)
        add_segment(list,
                    (segment){offset + each->begin, offset + each->end, flags, each->elements});
}

/* C has no offsetof for bit-fields. They lie in those bytes that can make one of them nonzero. */
static void add_bit_fields(segment_list *list, const cudagen_type *type, const cudagen_span *span,
                           flag_set flags)
{
    /* With a flexible array member, a bit-field's word may reach beyond `size`. */
    uint8_t *const block = calloc(1, type->size + 2 * type->alignment);
    if (block == NULL) {
        list->has_failed = true;
        return;
    }
    uint8_t *const object = block + -(uintptr_t)block % type->alignment;
    for (size_t at = span->offset; at < smaller(span->offset + span->size, type->size); at++) {
        object[at] = UINT8_MAX;
        if (span->probe(object))
            add_segment(list, (segment){at, at + 1, flags, NULL});
        object[at] = 0;
    }
    free(block);
}

static void add_span(segment_list *list, const cudagen_type *type, const cudagen_span *span,
                     flag_set flags)
{
    const size_t end = span->offset + span->size;
    const outline *const element =
        span->element != NULL ? cudagen_outline_of(list->table, span->element) : NULL;
    list->has_failed |= span->element != NULL && element == NULL;
    if (span->probe != NULL)
        add_bit_fields(list, type, span, flags);
    else if (element == NULL || !element->has_padding)
        add_segment(list, (segment){span->offset, end, flags, NULL});
    else if (span->size > PAGE_BYTES)
        add_segment(list, (segment){span->offset, end, flags, element});
    else
        for (size_t at = span->offset; at < end; at += span->element->size)
            add_outline(list, element, at, flags);
}

static int compare_segments(const void *left, const void *right)
{
    return compare_numbers(((const segment *)left)->begin, ((const segment *)right)->begin);
}

/* Sorts and merges the segments: a union's members overlap, and spans may come in any order. */
static void join_segments(segment_list *list)
{
    if (list->count < 2)
        return;
    qsort(list->items, list->count, sizeof *list->items, compare_segments);
    size_t last = 0;
    for (size_t i = 1; i < list->count; i++)
        if (!absorb_segment(&list->items[last], &list->items[i]))
            list->items[++last] = list->items[i];
    list->count = last + 1;
}

static bool draw_outline(kind_table *table, outline *shape)
{
    const cudagen_type *const type = shape->type;
    segment_list list = {.table = table};
    shape->is_plain = !(type->traits & CUDAGEN_HAS_UNLISTED_FIELDS);
    for (const cudagen_span *span = type->spans; span < type->spans + type->n_spans; span++) {
        shape->is_plain &= span->role == CUDAGEN_DATA && span->direction == CUDAGEN_INHERIT;
        if (span->role != CUDAGEN_COUNT)
            add_span(&list, type, span, 0);
    }
    join_segments(&list);
    const segment *const first = shape->segments = keep_segments(&list);
    if (first == NULL)
        return false;
    shape->n_segments = list.count;
    shape->has_padding = first->begin > 0 || first->end < type->size || first->elements != NULL;
    return true;
}

const outline *cudagen_outline_of(kind_table *table, const cudagen_type *type)
{
    outline **const bucket = &table->outlines[scramble((uintptr_t)type) >> 60];
    for (const outline *known = *bucket; known != NULL; known = known->next)
        if (known->type == type)
            return known;
    outline *const added = cudagen_allocate(&table->memory, sizeof *added);
    if (added == NULL)
        return NULL;
    added->type = type;
    if (!draw_outline(table, added))
        return NULL;
    added->next = *bucket;
    return *bucket = added;
}

static bool segment_holds(const segment *piece, size_t offset)
{
    const outline *const element = piece->elements;
    return offset >= piece->begin && offset < piece->end &&
           (element == NULL ||
            !cudagen_is_padding(element, (offset - piece->begin) % element->type->size));
}

bool cudagen_is_padding(const outline *shape, size_t offset)
{
    for (const segment *each = shape->segments; each < shape->segments + shape->n_segments; each++)
        if (segment_holds(each, offset))
            return false;
    return true;
}

static void add_roles(segment_list *list, const outline *shape, direction_mask directions)
{
    const cudagen_type *const type = shape->type;
    for (const cudagen_span *span = type->spans; span < type->spans + type->n_spans; span++) {
        /* A pointer's @in or @out applies to its target. The pointer itself travels as its owner
         * does. */
        const flag_set flags = flags_in_table(list->table, span->role,
                                              span->role == CUDAGEN_DATA
                                                  ? extend_directions(directions, span->direction)
                                                  : directions);
        /* A count that is a bit-field has a span that includes padding, which must be left out. */
        if (span->role == CUDAGEN_COUNT && shape->has_padding) {
            for (size_t at = span->offset; at < span->offset + span->size; at++)
                if (!cudagen_is_padding(shape, at))
                    add_segment(list, (segment){at, at + 1, flags, NULL});
        } else if (span->role == CUDAGEN_INLINED) {
            /* Drawing the owner's outline has drawn the element's. */
            segment_list inner = {.table = list->table};
            add_roles(&inner, cudagen_outline_of(list->table, span->element), directions);
            list->has_failed |= inner.has_failed;
            for (size_t i = 0; i < inner.count; i++)
                add_segment(list, (segment){span->offset + inner.items[i].begin,
                                            span->offset + inner.items[i].end, inner.items[i].flags,
                                            inner.items[i].elements});
            free(inner.items);
        } else if (span->role != CUDAGEN_EMBEDDED) {
            add_span(list, type, span, flags);
        }
    }
}

bool cudagen_cut_into_segments(kind_table *table, object_kind *kind)
{
    const outline *const shape = kind->key.shape;
    segment_list list = {.table = table};
    if (shape == NULL) {
        add_segment(&list, (segment){0, kind->size, kind->key.flags, NULL});
    } else {
        const bool hides_rest = shape->type->traits & CUDAGEN_HAS_UNLISTED_FIELDS;
        add_segment(&list,
                    (segment){0, kind->size,
                              hides_rest && kind->key.flags == 0 ? OBJECT_FLAGS : PADDING_FLAGS,
                              NULL});
        if (kind->key.flags != 0)
            add_outline(&list, shape, 0, kind->key.flags);
        else
            add_roles(&list, shape, kind->key.directions);
    }
    kind->segments = keep_segments(&list);
    kind->n_segments = list.count;
    return kind->segments != NULL;
}

flag_set cudagen_flags_at(const object_kind *kind, size_t offset)
{
    flag_set flags = 0;
    for (const segment *each = kind->segments; each < kind->segments + kind->n_segments; each++)
        if (segment_holds(each, offset))
            flags |=
                (offset - each->begin) % POINTER_BYTES ? each->flags & ~START_FLAGS : each->flags;
    return flags;
}
