#include "marker.h"

#include <errno.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

enum {
    /* From either size on, an extent is shared out in pieces and remembered as an interval. */
    LARGE_BYTES = 1 << 20,
    LARGE_COUNT = 4096,
    /* From this size on, a thread remembers the last few extents that it has marked. */
    MEMORABLE_BYTES = 2048,
    /* Adjacent new objects become one task, up to a size that is still worth sharing. */
    MOST_TASK_BYTES = 8192,
    /* An object may be walked with this many other arguments, on average, beyond the allowance. */
    REPEATS_PER_VISIT = 16,
    REPEAT_ALLOWANCE = 1 << 20
};

const cudagen_type cudagen_bytes = CUDAGEN_PLAIN(uint8_t);
const cudagen_type cudagen_words = CUDAGEN_PLAIN(uint64_t);
static const cudagen_type half_words = CUDAGEN_PLAIN(uint32_t);

/* Present in programs that run under AddressSanitizer. */
extern void *__asan_region_is_poisoned(void *begin, size_t bytes) __attribute__((weak));

mark_class *cudagen_look_up_class(marker *self, cached_class *entry, const cudagen_type *type,
                                  route way, plane_set planes, uintptr_t address)
{
    mark_class *const kind =
        cudagen_class_of(self->shared->request->classes, type, way, planes, address);
    cudagen_need_memory(self, kind != NULL);
    *entry = (cached_class){type, use_of_class(way, planes, address), kind};
    return kind;
}

void cudagen_bind_arguments(marker *self, task *objects, const void *arguments)
{
    const size_t bytes = objects->kind->key.type->arguments_size;
    objects->kind = cudagen_variant_of(self->shared->request->classes, objects->kind, arguments);
    cudagen_need_memory(self, objects->kind != NULL);
    objects->arguments = objects->kind->arguments;
    if (!objects->kind->mixes_arguments)
        return;
    if (self->last_arguments_size != bytes || memcmp(self->last_arguments, arguments, bytes) != 0) {
        void *const kept = cudagen_allocate(&self->temporary, bytes);
        cudagen_need_memory(self, kept != NULL);
        self->last_arguments = memcpy(kept, arguments, bytes);
        self->last_arguments_size = bytes;
    }
    objects->arguments = self->last_arguments;
}

bool cudagen_push_task(task_stack *stack, const task *pushed)
{
    if (UNLIKELY(stack->count == stack->capacity)) {
        const size_t capacity = larger(2 * stack->capacity, 16);
        task *const tasks = realloc(stack->tasks, capacity * sizeof *tasks);
        if (tasks == NULL)
            return false;
        stack->tasks = tasks;
        stack->capacity = capacity;
    }
    stack->tasks[stack->count++] = *pushed;
    return true;
}

static bool is_host_object(const marker *self, const mark_class *kind)
{
    return self->walk.image == 0 && kind->segments->planes & IN_PLANE(HELD);
}

static void check_mapped(marker *self, const task *objects)
{
    const uintptr_t begin = objects->host & ~(uintptr_t)(sysconf(_SC_PAGESIZE) - 1);
    if (is_host_object(self, objects->kind) &&
        msync((void *)begin, objects->host + objects->bytes - begin, MS_ASYNC) != 0 &&
        errno == ENOMEM)
        cudagen_refuse(&self->walk,
                       "the %zu bytes at %p are not all in this process's memory; is the count or "
                       "the pointer uninitialised?",
                       objects->bytes, (void *)objects->host);
}

static void check_not_poisoned(marker *self, const task *objects)
{
    /* A std::vector poisons its own spare capacity. */
    if (!is_host_object(self, objects->kind) || objects->kind->key.planes & IN_PLANE(SPARE))
        return;
    const uintptr_t bad =
        (uintptr_t)__asan_region_is_poisoned((void *)objects->host, objects->bytes);
    if (bad != 0)
        cudagen_refuse(
            &self->walk,
            "AddressSanitizer reports that byte %zu of the %zu at %p is freed or outside "
            "its block: %s",
            (size_t)(bad - objects->host), objects->bytes, (void *)objects->host,
            bad == objects->host ? "the pointer dangles" : "the extent is too long");
}

