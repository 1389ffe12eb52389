/* The calls of the columns layout. */
#include "api/entry.h"
#include "columns/pack.h"

/* It lives in the memory of the copy's record. */
typedef struct column_copy {
    const row_map *whole;
    column_places places;
} column_copy;

typedef struct column_transfer {
    /* First, so that a transfer leads here. */
    transfer base;
    bool is_speculative;
    /* NULL for all columns that can go that way. */
    const cudagen_column *chosen;
    size_t n_chosen;
} column_transfer;

/* The copy takes the row map over, in place of its last one. */
static void keep_row_map(copy *record, row_map *whole)
{
    cudagen_release_arena(&record->row_map_memory);
    cudagen_adopt_arena(&record->row_map_memory, &whole->memory);
    record->columns->whole = whole;
}

/* A guess is tested on the first parts of the links, and replaced if it is wrong. */
static row_map *map_host(transfer *self, bool is_speculative, size_t tested_parts)
{
    row_map *const whole =
        cudagen_map_rows(self, self->schema, self->record->start, is_speculative);
    if (whole == NULL || !is_speculative || cudagen_knows_targets(&self->call, whole, tested_parts))
        return whole;
    cudagen_free_row_map(whole);
    return cudagen_map_rows(self, self->schema, self->record->start, false);
}

static bool send_columns(transfer *self, const traffic *needs, traffic filler)
{
    const column_copy *const columns = self->record->columns;
    column_sweep plan = {self, &columns->places, needs, filler, columns->whole};
    begin_phase(self, "send");
    pipeline *const started = cudagen_start_column_sweep(&plan);
    return started != NULL && cudagen_finish_pipeline(started, true);
}

static bool fill_columns(transfer *self, copy *record)
{
    context *const call = &self->call;
    const cudagen_schema *const schema = self->schema;
    arena *const memory = &record->placed.memory;
    column_copy *const columns = record->columns = cudagen_allocate(memory, sizeof *columns);
    traffic *const needs = cudagen_allocate(memory, schema->n_columns);
    if (columns == NULL || needs == NULL)
        return cudagen_fail_for_memory(&call->failure);
    record->schema = schema;
    /* Sending tests the other parts. */
    row_map *const whole = map_host(self, ((column_transfer *)self)->is_speculative, 1);
    if (whole == NULL)
        return false;
    begin_phase(self, "check");
    const bool passed =
        cudagen_check_rectangles(call, whole) && cudagen_check_overlaps(call, whole);
    keep_row_map(record, whole);
    if (!passed || !cudagen_place_columns(call, memory, &columns->places, whole))
        return false;

    begin_phase(self, "allocate");
    /* Even an empty column at the end has a first entry, which accessors may read. */
    const size_t size = offset_of_column(&columns->places, schema->n_columns) + COLUMN_ALIGNMENT;
    if (!cudagen_allocate_block(self, record, size, COLUMN_ALIGNMENT))
        return false;
    record->handle = (range){record->block, record->block + record->block_bytes};

    for (size_t i = 0; i < schema->n_columns; i++)
        needs[i] = schema->columns[i].access & CUDAGEN_SENT ? TRAFFIC_SEND : TRAFFIC_ZERO;
    return send_columns(self, needs, TRAFFIC_SEND);
}

static void fill_view(uint8_t *view, const copy *record)
{
    const row_map *const whole = record->columns->whole;
    const cudagen_schema *const schema = whole->schema;
    store_pointer((uintptr_t)view, record->block);
    for (size_t i = 0; i < schema->n_object_tables; i++)
        memcpy(view + schema->tables[i].in_view,
               &(uint32_t){(uint32_t)whole->tables[i].rows->n_rows}, sizeof(uint32_t));
    for (size_t i = 0; i < schema->n_columns; i++) {
        const run_list *const runs = &whole->columns[i].runs;
        const uintptr_t address = record->block + offset_of_column(&record->columns->places, i);
        uint8_t *const member = view + schema->columns[i].in_view;
        store_pointer((uintptr_t)member, address);
        if (is_offsets(&schema->columns[i]))
            memcpy(member,
                   &(cudagen_level){(const uint32_t *)address, (uint32_t)runs->n_rows,
                                    (uint32_t)start_of_run(runs, 1)},
                   sizeof(cudagen_level));
    }
}

static bool begin_column_call(column_transfer *self, const cudagen_schema *schema,
                              const char *function, const void *view,
                              const cudagen_options *options)
{
    const bool begun = cudagen_begin_call(&self->base, schema->tables->type, function, options);
    self->base.schema = schema;
    if (begun && view == NULL)
        cudagen_refuse_argument(&self->base, "the view is NULL");
    return begun && view != NULL;
}

static bool make_columns(column_transfer *self, roots start)
{
    if (cudagen_make_copy(&self->base, start, fill_columns) != 0)
        return true;
    if (!self->is_speculative || self->base.call.failure.status != CUDAGEN_ERROR_HOST_CHANGED)
        return false;
    self->base.call.failure.status = CUDAGEN_OK;
    self->is_speculative = false;
    return cudagen_make_copy(&self->base, start, fill_columns) != 0;
}

cudagen_status cudagen_to_columns_body(const cudagen_schema *schema, void *view, const void *host,
                                       size_t count, const void *arguments,
                                       const cudagen_options *options)
{
    column_transfer self = {.is_speculative = cudagen_may_speculate(schema, count)};
    if (view != NULL)
        memset(view, 0, schema->view_size);
    if (begin_column_call(&self, schema, "to_columns", view, options) &&
        (host != NULL || count == 0 ||
         cudagen_refuse_argument(&self.base, "the host pointer is NULL")) &&
        cudagen_enter_default_device(&self.base) &&
        make_columns(&self, (roots){schema->tables->type, (uintptr_t)host, count, arguments}))
        fill_view(view, self.base.record);
    return cudagen_end_call(&self.base);
}

