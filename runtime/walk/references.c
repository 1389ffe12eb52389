/*
 * The functions that generated walkers call for their pointers and members (cudagen_walk.h). Each
 * checks the count, has the visitor locate the target, and then hands it the checked reference.
 */
#include "walk/extents.h"

#include "marks/segments.h"
#include "walk/host_memory.h"

void cudagen_follow(cudagen_walk *walk, const void *slot, int64_t first, int64_t count,
                    const cudagen_type *element, const void *arguments)
{
    state_of(walk)->visitor->follow(walk, slot, first, count, element, arguments);
}

void cudagen_follow_each(cudagen_walk *walk, const void *slots, size_t count,
                         const cudagen_type *element, const void *arguments)
{
    state_of(walk)->visitor->follow_each(walk, slots, count, element, arguments);
}

void cudagen_follow_until(cudagen_walk *walk, const void *slot, const cudagen_terminator *end,
                          const void *end_arguments, const cudagen_type *element,
                          const void *arguments)
{
    state_of(walk)->visitor->follow_until(walk, slot, end, end_arguments, element, arguments);
}

void cudagen_cursor(cudagen_walk *walk, const void *slot)
{
    walk_state *const self = state_of(walk);
    const uintptr_t pointer = load_pointer((uintptr_t)slot);
    if (pointer == 0)
        return;
    if (self->visitor->host_value != NULL)
        self->visitor->host_value(self, pointer);
    visit_bytes(self, host_of_slot(self, (uintptr_t)slot), POINTER_BYTES, FLAG(IDLE));
}

/*
 * A [first:count] pointer may lie outside its elements, which start at `begin`. The bytes in
 * between get room, so that it keeps its distance from them on the device.
 */
static void visit_gap_to_elements(walk_state *self, uintptr_t pointer, uintptr_t begin,
                                  size_t bytes)
{
    if (pointer - begin < bytes)
        return;
    const uintptr_t low = smaller(pointer, begin), high = larger(pointer + 1, begin + bytes);
    const location whole = self->visitor->locate(self, low, high - low);
    const size_t distance = pointer < begin ? begin - pointer : pointer + 1 - (begin + bytes);
    if (distance > UINT64_C(1) << 40)
        cudagen_refuse(&self->walk, "the first element is %zu bytes from the pointer", distance);
    visit_bytes(self, pointer < begin ? whole.host : whole.host + bytes, distance, FLAG(ROOM));
}

static ALWAYS_INLINE void check_used(walk_state *self, int64_t capacity, int64_t used, size_t size)
{
    bytes_of(self, used, size);
    if (UNLIKELY(used > capacity))
        cudagen_refuse(&self->walk, "%" PRId64 " elements are used, but the capacity is %" PRId64,
                       used, capacity);
}

static ALWAYS_INLINE void visit_elements(walk_state *self, const reference *found)
{
    if (UNLIKELY(found->element->traits & CUDAGEN_HAS_FLEXIBLE_MEMBER) && found->count > 1)
        cudagen_refuse(&self->walk, "%s ends in a flexible array, so it cannot be an array itself",
                       found->element->name);
    self->visitor->elements(self, found);
}

void cudagen_follow_used(cudagen_walk *walk, const void *slot, int64_t first, int64_t capacity,
                         int64_t used, const cudagen_type *element, const void *arguments)
{
    walk_state *const self = state_of(walk);
    const size_t bytes = bytes_of(self, capacity, element->size);
    if (bytes == 0) {
        cudagen_cursor(walk, slot);
        check_used(self, capacity, used, element->size);
        return;
    }
    const uintptr_t pointer = load_pointer((uintptr_t)slot);
    const uintptr_t begin =
        LIKELY(first == 0) ? pointer : step_pointer(self, pointer, first, element->size);
    const location target = self->visitor->locate(self, begin, bytes);
    check_alignment(self, pointer, element);
    if (UNLIKELY(first != 0))
        visit_gap_to_elements(self, pointer, begin, bytes);
    check_used(self, capacity, used, element->size);
    visit_elements(self, &(reference){(uintptr_t)slot, target, (size_t)used, (size_t)capacity,
                                      element, arguments, NULL, BY_POINTER});
}

void cudagen_reach_enclosing(walk_state *self, const void *slot, uintptr_t pointer, size_t offset,
                             const cudagen_type *element, const void *arguments)
{
    const location target = self->visitor->locate(self, pointer - offset, element->size);
    check_alignment(self, pointer - offset, element);
    visit_elements(
        self, &(reference){(uintptr_t)slot, target, 1, 1, element, arguments, NULL, BY_POINTER});
}

void cudagen_follow_enclosing(cudagen_walk *walk, const void *slot, size_t offset,
                              const cudagen_type *element, const void *arguments)
{
    cudagen_reach_enclosing(state_of(walk), slot, load_pointer((uintptr_t)slot), offset, element,
                            arguments);
}

void cudagen_check_follow(cudagen_walk *walk, const void *slot, int64_t first, int64_t count,
                          const cudagen_type *element, const void *arguments)
{
    cudagen_follow_used(walk, slot, first, count, count, element, arguments);
}

void cudagen_check_follow_each(cudagen_walk *walk, const void *slots, size_t count,
                               const cudagen_type *element, const void *arguments)
{
    for (const char *slot = slots; count-- > 0; slot += POINTER_BYTES)
        if (load_pointer((uintptr_t)slot) != 0)
            cudagen_follow(walk, slot, 0, 1, element, arguments);
}

