/*
 * Finds the objects that a kernel has unlinked. The host still has them, so a walk of the host
 * meets each with its type and arguments, and checks it against the marks of the device's image.
 */
#ifndef CUDAGEN_MARK_UNLINKED_H
#define CUDAGEN_MARK_UNLINKED_H

#include "mark/mark.h"

/* Walks the host. In the result, `listed` has the objects that `linked` does not bring back. */
mark_set *cudagen_find_unlinked(context *call, walk_request of_host, const mark_set *linked);

#endif
