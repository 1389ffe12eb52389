/* Compares two walks of one copy. */
#ifndef CUDAGEN_MARKS_COMPARE_H
#define CUDAGEN_MARKS_COMPARE_H

#include "base/byte_mask.h"
#include "marks/flags.h"

typedef enum likeness { SAME_MARKS, SAME_FLAGS, OTHER_FLAGS } likeness;

likeness cudagen_compare_marks(const context *call, const mark_set *a, const mark_set *b);

/* The lowest address that `find` returns for any page of `marks`; 0 stands for none. */
uintptr_t cudagen_search_pages(const context *call, const mark_set *marks,
                               uintptr_t (*find)(const void *job, const marked_page *page),
                               const void *job);

/* The lowest address that is in a flag of `marks` but not in that of `bound`, or 0. */
uintptr_t cudagen_first_excess(const context *call, const mark_set *marks, const mark_set *bound,
                               byte_flag which);

#endif