void cudagen_check_readable(marker *self, uintptr_t host, size_t bytes)
{
    const uintptr_t region = host >> REGION_BITS;
    uintptr_t *const known = &self->readable_regions[region % CACHED_SHEETS];
    if (LIKELY(*known == region + 1 && __asan_region_is_poisoned == NULL))
        return;
    const task objects = {class_for(self, &cudagen_bytes, 0, 0, 0), NULL, host, bytes, 0};
    if (*known != region + 1)
        check_mapped(self, &objects);
    if (__asan_region_is_poisoned != NULL)
        check_not_poisoned(self, &objects);
    *known = region + 1;
}

static void check_wire(marker *self, const task *objects)
{
    const tripwire *const wire = self->wire;
    const size_t offset = wire->address - objects->host;
    if (offset < objects->bytes &&
        cudagen_planes_at(objects->kind, offset % objects->kind->size) & 1u << wire->which) {
        cudagen_fail(&self->shared->call->failure, wire->status, "%s %s (at host address %p)",
                     self->walk.field, wire->complaint, (void *)wire->address);
        longjmp(self->escape, 1);
    }
}

static sheet *look_up_sheet(marker *self, const task *objects, uintptr_t address)
{
    bool added;
    sheet *const found = cudagen_sheet_for(self->shared->marks, &self->kept, objects->kind,
                                           address >> REGION_BITS, &added);
    cudagen_need_memory(self, found != NULL);
    /* One system call a region catches most wild pointers before anything reads through them. */
    if (added && found->region != self->shared->request->start.host >> REGION_BITS)
        check_mapped(self, objects);
    return found;
}

static ALWAYS_INLINE sheet *sheet_at(marker *self, const task *objects, uintptr_t address)
{
    const uintptr_t region = address >> REGION_BITS;
    sheet **const entry = &self->sheets[(region + objects->kind->id * 97) % CACHED_SHEETS];
    if (UNLIKELY(*entry == NULL || (*entry)->region != region || (*entry)->kind != objects->kind))
        *entry = look_up_sheet(self, objects, address);
    return *entry;
}

static ALWAYS_INLINE uint64_t *word_at(marker *self, const task *objects, uintptr_t address)
{
    sheet *const owner = sheet_at(self, objects, address);
    uint64_t *page = owner->pages[page_in_region(address)];
    if (UNLIKELY(page == NULL)) {
        page = cudagen_add_page(owner, &self->kept, page_in_region(address));
        cudagen_need_memory(self, page != NULL);
    }
    return page + (address % PAGE_BYTES >> objects->kind->key.grain) / 64;
}

/* The objects from the lowest of `bits` to the highest. */
static ALWAYS_INLINE task task_of_bits(const pending_bits *pending, uint64_t bits)
{
    const unsigned grain = pending->kind->key.grain, first = lowest_bit(bits);
    return (task){pending->kind, pending->arguments, pending->host + ((uintptr_t)first << grain),
                  ((size_t)(highest_bit(bits) - first) << grain) + pending->kind->size,
                  pending->shift};
}

static ALWAYS_INLINE void queue_task(marker *self, task found)
{
    task_stack *const stack = &self->stack;
    if (stack->count > 0) {
        task *const last = &stack->tasks[stack->count - 1];
        if (last->host + last->bytes == found.host && last->kind == found.kind &&
            last->arguments == found.arguments && last->bytes < MOST_TASK_BYTES) {
            last->bytes += found.bytes;
            return;
        }
    }
    if (LIKELY(stack->count < stack->capacity))
        stack->tasks[stack->count++] = found;
    else
        cudagen_need_memory(self, cudagen_push_task(stack, &found));
}

