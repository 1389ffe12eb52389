/* What walkers call: checks each reference, and finds its host address if it is in an image. */
#include "mark/pending.h"

#include "marks/flags.h"

#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>

/* Longer scans for a terminator are remembered, since many pointers may share the tail. */
enum { SHORT_SCAN_BYTES = 1024 };

#define MOST_EXTENT_BYTES (INT64_C(1) << 56)

void cudagen_refuse(cudagen_walk *walk, const char *format, ...)
{
    marker *const self = marker_of(walk);
    char reason[MESSAGE_BYTES];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(reason, sizeof reason, format, arguments);
    va_end(arguments);
    if (walk->image == 0) {
        cudagen_fail(&self->shared->call->failure, CUDAGEN_ERROR_HOST_DATA, "%s: %s", walk->field,
                     reason);
    } else {
        cudagen_fail(&self->shared->call->failure, CUDAGEN_ERROR_DEVICE_DATA,
                     "%s, on the device: %s", walk->field, reason);
        /* The marks so far may show an earlier cause. */
        for (size_t i = 0; i < self->n_visits; i++) {
            cudagen_flush_marks(self);
            self->marks[self->n_marks++] = self->visits[i].marked;
        }
        cudagen_flush_marks(self);
    }
    longjmp(self->escape, 1);
}

static const layout *layout_of(const marker *self)
{
    return self->shared->request->placed;
}

static ALWAYS_INLINE size_t bytes_of(marker *self, int64_t count, size_t size)
{
    int64_t bytes;
    if (UNLIKELY(count < 0))
        cudagen_refuse(&self->walk, "the count is negative (%" PRId64 ")", count);
    if (UNLIKELY(__builtin_mul_overflow(count, (int64_t)size, &bytes) || bytes > MOST_EXTENT_BYTES))
        cudagen_refuse(&self->walk,
                       "%" PRId64 " elements of %zu bytes are more than any memory holds; is the "
                       "count uninitialised?",
                       count, size);
    return (size_t)bytes;
}

static ALWAYS_INLINE uintptr_t step_pointer(marker *self, uintptr_t pointer, int64_t index,
                                            size_t size)
{
    int64_t bytes;
    if (UNLIKELY(__builtin_mul_overflow(index, (int64_t)size, &bytes) ||
                 bytes > MOST_EXTENT_BYTES || bytes < -MOST_EXTENT_BYTES))
        cudagen_refuse(&self->walk, "element %" PRId64 " is outside any memory", index);
    return pointer + (uintptr_t)bytes;
}

