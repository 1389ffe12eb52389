/* The inner loops over bitmaps of marks, in a form for each instruction set. All give the same
 * results. */
#ifndef CUDAGEN_MARKS_BIT_STEPS_H
#define CUDAGEN_MARKS_BIT_STEPS_H

#include "marks/element_test.h"

enum { PAGE_POINTERS = PAGE_BYTES / POINTER_BYTES };

typedef struct bit_steps {
    /* Turns a bit for each grain into bits for bytes: ORs `digit` into the mask at each set bit's
     * grain. */
    void (*expand)(byte_mask *mask, const uint64_t *bits, unsigned grain, unsigned digit);
    /* The union of `bits` shifted up by each of `shifts`. bits[0] is the word before the first. */
    void (*spread)(uint64_t *result, const uint64_t *bits, size_t n_words, uint64_t shifts);
    /* How many pointers from `slots` on are NULL or pass the test, before one that does neither. */
    size_t (*skip_elements)(uintptr_t slots, size_t count, const element_test *test);
    /* Of the page's pointers with a bit in `slots`, lists those that are not NULL and fail the
     * test. Returns their number. */
    size_t (*list_others)(uintptr_t others[PAGE_POINTERS], uintptr_t page, const uint64_t *slots,
                          const element_test *test);
} bit_steps;

const bit_steps *cudagen_bit_steps(instruction_set instructions);

#endif
