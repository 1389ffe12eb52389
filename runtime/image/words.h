/*
 * The inner loops that move a page's 8-byte words between the host and a record (kernel/job.h), in
 * a form for each instruction set. All give the same results, and none touches a host byte outside
 * its mask.
 */
#ifndef CUDAGEN_IMAGE_WORDS_H
#define CUDAGEN_IMAGE_WORDS_H

#include "base/instructions.h"
#include "kernel/job.h"

typedef struct word_steps {
    /* Finds the words in which `bytes` has one of the bits of `chosen`, a bit for each byte. */
    void (*find)(word_mask *found, const byte_mask *bytes, uint8_t chosen);
    /* Puts the words side by side, with zero for bytes outside `read`. Returns their number. */
    size_t (*collect)(uint64_t *to, uintptr_t page, const word_mask *words, const byte_mask *read);
    /* The reverse, for the bytes in `written`. It stores only where they differ. */
    void (*deal)(uintptr_t page, const uint64_t *from, const word_mask *words,
                 const byte_mask *written);
    /* Writes each pointer's distance from `base`, or 0 for NULL. False if one does not fit. */
    bool (*narrow)(uint32_t *to, const uint64_t *pointers, size_t count, uint64_t base);
} word_steps;

const word_steps *cudagen_word_steps(instruction_set instructions);

#endif
