#include "marks/kinds.h"

#include "base/byte_mask.h"
#include "marks/segments.h"

#include <stdlib.h>

enum { MOST_VARIANTS = 4 };

static bool draw_pattern(kind_table *table, object_kind *kind, byte_flag drawn)
{
    uint64_t *const pattern = cudagen_allocate(&table->memory, round_up(kind->size, 64) / 8);
    if (pattern == NULL)
        return false;
    for (const segment *each = kind->segments; each < kind->segments + kind->n_segments; each++) {
        if (!(each->flags & 1u << drawn))
            continue;
        if (START_FLAGS & 1u << drawn)
            for (size_t slot = each->begin; slot < each->end; slot += POINTER_BYTES)
                set_bits(pattern, slot, slot + 1);
        else
            set_bits(pattern, each->begin, each->end);
    }
    kind->patterns[drawn] = pattern;
    return true;
}

static bool has_kept_bytes(const object_kind *kind)
{
    const uint64_t *const fields = kind->patterns[FLAG_FIELD], *const sent =
                                                                   kind->patterns[FLAG_SEND];
    for (size_t word = 0; fields != NULL && word * 64 < kind->size; word++)
        if (fields[word] & ~(sent != NULL ? sent[word] : 0))
            return true;
    return false;
}

static bool describe_kind(kind_table *table, object_kind *kind)
{
    if (!cudagen_cut_into_segments(table, kind))
        return false;
    /* Rendering looks back only one page for objects that cross into a page. So a larger object
     * gets no patterns: its visit marks each of its segments instead. */
    if (kind->size > PAGE_BYTES) {
        kind->needs_visit = true;
        return true;
    }
    for (const segment *each = kind->segments; each < kind->segments + kind->n_segments; each++) {
        kind->pattern_flags |= each->flags;
        if (each->end - each->begin == kind->size)
            kind->uniform_flags |= each->flags & ~START_FLAGS;
        kind->sends_data |= each->flags & FLAG(SEND) && !(each->flags & FLAG(EXACT));
        kind->returns_data |= each->flags & FLAG(BACK) && !(each->flags & FLAG(EXACT));
        if (each->flags & START_FLAGS && (each->begin | 1u << kind->key.grain) % POINTER_BYTES)
            table->has_unaligned_pointers = true;
    }
    for (byte_flag each = 0; each < N_FLAGS; each++)
        if (kind->pattern_flags & 1u << each && !draw_pattern(table, kind, each))
            return false;
    table->flags_in_use |= kind->pattern_flags;
    kind->has_kept_bytes = has_kept_bytes(kind);
    table->has_kept_bytes |= kind->has_kept_bytes;
    return true;
}

static bool same_key(const kind_key *a, const kind_key *b)
{
    return a->type == b->type && a->shape == b->shape && a->flags == b->flags &&
           a->directions == b->directions && a->grain == b->grain &&
           a->anchor_alignment == b->anchor_alignment;
}

static object_kind *add_kind(kind_table *table, kind_key key)
{
    object_kind *const added = cudagen_allocate(&table->memory, sizeof *added);
    if (added == NULL)
        return NULL;
    added->key = key;
    added->id = table->count++;
    if (key.type != NULL) {
        added->size = key.type->size;
        added->needs_visit = key.type->walker != NULL;
        table->reads_globals |= (key.type->traits & CUDAGEN_READS_GLOBAL) != 0;
    } else if (key.shape != NULL) {
        added->size = key.shape->type->size;
    } else {
        added->size = key.flags & START_FLAGS ? POINTER_BYTES : (size_t)1 << key.grain;
    }
    added->is_solid = added->size == (size_t)1 << key.grain;
    for (size_t at = 0; at >> key.grain < 64; at += larger(added->size, 1))
        added->array_bits |= UINT64_C(1) << (at >> key.grain);
    added->word_mask = UINTPTR_MAX << 6 << key.grain;
    added->bitmap_tag = (added->id + 1) * ((UINT64_C(1) << 43) + 97);
    return describe_kind(table, added) ? added : NULL;
}