typedef struct claim {
    marker *self;
    const task *objects;
    size_t new_bytes;
} claim;

static task part_of(claim *claimed, range part)
{
    task objects = *claimed->objects;
    objects.host = part.begin;
    objects.bytes = part.end - part.begin;
    claimed->new_bytes += objects.bytes;
    return objects;
}

static bool queue_part(void *job, range part)
{
    claim *const claimed = job;
    const task objects = part_of(claimed, part);
    return cudagen_push_task(&claimed->self->stack, &objects);
}

static bool offer_part(void *job, range part)
{
    claim *const claimed = job;
    marking *const shared = claimed->self->shared;
    const task objects = part_of(claimed, part);
    spin_acquire(&shared->lock);
    const bool pushed = cudagen_push_task(&shared->arrays, &objects);
    shared->has_work = true;
    spin_release(&shared->lock);
    return pushed;
}

/* Passes on the objects that no earlier claim had, and tells whether there were any. */
static bool claim_objects(marker *self, const task *objects, bool (*on_new)(void *job, range part))
{
    const mark_class *const kind = objects->kind;
    const interval_key key = {kind, objects->host % kind->size, objects->arguments,
                              kind->mixes_arguments ? kind->key.type->arguments_size : 0};
    claim claimed = {self, objects, 0};
    cudagen_need_memory(self,
                        cudagen_add_interval(&self->shared->intervals, key,
                                             (range){objects->host, objects->host + objects->bytes},
                                             on_new, &claimed));
    return claimed.new_bytes > 0;
}

static void count_repeat_visit(marker *self, const mark_class *kind)
{
    marking *const shared = self->shared;
    shared->first_visits += self->uncounted_first_visits;
    self->uncounted_first_visits = 0;
    if (++shared->repeat_visits > REPEAT_ALLOWANCE + REPEATS_PER_VISIT * shared->first_visits) {
        self->walk.field = kind->key.type->name;
        cudagen_refuse(&self->walk, "the same objects are reached with ever new arguments; does "
                                    "an argument change along a cycle?");
    }
}

/* In a class that mixes arguments, a bit shows only that an object was walked with some. */
static void settle_mixed(marker *self, const pending_bits *pending, uint64_t fresh)
{
    const task objects = task_of_bits(pending, pending->bits);
    if (fresh != 0) {
        queue_task(self, objects);
        if (++self->uncounted_first_visits == PENDING_BATCH) {
            self->shared->first_visits += PENDING_BATCH;
            self->uncounted_first_visits = 0;
        }
    } else if (claim_objects(self, &objects, queue_part)) {
        count_repeat_visit(self, objects.kind);
    }
}

/* Two threads may both find a bit new. Then the object is walked twice, which does no harm. */
void cudagen_settle(marker *self)
{
    const pending_bits *const end = self->pending + self->n_pending;
    self->n_pending = 0;
    for (const pending_bits *each = self->pending; each < end; each++) {
        const uint64_t before = __atomic_load_n(each->word, __ATOMIC_RELAXED);
        const uint64_t fresh = each->bits & ~before;
        if (fresh != 0 && self->alone)
            __atomic_store_n(each->word, before | fresh, __ATOMIC_RELAXED);
        else if (fresh != 0)
            __atomic_fetch_or(each->word, fresh, __ATOMIC_RELAXED);

        if (each->kind == NULL)
            continue;
        if (UNLIKELY(each->kind->mixes_arguments))
            settle_mixed(self, each, fresh);
        else if (fresh != 0)
            queue_task(self, task_of_bits(each, fresh));
    }
}

