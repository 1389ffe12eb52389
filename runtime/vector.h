/*
 * The inner loops, each over one page. vector.c has the portable form of each, and vector_x86.c
 * forms for AVX-512 that give the same results. None touches a host byte outside its mask.
 */
#ifndef CUDAGEN_VECTOR_H
#define CUDAGEN_VECTOR_H

#include "layout.h"

/* A page of the host, and its granules with room side by side at `image`. */
typedef struct page_pair {
    uintptr_t host;
    const cell *cells;
    uint8_t *image;
} page_pair;

/* What writing into an image found: a set of these. */
typedef unsigned outcome;
enum { OUTCOME_CHANGED = 1, OUTCOME_LOST_POINTER = 2 };

/* Tells whether a pointer leads to one of `count` elements, by one multiplication. */
typedef struct element_test {
    uintptr_t first;
    uint64_t inverse, count;
    unsigned rotation;
} element_test;

static inline element_test test_for_elements(uintptr_t first, size_t count, size_t size)
{
    const unsigned rotation = lowest_bit(size);
    const uint64_t odd = size >> rotation;
    /* Newton's method: each step doubles the number of correct bits, from three. */
    uint64_t inverse = odd;
    for (int step = 0; step < 5; step++)
        inverse *= 2 - odd * inverse;
    return (element_test){first, inverse, count, rotation};
}

/* An element's index. For any other pointer, no less than the count. */
static ALWAYS_INLINE uint64_t element_number(const element_test *test, uintptr_t pointer)
{
    const uint64_t product = (pointer - test->first) * test->inverse;
    return product >> test->rotation | product << (-test->rotation & 63);
}

static ALWAYS_INLINE bool is_element(const element_test *test, uintptr_t pointer)
{
    return element_number(test, pointer) < test->count;
}

typedef struct vector_steps {
    const char *name;
    /* Adds `digit`, of 1 << grain bits, to the mask for each of `bits`. */
    void (*expand)(byte_mask *mask, const uint64_t *bits, unsigned grain, unsigned digit);
    /* The union of `bits` shifted up by each of `shifts`. bits[0] is the word before the first. */
    void (*spread)(uint64_t *result, const uint64_t *bits, size_t n_words, uint64_t shifts);
    /* Fills a page's cells, and returns its size in the image. */
    size_t (*find_room)(cell *cells, const byte_mask *room);
    /* Writes the whole image: the host's bytes in `read`, and zero elsewhere. */
    void (*gather)(page_pair page, const byte_mask *read);
    /* Writes only the bytes in `written`, of which `read` is a part. */
    outcome (*merge)(page_pair page, const byte_mask *read, const byte_mask *written);
    /* Writes the device's values of the aligned pointers in `starts`. A lost one becomes NULL. */
    outcome (*translate)(page_pair page, const byte_mask *starts, const layout *placed);
    /* Copies the image's bytes in `written` to the host, storing only where they differ. */
    void (*scatter)(page_pair page, const byte_mask *written);
    /* How many pointers from `slots` on are NULL or elements, before one that is neither. */
    size_t (*skip_elements)(uintptr_t slots, size_t count, const element_test *test);
} vector_steps;

/* The widest steps that this processor has, up to those named. NULL for an unknown name. */
const vector_steps *cudagen_choose_vector_steps(const char *widest);

#ifdef __x86_64__
extern const vector_steps cudagen_avx512_steps;
#endif

/* What the forms share. Each is compiled for the instructions of its caller. */

static ALWAYS_INLINE void spread_bits(uint64_t *restrict result, const uint64_t *restrict bits,
                                      size_t n_words, uint64_t shifts)
{
    memset(result, 0, n_words * sizeof *result);
    for (; shifts != 0; shifts &= shifts - 1) {
        const unsigned shift = lowest_bit(shifts);
        for (size_t i = 0; i < n_words; i++)
            result[i] |= bits[i + 1] << shift | bits[i] >> 1 >> (63 - shift);
    }
}

static ALWAYS_INLINE outcome translate_one(page_pair page, size_t position, const layout *placed)
{
    const uintptr_t host = load_pointer(page.host + position);
    const uintptr_t slot = (uintptr_t)page.image + offset_in_page(page.cells, position);
    outcome found = 0;
    uintptr_t device = 0;
    if (host - placed->shortcut_begin < placed->shortcut_size) {
        device = host + placed->shortcut_delta;
    } else if (host != 0) {
        const size_t offset = offset_of_host(placed, host);
        device = LIKELY(offset != NOT_PLACED) ? placed->device + offset : 0;
        found = offset == NOT_PLACED ? OUTCOME_LOST_POINTER : 0;
    }
    found |= load_pointer(slot) != device;
    store_pointer(slot, device);
    return found;
}

#endif
