/*
 * The result of one walk: for each kind, a sparse bitmap over the host's address space, with a bit
 * where an object starts. Many threads add marks at once. Sealing then sorts the bitmaps by address
 * and lists their pages, after which the mark set is read-only.
 */
#ifndef CUDAGEN_MARKS_MARK_SET_H
#define CUDAGEN_MARKS_MARK_SET_H

#include "marks/kinds.h"

/* One kind's marks in one region (4 MiB of addresses). A page without marks is NULL. */
typedef struct region_bitmap {
    uintptr_t region;
    const object_kind *kind;
    /* Once sealed: the kind's bitmap of the previous region, if that one's last page has marks. */
    const struct region_bitmap *before;
    /* Set once the first object has been found readable. Until then, each thread checks its own. */
    atomic_bool is_checked;
    /* A mark set's bitmaps form a hash trie, which grows without locks. */
    _Atomic(struct region_bitmap *) children[4];
    _Alignas(64) _Atomic(uint64_t *) pages[REGION_PAGES];
} region_bitmap;

typedef struct marked_region {
    uintptr_t number;
    /* In the order of their kinds. */
    const region_bitmap *const *bitmaps;
    size_t n_bitmaps;
} marked_region;

/* The device memory of one object's @scratch pointer, which lies at the host address `slot`. */
typedef struct scratch_block {
    uintptr_t slot;
    size_t bytes, alignment;
    const char *field;
    /* From the start of the image, once placed. */
    size_t offset;
} scratch_block;

/*
 * A list. Each entry is some adjacent objects, with the directions and arguments to walk them by.
 */
typedef struct object_list {
    const cudagen_type *type;
    direction_mask directions;
    const void *arguments;
    uintptr_t host;
    size_t count;
    const struct object_list *next;
} object_list;

/*
 * The claim that tables of one kind, which the walk did not read, lead only to marked objects. See
 * mark/speculation.h.
 */
typedef struct speculation {
    const object_kind *tables, *targets;
    /* The largest array of the targets. May be empty. */
    element_test largest_array;
    /* The targets' bitmaps, indexed by a region's number & `region_mask`. Regions may collide. */
    const region_bitmap **bitmaps;
    size_t region_mask;
    struct speculation *next;
} speculation;

typedef struct mark_set {
    arena memory;
    _Atomic(region_bitmap *) trie;
    atomic_size_t n_bitmaps;
    /* The objects that the walk request's `on_walk` has listed, such as the unlinked ones. */
    const object_list *listed;
    /* The speculations of the walk that have yet to be checked. */
    speculation *speculations;
    /* The array that most pointers probably lead into. May be empty. */
    range likely_targets;
    /* The three arrays are in address order. `pages` also has the page after each marked one, since
     * an object may cross into it. */
    scratch_block *scratch;
    size_t n_scratch;
    const marked_region *regions;
    size_t n_regions;
    const uintptr_t *pages;
    size_t n_pages;
} mark_set;

/* Shared by all pages in which every bit is set, and never written. */
extern uint64_t cudagen_full_page[PAGE_WORDS];

static inline size_t words_in_page(const object_kind *kind)
{
    return (size_t)PAGE_WORDS >> kind->key.grain;
}

/* These three return NULL when memory runs out. */
mark_set *cudagen_new_mark_set(void);
region_bitmap *cudagen_bitmap_for(mark_set *marks, arena *memory, const object_kind *kind,
                                  uintptr_t region);
uint64_t *cudagen_add_page(_Atomic(uint64_t *) *link, arena *memory, const object_kind *kind);

bool cudagen_seal_mark_set(mark_set *marks);

/* NULL is fine. */
void cudagen_free_mark_set(mark_set *marks);

#endif
