#include "classes.h"

#include "mask.h"

#include <stdlib.h>

enum { MOST_VARIANTS = 4 };

plane_set cudagen_planes_of_role(cudagen_role role, route way)
{
    const plane_set back = way & ROUTE_NOT_RETURNED ? 0 : IN_PLANE(BACK) | IN_PLANE(RETURNABLE);
    switch (role) {
    case CUDAGEN_DATA:
        return OBJECT_PLANES | back | (way & ROUTE_NOT_SENT ? 0 : SENT_PLANES);
    case CUDAGEN_POINTERS:
        return COUNT_PLANES | back | IN_PLANE(POINTER);
    case CUDAGEN_GUARDED_POINTERS:
        return OBJECT_PLANES | back | IN_PLANE(SHAPE) | IN_PLANE(EXACT) | IN_PLANE(UPDATE) |
               IN_PLANE(GUARDED);
    case CUDAGEN_COUNT:
        return COUNT_PLANES;
    case CUDAGEN_SHARED_WITH_HOST:
    case CUDAGEN_ROOM:
        break;
    }
    return OBJECT_PLANES;
}

static plane_set planes_in_table(const class_table *table, cudagen_role role, route way)
{
    return cudagen_planes_of_role(role, table->sends_results ? way & ROUTE_NOT_RETURNED : way);
}

/* The segment of `type` that starts at `begin`. */
static segment segment_from(const class_table *table, const cudagen_type *type, route way,
                            size_t begin)
{
    segment found = {begin, type->size, planes_in_table(table, CUDAGEN_DATA, way)};
    for (const cudagen_span *span = type->spans; span < type->spans + type->n_spans; span++) {
        if (span->offset > begin) {
            found.end = smaller(found.end, span->offset);
        } else if (span->offset + span->size > begin) {
            const plane_set planes =
                planes_in_table(table, span->role, extend_route(way, span->direction));
            found.end = smaller(found.end, span->offset + span->size);
            const bool adds = span->role == CUDAGEN_COUNT || span->role == CUDAGEN_SHARED_WITH_HOST;
            found.planes = adds ? found.planes | planes : planes;
        }
    }
    return found;
}

static bool cut_into_segments(class_table *table, mark_class *kind)
{
    const cudagen_type *const type = kind->key.type;
    segment *const segments =
        cudagen_allocate(&table->memory, (type ? 2 * type->n_spans + 1 : 1) * sizeof *segments);
    if (segments == NULL)
        return false;
    kind->segments = segments;
    for (size_t begin = 0; begin < kind->size; begin = segments[kind->n_segments++].end)
        segments[kind->n_segments] = type != NULL && type->n_spans > 0
                                         ? segment_from(table, type, kind->key.way, begin)
                                         : (segment){0, kind->size, kind->key.planes};
    return true;
}

static bool draw_pattern(class_table *table, mark_class *kind, plane drawn)
{
    uint64_t *const pattern = cudagen_allocate(&table->memory, round_up(kind->size, 64) / 8);
    if (pattern == NULL)
        return false;
    for (const segment *each = kind->segments; each < kind->segments + kind->n_segments; each++) {
        if (!(each->planes & 1u << drawn))
            continue;
        if (START_PLANES & 1u << drawn)
            for (size_t slot = each->begin; slot < each->end; slot += POINTER_BYTES)
                set_bits(pattern, slot, slot + 1);
        else
            set_bits(pattern, each->begin, each->end);
    }
    kind->patterns[drawn] = pattern;
    return true;
}

static bool describe_class(class_table *table, mark_class *kind)
{
    if (!cut_into_segments(table, kind))
        return false;
    /* A page looks back one page for objects that reach into it. Larger ones are marked in parts.
     */
    if (kind->size > PAGE_BYTES) {
        kind->needs_visit = true;
        return true;
    }
    for (const segment *each = kind->segments; each < kind->segments + kind->n_segments; each++) {
        kind->pattern_planes |= each->planes;
        kind->has_kept_bytes |= each->planes & IN_PLANE(HELD) && !(each->planes & IN_PLANE(UPDATE));
        if (each->planes & START_PLANES && (each->begin | 1u << kind->key.grain) % POINTER_BYTES)
            table->has_unaligned_pointers = true;
    }
    for (plane each = 0; each < N_PLANES; each++)
        if (kind->pattern_planes & 1u << each && !draw_pattern(table, kind, each))
            return false;
    return true;
}

static bool same_key(const class_key *a, const class_key *b)
{
    return a->type == b->type && a->planes == b->planes && a->way == b->way &&
           a->grain == b->grain && a->anchor_alignment == b->anchor_alignment;
}

