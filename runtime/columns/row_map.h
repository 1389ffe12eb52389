/*
 * A row map is what a copy in columns knows of the host: where the rows of each table lie. The
 * marks of an ordinary walk number the objects (objects.c). The same walkers, run in row order with
 * another visitor, give the arrays (arrays.c). checks.c refuses what columns cannot represent.
 */
#ifndef CUDAGEN_COLUMNS_ROW_MAP_H
#define CUDAGEN_COLUMNS_ROW_MAP_H

#include "columns/runs.h"
#include "cudagen_columns.h"
#include "device/transfer.h"
#include "mark/mark.h"
#include "walk/host_memory.h"

/* A thread takes this many rows at a time. Three blocks of as many runs fill an arena's chunk. */
enum { CHUNK_ROWS = 896 };

#define TOO_MANY_ROWS "elements are more than the 4294967295 that a column can number"

/* Adjacent objects, whose rows need only arithmetic. */
typedef struct row_stretch {
    element_test elements;
    cudagen_row first_row;
} row_stretch;

/* Finds an object's row from its address. */
typedef struct row_index {
    /* `roots` are the first rows; under speculation they are the table's home array. Most pointers
     * probably lead into `longest`. */
    row_stretch roots, longest;
    /* The rows of all other objects, by address in units of 1 << grain bytes. Empty if there are
     * none. */
    address_map others;
    unsigned grain;
} row_index;

typedef struct mapped_column {
    const cudagen_column_source *source;
    /* For offsets and first rows: what each row's pointer leads to, and the type of that. */
    run_list runs;
    _Atomic(const cudagen_type *) element;
    /* The next such column of the same table. */
    struct mapped_column *next;
} mapped_column;

typedef struct mapped_table {
    const cudagen_table *source;
    /* Where the rows lie. A table of array elements shares the runs of the `offsets` that lead to
     * it. */
    run_list *rows;
    mapped_column *offsets;
    /* These two are for a table of objects only. */
    row_index index;
    const void *arguments;
    /* Whether the table's walker must run, to find the runs of the `listed` columns and of those in
     * its `inner` tables, which are its inline arrays. */
    bool needs_walk;
    mapped_column *listed;
    struct mapped_table *inner, *next_inner;
} mapped_table;

typedef struct row_map {
    arena memory;
    spin_lock lock;
    const cudagen_schema *schema;
    roots start;
    bool is_speculative;
    mapped_table *tables;
    mapped_column *columns;
    /* The visitor for the walkers that the steps call. */
    const visitor *visitor;
    /* What the threads have allocated for the current check alone. */
    arena temporary;
} row_map;

/* The size of a row scanner's cache of bitmaps. */
enum { CACHED_CLAIMS = 256 };

/* One thread's state in a step of making a row map. Bad data ends the step by cudagen_refuse. */
typedef struct row_scanner {
    /* First, so that the cudagen_walk that a walker passes back can be cast to this struct. */
    walk_state base;
    context *call;
    row_map *whole;
    /* Where to allocate: the row map's arena if the thread is alone, or else `kept`, which joins it
     * later. */
    arena *memory;
    arena kept, temporary;
    /* For the check of overlaps: the bitmap last used for some region. */
    region_bitmap *claims[CACHED_CLAIMS];
    /* The object that is being walked, or one before it in its run, and its row in the chunk. */
    const mapped_table *table;
    uintptr_t host;
    size_t chunk, row;
    direction_mask directions;
    bool is_flexible;
} row_scanner;

/* row_map.c */

/*
 * NULL after a failure. A speculative map saves the marking. It takes for granted that the only
 * objects are the roots and those in each table's home array, which is the root's array of that
 * type. Writing the links shows whether that is so.
 */
row_map *cudagen_map_rows(transfer *self, const cudagen_schema *schema, roots start,
                          bool is_speculative);
void cudagen_free_row_map(row_map *freed);

/* scan.c */

typedef void scan_step(row_scanner *self, void *job, size_t index);

/*
 * Takes the step once for each index below `count`. An error names `name`, or a field that the step
 * sets.
 */
bool cudagen_share_steps(context *call, row_map *whole, const char *name, size_t count,
                         scan_step *step, void *job);

/* Zeroed memory that lasts as long as the row map. */
void *cudagen_keep(row_scanner *self, size_t bytes);

/* These two are for one thread. A list without a `name` may have any number of rows. */
bool cudagen_open_list(context *call, row_map *whole, run_list *list, size_t n_blocks);
bool cudagen_number_rows(context *call, run_list *list, const char *name);

/* Gives a block room for `n_runs`. */
void cudagen_open_block(row_scanner *self, run_block *block, size_t n_runs);

/* Records the direction mask, which is not 0, of the block's run `index`. */
void cudagen_set_directions(row_scanner *self, run_block *block, size_t index,
                            direction_mask directions);

static inline size_t count_chunks(const run_list *rows)
{
    return (rows->n_rows + CHUNK_ROWS - 1) / CHUNK_ROWS;
}

static inline run_cursor rows_of_chunk(const run_list *rows, size_t chunk)
{
    return rows_from(rows, chunk * CHUNK_ROWS,
                     smaller(CHUNK_ROWS, rows->n_rows - chunk * CHUNK_ROWS));
}

static inline bool is_offsets(const cudagen_column_source *column)
{
    return column->kind == CUDAGEN_OFFSETS || column->kind == CUDAGEN_EVEN_OFFSETS;
}

static inline bool holds_rows(const cudagen_column_source *column)
{
    return column->kind == CUDAGEN_LINKS || column->kind == CUDAGEN_FIRST_ROWS;
}

/* objects.c */

bool cudagen_may_speculate(const cudagen_schema *schema, size_t n_roots);

/*
 * Under speculation the first numbers only the roots, and the second each home array once it is
 * found.
 */
bool cudagen_number_objects(context *call, row_map *whole);
bool cudagen_speculate_on_objects(context *call, row_map *whole, mapped_table *table);

/* arrays.c */

/* Lists the array that each reference leads to, in the row of its owner. */
extern const visitor cudagen_array_visitor;

bool cudagen_find_arrays(context *call, row_map *whole);

/* checks.c */

bool cudagen_check_rectangles(context *call, row_map *whole);
bool cudagen_check_overlaps(context *call, row_map *whole);

/* Whether the host has the objects and arrays that it had. Links may differ. */
bool cudagen_check_unchanged(context *call, row_map *now, const row_map *before);

/* links.c */

/*
 * Finds the row of the object at `pointer`; false if none starts there. NULL gets CUDAGEN_NO_ROW.
 */
bool cudagen_find_row(const row_index *index, uintptr_t pointer, cudagen_row *row);

/* Writes the `width` links at `offset` in each row. False at one that leads to no known object. */
bool cudagen_write_links(const context *call, cudagen_row *links, run_cursor rows, size_t offset,
                         size_t width, const row_index *index);

#endif