/* The table's lock is held. */
static object_kind *intern_kind(kind_table *table, kind_key key)
{
    object_kind **const bucket =
        &table->buckets[scramble((uintptr_t)key.type + (uintptr_t)key.shape + key.flags) >> 58];
    object_kind *found = *bucket;
    while (found != NULL && !same_key(&found->key, &key))
        found = found->next;
    if (found == NULL && (found = add_kind(table, key)) != NULL) {
        found->next = *bucket;
        *bucket = found;
    }
    return found;
}

static object_kind *kind_with_key(kind_table *table, kind_key key)
{
    spin_acquire(&table->lock);
    object_kind *const found = intern_kind(table, key);
    spin_release(&table->lock);
    return found;
}

static bool is_numbered(const kind_table *table, const cudagen_type *type)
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

object_kind *cudagen_kind_of(kind_table *table, const cudagen_type *type, direction_mask directions,
                             flag_set flags, uintptr_t address)
{
    spin_acquire(&table->lock);
    kind_key key = {.shape = type->n_spans > 0 ? cudagen_outline_of(table, type) : NULL,
                    .grain = grain_of(type, address)};
    const bool has_memory = type->n_spans == 0 || key.shape != NULL;
    const bool is_plain = key.shape == NULL || key.shape->is_plain;
    if (is_plain)
        key.flags = flags != 0 ? flags : flags_in_table(table, CUDAGEN_DATA, directions);
    if (is_plain && key.shape != NULL && !key.shape->has_padding)
        key.shape = NULL;
    if (!is_plain || type->walker != NULL || is_numbered(table, type)) {
        key.type = type;
        key.directions = directions;
    }
    object_kind *const found = has_memory ? intern_kind(table, key) : NULL;
    spin_release(&table->lock);
    return found;
}

object_kind *cudagen_kind_of_elements(kind_table *table, const segment *array, uintptr_t address)
{
    return kind_with_key(table, (kind_key){.shape = array->elements,
                                           .flags = array->flags,
                                           .grain = grain_of(array->elements->type, address)});
}

object_kind *cudagen_anchor_kind(kind_table *table, size_t alignment)
{
    return kind_with_key(table, (kind_key){.anchor_alignment = alignment});
}

static object_kind *add_variant(kind_table *table, object_kind *last, const void *arguments,
                                bool mixes_arguments)
{
    spin_acquire(&table->lock);
    object_kind *added = last->next_variant;
    if (added == NULL) {
        const size_t bytes = last->key.type->arguments_size;
        void *const kept = cudagen_allocate(&table->memory, bytes);
        added = kept != NULL ? add_kind(table, last->key) : NULL;
        if (added != NULL) {
            added->mixes_arguments = mixes_arguments;
            added->arguments = mixes_arguments ? NULL : memcpy(kept, arguments, bytes);
            last->next_variant = added;
        }
    }
    spin_release(&table->lock);
    return added;
}

object_kind *cudagen_variant_of(kind_table *table, object_kind *base, const void *arguments)
{
    const size_t bytes = base->key.type->arguments_size;
    object_kind *variant = base;
    for (unsigned position = 0;; position++) {
        object_kind *const next = variant->next_variant;
        variant = next ? next : add_variant(table, variant, arguments, position == MOST_VARIANTS);
        if (variant == NULL || variant->mixes_arguments ||
            memcmp(variant->arguments, arguments, bytes) == 0)
            return variant;
    }
}

void cudagen_forget_walk(kind_table *table)
{
    for (size_t i = 0; i < sizeof table->buckets / sizeof *table->buckets; i++) {
        for (object_kind *base = table->buckets[i]; base != NULL; base = base->next) {
            for (object_kind *variant = base; variant != NULL; variant = variant->next_variant) {
                atomic_store_explicit(&variant->largest_array, NULL, memory_order_relaxed);
                atomic_store_explicit(&variant->seen, NULL, memory_order_relaxed);
                atomic_store_explicit(&variant->is_listed, false, memory_order_relaxed);
                atomic_store_explicit(&variant->targets, NULL, memory_order_relaxed);
                atomic_store_explicit(&variant->is_speculated, false, memory_order_relaxed);
            }
        }
    }
}
