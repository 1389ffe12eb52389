/* Set operations on byte masks, which have a bit for each byte of one page. */
#ifndef CUDAGEN_BASE_BYTE_MASK_H
#define CUDAGEN_BASE_BYTE_MASK_H

#include "base/bits.h"

/* The bits of a mask's word at which an aligned pointer can start. */
#define ALIGNED_STARTS UINT64_C(0x0101010101010101)

static inline void mask_add(byte_mask *mask, const byte_mask *other)
{
    for (size_t i = 0; i < PAGE_WORDS; i++)
        mask->words[i] |= other->words[i];
}

static inline void mask_keep(byte_mask *mask, const byte_mask *other)
{
    for (size_t i = 0; i < PAGE_WORDS; i++)
        mask->words[i] &= other->words[i];
}

static inline void mask_remove(byte_mask *mask, const byte_mask *other)
{
    for (size_t i = 0; i < PAGE_WORDS; i++)
        mask->words[i] &= ~other->words[i];
}

static inline bool mask_is_empty(const byte_mask *mask)
{
    uint64_t any = 0;
    for (size_t i = 0; i < PAGE_WORDS; i++)
        any |= mask->words[i];
    return any == 0;
}

#define FOR_EACH_BYTE(position, mask)                                                              \
    for (size_t word_index = 0, position; word_index < PAGE_WORDS; word_index++)                   \
        for (uint64_t unvisited = (mask)->words[word_index];                                       \
             unvisited != 0 && (position = word_index * 64 + lowest_bit(unvisited), true);         \
             unvisited &= unvisited - 1)

static inline uintptr_t first_address_in(const byte_mask *mask, uintptr_t page)
{
    FOR_EACH_BYTE(position, mask)
    return page + position;
    return 0;
}

/* The first position from `begin` on whose bit has the value, or `end`. */
static inline size_t find_bit(const byte_mask *mask, bool value, size_t begin, size_t end)
{
    for (size_t at = begin; at < end; at = (at | 63) + 1) {
        const uint64_t found = (value ? mask->words[at / 64] : ~mask->words[at / 64]) >> at % 64;
        if (found != 0)
            return smaller(at + lowest_bit(found), end);
    }
    return end;
}

static inline range next_set_run(const byte_mask *mask, size_t begin, size_t end)
{
    const size_t first = find_bit(mask, true, begin, end);
    return (range){first, find_bit(mask, false, first, end)};
}

/* Goes through the runs of set bits between two positions. */
#define FOR_EACH_RUN(run, mask, first, limit)                                                      \
    for (range run = next_set_run(mask, first, limit); run.begin < (limit);                        \
         run = next_set_run(mask, run.end, limit))

static inline void set_bits(uint64_t *words, size_t begin, size_t end)
{
    while (begin < end) {
        const size_t stop = smaller(end, (begin | 63) + 1);
        words[begin / 64] |= low_bits(stop - begin) << begin % 64;
        begin = stop;
    }
}

static inline bool window_holds_page(range window, uintptr_t page)
{
    return window.begin <= page && page + PAGE_BYTES <= window.end;
}

/* The bytes of `page` that lie in `window`. */
static inline void mask_of_window(byte_mask *mask, uintptr_t page, range window)
{
    memset(mask, 0, sizeof *mask);
    if (window.end > page)
        set_bits(mask->words, larger(window.begin, page) - page,
                 smaller(window.end - page, PAGE_BYTES));
}

static inline void mask_clip(byte_mask *mask, uintptr_t page, range window)
{
    if (window_holds_page(window, page))
        return;
    byte_mask inside;
    mask_of_window(&inside, page, window);
    mask_keep(mask, &inside);
}

/* Removes the pointers that start at `starts`, and the `overhang` of one from the page before. */
static inline void mask_remove_pointers(byte_mask *mask, const byte_mask *starts, size_t overhang)
{
    /* Multiplying by 255 turns a pointer's start bit into the bits of its eight bytes. */
    mask->words[0] &= ~(starts->words[0] * 255 | ((UINT64_C(1) << overhang) - 1));
    for (size_t i = 1; i < PAGE_WORDS; i++)
        mask->words[i] &= ~(starts->words[i] * 255 | (starts->words[i - 1] >> 56) * 255 >> 8);
}

#endif
