/* Marks what a batch of the host's objects leads to, by their kind's fixed links (walk/links.h). */
#ifndef CUDAGEN_MARK_BATCHES_H
#define CUDAGEN_MARK_BATCHES_H

#include "mark/marker.h"

/* Whether objects of the kind can go to cudagen_mark_batch. */
static ALWAYS_INLINE bool suits_batches(marker *self, object_kind *kind)
{
    return self->uses_batches && links_of(self->base.kinds, kind)->count > 0;
}

void cudagen_mark_batch(marker *self, object_kind *kind, const object_batch *batch);

#endif
