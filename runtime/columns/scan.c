/* Shares a step of making a row map among threads, and gives the steps their memory. */
#include "columns/row_map.h"

#include "base/workers.h"

typedef struct shared_steps {
    context *call;
    kind_table kinds;
    interval_set intervals;
    row_map *whole;
    const char *name;
    scan_step *step;
    void *job;
    size_t count, batch;
    unsigned threads;
    _Alignas(64) atomic_size_t next;
} shared_steps;

static void take_steps(shared_steps *steps, row_scanner *self)
{
    for (size_t first; !has_failed(&steps->call->failure) &&
                       (first = atomic_fetch_add(&steps->next, steps->batch)) < steps->count;) {
        for (size_t i = first; i < smaller(first + steps->batch, steps->count); i++) {
            self->base.walk.field = steps->name;
            steps->step(self, steps->job, i);
        }
    }
}

static void take_steps_until_refused(shared_steps *steps, row_scanner *self)
{
    if (setjmp(self->base.escape) == 0)
        take_steps(steps, self);
}

static void join_steps(void *job, unsigned worker)
{
    (void)worker;
    shared_steps *const steps = job;
    row_scanner self = {.call = steps->call, .whole = steps->whole};
    cudagen_start_walk(&self.base, steps->whole->visitor, &steps->call->failure, &steps->kinds,
                       &steps->intervals);
    self.base.walk.lists_arrays = true;
    self.memory = steps->threads > 1 ? &self.kept : &steps->whole->memory;
    take_steps_until_refused(steps, &self);
    spin_acquire(&steps->whole->lock);
    cudagen_adopt_arena(&steps->whole->memory, &self.kept);
    cudagen_adopt_arena(&steps->whole->temporary, &self.temporary);
    spin_release(&steps->whole->lock);
}

bool cudagen_share_steps(context *call, row_map *whole, const char *name, size_t count,
                         scan_step *step, void *job)
{
    enum { BATCHES_FOR_A_THREAD = 16, MOST_BATCH = 16 };
    shared_steps steps = {call,
                          .intervals = EMPTY_INTERVAL_SET,
                          whole,
                          name,
                          step,
                          job,
                          count,
                          smaller(count / call->threads / BATCHES_FOR_A_THREAD + 1, MOST_BATCH),
                          .threads = (unsigned)smaller(call->threads, count / 2)};
    if (count > 0)
        cudagen_run_together(steps.threads, join_steps, &steps);
    cudagen_release_intervals(&steps.intervals);
    cudagen_release_arena(&steps.kinds.memory);
    return !has_failed(&call->failure);
}

void *cudagen_keep(row_scanner *self, size_t bytes)
{
    void *const kept = cudagen_allocate(self->memory, bytes);
    cudagen_need_memory(&self->base, kept != NULL);
    return kept;
}

void cudagen_open_block(row_scanner *self, run_block *block, size_t n_runs)
{
    block->addresses = cudagen_keep(self, n_runs * sizeof *block->addresses);
    block->ends = cudagen_keep(self, n_runs * sizeof *block->ends);
    block->n_runs = n_runs;
}

void cudagen_set_directions(row_scanner *self, run_block *block, size_t index,
                            direction_mask directions)
{
    if (block->directions == NULL)
        block->directions = cudagen_keep(self, block->n_runs);
    block->directions[index] = (uint8_t)directions;
    block->some_directions |= directions;
}

bool cudagen_open_list(context *call, row_map *whole, run_list *list, size_t n_blocks)
{
    list->blocks = cudagen_allocate(&whole->memory, n_blocks * sizeof *list->blocks);
    list->n_blocks = n_blocks;
    return list->blocks != NULL || cudagen_fail_for_memory(&call->failure);
}

bool cudagen_number_rows(context *call, run_list *list, const char *name)
{
    for (run_block *block = list->blocks; block < list->blocks + list->n_blocks; block++) {
        block->first_row = list->n_rows;
        list->n_rows += rows_before(block, block->n_runs);
        list->some_directions |= block->some_directions;
    }
    return name == NULL || list->n_rows <= UINT32_MAX ||
           cudagen_fail(&call->failure, CUDAGEN_ERROR_HOST_DATA, "%s: %zu " TOO_MANY_ROWS, name,
                        list->n_rows);
}
