#include "mark/objects.h"

#include "mark/claims.h"
#include "marks/segments.h"
#include "walk/host_memory.h"

/*
 * An extent of this many bytes, or this many objects, is claimed as an interval (claims.h), and the
 * threads mark it in pieces.
 */
enum { LARGE_BYTES = 1 << 20, LARGE_COUNT = 4096 };

static const cudagen_type bytes_type = CUDAGEN_PLAIN(uint8_t), half_words = CUDAGEN_PLAIN(uint32_t),
                          words_type = CUDAGEN_PLAIN(uint64_t);

static void check_not_poisoned(marker *self, const task *objects)
{
    /* A std::vector poisons its own spare capacity. */
    if (is_held(objects->kind) && !(objects->kind->key.flags & FLAG(SPARE)))
        cudagen_check_not_poisoned(&self->base, objects->host + objects->shift, objects->bytes);
}

static void note_largest_array(marker *self, const task *objects)
{
    object_kind *const kind = objects->kind;
    const element_test *const known = kind->largest_array;
    const size_t count = objects->bytes / kind->size;
    if (kind->mixes_arguments || (known != NULL && known->count >= count))
        return;
    element_test *const noted = cudagen_allocate(&self->temporary, sizeof *noted);
    if (noted == NULL)
        cudagen_abandon_for_memory(&self->base);
    const uintptr_t pointer =
        objects->host + objects->shift - self->base.walk.image + self->base.walk.device;
    *noted = test_for_elements(pointer, count, kind->size);
    kind->largest_array = noted;

    /* The largest array of structs becomes the layout's shortcut. Few pointers lead into tables or
     * plain arrays, however large. */
    range *const likely = &self->shared->marks->likely_targets;
    spin_acquire(&self->shared->lock);
    if (!kind->is_solid && kind->key.type != NULL && objects->bytes > likely->end - likely->begin)
        *likely = (range){objects->host, objects->host + objects->bytes};
    spin_release(&self->shared->lock);
}

/*
 * Skips a long extent that was seen lately, and shares out a large one. Returns false if the caller
 * has still to mark the objects.
 */
static bool mark_long_extent(marker *self, const task *objects)
{
    const object_kind *const kind = objects->kind;
    task *const recent = &self->extents[scramble(objects->host + kind->id) >> 60];
    if (recent->host == objects->host && recent->kind == kind && recent->bytes >= objects->bytes &&
        recent->arguments == objects->arguments)
        return true;
    *recent = *objects;

    const bool is_plain = kind->is_solid && !kind->needs_visit;
    /* Marking a shared array again and again would cost its length each time. */
    if (objects->bytes < LARGE_BYTES && (is_plain || (objects->bytes < LARGE_COUNT * kind->size &&
                                                      !cudagen_starts_marked(self, objects)))) {
        check_not_poisoned(self, objects);
        if (is_plain)
            cudagen_mark_piece(self, objects);
        else
            note_largest_array(self, objects);
        return is_plain;
    }
    if (objects->bytes >= LARGE_BYTES && is_held(kind))
        cudagen_check_mapped(&self->base, objects->host, objects->bytes);
    if (cudagen_offer_array(self, objects)) {
        check_not_poisoned(self, objects);
        note_largest_array(self, objects);
    }
    return true;
}

void cudagen_mark_objects(marker *self, const task *objects)
{
    const object_kind *const kind = objects->kind;
    if (UNLIKELY(objects->bytes >= self->inspected_from)) {
        if (objects->bytes < LONG_EXTENT_BYTES)
            check_not_poisoned(self, objects);
        else if (mark_long_extent(self, objects))
            return;
    }
    if (kind->is_solid) {
        add_solid(self, objects, kind->needs_visit);
    } else if (objects->bytes == kind->size && kind->needs_visit) {
        __builtin_prefetch((const void *)(objects->host + objects->shift));
        add_start(self, objects);
    } else {
        add_starts(self, objects, kind->needs_visit);
    }
}

