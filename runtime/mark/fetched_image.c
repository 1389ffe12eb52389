/*
 * The visitor that checks an image fetched from the device. Each pointer is found in the layout
 * before anything is read through it, and what it leads to is marked at its host address.
 */
#include "mark/objects.h"

static const layout *layout_of(walk_state *self)
{
    return marker_of(&self->walk)->shared->request->placed;
}

static _Noreturn void refuse_outsider(walk_state *self, uintptr_t device)
{
    const layout *const placed = layout_of(self);
    if (device - placed->device - placed->reserve.offset < placed->reserve.capacity)
        cudagen_refuse(&self->walk, "the pointer %p leads past all blocks from cudagen_malloc",
                       (void *)device);
    if (pointer_for_host(placed, device) != device)
        cudagen_refuse(&self->walk,
                       "it has gained elements, but had none when it was sent, so the memory at %p "
                       "was not copied; declare a capacity, with @used",
                       (void *)pointer_for_host(placed, device));
    cudagen_refuse(&self->walk, "the pointer %p leads %s", (void *)device,
                   device - placed->device < placed->size
                       ? "to @scratch memory, which cannot return"
                       : "out of the copy");
}

/*
 * Finds the host address of bytes in the image. They must be adjacent on the host too, which
 * neighbours in the image need not be.
 */
static location locate_in_image(walk_state *self, uintptr_t device, size_t bytes)
{
    const size_t offset = device - self->walk.device;
    if (offset >= self->walk.image_size)
        refuse_outsider(self, device);
    const uintptr_t host = cudagen_host_at_offset(layout_of(self), offset);
    const reserve_state *const reserve = &layout_of(self)->reserve;
    if (is_reserve_address(host) && block_around(reserve, host) == NULL)
        refuse_outsider(self, device);
    if (is_reserve_address(host) &&
        block_around(reserve, host) != block_around(reserve, host + bytes - 1))
        cudagen_refuse(&self->walk,
                       "the %zu bytes at %p run past the end of their block from cudagen_malloc",
                       bytes, (void *)device);
    if (bytes > self->walk.image_size - offset ||
        offset_of_host(layout_of(self), host + bytes - 1) != offset + bytes - 1)
        cudagen_refuse_overrun(self, device, bytes);
    return (location){host, self->walk.image + offset - host};
}

static uintptr_t find_host_value(walk_state *self, uintptr_t device)
{
    if (!can_return(layout_of(self), device))
        refuse_outsider(self, device);
    return pointer_for_host(layout_of(self), device);
}

static uint64_t *start_seeing(marker *self, object_kind *kind)
{
    spin_acquire(&self->shared->lock);
    if (kind->seen == NULL)
        kind->seen = cudagen_allocate(&self->temporary, self->base.walk.image_size / 64 + 8);
    spin_release(&self->shared->lock);
    return kind->seen;
}

/*
 * Whether a pointer leads to an object that is already marked. This goes by the device address,
 * since finding the host address is slow.
 */
static bool leads_to_known(marker *self, uintptr_t pointer, const cudagen_type *element,
                           const void *arguments)
{
    const size_t offset = pointer - self->base.walk.device;
    if (offset >= self->base.walk.image_size || element->size == 0)
        return false;
    object_kind *const kind = kind_of_singles(self, pointer, element, arguments);
    if (kind == NULL)
        return false;
    const element_test *const largest_array = kind->largest_array;
    if (largest_array != NULL && is_element(largest_array, pointer))
        return true;

    uint64_t *seen = kind->seen;
    if (seen == NULL && self->mostly_revisits && kind->needs_visit)
        seen = start_seeing(self, kind);
    if (seen == NULL || offset % 8 != 0)
        return false;
    const uint64_t bit = UINT64_C(1) << offset / 8 % 64;
    return __atomic_load_n(&seen[offset / 512], __ATOMIC_RELAXED) & bit ||
           __atomic_fetch_or(&seen[offset / 512], bit, __ATOMIC_RELAXED) & bit;
}

static void follow_in_image(cudagen_walk *walk, const void *slot, int64_t first, int64_t count,
                            const cudagen_type *element, const void *arguments)
{
    if (count != 1 || first != 0 ||
        !leads_to_known(marker_of(walk), load_pointer((uintptr_t)slot), element, arguments))
        cudagen_check_follow(walk, slot, first, count, element, arguments);
}

static void follow_each_in_image(cudagen_walk *walk, const void *slots, size_t count,
                                 const cudagen_type *element, const void *arguments)
{
    marker *const self = marker_of(walk);
    const object_kind *const kind = kind_of_singles(self, 0, element, arguments);
    const element_test *const array = kind != NULL ? kind->largest_array : NULL;
    const size_t done =
        array != NULL ? self->steps->skip_elements((uintptr_t)slots, count, array) : 0;
    cudagen_check_follow_each(walk, (const char *)slots + done * POINTER_BYTES, count - done,
                              element, arguments);
}

const visitor cudagen_image_visitor = {
    follow_in_image, follow_each_in_image,  cudagen_check_follow_until, locate_in_image,
    find_host_value, cudagen_mark_elements, cudagen_mark_bytes,         cudagen_note_scratch};