static ALWAYS_INLINE void add_pending(marker *self, const task *objects, uint64_t *word,
                                      uint64_t bits, uintptr_t address, bool visit)
{
    pending_bits *const next = &self->pending[self->n_pending];
    if (!visit && self->n_pending > 0 && next[-1].word == word && next[-1].kind == NULL) {
        next[-1].bits |= bits;
        return;
    }
    __builtin_prefetch(word, 1);
    *next = (pending_bits){word,
                           bits,
                           visit ? objects->kind : NULL,
                           objects->arguments,
                           address & ~(((uintptr_t)64 << objects->kind->key.grain) - 1),
                           objects->shift};
    if (++self->n_pending == PENDING_BATCH)
        cudagen_settle(self);
}

/* For classes with a bit for every grain, where whole words and pages need no atomic operation. */
static ALWAYS_INLINE void mark_solid(marker *self, const task *objects, bool visit)
{
    const unsigned grain = objects->kind->key.grain;
    const size_t word_bytes = (size_t)64 << grain;
    const uintptr_t end = objects->host + objects->bytes;
    uint64_t *word = NULL;
    for (uintptr_t at = objects->host, stop; at < end; at = stop) {
        if (UNLIKELY(at % PAGE_BYTES == 0) && !visit && end - at >= PAGE_BYTES) {
            atomic_store_explicit(&sheet_at(self, objects, at)->pages[page_in_region(at)],
                                  cudagen_full_page, memory_order_release);
            stop = at + PAGE_BYTES;
            continue;
        }
        word = word == NULL || at % PAGE_BYTES == 0 ? word_at(self, objects, at) : word + 1;
        stop = smaller(end, (at | (word_bytes - 1)) + 1);
        if (visit || stop - at < word_bytes)
            add_pending(self, objects, word, low_bits((stop - at) >> grain) << (at >> grain) % 64,
                        at, visit);
        else if (__atomic_load_n(word, __ATOMIC_RELAXED) != UINT64_MAX)
            __atomic_store_n(word, UINT64_MAX, __ATOMIC_RELAXED);
    }
}

static ALWAYS_INLINE void mark_starts(marker *self, const task *objects, bool visit)
{
    const unsigned grain = objects->kind->key.grain;
    const size_t size = objects->kind->size;
    const uintptr_t end = objects->host + objects->bytes;
    for (uintptr_t at = objects->host; at < end;) {
        const uintptr_t first = at, stop = smaller(end, (at | (((size_t)64 << grain) - 1)) + 1);
        uint64_t bits = 0;
        for (; at < stop; at += size)
            bits |= UINT64_C(1) << (at >> grain) % 64;
        add_pending(self, objects, word_at(self, objects, first), bits, first, visit);
    }
}

static bool is_solid(const mark_class *kind)
{
    return kind->size == (size_t)1 << kind->key.grain;
}

void cudagen_mark_piece(marker *self, const task *piece)
{
    if (is_solid(piece->kind))
        mark_solid(self, piece, false);
    else
        mark_starts(self, piece, false);
}

static uintptr_t pointer_to_objects(const marker *self, const task *objects)
{
    return objects->host + objects->shift - self->walk.image + self->walk.device;
}

static void note_bulk(marker *self, const task *objects)
{
    mark_class *const kind = objects->kind;
    const bulk *const known = kind->bulk;
    const size_t count = objects->bytes / kind->size;
    if (kind->mixes_arguments || (known != NULL && known->count >= count))
        return;
    bulk *const noted = cudagen_allocate(&self->temporary, sizeof *noted);
    cudagen_need_memory(self, noted != NULL);
    *noted = (bulk){pointer_to_objects(self, objects), count};
    kind->bulk = noted;

    /* Pointer tables and plain arrays are large, but few pointers lead into them. */
    range *const likely = &self->shared->marks->likely_targets;
    spin_acquire(&self->shared->lock);
    if (!is_solid(kind) && objects->bytes > likely->end - likely->begin)
        *likely = (range){objects->host, objects->host + objects->bytes};
    spin_release(&self->shared->lock);
}

