/* Finds the length of a string, or of another array that ends in a terminator, by reading it. */
#include "walk/extents.h"

#include "walk/host_memory.h"

/*
 * Longer scans are remembered, since many pointers may share the tail. That takes a lock, so the
 * lower limit holds only once a thread has seen two arrays end together.
 */
enum { SHORT_SCAN_BYTES = 1024, UNSHARED_SCAN_BYTES = 64 << 10 };

static size_t find_nul(cudagen_walk *walk, const void *elements, size_t limit,
                       const void *arguments)
{
    (void)walk;
    (void)arguments;
    return strnlen(elements, limit);
}

const cudagen_terminator cudagen_string = {CUDAGEN_PLAIN(char), find_nul};

/* Continues a scan at `begin`. Returns the address past the terminator, or 0 if there is none. */
static uintptr_t scan_far(walk_state *self, uintptr_t begin, uintptr_t limit,
                          const cudagen_terminator *end, const void *arguments)
{
    const size_t size = end->reads.size;
    interval_set *const scanned = self->intervals;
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

static void note_tail(walk_state *self, uintptr_t terminator)
{
    uintptr_t *const recent = &self->recent_tails[scramble(terminator) >> (64 - RECENT_TAIL_BITS)];
    self->shares_tails |= *recent == terminator;
    *recent = terminator;
}

static size_t terminated_bytes(walk_state *self, uintptr_t pointer, const cudagen_terminator *end,
                               const void *arguments)
{
    const size_t size = end->reads.size;
    const location first = self->visitor->locate(self, pointer, size);
    const uintptr_t begin = first.host + first.shift;
    check_readable(self, begin, size);
    const uintptr_t limit = self->walk.image != 0 ? self->walk.image + self->walk.image_size
                                                  : begin + MOST_EXTENT_BYTES;
    const size_t near_bytes = smaller(
        larger(self->shares_tails ? SHORT_SCAN_BYTES : UNSHARED_SCAN_BYTES, size), limit - begin);
    const size_t near = size == 1 ? near_bytes : near_bytes / size;
    const size_t index = end->find(&self->walk, (const void *)begin, near, arguments);
    if (LIKELY(index < near)) {
        if (index * size >= SHORT_SCAN_BYTES)
            note_tail(self, begin + index * size);
        return (index + 1) * size;
    }
    const uintptr_t past = scan_far(self, begin + near * size, limit, end, arguments);
    if (past == 0)
        cudagen_refuse(&self->walk, "the array at %p has no terminator", (void *)pointer);
    return past - begin;
}

void cudagen_check_follow_until(cudagen_walk *walk, const void *slot, const cudagen_terminator *end,
                                const void *end_arguments, const cudagen_type *element,
                                const void *arguments)
{
    walk_state *const self = state_of(walk);
    const uintptr_t pointer = load_pointer((uintptr_t)slot);
    check_alignment(self, pointer, element);
    const size_t bytes = terminated_bytes(self, pointer, end, end_arguments),
                 count = bytes / element->size;
    self->visitor->elements(self, &(reference){(uintptr_t)slot,
                                               self->visitor->locate(self, pointer, bytes), count,
                                               count, element, arguments, end, BY_POINTER});
}
