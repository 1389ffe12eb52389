/*
 * The inner loops that move bytes, each over one page, as a table of functions for each instruction
 * set. simd.c has the portable and AVX2 forms, and simd_x86.c those for AVX-512. All give the same
 * results, and none touches a host byte outside its mask.
 */
#ifndef CUDAGEN_IMAGE_SIMD_H
#define CUDAGEN_IMAGE_SIMD_H

#include "marks/layout.h"

/* A page of the host, and its granules with room side by side at `image`. */
typedef struct page_pair {
    uintptr_t host;
    const cell *cells;
    uint8_t *image;
} page_pair;

/*
 * What a write into an image found: it changed a byte; or a pointer was lost, that is, its target
 * has no room in the copy.
 */
typedef unsigned outcome;
enum { OUTCOME_CHANGED = 1, OUTCOME_LOST_POINTER = 2 };

typedef struct simd_steps {
    /* Fills a page's cells, and returns its size in the image. */
    size_t (*find_room)(cell *cells, const byte_mask *room);
    /* Writes the page's whole image: the host's bytes in `read`, and zero elsewhere. */
    void (*gather)(page_pair page, const byte_mask *read);
    /* `gather`, then `translate`. Reports only lost pointers. */
    outcome (*pack)(page_pair page, const byte_mask *read, const byte_mask *starts,
                    const layout *placed);
    /* Copies the host's bytes in `written` into the image, and leaves the others. */
    outcome (*merge)(page_pair page, const byte_mask *written);
    /* Writes the device's values of the aligned pointers in `starts`. A lost one becomes NULL. */
    outcome (*translate)(page_pair page, const byte_mask *starts, const layout *placed);
    /* Whether the image has a zero wherever the host has one in `text`, and nowhere else there. */
    bool (*same_zeros)(page_pair page, const byte_mask *text);
    /* Copies the image's bytes in `written` to the host, storing only where they differ. */
    void (*scatter)(page_pair page, const byte_mask *written);
} simd_steps;

const simd_steps *cudagen_simd_steps(instruction_set instructions);

#ifdef __x86_64__
extern const simd_steps cudagen_avx512_steps;
#endif

/* What the forms share. Each is compiled for the instructions of its caller. */

enum { FAR_BATCH = 256 };

/*
 * Far pointers lead outside the layout's shortcut, and so need its address map. A batch is looked
 * up together, so that its cache misses overlap.
 */
typedef struct far_pointers {
    /* A batch may overflow by the pointers of one cell. */
    uintptr_t values[FAR_BATCH + CELL_BYTES / POINTER_BYTES];
    uintptr_t slots[FAR_BATCH + CELL_BYTES / POINTER_BYTES];
} far_pointers;

static ALWAYS_INLINE outcome translate_far(const far_pointers *far, size_t count,
                                           const layout *placed)
{
    static const cell no_room;
    const cell *cells[sizeof far->values / sizeof *far->values];
    size_t offsets[sizeof far->values / sizeof *far->values];
    for (size_t i = 0; i < count; i++) {
        const mapped_page page = mapped_page_at(&placed->map, far->values[i]);
        cells[i] = LIKELY(page.cells != NULL)
                       ? &page.cells[far->values[i] % PAGE_BYTES / CELL_BYTES]
                       : &no_room;
        offsets[i] = page.first;
        __builtin_prefetch(cells[i]);
    }
    const uintptr_t base = placed->device;
    uintptr_t changed = 0;
    outcome found = 0;
    for (size_t i = 0; i < count; i++) {
        uintptr_t device = base + offsets[i] + offset_from_cell(*cells[i], far->values[i]);
        if (UNLIKELY(!cell_has_room(*cells[i], far->values[i]))) {
            device = 0;
            found = OUTCOME_LOST_POINTER;
        }
        changed |= load_pointer(far->slots[i]) ^ device;
        store_pointer(far->slots[i], device);
    }
    return found | (changed != 0);
}

#endif
