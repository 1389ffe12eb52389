/* The range of a push or a pull. */
#ifndef CUDAGEN_IMAGE_WINDOW_H
#define CUDAGEN_IMAGE_WINDOW_H

#include "image/copy.h"

typedef struct window_summary {
    /* The first byte that is no part of an object, or 0. */
    uintptr_t unreached;
    /* The flags that some byte is in. SPARE counts only for bytes that are in no use. */
    flag_set flags;
} window_summary;

window_summary cudagen_summarize_window(const image_transfer *self, const mark_set *marks,
                                        range window);

/*
 * Whether the window's unused capacity is certainly still unused. That can be told of inline
 * arrays, from the objects in the window. The owner of any other array may be gone.
 */
bool cudagen_is_still_spare(image_transfer *self, range window);

/* The window must lie in objects, and must not cut a pointer. */
bool cudagen_check_window(image_transfer *self, const mark_set *marks, range window,
                          window_summary summary);

#endif