static _Noreturn void refuse_outsider(marker *self, uintptr_t device)
{
    const layout *const placed = layout_of(self);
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

static _Noreturn void refuse_overrun(marker *self, uintptr_t device, size_t bytes)
{
    cudagen_refuse(&self->walk, "the %zu bytes at %p run past the end of what was copied there",
                   bytes, (void *)device);
}

/* What touches in the image does not always touch on the host. */
static task locate_in_image(marker *self, uintptr_t device, size_t bytes)
{
    const size_t offset = device - self->walk.device;
    if (offset >= self->walk.image_size)
        refuse_outsider(self, device);
    const uintptr_t host = cudagen_host_at_offset(layout_of(self), offset);
    if (bytes > self->walk.image_size - offset ||
        offset_of_host(layout_of(self), host + bytes - 1) != offset + bytes - 1)
        refuse_overrun(self, device, bytes);
    return (task){.host = host, .bytes = bytes, .shift = self->walk.image + offset - host};
}

/* `bytes` is not 0. */
static ALWAYS_INLINE task locate(marker *self, uintptr_t pointer, size_t bytes)
{
    if (UNLIKELY(self->walk.image != 0))
        return locate_in_image(self, pointer, bytes);
    if (UNLIKELY(!is_possible_address(pointer)))
        cudagen_refuse(&self->walk, "%p cannot be a host address; is the pointer uninitialised?",
                       (void *)pointer);
    return (task){.host = pointer, .bytes = bytes};
}

static uintptr_t pointer_to_member(const marker *self, const void *member)
{
    return (uintptr_t)member - self->walk.image + self->walk.device;
}

static uintptr_t host_of_slot(marker *self, const void *slot)
{
    /* It is nearly always in the objects being walked, which is quicker to confirm than to find. */
    const uintptr_t likely = (uintptr_t)slot - self->shift;
    if (self->walk.image != 0 && likely % POINTER_BYTES == 0 &&
        offset_of_host(layout_of(self), likely) == (uintptr_t)slot - self->walk.image)
        return likely;
    return locate(self, pointer_to_member(self, slot), POINTER_BYTES).host;
}

static void anchor_objects(marker *self, const task *objects, size_t alignment)
{
    const uintptr_t host = objects->host;
    if (self->walk.image != 0 && (host + objects->shift) % alignment != 0)
        cudagen_refuse(&self->walk, "the pointer is not aligned to %zu bytes", alignment);
    if (host % GRANULE != 0 || alignment > PAGE_BYTES)
        cudagen_refuse(&self->walk, "the objects at %p cannot get their alignment of %zu",
                       (void *)host, alignment);
    object_kind *const kind = cudagen_anchor_kind(self->shared->request->kinds, alignment);
    cudagen_need_memory(self, kind != NULL);
    cudagen_mark_objects(self, &(task){.kind = kind, .host = host, .bytes = 1});
}

static ALWAYS_INLINE void reach_elements(marker *self, task objects, const cudagen_type *element,
                                         const void *arguments, flag_set flags)
{
    if (UNLIKELY(element->alignment > GRANULE))
        anchor_objects(self, &objects, element->alignment);
    if (UNLIKELY(element->traits & CUDAGEN_HAS_FLEXIBLE_MEMBER) && objects.bytes > element->size)
        cudagen_refuse(&self->walk, "%s ends in a flexible array, so it cannot be an array itself",
                       element->name);
    classify(self, &objects, element, arguments, flags);
    mark_objects(self, objects);
}

/* A kernel would fault on it. Alignments beyond malloc's are the layout's to make good. */
static ALWAYS_INLINE void check_alignment(marker *self, uintptr_t pointer,
                                          const cudagen_type *element)
{
    if (UNLIKELY(pointer & (smaller(element->alignment, GRANULE) - 1)))
        cudagen_refuse(&self->walk,
                       "the pointer %p is not aligned to %zu bytes; does it carry a tag in its low "
                       "bits?",
                       (void *)pointer, element->alignment);
}

static void reach_any_elements(marker *self, task objects, const cudagen_type *element,
                               const void *arguments)
{
    reach_elements(self, objects, element, arguments, 0);
}

/* Passes the elements to a listener, if there is one. */
static ALWAYS_INLINE bool was_heard(marker *self, reference found)
{
    if (LIKELY(self->listener == NULL))
        return false;
    if (found.count > 0)
        self->listener(self, &found);
    return true;
}

/* The pointer is not NULL. */
static void reach_nothing(marker *self, const void *slot)
{
    const uintptr_t pointer = load_pointer((uintptr_t)slot);
    if (self->listener != NULL)
        return;
    if (self->walk.image != 0 && !can_return(layout_of(self), pointer))
        refuse_outsider(self, pointer);
    cudagen_mark_bytes(self, host_of_slot(self, slot), POINTER_BYTES, FLAG(IDLE));
}

/* A [first:count] pointer needs a place at its distance from the elements. */
static void reach_bias(marker *self, uintptr_t pointer, uintptr_t begin, size_t bytes)
{
    if (pointer - begin < bytes)
        return;
    const uintptr_t low = smaller(pointer, begin), high = larger(pointer + 1, begin + bytes);
    const task whole = locate(self, low, high - low);
    const size_t distance = pointer < begin ? begin - pointer : pointer + 1 - (begin + bytes);
    if (distance > UINT64_C(1) << 40)
        cudagen_refuse(&self->walk, "the first element is %zu bytes from the pointer", distance);
    cudagen_mark_bytes(self, pointer < begin ? whole.host : whole.host + bytes, distance,
                       FLAG(ROOM));
}

/* Finds the `bytes` that a pointer leads to. Returns false if there are none. */
static ALWAYS_INLINE bool locate_target(marker *self, task *target, const void *slot, int64_t first,
                                        size_t bytes, const cudagen_type *element)
{
    if (bytes == 0) {
        reach_nothing(self, slot);
        return false;
    }
    const uintptr_t pointer = load_pointer((uintptr_t)slot);
    const uintptr_t begin =
        LIKELY(first == 0) ? pointer : step_pointer(self, pointer, first, element->size);
    *target = locate(self, begin, bytes);
    check_alignment(self, pointer, element);
    if (UNLIKELY(first != 0))
        reach_bias(self, pointer, begin, bytes);
    return true;
}

static void reach_used(marker *self, const void *slot, task all, int64_t capacity, int64_t used,
                       const cudagen_type *element, const void *arguments)
{
    const size_t used_bytes = bytes_of(self, used, element->size);
    if (used > capacity)
        cudagen_refuse(&self->walk, "%" PRId64 " elements are used, but the capacity is %" PRId64,
                       used, capacity);
    if (all.bytes == 0 || was_heard(self, (reference){(uintptr_t)slot, all.host, (size_t)used,
                                                      element, arguments, false}))
        return;
    if (element->alignment > GRANULE)
        anchor_objects(self, &all, element->alignment);
    const flag_set returnable = directions_here(self) & NOT_RETURNED ? 0 : FLAG(RETURNABLE);
    cudagen_mark_bytes(self, all.host + used_bytes, all.bytes - used_bytes,
                       OBJECT_FLAGS | FLAG(SPARE) | returnable);
    all.bytes = used_bytes;
    if (used_bytes > 0)
        reach_any_elements(self, all, element, arguments);
}

static uint64_t *start_seeing(marker *self, object_kind *kind)
{
    spin_acquire(&self->shared->lock);
    if (kind->seen == NULL)
        kind->seen = cudagen_allocate(&self->temporary, self->walk.image_size / 64 + 8);
    spin_release(&self->shared->lock);
    return kind->seen;
}

/* Finding a host address is slow, so an image's pointer to one object is first told by its value.
 */
static bool leads_to_known(marker *self, uintptr_t pointer, const cudagen_type *element,
                           const void *arguments)
{
    const size_t offset = pointer - self->walk.device;
    if (offset >= self->walk.image_size || element->size == 0)
        return false;
    task model = {.host = pointer};
    classify(self, &model, element, arguments, 0);
    /* Plain types of all sizes share a kind. */
    if (model.kind->size != element->size || model.kind->mixes_arguments)
        return false;
    const element_test *const largest_array = model.kind->largest_array;
    if (largest_array != NULL && is_element(largest_array, pointer))
        return true;

    uint64_t *seen = model.kind->seen;
    if (seen == NULL && self->mostly_revisits && model.kind->needs_visit)
        seen = start_seeing(self, model.kind);
    if (seen == NULL || offset % 8 != 0)
        return false;
    const uint64_t bit = UINT64_C(1) << offset / 8 % 64;
    return __atomic_load_n(&seen[offset / 512], __ATOMIC_RELAXED) & bit ||
           __atomic_fetch_or(&seen[offset / 512], bit, __ATOMIC_RELAXED) & bit;
}

void cudagen_follow_in_general(marker *self, const void *slot, int64_t first, int64_t count,
                               const cudagen_type *element, const void *arguments)
{
    const uintptr_t pointer = load_pointer((uintptr_t)slot);
    if (UNLIKELY(self->stays_inline))
        return;
    if (self->walk.image != 0 && count == 1 && first == 0 &&
        leads_to_known(self, pointer, element, arguments))
        return;
    task target;
    if (locate_target(self, &target, slot, first, bytes_of(self, count, element->size), element) &&
        !was_heard(self, (reference){(uintptr_t)slot, target.host, (size_t)count, element,
                                     arguments, false}))
        reach_elements(self, target, element, arguments, 0);
}

void cudagen_follow_used(cudagen_walk *walk, const void *slot, int64_t first, int64_t capacity,
                         int64_t used, const cudagen_type *element, const void *arguments)
{
    marker *const self = marker_of(walk);
    const size_t bytes = bytes_of(self, capacity, element->size);
    task target = {0};
    if (self->stays_inline)
        return;
    if (locate_target(self, &target, slot, first, bytes, element) || bytes == 0)
        reach_used(self, slot, target, capacity, used, element, arguments);
}

static size_t find_nul(cudagen_walk *walk, const void *elements, size_t limit,
                       const void *arguments)
{
    (void)walk;
    (void)arguments;
    return strnlen(elements, limit);
}

const cudagen_terminator cudagen_string = {CUDAGEN_PLAIN(char), find_nul};

/* Continues a scan at `begin`. Returns the address past the terminator, or 0 if there is none. */
static uintptr_t scan_far(marker *self, uintptr_t begin, uintptr_t limit,
                          const cudagen_terminator *end, const void *arguments)
{
    const size_t size = end->reads.size;
    interval_set *const scanned = &self->shared->intervals;
    const interval_key key = {end, begin % size, arguments, end->reads.arguments_size};
    const range known = cudagen_find_interval(scanned, key, (range){begin, limit});
    if (known.end != 0 && known.begin <= begin)
        return known.end;
    const size_t most = ((known.end != 0 ? known.begin : limit) - begin) / size;
    const size_t index = end->find(&self->walk, (const void *)begin, most, arguments);
    const uintptr_t past = index < most ? begin + (index + 1) * size : known.end;
    if (past != 0)
        cudagen_need_memory(self,
                            cudagen_add_interval(scanned, key, (range){begin, past}, NULL, NULL));
    return past;
}

static size_t terminated_bytes(marker *self, uintptr_t pointer, const cudagen_terminator *end,
                               const void *arguments)
{
    const size_t size = end->reads.size;
    const task first = locate(self, pointer, size);
    const uintptr_t begin = first.host + first.shift;
    cudagen_check_readable(self, first.host, size);
    const uintptr_t limit = self->walk.image != 0 ? self->walk.image + self->walk.image_size
                                                  : begin + MOST_EXTENT_BYTES;
    const size_t near_bytes = smaller(larger(SHORT_SCAN_BYTES, size), limit - begin);
    const size_t near = size == 1 ? near_bytes : near_bytes / size;
    const size_t index = end->find(&self->walk, (const void *)begin, near, arguments);
    if (LIKELY(index < near))
        return (index + 1) * size;
    const uintptr_t past = scan_far(self, begin + near * size, limit, end, arguments);
    if (past == 0)
        cudagen_refuse(&self->walk, "the array at %p has no terminator", (void *)pointer);
    return past - begin;
}

void cudagen_follow_until_in_general(marker *self, const void *slot, const cudagen_terminator *end,
                                     const void *end_arguments, const cudagen_type *element,
                                     const void *arguments)
{
    const uintptr_t pointer = load_pointer((uintptr_t)slot);
    if (self->stays_inline)
        return;
    check_alignment(self, pointer, element);
    const task target = locate(self, pointer, terminated_bytes(self, pointer, end, end_arguments));
    if (UNLIKELY(self->listener != NULL)) {
        cudagen_follow_in_general(self, slot, 0, (int64_t)(target.bytes / element->size), element,
                                  arguments);
    } else if (end == &cudagen_string) {
        reach_elements(self, target, &cudagen_bytes, NULL, flags_of_text(self));
    } else {
        reach_any_elements(self, target, element, arguments);
        reach_any_elements(self, target, &end->reads, NULL);
    }
}

void cudagen_cursor(cudagen_walk *walk, const void *slot)
{
    if (cudagen_present(walk, slot))
        reach_nothing(marker_of(walk), slot);
}

static task locate_member(marker *self, const void *member, int64_t count, size_t size)
{
    const size_t bytes = bytes_of(self, count, size);
    if (bytes == 0)
        return (task){0};
    const task members = locate(self, pointer_to_member(self, member), bytes);
    /* An empty flexible array may end where the next run begins. */
    if (members.shift != self->shift)
        refuse_overrun(self, pointer_to_member(self, member), bytes);
    return members;
}

void cudagen_embed(cudagen_walk *walk, const void *member, int64_t count,
                   const cudagen_type *element, const void *arguments)
{
    marker *const self = marker_of(walk);
    const task members = locate_member(self, member, count, element->size);
    if (members.bytes > 0 && !was_heard(self, (reference){members.host, members.host, (size_t)count,
                                                          element, arguments, true}))
        reach_any_elements(self, members, element, arguments);
}

void cudagen_embed_used(cudagen_walk *walk, const void *member, int64_t capacity, int64_t used,
                        const cudagen_type *element, const void *arguments)
{
    marker *const self = marker_of(walk);
    reach_used(self, member, locate_member(self, member, capacity, element->size), capacity, used,
               element, arguments);
}

void cudagen_activate(cudagen_walk *walk, const void *slot)
{
    marker *const self = marker_of(walk);
    if (self->listener == NULL)
        cudagen_mark_bytes(self, host_of_slot(self, slot), POINTER_BYTES,
                           cudagen_flags_of_role(CUDAGEN_POINTERS, directions_here(self)));
}

void cudagen_scratch(cudagen_walk *walk, const void *slot, int64_t count,
                     const cudagen_type *element)
{
    marker *const self = marker_of(walk);
    const size_t bytes = bytes_of(self, count, element->size);
    /* In an image, even a field without a block may have got another's pointer. */
    if ((bytes == 0 && walk->image == 0) ||
        was_heard(self, (reference){(uintptr_t)slot, 0, (size_t)count, element, NULL, false}))
        return;
    scratch_note *const note = cudagen_allocate(&self->temporary, sizeof *note);
    cudagen_need_memory(self, note != NULL);
    *note = (scratch_note){{host_of_slot(self, slot), bytes, element->alignment, walk->field, 0},
                           self->scratch};
    self->scratch = note;
}

const void *cudagen_read(cudagen_walk *walk, const void *pointer, int64_t index, size_t stride,
                         size_t offset, size_t size)
{
    marker *const self = marker_of(walk);
    if (pointer == NULL)
        cudagen_refuse(walk, "its extent reads through a NULL pointer");
    const uintptr_t address = step_pointer(self, (uintptr_t)pointer, index, stride) + offset;
    const task read = locate(self, address, size);
    /* In an image, a step from one array can land in another. */
    if (walk->image != 0 && address > (uintptr_t)pointer)
        locate(self, (uintptr_t)pointer, address + size - (uintptr_t)pointer);
    else if (walk->image != 0 && address < (uintptr_t)pointer)
        locate(self, address, (uintptr_t)pointer - address);
    cudagen_check_readable(self, read.host, size);
    if (LIKELY(self->listener == NULL))
        cudagen_mark_bytes(self, read.host, size,
                           cudagen_flags_of_role(CUDAGEN_COUNT, self->directions));
    return (const void *)(read.host + read.shift - offset);
}