void cudagen_mark_bytes(walk_state *base, uintptr_t host, size_t bytes, flag_set flags)
{
    marker *const self = marker_of(&base->walk);
    const cudagen_type *unit = bytes % 4 == 0 ? &half_words : &bytes_type;
    if (bytes % POINTER_BYTES == 0)
        unit = &words_type;
    if (bytes > 0)
        cudagen_mark_objects(self,
                             &(task){kind_for(self, unit, 0, flags, host), NULL, host, bytes, 0});
}

/* Notes where over-aligned objects start, so that the layout can align them. */
static void anchor_objects(marker *self, location objects, size_t alignment)
{
    const uintptr_t host = objects.host;
    if (self->base.walk.image != 0 && is_reserve_address(host))
        cudagen_refuse(
            &self->base.walk,
            "its type needs an alignment of %zu, and a block from cudagen_malloc has only %d",
            alignment, GRANULE);
    if (self->base.walk.image != 0 && (host + objects.shift) % alignment != 0)
        cudagen_refuse(&self->base.walk, "the pointer is not aligned to %zu bytes", alignment);
    if (host % GRANULE != 0 || alignment > PAGE_BYTES)
        cudagen_refuse(&self->base.walk, "the objects at %p cannot get their alignment of %zu",
                       (void *)host, alignment);
    object_kind *const kind = cudagen_anchor_kind(self->shared->request->kinds, alignment);
    cudagen_need_memory(&self->base, kind != NULL);
    cudagen_mark_objects(self, &(task){.kind = kind, .host = host, .bytes = 1});
}

static flag_set flags_of_spare(const marker *self)
{
    return OBJECT_FLAGS | FLAG(SPARE) |
           (directions_here(&self->base) & NOT_RETURNED ? 0 : FLAG(RETURNABLE));
}

/*
 * A task for the elements in use. For a terminated array, `as_read` gives them the kind of the
 * fields that were read to find its end.
 */
static ALWAYS_INLINE task task_of_elements(marker *self, const reference *found, bool as_read)
{
    task objects = {.host = found->target.host,
                    .bytes = found->count * found->element->size,
                    .shift = found->target.shift};
    if (found->end == &cudagen_string)
        classify(self, &objects, &bytes_type, NULL, flags_of_text(&self->base));
    else if (as_read)
        classify(self, &objects, &found->end->reads, NULL, 0);
    else
        classify(self, &objects, found->element, found->arguments, 0);
    return objects;
}

void cudagen_mark_elements(walk_state *base, const reference *found)
{
    marker *const self = marker_of(&base->walk);
    const size_t size = found->element->size;
    if (UNLIKELY(found->element->alignment > GRANULE))
        anchor_objects(self, found->target, found->element->alignment);
    if (UNLIKELY(found->count < found->capacity))
        cudagen_mark_bytes(base, found->target.host + found->count * size,
                           (found->capacity - found->count) * size, flags_of_spare(self));
    if (found->count == 0)
        return;
    task objects = task_of_elements(self, found, false);
    cudagen_mark_objects(self, &objects);
    if (UNLIKELY(found->end != NULL) && found->end != &cudagen_string) {
        objects = task_of_elements(self, found, true);
        cudagen_mark_objects(self, &objects);
    }
}

flag_set cudagen_flags_in_reference(marker *self, const reference *found, size_t offset)
{
    if (offset >= found->count * found->element->size)
        return flags_of_spare(self);
    const object_kind *const kind = task_of_elements(self, found, false).kind;
    const object_kind *const read = task_of_elements(self, found, found->end != NULL).kind;
    return cudagen_flags_at(kind, offset % kind->size) |
           cudagen_flags_at(read, offset % read->size);
}

void cudagen_note_scratch(walk_state *base, const reference *found)
{
    marker *const self = marker_of(&base->walk);
    /*
     * In an image, even a field with no elements is noted: a kernel may have moved a pointer there.
     */
    if (found->count == 0 && base->walk.image == 0)
        return;
    scratch_note *const note = cudagen_allocate(&self->temporary, sizeof *note);
    cudagen_need_memory(&self->base, note != NULL);
    *note = (scratch_note){{host_of_slot(base, found->slot), found->count * found->element->size,
                            found->element->alignment, base->walk.field, 0},
                           self->scratch};
    self->scratch = note;
}
