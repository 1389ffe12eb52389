/* Tells whether a pointer leads to an element of one array, and to which, without a division. */
#ifndef CUDAGEN_MARKS_ELEMENT_TEST_H
#define CUDAGEN_MARKS_ELEMENT_TEST_H

#include "base/avx512.h"

/* An array, prepared for the test: its element size is an odd number << `rotation`. */
typedef struct element_test {
    uintptr_t first;
    uint64_t inverse, count;
    unsigned rotation;
} element_test;

static inline element_test test_for_elements(uintptr_t first, size_t count, size_t size)
{
    const unsigned rotation = lowest_bit(size);
    const uint64_t odd = size >> rotation;
    /*
     * Inverts `odd` modulo 2^64 by Newton's method: each step doubles the correct bits, from three.
     */
    uint64_t inverse = odd;
    for (int step = 0; step < 5; step++)
        inverse *= 2 - odd * inverse;
    return (element_test){first, inverse, count, rotation};
}

/* The index of the element that `pointer` leads to. For any other pointer, at least `count`. */
static ALWAYS_INLINE uint64_t element_number(const element_test *test, uintptr_t pointer)
{
    const uint64_t product = (pointer - test->first) * test->inverse;
    return product >> test->rotation | product << (-test->rotation & 63);
}

static ALWAYS_INLINE bool is_element(const element_test *test, uintptr_t pointer)
{
    return element_number(test, pointer) < test->count;
}

#ifdef __x86_64__
/* element_number of eight pointers. Those that are neither NULL nor elements are added to `others`.
 */
AVX512 static ALWAYS_INLINE __m512i number_eight(const element_test *test, __m512i pointers,
                                                 __mmask8 *others)
{
    const __m512i numbers =
        _mm512_rorv_epi64(_mm512_mullo_epi64(_mm512_sub_epi64(pointers, in_every_lane(test->first)),
                                             in_every_lane(test->inverse)),
                          in_every_lane(test->rotation));
    *others |= _mm512_mask_cmpge_epu64_mask(_mm512_test_epi64_mask(pointers, pointers), numbers,
                                            in_every_lane(test->count));
    return numbers;
}
#endif

#endif
