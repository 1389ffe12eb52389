/* The order of a survey's steps, and how threads share each of them. */
#include "columns/row_map.h"

#include "base/workers.h"

typedef struct shared_steps {
    marking shared;
    survey *whole;
    const char *name;
    survey_step *step;
    void *job;
    size_t count, batch;
    unsigned threads;
    _Alignas(64) atomic_size_t next;
} shared_steps;

static void take_steps(shared_steps *steps, surveyor *self)
{
    for (size_t first; !has_failed(&steps->shared.call->failure) &&
                       (first = atomic_fetch_add(&steps->next, steps->batch)) < steps->count;) {
        for (size_t i = first; i < smaller(first + steps->batch, steps->count); i++) {
            self->base.walk.field = steps->name;
            steps->step(self, steps->job, i);
        }
    }
}

static void take_steps_until_refused(shared_steps *steps, surveyor *self)
{
    if (setjmp(self->base.escape) == 0)
        take_steps(steps, self);
}

static void join_steps(void *job, unsigned worker)
{
    (void)worker;
    shared_steps *const steps = job;
    surveyor self = {.base.shared = &steps->shared,
                     .base.inspected_from = cudagen_inspected_from(NULL),
                     .whole = steps->whole};
    self.memory = steps->threads > 1 ? &self.base.kept : &steps->whole->memory;
    take_steps_until_refused(steps, &self);
    spin_acquire(&steps->whole->lock);
    cudagen_adopt_arena(&steps->whole->memory, &self.base.kept);
    cudagen_adopt_arena(&steps->whole->temporary, &self.base.temporary);
    spin_release(&steps->whole->lock);
}

bool cudagen_share_steps(context *call, survey *whole, const char *name, size_t count,
                         survey_step *step, void *job)
{
    enum { BATCHES_FOR_A_THREAD = 16, MOST_BATCH = 16 };
    class_table classes = {0};
    const walk_request request = {.start = whole->start, .classes = &classes};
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
    cudagen_release_arena(&classes.memory);
    return !has_failed(&call->failure);
}

void *cudagen_keep(surveyor *self, size_t bytes)
{
    void *const kept = cudagen_allocate(self->memory, bytes);
    cudagen_need_memory(&self->base, kept != NULL);
    return kept;
}

void cudagen_open_block(surveyor *self, run_block *block, size_t n_runs)
{
    block->addresses = cudagen_keep(self, n_runs * sizeof *block->addresses);
    block->ends = cudagen_keep(self, n_runs * sizeof *block->ends);
    block->n_runs = n_runs;
}

void cudagen_set_way(surveyor *self, run_block *block, size_t index, route way)
{
    if (block->ways == NULL)
        block->ways = cudagen_keep(self, block->n_runs);
    block->ways[index] = (uint8_t)way;
    block->some_way |= way;
}

bool cudagen_open_list(context *call, survey *whole, run_list *list, size_t n_blocks)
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
        list->some_way |= block->some_way;
    }
    return name == NULL || list->n_rows <= UINT32_MAX ||
           cudagen_fail(&call->failure, CUDAGEN_ERROR_HOST_DATA, "%s: %zu " TOO_MANY_ROWS, name,
                        list->n_rows);
}

static void link_tables(survey *whole, run_list *own_rows)
{
    const cudagen_schema *const schema = whole->schema;
    for (size_t i = 0; i < schema->n_tables; i++) {
        const cudagen_table *const source = &schema->tables[i];
        whole->tables[i] = (surveyed_table){.source = source, .rows = &own_rows[i]};
        own_rows[i].element_size = source->type != NULL ? source->type->size : source->size;
    }
    for (size_t i = schema->n_columns; i-- > 0;) {
        surveyed_column *const column = &whole->columns[i];
        column->source = &schema->columns[i];
        if (!is_offsets(column->source) && column->source->kind != CUDAGEN_FIRST_ROWS)
            continue;
        surveyed_table *const owner = &whole->tables[column->source->table];
        surveyed_table *const target = &whole->tables[column->source->target];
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
        surveyed_table *const table = &whole->tables[i];
        if (table->source->kind != CUDAGEN_INLINE_ELEMENTS || !table->needs_walk)
            continue;
        surveyed_table *const owner = &whole->tables[table->source->owner];
        table->next_inner = owner->inner;
        owner->inner = table;
        owner->needs_walk = true;
    }
}

static survey *new_survey(const cudagen_schema *schema, roots start, bool is_guess)
{
    arena memory = LASTING_ARENA;
    survey *const whole = cudagen_allocate(&memory, sizeof *whole);
    surveyed_table *const tables = cudagen_allocate(&memory, schema->n_tables * sizeof *tables);
    surveyed_column *const columns = cudagen_allocate(&memory, schema->n_columns * sizeof *columns);
    run_list *const own_rows = cudagen_allocate(&memory, schema->n_tables * sizeof *own_rows);
    if (whole == NULL || tables == NULL || columns == NULL || own_rows == NULL) {
        cudagen_release_arena(&memory);
        return NULL;
    }
    *whole = (survey){memory, .schema = schema, start, is_guess, tables, columns};
    link_tables(whole, own_rows);
    return whole;
}

survey *cudagen_survey(transfer *self, const cudagen_schema *schema, roots start, bool is_guess)
{
    context *const call = &self->call;
    survey *const whole = new_survey(schema, start, is_guess);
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
    cudagen_free_survey(whole);
    return NULL;
}

void cudagen_free_survey(survey *freed)
{
    if (freed == NULL)
        return;
    arena memory = freed->memory;
    cudagen_release_arena(&memory);
}
