/* Where a table's rows lie on the host: runs of adjacent elements, in the order of the rows. */
#ifndef CUDAGEN_COLUMNS_RUNS_H
#define CUDAGEN_COLUMNS_RUNS_H

#include "marks/kinds.h"

/* Runs that one thread has found. */
typedef struct run_block {
    size_t first_row, n_runs;
    /* 0 for an empty run, and for @scratch. */
    uintptr_t *addresses;
    /* Counted from `first_row`. */
    uint32_t *ends;
    /* The arguments for each run's walker. NULL if it takes none, or need not run. */
    const void **arguments;
    /* For each run, what the @in and @out on the way to it rule out. NULL if that is nothing for
     * all. */
    uint8_t *directions;
    /* The union of the addresses, which shows their alignment, and that of the direction masks. */
    uintptr_t address_bits;
    direction_mask some_directions;
} run_block;

typedef struct run_list {
    run_block *blocks;
    size_t n_blocks, n_rows, element_size;
    /* For a list with one run for each row of an owner: how many each block but the last has. */
    size_t runs_in_block;
    direction_mask some_directions;
} run_list;

typedef struct run {
    uintptr_t host;
    size_t count;
    const void *arguments;
    direction_mask directions;
} run;

static inline size_t rows_before(const run_block *block, size_t index)
{
    return index > 0 ? block->ends[index - 1] : 0;
}

/* Where the run of the owner's row `owner` starts. Past the last owner, the number of rows. */
static inline size_t start_of_run(const run_list *list, size_t owner)
{
    const size_t number = owner / list->runs_in_block, index = owner % list->runs_in_block;
    if (number >= list->n_blocks || index >= list->blocks[number].n_runs)
        return list->n_rows;
    return list->blocks[number].first_row + rows_before(&list->blocks[number], index);
}

/* The run of the owner's row `owner`. Ends may wrap around 32 bits, but their differences hold. */
static inline run run_of_owner(const run_list *list, size_t owner)
{
    const run_block *const block = &list->blocks[owner / list->runs_in_block];
    const size_t index = owner % list->runs_in_block;
    return (run){block->addresses[index],
                 .count = (uint32_t)(block->ends[index] - rows_before(block, index))};
}

/* Goes through some rows, a run at a time. */
typedef struct run_cursor {
    const run_block *block;
    /* The next row's run, and its number in the block. */
    size_t index, row;
    /* How many bytes of that run come before it. */
    size_t skipped;
    size_t rows_left, element_size;
} run_cursor;

/* `count` is not 0. */
static inline run_cursor rows_from(const run_list *list, size_t first, size_t count)
{
    const run_block *block = list->blocks;
    for (size_t left = list->n_blocks; left > 1; left -= left / 2)
        block += block[left / 2].first_row <= first ? left / 2 : 0;
    const size_t row = first - block->first_row;
    size_t index = 0;
    for (size_t left = block->n_runs; left > 1; left -= left / 2)
        index += rows_before(block, index + left / 2) <= row ? left / 2 : 0;
    return (run_cursor){block, index,
                        row,   (row - rows_before(block, index)) * list->element_size,
                        count, list->element_size};
}

static ALWAYS_INLINE bool next_run_unread(run_cursor *cursor, run *found)
{
    if (cursor->rows_left == 0)
        return false;
    while (cursor->index == cursor->block->n_runs ||
           cursor->block->ends[cursor->index] == cursor->row) {
        if (cursor->index++ == cursor->block->n_runs) {
            cursor->block++;
            cursor->index = cursor->row = 0;
        }
    }
    const run_block *const block = cursor->block;
    const size_t index = cursor->index++;
    *found = (run){block->addresses[index] + cursor->skipped,
                   smaller(block->ends[index] - cursor->row, cursor->rows_left),
                   block->arguments != NULL ? block->arguments[index] : NULL,
                   block->directions != NULL ? block->directions[index] : 0};
    cursor->skipped = 0;
    cursor->row += found->count;
    cursor->rows_left -= found->count;
    return true;
}

/* next_run_unread, with a prefetch of later runs, for a caller that reads the elements. */
static ALWAYS_INLINE bool next_run(run_cursor *cursor, run *found)
{
    enum { RUNS_AHEAD = 12 };
    if (cursor->index + RUNS_AHEAD < cursor->block->n_runs) {
        const uintptr_t ahead = cursor->block->addresses[cursor->index + RUNS_AHEAD];
        __builtin_prefetch((const void *)ahead);
        __builtin_prefetch((const void *)(ahead + 64));
    }
    return next_run_unread(cursor, found);
}

#endif
