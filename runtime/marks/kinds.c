#include "marks/kinds.h"

#include "base/byte_mask.h"
#include "marks/segments.h"

#include <stdlib.h>

enum { MOST_VARIANTS = 4 };

plane_set cudagen_planes_of_role(cudagen_role role, route way)
{
    const plane_set back = way & ROUTE_NOT_RETURNED ? 0 : IN_PLANE(BACK) | IN_PLANE(RETURNABLE);
    switch (role) {
    case CUDAGEN_DATA:
        return OBJECT_PLANES | back | (way & ROUTE_NOT_SENT ? 0 : IN_PLANE(SEND));
    case CUDAGEN_POINTERS:
        return COUNT_PLANES | back | IN_PLANE(POINTER);
    case CUDAGEN_COUNT:
        return COUNT_PLANES | (back != 0 ? IN_PLANE(GOVERNING) : 0);
    case CUDAGEN_SHARED_WITH_HOST:
        return OBJECT_PLANES | IN_PLANE(HOST_MEMBER);
    case CUDAGEN_ROOM:
    case CUDAGEN_EMBEDDED:
        break;
    }
    return OBJECT_PLANES;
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

static bool has_kept_bytes(const mark_class *kind)
{
    const uint64_t *const fields = kind->patterns[PLANE_FIELD], *const sent =
                                                                    kind->patterns[PLANE_SEND];
    for (size_t word = 0; fields != NULL && word * 64 < kind->size; word++)
        if (fields[word] & ~(sent != NULL ? sent[word] : 0))
            return true;
    return false;
}

static bool describe_class(class_table *table, mark_class *kind)
{
    if (!cudagen_cut_into_segments(table, kind))
        return false;
    /* A page looks back one page for objects that reach into it. Larger ones are marked in parts.
     */
    if (kind->size > PAGE_BYTES) {
        kind->needs_visit = true;
        return true;
    }
    for (const segment *each = kind->segments; each < kind->segments + kind->n_segments; each++) {
        kind->pattern_planes |= each->planes;
        if (each->end - each->begin == kind->size)
            kind->uniform_planes |= each->planes & ~START_PLANES;
        kind->returns_data |= each->planes & IN_PLANE(BACK) && !(each->planes & IN_PLANE(EXACT));
        if (each->planes & IN_PLANE(HOST_MEMBER))
            table->has_host_members = true;
        if (each->planes & START_PLANES && (each->begin | 1u << kind->key.grain) % POINTER_BYTES)
            table->has_unaligned_pointers = true;
    }
    for (plane each = 0; each < N_PLANES; each++)
        if (kind->pattern_planes & 1u << each && !draw_pattern(table, kind, each))
            return false;
    kind->has_kept_bytes = has_kept_bytes(kind);
    return true;
}

static bool same_key(const class_key *a, const class_key *b)
{
    return a->type == b->type && a->shape == b->shape && a->planes == b->planes &&
           a->way == b->way && a->grain == b->grain && a->anchor_alignment == b->anchor_alignment;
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
    } else if (key.shape != NULL) {
        added->size = key.shape->type->size;
    } else {
        added->size = key.planes & START_PLANES ? POINTER_BYTES : (size_t)1 << key.grain;
    }
    added->is_solid = added->size == (size_t)1 << key.grain;
    for (size_t at = 0; at >> key.grain < 64; at += larger(added->size, 1))
        added->array_bits |= UINT64_C(1) << (at >> key.grain);
    added->word_mask = UINTPTR_MAX << 6 << key.grain;
    added->sheet_tag = (added->id + 1) * ((UINT64_C(1) << 43) + 97);
    return describe_class(table, added) ? added : NULL;
}

/* The table's lock is held. */
static mark_class *intern_class(class_table *table, class_key key)
{
    mark_class **const bucket =
        &table->buckets[scramble((uintptr_t)key.type + (uintptr_t)key.shape + key.planes) >> 58];
    mark_class *found = *bucket;
    while (found != NULL && !same_key(&found->key, &key))
        found = found->next;
    if (found == NULL && (found = add_class(table, key)) != NULL) {
        found->next = *bucket;
        *bucket = found;
    }
    return found;
}

static mark_class *class_with_key(class_table *table, class_key key)
{
    spin_acquire(&table->lock);
    mark_class *const found = intern_class(table, key);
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

static unsigned grain_of(const cudagen_type *type, uintptr_t address)
{
    const unsigned aligned = lowest_bit(type->size | type->alignment | address | POINTER_BYTES);
    return aligned == 1 ? 0 : aligned;
}

mark_class *cudagen_class_of(class_table *table, const cudagen_type *type, route way,
                             plane_set planes, uintptr_t address)
{
    spin_acquire(&table->lock);
    class_key key = {.shape = type->n_spans > 0 ? cudagen_outline_of(table, type) : NULL,
                     .grain = grain_of(type, address)};
    const bool has_memory = type->n_spans == 0 || key.shape != NULL;
    const bool is_plain = key.shape == NULL || key.shape->is_plain;
    if (is_plain)
        key.planes = planes != 0 ? planes : planes_in_table(table, CUDAGEN_DATA, way);
    if (is_plain && key.shape != NULL && !key.shape->has_padding)
        key.shape = NULL;
    if (!is_plain || type->walker != NULL || is_numbered(table, type)) {
        key.type = type;
        key.way = way;
    }
    mark_class *const found = has_memory ? intern_class(table, key) : NULL;
    spin_release(&table->lock);
    return found;
}

mark_class *cudagen_class_of_elements(class_table *table, const segment *array, uintptr_t address)
{
    return class_with_key(table, (class_key){.shape = array->elements,
                                             .planes = array->planes,
                                             .grain = grain_of(array->elements->type, address)});
}

mark_class *cudagen_anchor_class(class_table *table, size_t alignment)
{
    return class_with_key(table, (class_key){.anchor_alignment = alignment});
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
