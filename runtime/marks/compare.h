/*
 * Compares the marks of two walks of one copy, by drawing the same byte flag from each, page by
 * page. Other checks search the pages in the same way, through cudagen_search_pages.
 */
#ifndef CUDAGEN_MARKS_COMPARE_H
#define CUDAGEN_MARKS_COMPARE_H

#include "base/byte_mask.h"
#include "marks/flags.h"

/*
 * Two mark sets have the same bits; or other bits that give each byte the same flags; or neither.
 */
typedef enum likeness { SAME_MARKS, SAME_FLAGS, OTHER_FLAGS } likeness;

likeness cudagen_compare_marks(const context *call, const mark_set *a, const mark_set *b);

/*
 * Calls `find` for the pages of `marks`, on several threads. Returns the lowest address that it
 * finds, where 0 means none.
 */
uintptr_t cudagen_search_pages(const context *call, const mark_set *marks,
                               uintptr_t (*find)(const void *job, const marked_page *page),
                               const void *job);

/* The lowest address that has the flag `which` in `marks` but not in `bound`, or 0. */
uintptr_t cudagen_first_excess(const context *call, const mark_set *marks, const mark_set *bound,
                               byte_flag which);

#endif
