/*
 * Places the columns one after another in their block, and moves their entries between the host's
 * rows and the staging buffers, through a pipeline (device/pipeline.h).
 */
#ifndef CUDAGEN_COLUMNS_PACK_H
#define CUDAGEN_COLUMNS_PACK_H

#include "columns/row_map.h"
#include "device/pipeline.h"

enum { COLUMN_ALIGNMENT = 128 };

/* Each column is cut into parts for the pipeline. Its last part includes its padding. */
typedef struct column_places {
    /* Each column's first part, and each part's offset. Both have one more entry, for the end. */
    size_t *first_parts, *offsets;
    size_t n_parts;
} column_places;

bool cudagen_place_columns(context *call, arena *memory, column_places *places,
                           const row_map *whole);

static inline size_t offset_of_column(const column_places *places, size_t column)
{
    return places->offsets[places->first_parts[column]];
}

/*
 * A row's entry is not sent if its direction mask has these bits. Counts and links are always sent.
 */
static inline direction_mask unsent_directions(const cudagen_column_source *column)
{
    return column->access & CUDAGEN_WRITABLE ? NOT_SENT : 0;
}

/* Whether only some rows are sent: objects of one type may be @out behind one pointer only. */
static inline bool has_unsent_rows(const row_map *whole, const cudagen_column_source *column)
{
    return whole->tables[column->table].rows->some_directions & unsent_directions(column);
}

/* Misses unless the first `most_parts` of each column of links lead to objects that have rows. */
bool cudagen_knows_targets(context *call, row_map *whole, size_t most_parts);

typedef struct column_sweep {
    transfer *self;
    uintptr_t device;
    size_t n_columns;
    const column_places *places;
    /* The traffic of each column. Unsent rows become zero, unless the column is fetched first. */
    const traffic *needs;
    traffic filler;
    /* Whether a link to an object without a row is a miss, and no error. */
    bool may_miss;
    /* May be set once the pipeline has started. */
    const row_map *whole;
} column_sweep;

/* `plan` must last until the pipeline is finished. */
pipeline *cudagen_start_column_sweep(column_sweep *plan);

#endif