static bool can_travel(const cudagen_column_source *column, traffic direction)
{
    if (direction == TRAFFIC_FETCH)
        return column->access & CUDAGEN_RETURNED;
    return column->access & CUDAGEN_SENT && (column->kind == CUDAGEN_VALUES || holds_rows(column));
}

static bool choose_columns(column_transfer *self, traffic *needs, traffic direction)
{
    const cudagen_schema *const schema = self->base.schema;
    failure *const first = &self->base.call.failure;
    if (self->chosen == NULL && self->n_chosen > 0)
        return cudagen_refuse_argument(&self->base, "the list of columns is NULL");
    for (size_t i = 0; self->chosen == NULL && i < schema->n_columns; i++)
        needs[i] = can_travel(&schema->columns[i], direction) ? direction : 0;
    for (size_t i = 0; i < self->n_chosen; i++) {
        const size_t number = (size_t)self->chosen[i];
        if (number >= schema->n_columns)
            return cudagen_fail(first, CUDAGEN_ERROR_ARGUMENT, "%d is not one of %s's columns",
                                self->chosen[i], schema->tables->name);
        if (!can_travel(&schema->columns[number], direction))
            return cudagen_fail(
                first, CUDAGEN_ERROR_ARGUMENT, "%s %s", schema->columns[number].name,
                direction == TRAFFIC_FETCH
                    ? "does not return: it is a link, a count, const, @in or @scratch"
                    : "is not sent: it is @out or @scratch");
        needs[number] = direction;
    }
    return true;
}

static bool map_host_again(transfer *self)
{
    copy *const record = self->record;
    if (self->options.shape_unchanged)
        return true;
    row_map *const now = map_host(self, record->columns->whole->is_speculative, SIZE_MAX);
    if (now == NULL)
        return false;
    begin_phase(self, "compare");
    if (!cudagen_check_unchanged(&self->call, now, record->columns->whole)) {
        cudagen_free_row_map(now);
        return false;
    }
    keep_row_map(record, now);
    return true;
}

/* The first slabs are fetched while the host is surveyed. */
static void return_columns(transfer *self, const traffic *needs)
{
    const column_copy *const columns = self->record->columns;
    column_sweep plan = {self, &columns->places, needs, 0, NULL};
    pipeline *const started = cudagen_start_column_sweep(&plan);
    if (started == NULL)
        return;
    const bool is_same = map_host_again(self);
    plan.whole = columns->whole;
    begin_phase(self, "receive");
    cudagen_finish_pipeline(started, is_same);
}

static void update_columns(transfer *self, traffic *needs)
{
    if (!map_host_again(self))
        return;
    for (size_t i = 0; i < self->schema->n_columns; i++)
        if (needs[i] != 0 &&
            has_unsent_rows(self->record->columns->whole, &self->schema->columns[i]))
            needs[i] |= TRAFFIC_FETCH;
    send_columns(self, needs, 0);
}

static cudagen_status exchange(column_transfer self, const cudagen_schema *schema,
                               const char *function, traffic direction, const void *view,
                               const void *host, const cudagen_options *options)
{
    transfer *const base = &self.base;
    if (begin_column_call(&self, schema, function, view, options) &&
        cudagen_open_copy(base, schema->tables->type,
                          (const void *)load_pointer((uintptr_t)view)) &&
        cudagen_check_host(base, host)) {
        arena memory = {0};
        traffic *const needs = cudagen_allocate(&memory, schema->n_columns);
        if (needs == NULL)
            cudagen_fail_for_memory(&base->call.failure);
        else if (choose_columns(&self, needs, direction) && direction == TRAFFIC_FETCH)
            return_columns(base, needs);
        else if (!has_failed(&base->call.failure))
            update_columns(base, needs);
        cudagen_release_arena(&memory);
    }
    return cudagen_end_call(base);
}

/* An empty list chooses nothing, even if it is NULL. */
static column_transfer choosing(const cudagen_column *chosen, size_t count)
{
    static const cudagen_column none;
    return (column_transfer){.chosen = count > 0 ? chosen : &none, .n_chosen = count};
}

cudagen_status cudagen_from_columns_body(const cudagen_schema *schema, void *host, const void *view,
                                         const cudagen_options *options)
{
    return exchange((column_transfer){.chosen = NULL}, schema, "from_columns", TRAFFIC_FETCH, view,
                    host, options);
}

cudagen_status cudagen_update_columns_body(const cudagen_schema *schema, const void *view,
                                           const void *host, const cudagen_options *options)
{
    return exchange((column_transfer){.chosen = NULL}, schema, "update_columns", TRAFFIC_SEND, view,
                    host, options);
}

cudagen_status cudagen_pull_columns_body(const cudagen_schema *schema, void *host, const void *view,
                                         const cudagen_column *chosen, size_t count,
                                         const cudagen_options *options)
{
    return exchange(choosing(chosen, count), schema, "pull_columns", TRAFFIC_FETCH, view, host,
                    options);
}

cudagen_status cudagen_push_columns_body(const cudagen_schema *schema, const void *view,
                                         const void *host, const cudagen_column *chosen,
                                         size_t count, const cudagen_options *options)
{
    return exchange(choosing(chosen, count), schema, "push_columns", TRAFFIC_SEND, view, host,
                    options);
}
