/* The inner loops over bitmaps of marks, in a form for each instruction set. All give the same
 * results. */
#ifndef CUDAGEN_MARKS_BIT_STEPS_H
#define CUDAGEN_MARKS_BIT_STEPS_H

#include "marks/element_test.h"

enum { PAGE_POINTERS = PAGE_BYTES / POINTER_BYTES };

typedef struct bit_steps {
    /* Adds `digit`, of 1 << grain bits, to the mask for each of `bits`. */
    void (*expand)(byte_mask *mask, const uint64_t *bits, unsigned grain, unsigned digit);
    /* The union of `bits` shifted up by each of `shifts`. bits[0] is the word before the first. */
    void (*spread)(uint64_t *result, const uint64_t *bits, size_t n_words, uint64_t shifts);
    /* How many pointers from `slots` on are NULL or elements, before one that is neither. */
    size_t (*skip_elements)(uintptr_t slots, size_t count, const element_test *test);
    /* Lists the page's pointers that are neither, of those with a bit in `slots`, and counts them.
     */
    size_t (*list_others)(uintptr_t others[PAGE_POINTERS], uintptr_t page, const uint64_t *slots,
                          const element_test *test);
} bit_steps;

const bit_steps *cudagen_bit_steps(instruction_set instructions);

#endif
