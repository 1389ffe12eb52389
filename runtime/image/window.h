/*
 * A window is the range of host addresses that a push or a pull was given. These functions tell
 * what lies in it from the marks of its own pages, so that the cost follows the range and not the
 * copy.
 */
#ifndef CUDAGEN_IMAGE_WINDOW_H
#define CUDAGEN_IMAGE_WINDOW_H

#include "image/copy.h"

typedef struct window_summary {
    /* The first byte that is no part of an object, or 0. */
    uintptr_t unreached;
    /* Which of SEND, BACK, SHAPE and SPARE some byte has. SPARE counts only if nothing else uses
     * the byte. */
    flag_set flags;
} window_summary;

window_summary cudagen_summarize_window(const image_transfer *self, const mark_set *marks,
                                        range window);

/*
 * Whether the window's spare @used capacity is certainly still spare on the host. That can be told
 * only of inline arrays, whose owners lie in the window. The owner of any other may have been
 * freed.
 */
bool cudagen_is_still_spare(image_transfer *self, range window);

/* Fails the call unless the window lies in linked objects and cuts no pointer. */
bool cudagen_check_window(image_transfer *self, const mark_set *marks, range window,
                          window_summary summary);

#endif
