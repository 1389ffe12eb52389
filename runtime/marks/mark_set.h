/*
 * What one walk reached: for each class, a sparse bitmap over the host's address space with a bit
 * where an object starts. Many threads add marks at once; after sealing, the shadow is read-only.
 */
#ifndef CUDAGEN_MARKS_MARK_SET_H
#define CUDAGEN_MARKS_MARK_SET_H

#include "marks/kinds.h"

/* One class's marks in one region. */
typedef struct sheet {
    uintptr_t region;
    mark_class *kind;
    /* The same class in the region before, once sealed. */
    const struct sheet *before;
    /* Set once the first object has been found readable. Until then, each thread checks its own. */
    atomic_bool is_checked;
    /* Sheets form a hash trie, which grows without locks. */
    _Atomic(struct sheet *) children[4];
    _Alignas(64) _Atomic(uint64_t *) pages[REGION_PAGES];
} sheet;

typedef struct shadow_region {
    uintptr_t number;
    /* In the order of their classes. */
    const sheet *const *sheets;
    size_t n_sheets;
} shadow_region;

/* A @scratch field of one object. */
typedef struct scratch_block {
    uintptr_t slot;
    size_t bytes, alignment;
    const char *field;
    /* From the start of the image, once placed. */
    size_t offset;
} scratch_block;

/* Adjacent objects of one class, and more such. */
typedef struct object_list {
    mark_class *kind;
    const void *arguments;
    uintptr_t host;
    size_t bytes;
    const struct object_list *next;
} object_list;

/* That the unread tables of one class lead only to objects that are marked. See assume.h. */
typedef struct assumption {
    const mark_class *tables, *targets;
    /* An array of the targets. May be empty. */
    element_test bulk;
    /* For each region's number under the mask, a sheet of the targets, which may be another's. */
    const sheet **sheets;
    size_t region_mask;
    struct assumption *next;
} assumption;

typedef struct shadow {
    arena memory;
    _Atomic(sheet *) trie;
    atomic_size_t n_sheets;
    /* What a walk that was given `linked` marks found to be missing from them. */
    const object_list *unlinked;
    /* Those that have yet to be checked. */
    assumption *assumptions;
    /* The array that most pointers probably lead into. May be empty. */
    range likely_targets;
    /* All in address order. Pages include the one after each marked page, for objects that cross.
     */
    scratch_block *scratch;
    size_t n_scratch;
    const shadow_region *regions;
    size_t n_regions;
    const uintptr_t *pages;
    size_t n_pages;
} shadow;

/* Shared by all pages in which every bit is set, and never written. */
extern uint64_t cudagen_full_page[PAGE_WORDS];

static inline size_t words_in_page(const mark_class *kind)
{
    return (size_t)PAGE_WORDS >> kind->key.grain;
}

/* These three return NULL when memory runs out. */
shadow *cudagen_new_shadow(void);
sheet *cudagen_sheet_for(shadow *marks, arena *memory, mark_class *kind, uintptr_t region);
uint64_t *cudagen_add_page(_Atomic(uint64_t *) *link, arena *memory, const mark_class *kind);

bool cudagen_seal_shadow(shadow *marks);

/* NULL is fine. */
void cudagen_free_shadow(shadow *marks);

#endif
