/*
 * Turns the spans of a generated descriptor, one for each field, into segments: byte ranges with
 * flags. Bytes that no span covers are padding.
 */
#ifndef CUDAGEN_MARKS_SEGMENTS_H
#define CUDAGEN_MARKS_SEGMENTS_H

#include "marks/kinds.h"

/* The bytes of a type that are not padding. */
typedef struct outline {
    const cudagen_type *type;
    /* Only their ranges count, not their flags. */
    const segment *segments;
    size_t n_segments;
    bool has_padding;
    /* Whether those bytes are all CUDAGEN_DATA, with no attribute. */
    bool is_plain;
    struct outline *next;
} outline;

/* The outline of a type that has spans. The table's lock is held. NULL if memory runs out. */
const outline *cudagen_outline_of(kind_table *table, const cudagen_type *type);

bool cudagen_is_padding(const outline *shape, size_t offset);

/* Gives a kind its segments, from its key. The table's lock is held. */
bool cudagen_cut_into_segments(kind_table *table, object_kind *kind);

#endif