/* Deals with repeated and large extents. Returns false if the caller has still to mark this one. */
static bool reach_long_extent(marker *self, const task *objects)
{
    const mark_class *const kind = objects->kind;
    task *const recent = &self->extents[scramble(objects->host + kind->id) >> 60];
    if (recent->host == objects->host && recent->kind == kind && recent->bytes >= objects->bytes &&
        recent->arguments == objects->arguments)
        return true;
    *recent = *objects;

    if (objects->bytes < LARGE_BYTES &&
        (objects->bytes < LARGE_COUNT * kind->size || (is_solid(kind) && !kind->needs_visit)))
        return false;
    if (objects->bytes >= LARGE_BYTES)
        check_mapped(self, objects);
    if (claim_objects(self, objects, offer_part)) {
        if (__asan_region_is_poisoned != NULL)
            check_not_poisoned(self, objects);
        note_bulk(self, objects);
        if (kind->mixes_arguments)
            count_repeat_visit(self, kind);
    }
    return true;
}

void cudagen_reach(marker *self, const task *objects)
{
    const mark_class *const kind = objects->kind;
    if (UNLIKELY(self->wire != NULL))
        check_wire(self, objects);
    if (objects->bytes >= MEMORABLE_BYTES && reach_long_extent(self, objects))
        return;
    if (UNLIKELY(__asan_region_is_poisoned != NULL))
        check_not_poisoned(self, objects);

    if (!kind->needs_visit) {
        cudagen_mark_piece(self, objects);
        return;
    }
    __builtin_prefetch((const void *)(objects->host + objects->shift));
    if (is_solid(kind))
        mark_solid(self, objects, true);
    else
        mark_starts(self, objects, true);
}

static void prepare_bulk_test(marker *self, const bulk *array, size_t size)
{
    const unsigned rotation = lowest_bit(size);
    const uint64_t odd = size >> rotation;
    /* Newton's method: each step doubles the number of correct bits, from three. */
    uint64_t inverse = odd;
    for (int step = 0; step < 5; step++)
        inverse *= 2 - odd * inverse;
    self->tested_bulk = array;
    self->bulk_test = (element_test){array->pointer, inverse, array->count, rotation};
}

size_t cudagen_reach_each(marker *self, const task *model, uintptr_t slots, size_t count)
{
    const mark_class *const kind = model->kind;
    const bulk *const array = kind->bulk;
    size_t done = 0;
    if (array != NULL) {
        if (array != self->tested_bulk)
            prepare_bulk_test(self, array, kind->size);
        done = self->shared->call->vector->skip_elements(slots, count, &self->bulk_test);
    }
    if (done == count || self->walk.image != 0 || self->wire != NULL || kind->mixes_arguments ||
        __asan_region_is_poisoned != NULL)
        return done;

    task object = *model;
    for (; done < count; done++) {
        object.host = load_pointer(slots + done * POINTER_BYTES);
        if (object.host == 0 || (array != NULL && is_element(&self->bulk_test, object.host)))
            continue;
        if (UNLIKELY(!is_possible_address(object.host) || object.host % (1u << kind->key.grain)))
            break;
        uint64_t *const word = word_at(self, &object, object.host);
        const uint64_t bit = UINT64_C(1) << (object.host >> kind->key.grain) % 64;
        if (!(__atomic_load_n(word, __ATOMIC_RELAXED) & bit))
            add_pending(self, &object, word, bit, object.host, kind->needs_visit);
    }
    return done;
}

void cudagen_reach_bytes(marker *self, uintptr_t host, size_t bytes, plane_set planes)
{
    const cudagen_type *unit = bytes % 4 == 0 ? &half_words : &cudagen_bytes;
    if (bytes % POINTER_BYTES == 0)
        unit = &cudagen_words;
    if (bytes > 0)
        cudagen_reach(self, &(task){class_for(self, unit, 0, planes, host), NULL, host, bytes, 0});
}
