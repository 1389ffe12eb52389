/* Makes a row map: links its tables and columns, numbers the objects, then finds the arrays. */
#include "columns/row_map.h"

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
    *whole = (row_map){memory,  .schema = schema,      start, is_speculative, tables,
                       columns, &cudagen_array_visitor};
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
