/* What the runtime remembers about a copy in columns, and what can be done with one. */
#ifndef CUDAGEN_COLUMNS_TRANSFERS_H
#define CUDAGEN_COLUMNS_TRANSFERS_H

#include "columns/pack.h"

typedef struct column_copy {
    const cudagen_schema *schema;
    roots start;
    /* The row map of the last transfer. */
    row_map *whole;
    arena memory;
    column_places places;
    /* The block on the device, and the bytes that it needs. */
    uintptr_t device;
    size_t size;
} column_copy;

typedef struct column_transfer {
    transfer *link;
    column_copy *record;
    bool shape_unchanged;
    /* NULL for all columns that can go that way. */
    const cudagen_column *chosen;
    size_t n_chosen;
} column_transfer;

/* NULL if memory runs out. The roots' arguments must last as long as the copy. */
column_copy *cudagen_new_column_copy(const cudagen_schema *schema, roots start);

/* NULL is fine. */
void cudagen_free_column_copy(column_copy *record);

/* A new copy is laid out, gets a block, and is sent there. If it speculates, either may miss. */
bool cudagen_lay_out_columns(column_transfer *self, bool speculates);
bool cudagen_send_new_columns(column_transfer *self, uintptr_t device);

/* Writes the generated view struct, whose members the schema locates. */
void cudagen_fill_view(uint8_t *view, const column_copy *record);

/* `direction` is TRAFFIC_FETCH or TRAFFIC_SEND. */
void cudagen_exchange_columns(column_transfer *self, traffic direction);

#endif
