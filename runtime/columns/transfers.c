#include "columns/transfers.h"

column_copy *cudagen_new_column_copy(const cudagen_schema *schema, roots start)
{
    arena memory = LASTING_ARENA;
    column_copy *const record = cudagen_allocate(&memory, sizeof *record);
    if (record != NULL)
        *record = (column_copy){schema, start, .memory = memory};
    return record;
}

void cudagen_free_column_copy(column_copy *record)
{
    if (record == NULL)
        return;
    cudagen_free_row_map(record->whole);
    arena memory = record->memory;
    cudagen_release_arena(&memory);
}

/* A speculation is tested on the first `tested_parts` of each column of links. */
static row_map *map_host(const column_transfer *self, bool speculates, size_t tested_parts)
{
    row_map *const whole =
        cudagen_map_rows(self->link, self->record->schema, self->record->start, speculates);
    if (whole == NULL || !speculates ||
        cudagen_knows_targets(&self->link->call, whole, tested_parts))
        return whole;
    cudagen_free_row_map(whole);
    return NULL;
}

static column_sweep plan_sweep(const column_transfer *self, const traffic *needs)
{
    const column_copy *const record = self->record;
    return (column_sweep){.self = self->link,
                          .device = record->device,
                          .n_columns = record->schema->n_columns,
                          .places = &record->places,
                          .needs = needs,
                          .whole = record->whole};
}

static bool send_columns(column_sweep plan)
{
    begin_phase(plan.self, "send");
    pipeline *const started = cudagen_start_column_sweep(&plan);
    return started != NULL && cudagen_finish_pipeline(started, true);
}

bool cudagen_lay_out_columns(column_transfer *self, bool speculates)
{
    context *const call = &self->link->call;
    column_copy *const record = self->record;
    /* Sending tests the other parts. */
    if ((record->whole = map_host(self, speculates, 1)) == NULL)
        return false;
    begin_phase(self->link, "check");
    if (!cudagen_check_rectangles(call, record->whole) ||
        !cudagen_check_overlaps(call, record->whole) ||
        !cudagen_place_columns(call, &record->memory, &record->places, record->whole))
        return false;
    /* Even an empty column at the end has a first entry, which accessors may read. */
    record->size = offset_of_column(&record->places, record->schema->n_columns) + COLUMN_ALIGNMENT;
    return true;
}

bool cudagen_send_new_columns(column_transfer *self, uintptr_t device)
{
    column_copy *const record = self->record;
    const cudagen_schema *const schema = record->schema;
    traffic *const needs = cudagen_allocate(&record->memory, schema->n_columns);
    if (needs == NULL)
        return cudagen_fail_for_memory(&self->link->call.failure);
    for (size_t i = 0; i < schema->n_columns; i++)
        needs[i] = schema->columns[i].access & CUDAGEN_SENT ? TRAFFIC_SEND : TRAFFIC_ZERO;
    record->device = device;
    column_sweep plan = plan_sweep(self, needs);
    plan.filler = TRAFFIC_SEND;
    plan.may_miss = record->whole->is_speculative;
    return send_columns(plan);
}

void cudagen_fill_view(uint8_t *view, const column_copy *record)
{
    const row_map *const whole = record->whole;
    const cudagen_schema *const schema = whole->schema;
    store_pointer((uintptr_t)view, record->device);
    for (size_t i = 0; i < schema->n_object_tables; i++)
        memcpy(view + schema->tables[i].in_view,
               &(uint32_t){(uint32_t)whole->tables[i].rows->n_rows}, sizeof(uint32_t));
    for (size_t i = 0; i < schema->n_columns; i++) {
        const run_list *const runs = &whole->columns[i].runs;
        const uintptr_t address = record->device + offset_of_column(&record->places, i);
        uint8_t *const member = view + schema->columns[i].in_view;
        store_pointer((uintptr_t)member, address);
        if (is_offsets(&schema->columns[i]))
            memcpy(member,
                   &(cudagen_level){(const uint32_t *)address, (uint32_t)runs->n_rows,
                                    (uint32_t)start_of_run(runs, 1)},
                   sizeof(cudagen_level));
    }
}

static bool can_travel(const cudagen_column_source *column, traffic direction)
{
    if (direction == TRAFFIC_FETCH)
        return column->access & CUDAGEN_RETURNED;
    return column->access & CUDAGEN_SENT && (column->kind == CUDAGEN_VALUES || holds_rows(column));
}

static bool choose_columns(column_transfer *self, traffic *needs, traffic direction)
{
    const cudagen_schema *const schema = self->record->schema;
    failure *const first = &self->link->call.failure;
    if (self->chosen == NULL && self->n_chosen > 0)
        return cudagen_refuse_argument(first, "the list of columns is NULL");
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

static bool try_mapping_again(void *job, bool speculates)
{
    const column_transfer *const self = job;
    row_map *const now = map_host(self, speculates, SIZE_MAX);
    if (now == NULL)
        return false;
    begin_phase(self->link, "compare");
    const bool is_same = cudagen_check_unchanged(&self->link->call, now, self->record->whole);
    cudagen_free_row_map(is_same ? self->record->whole : now);
    if (is_same)
        self->record->whole = now;
    return is_same;
}

static bool host_is_unchanged(column_transfer *self)
{
    return self->shape_unchanged ||
           cudagen_speculate(&self->link->call.failure, self->record->whole->is_speculative,
                             try_mapping_again, self);
}

/* The first slabs are fetched while the host is mapped. */
static void return_columns(column_transfer *self, const traffic *needs)
{
    column_sweep plan = plan_sweep(self, needs);
    pipeline *const started = cudagen_start_column_sweep(&plan);
    if (started == NULL)
        return;
    const bool is_same = host_is_unchanged(self);
    plan.whole = self->record->whole;
    begin_phase(self->link, "receive");
    cudagen_finish_pipeline(started, is_same);
}

static void update_columns(column_transfer *self, traffic *needs)
{
    if (!host_is_unchanged(self))
        return;
    const cudagen_schema *const schema = self->record->schema;
    for (size_t i = 0; i < schema->n_columns; i++)
        if (needs[i] != 0 && has_unsent_rows(self->record->whole, &schema->columns[i]))
            needs[i] |= TRAFFIC_FETCH;
    send_columns(plan_sweep(self, needs));
}

void cudagen_exchange_columns(column_transfer *self, traffic direction)
{
    arena memory = {0};
    traffic *const needs = cudagen_allocate(&memory, self->record->schema->n_columns);
    if (needs == NULL)
        cudagen_fail_for_memory(&self->link->call.failure);
    else if (choose_columns(self, needs, direction))
        direction == TRAFFIC_FETCH ? return_columns(self, needs) : update_columns(self, needs);
    cudagen_release_arena(&memory);
}
