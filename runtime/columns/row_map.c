/* The order of a row map's steps, and how threads share each of them. */
#include "columns/row_map.h"

#include "base/workers.h"

typedef struct shared_steps {
    marking shared;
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
    for (size_t first; !has_failed(&steps->shared.call->failure) &&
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
    row_scanner self = {.base.shared = &steps->shared,
                        .base.inspected_from = cudagen_inspected_from(NULL),
                        .whole = steps->whole};
    self.memory = steps->threads > 1 ? &self.base.kept : &steps->whole->memory;
    take_steps_until_refused(steps, &self);
    spin_acquire(&steps->whole->lock);
    cudagen_adopt_arena(&steps->whole->memory, &self.base.kept);
    cudagen_adopt_arena(&steps->whole->temporary, &self.base.temporary);
    spin_release(&steps->whole->lock);
}

bool cudagen_share_steps(context *call, row_map *whole, const char *name, size_t count,
                         scan_step *step, void *job)
{
    enum { BATCHES_FOR_A_THREAD = 16, MOST_BATCH = 16 };
    kind_table kinds = {0};
    const walk_request request = {.start = whole->start, .kinds = &kinds};
    shared_steps steps = {{.call = call, .request = &request, .intervals = EMPTY_INTERVAL_SET},
                          whole,
                          name,
                          step,
                          job,
                          count,
                          smaller(count / call->threads / BATCHES_FOR_A_THREAD + 1, MOST_BATCH),
                          .threads = (unsigned)smaller(call->threads, count / 2)};
    if (count > 0)
        cudagen_run_together(steps.threads, join_steps, &steps);
    cudagen_release_intervals(&steps.shared.intervals);
    cudagen_release_arena(&kinds.memory);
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

static void link_tables(row_map *whole, run_list *own_rows)
{
    const cudagen_schema *const schema = whole->schema;
    for (size_t i = 0; i < schema->n_tables; i++) {
        const cudagen_table *const source = &schema->tables[i];
        whole->tables[i] = (mapped_table){.source = source, .rows = &own_rows[i]};
        own_rows[i].element_size = source->type != NULL ? source->type->size : source->size;
    }
    for (size_t i = schema->n_columns; i-- > 0;) {
        mapped_column *const column = &whole->columns[i];
        column->source = &schema->columns[i];
        if (!is_offsets(column->source) && column->source->kind != CUDAGEN_FIRST_ROWS)
            continue;
        mapped_table *const owner = &whole->tables[column->source->table];
        mapped_table *const target = &whole->tables[column->source->target];
        column->runs.element_size = target->rows->element_size;
        column->next = owner->listed;
        owner->listed = column;
        owner->needs_walk = true;
        if (is_offsets(column->source)) {
            target->rows = &column->runs;
            target->offsets = column;
        }
    }
    for (size_t i = schema->n_tables; i-- > 0;) {
        mapped_table *const table = &whole->tables[i];
        if (table->source->kind != CUDAGEN_INLINE_ELEMENTS || !table->needs_walk)
            continue;
        mapped_table *const owner = &whole->tables[table->source->owner];
        table->next_inner = owner->inner;
        owner->inner = table;
        owner->needs_walk = true;
    }
}

static row_map *new_row_map(const cudagen_schema *schema, roots start, bool is_speculative)
{
    arena memory = LASTING_ARENA;
    row_map *const whole = cudagen_allocate(&memory, sizeof *whole);
    mapped_table *const tables = cudagen_allocate(&memory, schema->n_tables * sizeof *tables);
    mapped_column *const columns = cudagen_allocate(&memory, schema->n_columns * sizeof *columns);
    run_list *const own_rows = cudagen_allocate(&memory, schema->n_tables * sizeof *own_rows);
    if (whole == NULL || tables == NULL || columns == NULL || own_rows == NULL) {
        cudagen_release_arena(&memory);
        return NULL;
    }
    *whole = (row_map){memory, .schema = schema, start, is_speculative, tables, columns};
    link_tables(whole, own_rows);
    return whole;
}

row_map *cudagen_map_rows(transfer *self, const cudagen_schema *schema, roots start,
                          bool is_speculative)
{
    context *const call = &self->call;
    row_map *const whole = new_row_map(schema, start, is_speculative);
    if (whole == NULL) {
        cudagen_fail_for_memory(&call->failure);
        return NULL;
    }
    begin_phase(self, "number");
    if (cudagen_number_objects(call, whole)) {
        begin_phase(self, "measure");
        if (cudagen_find_arrays(call, whole))
            return whole;
    }
    cudagen_free_row_map(whole);
    return NULL;
}

void cudagen_free_row_map(row_map *freed)
{
    if (freed == NULL)
        return;
    arena memory = freed->memory;
    cudagen_release_arena(&memory);
}
