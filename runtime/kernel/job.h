/*
 * What the host and the runtime's kernel agree on. A launch handles some adjacent pages of a copy.
 * Each page has a record in a pinned buffer, which the kernel reads or writes across the link.
 */
#ifndef CUDAGEN_KERNEL_JOB_H
#define CUDAGEN_KERNEL_JOB_H

#include "base/granules.h"
#include "kernel/digest.h"

enum {
    WORD_BYTES = 8,
    WORDS_IN_A_PAGE = PAGE_BYTES / WORD_BYTES,
    MASK_PARTS = WORDS_IN_A_PAGE / 64
};

/* One bit for each 8-byte word of a page. */
typedef struct word_mask {
    uint64_t parts[MASK_PARTS];
} word_mask;

/*
 * What a word can be. A data word has bytes of a field, and is no pointer. It may have a count or
 * tag in either half, and part of a string.
 */
typedef enum word_role {
    DATA_WORD,
    LOW_COUNT_WORD,
    HIGH_COUNT_WORD,
    TEXT_WORD,
    POINTER_WORD,
    N_WORD_ROLES
} word_role;

/*
 * Starts the record that first sends a page. A word_mask follows for each role in `some_roles`,
 * then the data words, then the pointers. Later records hold the data words alone.
 */
typedef struct record_header {
    /* If not 0, each pointer takes 32 bits: its distance from this address, or 0 for NULL. */
    uint64_t pointer_base;
    /* `n_data` is 0 if all data is zero. */
    uint16_t bytes, n_data;
    /* A bit for each role that some but not all words have, and for each that all have. */
    uint8_t some_roles, all_roles;
    /* Whether a pointer may rightly lead outside the copy. */
    bool has_idle_pointers;
} record_header;

enum { RECORD_ALIGNMENT = 128, MOST_HEADER_BYTES = 11 * RECORD_ALIGNMENT };

/* Where a page's record lies among all the copy's records. Each has room for the worst case. */
static ALWAYS_INLINE size_t record_offset(size_t page, size_t offset_in_image)
{
    return round_up(offset_in_image, RECORD_ALIGNMENT) +
           page * (MOST_HEADER_BYTES + RECORD_ALIGNMENT);
}

typedef struct placed_page {
    uintptr_t host;
    size_t offset;
} placed_page;

typedef struct kernel_results {
    /* The digests of the shape as the host has it, and as the image has it. */
    uint64_t host_digest, image_digest;
    /* Not 0 if a pointer that is not idle led outside the copy. */
    uint64_t lost_pointers;
} kernel_results;

/* Pages add to this many copies of the results in turn, so that they do not wait for one another.
 */
enum { RESULT_COPIES = 128 };

typedef enum kernel_step {
    /* Builds the image and its codes from records, and adds up both digests. */
    EXPAND_RECORDS,
    /* Adds up the image's digest. Needs no records. */
    DIGEST_IMAGE,
    /* Copy the data words from the image to records, and the other way. */
    GATHER_DATA,
    SCATTER_DATA
} kernel_step;

/* All pointers but `records` lead to device memory. */
typedef struct kernel_job {
    kernel_step step;
    size_t first_page, n_pages;
    /* The first page's record. */
    uint8_t *records;

    uint64_t *image;
    /* Four bits for each word of the image, so that later steps know its roles. */
    uint8_t *codes;
    /* The copy's layout. There is one more entry than pages, and each page has PAGE_CELLS cells. */
    const placed_page *pages;
    const cell *cells;
    address_map map;
    digest_key key;
    kernel_results *results;
} kernel_job;

#endif