static mark_class *add_class(class_table *table, class_key key)
{
    mark_class *const added = cudagen_allocate(&table->memory, sizeof *added);
    if (added == NULL)
        return NULL;
    added->key = key;
    added->id = table->count++;
    if (key.type != NULL) {
        added->size = key.type->size;
        added->needs_visit = key.type->walker != NULL;
    } else {
        added->size = key.planes & START_PLANES ? POINTER_BYTES : (size_t)1 << key.grain;
    }
    added->is_solid = added->size == (size_t)1 << key.grain;
    added->word_mask = UINTPTR_MAX << 6 << key.grain;
    added->sheet_tag = (added->id + 1) * ((UINT64_C(1) << 43) + 97);
    return describe_class(table, added) ? added : NULL;
}

static mark_class *intern_class(class_table *table, class_key key)
{
    mark_class **const bucket = &table->buckets[scramble((uintptr_t)key.type + key.planes) >> 58];
    spin_acquire(&table->lock);
    mark_class *found = *bucket;
    while (found != NULL && !same_key(&found->key, &key))
        found = found->next;
    if (found == NULL && (found = add_class(table, key)) != NULL) {
        found->next = *bucket;
        *bucket = found;
    }
    spin_release(&table->lock);
    return found;
}

static bool is_numbered(const class_table *table, const cudagen_type *type)
{
    for (size_t i = 0; i < table->n_numbered_types; i++)
        if (table->numbered_types[i] == type)
            return true;
    return false;
}

mark_class *cudagen_class_of(class_table *table, const cudagen_type *type, route way,
                             plane_set planes, uintptr_t address)
{
    const unsigned aligned = lowest_bit(type->size | type->alignment | address | POINTER_BYTES);
    class_key key = {.grain = aligned == 1 ? 0 : aligned};
    if (type->n_spans == 0)
        key.planes = planes != 0 ? planes : planes_in_table(table, CUDAGEN_DATA, way);
    if (type->n_spans > 0 || type->walker != NULL || is_numbered(table, type)) {
        key.type = type;
        key.way = way;
    }
    return intern_class(table, key);
}

mark_class *cudagen_anchor_class(class_table *table, size_t alignment)
{
    return intern_class(table, (class_key){.anchor_alignment = alignment});
}

static mark_class *add_variant(class_table *table, mark_class *last, const void *arguments,
                               bool mixes_arguments)
{
    spin_acquire(&table->lock);
    mark_class *added = last->next_variant;
    if (added == NULL) {
        const size_t bytes = last->key.type->arguments_size;
        void *const kept = cudagen_allocate(&table->memory, bytes);
        added = kept != NULL ? add_class(table, last->key) : NULL;
        if (added != NULL) {
            added->mixes_arguments = mixes_arguments;
            added->arguments = mixes_arguments ? NULL : memcpy(kept, arguments, bytes);
            last->next_variant = added;
        }
    }
    spin_release(&table->lock);
    return added;
}

mark_class *cudagen_variant_of(class_table *table, mark_class *base, const void *arguments)
{
    const size_t bytes = base->key.type->arguments_size;
    mark_class *variant = base;
    for (unsigned position = 0;; position++) {
        mark_class *const next = variant->next_variant;
        variant = next ? next : add_variant(table, variant, arguments, position == MOST_VARIANTS);
        if (variant == NULL || variant->mixes_arguments ||
            memcmp(variant->arguments, arguments, bytes) == 0)
            return variant;
    }
}

plane_set cudagen_planes_at(const mark_class *kind, size_t offset)
{
    const segment *holder = kind->segments;
    while (holder->end <= offset)
        holder++;
    return (offset - holder->begin) % POINTER_BYTES ? holder->planes & ~START_PLANES
                                                    : holder->planes;
}

void cudagen_forget_walk(class_table *table)
{
    for (size_t i = 0; i < sizeof table->buckets / sizeof *table->buckets; i++) {
        for (mark_class *base = table->buckets[i]; base != NULL; base = base->next) {
            for (mark_class *variant = base; variant != NULL; variant = variant->next_variant) {
                atomic_store_explicit(&variant->bulk, NULL, memory_order_relaxed);
                atomic_store_explicit(&variant->seen, NULL, memory_order_relaxed);
                atomic_store_explicit(&variant->is_listed, false, memory_order_relaxed);
                atomic_store_explicit(&variant->targets, NULL, memory_order_relaxed);
                atomic_store_explicit(&variant->is_assumed, false, memory_order_relaxed);
            }
        }
    }
}