static void check_member(reference_form form, cudagen_walk *walk, const void *member,
                         int64_t capacity, int64_t used, const cudagen_type *element,
                         const void *arguments)
{
    walk_state *const self = state_of(walk);
    const size_t bytes = bytes_of(self, capacity, element->size);
    const uintptr_t pointer = (uintptr_t)member - walk->image + walk->device;
    const location target =
        bytes > 0 ? self->visitor->locate(self, pointer, bytes) : (location){0, self->shift};
    /* In an image, a flexible array that was sent empty may start where the next block does. */
    if (target.shift != self->shift)
        cudagen_refuse_overrun(self, pointer, bytes);
    check_used(self, capacity, used, element->size);
    if (bytes > 0)
        visit_elements(self, &(reference){(uintptr_t)member, target, (size_t)used, (size_t)capacity,
                                          element, arguments, NULL, form});
}

void cudagen_embed_used(cudagen_walk *walk, const void *member, int64_t capacity, int64_t used,
                        const cudagen_type *element, const void *arguments)
{
    check_member(USED_MEMBER, walk, member, capacity, used, element, arguments);
}

void cudagen_embed(cudagen_walk *walk, const void *member, int64_t count,
                   const cudagen_type *element, const void *arguments)
{
    check_member(WHOLE_MEMBER, walk, member, count, count, element, arguments);
}

void cudagen_activate(cudagen_walk *walk, const void *slot)
{
    walk_state *const self = state_of(walk);
    visit_bytes(self, host_of_slot(self, (uintptr_t)slot), POINTER_BYTES,
                cudagen_flags_of_role(CUDAGEN_POINTERS, directions_here(self)));
}

void cudagen_fix(cudagen_walk *walk, const void *slot)
{
    walk_state *const self = state_of(walk);
    visit_bytes(self, host_of_slot(self, (uintptr_t)slot), POINTER_BYTES, FLAG(FIXED));
}

void cudagen_fix_expired(cudagen_walk *walk, const void *slot)
{
    walk_state *const self = state_of(walk);
    visit_bytes(self, host_of_slot(self, (uintptr_t)slot), POINTER_BYTES,
                FLAG(FIXED) | FLAG(IDLE) | FLAG(EXPIRED));
}

/* Data that goes both ways needs no mark: it travels with the pointer that it is about. */
void cudagen_keep_count(cudagen_walk *walk, const void *member, size_t size)
{
    walk_state *const self = state_of(walk);
    if (self->directions != 0)
        visit_bytes(self, host_of_slot(self, (uintptr_t)member), size,
                    cudagen_flags_of_role(CUDAGEN_COUNT, self->directions));
}

void cudagen_reject(cudagen_walk *walk, const char *complaint)
{
    cudagen_refuse(walk, "%s", complaint);
}

void cudagen_scratch(cudagen_walk *walk, const void *slot, int64_t count,
                     const cudagen_type *element)
{
    walk_state *const self = state_of(walk);
    bytes_of(self, count, element->size);
    self->visitor->scratch(
        self, &(reference){.slot = (uintptr_t)slot, .count = (size_t)count, .element = element});
}

const void *cudagen_read(cudagen_walk *walk, const void *pointer, int64_t index, size_t stride,
                         size_t offset, size_t size)
{
    walk_state *const self = state_of(walk);
    const uintptr_t start = (uintptr_t)pointer;
    if (start == 0)
        cudagen_refuse(walk, "its extent reads through a NULL pointer");
    const uintptr_t address = step_pointer(self, start, index, stride) + offset;
    const location read = self->visitor->locate(self, address, size);
    /* In an image, a step from one array can land in another. */
    if (walk->image != 0 && address > start)
        self->visitor->locate(self, start, address + size - start);
    else if (walk->image != 0 && address < start)
        self->visitor->locate(self, address, start - address);
    check_readable(self, read.host + read.shift, size);
    visit_bytes(self, read.host, size, cudagen_flags_of_role(CUDAGEN_COUNT, self->directions));
    return (const void *)(read.host + read.shift - offset);
}

const void *cudagen_read_global(cudagen_walk *walk, const void *pointer, int64_t index,
                                size_t stride)
{
    if (pointer == NULL)
        cudagen_refuse(walk, "its extent reads through a NULL pointer");
    const uintptr_t address = step_pointer(state_of(walk), (uintptr_t)pointer, index, stride);
    cudagen_check_global(state_of(walk), address, stride);
    return (const void *)address;
}

const void *cudagen_read_bit_field(cudagen_walk *walk, const void *pointer, int64_t index,
                                   size_t stride, size_t offset, size_t size,
                                   const cudagen_type *holder, size_t within)
{
    walk_state *const self = state_of(walk);
    if (self->bit_field_holder != holder) {
        const object_kind *const kind = cudagen_kind_of(self->kinds, holder, 0, 0, 0);
        cudagen_need_memory(self, kind != NULL);
        self->bit_field_holder = holder;
        self->bit_field_outline = kind->key.shape;
    }
    const outline *const shape = self->bit_field_outline;
    const void *object = NULL;
    for (size_t i = 0; i < size; i++)
        if (shape == NULL || !cudagen_is_padding(shape, within + i))
            object = cudagen_read(walk, pointer, index, stride, offset + i, 1);
    return object;
}
