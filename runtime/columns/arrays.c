/*
 * Finds each field's arrays, by running the walkers over a table's rows with a visitor that lists
 * what they report. Where each count is a plain field, it reads the rows directly instead.
 */
#include "columns/row_map.h"

/* The column of the field at `slot`, if it has runs, and the field's row in the chunk. */
static ALWAYS_INLINE mapped_column *find_column(row_scanner *self, uintptr_t slot, size_t *row)
{
    const mapped_table *table = self->table;
    /* Walkers take a run's objects in order. */
    for (const size_t size = table->rows->element_size;
         slot - self->host >= size && !self->is_flexible; self->row++)
        self->host += size;
    size_t offset = slot - self->host;
    *row = self->row;
    while (table != NULL) {
        for (mapped_column *column = table->listed; column != NULL; column = column->next)
            if (column->source->offset == offset)
                return column;
        for (table = table->inner; table != NULL; table = table->next_inner) {
            const cudagen_table *const array = table->source;
            if (offset - array->offset < array->length * array->size) {
                *row = *row * array->length + (offset - array->offset) / array->size;
                offset = (offset - array->offset) % array->size;
                break;
            }
        }
    }
    return NULL;
}

/* The elements' own arrays are found in a later step, which needs their type and arguments. */
static void keep_walker(row_scanner *self, mapped_column *column, size_t row,
                        const reference *found)
{
    if (atomic_load_explicit(&column->element, memory_order_relaxed) == NULL)
        column->element = found->element;
    if (found->element->arguments_size == 0)
        return;
    run_block *const block = &column->runs.blocks[self->chunk];
    if (block->arguments == NULL)
        block->arguments = cudagen_keep(self, block->n_runs * sizeof *block->arguments);
    const size_t bytes = found->element->arguments_size;
    const void *const last = row > 0 ? block->arguments[row - 1] : NULL;
    block->arguments[row] = last != NULL && memcmp(last, found->arguments, bytes) == 0
                                ? last
                                : memcpy(cudagen_keep(self, bytes), found->arguments, bytes);
}

/* Outside a table, as for the roots, the elements are only checked. */
static void list_elements(walk_state *base, const reference *found)
{
    row_scanner *const self = (row_scanner *)base;
    if (found->count == 0)
        return;
    if (found->target.host != 0 && found->form != WHOLE_MEMBER)
        check_readable(base, found->target.host, found->count * found->element->size);
    if (self->table == NULL)
        return;
    const size_t size = self->table->rows->element_size;
    if (found->form == WHOLE_MEMBER && !(self->is_flexible && found->slot == self->host + size)) {
        if (found->element->walker != NULL)
            found->element->walker(&base->walk, (const void *)found->slot, found->count,
                                   found->arguments);
        return;
    }
    size_t row;
    mapped_column *const column = find_column(self, found->slot, &row);
    if (column == NULL)
        return;
    if (UNLIKELY(found->count > UINT32_MAX))
        cudagen_refuse(&base->walk, "%zu " TOO_MANY_ROWS, found->count);

    /* Until the block is closed, it has lengths in place of ends. */
    run_block *const block = &column->runs.blocks[self->chunk];
    block->addresses[row] = found->target.host;
    block->ends[row] = (uint32_t)found->count;
    if (UNLIKELY(self->directions != 0))
        cudagen_set_directions(self, block, row, self->directions);
    if (is_offsets(column->source) && self->whole->tables[column->source->target].needs_walk)
        keep_walker(self, column, row, found);
}

const visitor cudagen_array_visitor = {cudagen_check_follow,
                                       cudagen_check_follow_each,
                                       cudagen_check_follow_until,
                                       cudagen_locate_on_host,
                                       NULL,
                                       list_elements,
                                       NULL,
                                       list_elements};

/* These three cover the columns of a table and of the inline arrays in it. */

static bool open_lists(context *call, row_map *whole, const mapped_table *table, size_t n_blocks,
                       size_t runs_in_block)
{
    for (mapped_column *column = table->listed; column != NULL; column = column->next) {
        column->runs.runs_in_block = runs_in_block;
        if (!cudagen_open_list(call, whole, &column->runs, n_blocks))
            return false;
    }
    for (const mapped_table *inner = table->inner; inner != NULL; inner = inner->next_inner)
        if (!open_lists(call, whole, inner, n_blocks, runs_in_block * inner->source->length))
            return false;
    return true;
}

static void open_blocks(row_scanner *self, const mapped_table *table, size_t n_runs)
{
    for (mapped_column *column = table->listed; column != NULL; column = column->next)
        cudagen_open_block(self, &column->runs.blocks[self->chunk], n_runs);
    for (const mapped_table *inner = table->inner; inner != NULL; inner = inner->next_inner)
        open_blocks(self, inner, n_runs * inner->source->length);
}

static void close_blocks(row_scanner *self, const mapped_table *table)
{
    for (mapped_column *column = table->listed; column != NULL; column = column->next) {
        run_block *const block = &column->runs.blocks[self->chunk];
        size_t rows = 0;
        uintptr_t address_bits = 0;
        for (size_t i = 0; i < block->n_runs; i++) {
            rows += block->ends[i];
            block->ends[i] = (uint32_t)rows;
            address_bits |= block->addresses[i];
        }
        block->address_bits = address_bits;
        self->base.walk.field = column->source->name;
        if (rows > UINT32_MAX && is_offsets(column->source))
            cudagen_refuse(&self->base.walk, "%zu " TOO_MANY_ROWS, rows);
    }
    for (const mapped_table *inner = table->inner; inner != NULL; inner = inner->next_inner)
        close_blocks(self, inner);
}

/*
 * Lists a column's arrays from the rows' own pointers and counts. False if a count needs the
 * walker.
 */
static ALWAYS_INLINE bool read_arrays(row_scanner *self, mapped_column *column, run_cursor rows,
                                      size_t count_size)
{
    const size_t offset = column->source->offset, count_offset = column->source->count_offset;
    const size_t element_size = column->runs.element_size;
    run_block *const block = &column->runs.blocks[self->chunk];
    cudagen_open_block(self, block, rows.rows_left);
    uintptr_t *address = block->addresses, address_bits = 0;
    uint32_t *end = block->ends;
    size_t n_rows = 0;
    for (run each; next_run(&rows, &each);) {
        for (uintptr_t row = each.host; each.count-- > 0; row += rows.element_size, address++) {
            prefetch_ahead(row);
            const uintptr_t host = load_pointer(row + offset);
            uint64_t count = 0;
            memcpy(&count, (const void *)(row + count_offset), count_size);
            if (LIKELY(host != 0 && count != 0)) {
                if (UNLIKELY(count > INT32_MAX))
                    return false;
                check_readable(&self->base, host, count * element_size);
                address_bits |= *address = host;
                n_rows += count;
            }
            *end++ = (uint32_t)n_rows;
        }
    }
    block->address_bits = address_bits;
    /* The walker knows the alignment that the elements need. */
    return n_rows <= UINT32_MAX &&
           address_bits % smaller(element_size & -element_size, POINTER_BYTES) == 0;
}

/* The usual case, much quicker than walking: each extent is a field, and leads no further. */
static bool read_chunk(row_scanner *self, const mapped_table *table, run_cursor rows)
{
    if (table->inner != NULL || table->rows->some_directions != 0)
        return false;
    for (const mapped_column *each = table->listed; each != NULL; each = each->next)
        if (each->source->count_size == 0 ||
            (is_offsets(each->source) && self->whole->tables[each->source->target].needs_walk))
            return false;
    for (mapped_column *each = table->listed; each != NULL; each = each->next) {
        self->base.walk.field = each->source->name;
        if (!(each->source->count_size == 4 ? read_arrays(self, each, rows, 4)
                                            : read_arrays(self, each, rows, 8)))
            return false;
    }
    return true;
}

static void walk_chunk(row_scanner *self, void *job, size_t chunk)
{
    const mapped_table *const table = job;
    const cudagen_type *const type = table->offsets ? table->offsets->element : table->source->type;
    run_cursor rows = rows_of_chunk(table->rows, chunk);
    self->chunk = chunk;
    if (read_chunk(self, table, rows))
        return;
    self->table = table;
    self->is_flexible = type->traits & CUDAGEN_HAS_FLEXIBLE_MEMBER;
    size_t row = 0;
    open_blocks(self, table, rows.rows_left);
    for (run each; next_run(&rows, &each);) {
        self->directions = each.directions;
        /* A flexible array starts where the next object would. */
        const size_t step = self->is_flexible ? 1 : each.count;
        for (size_t done = 0; done < each.count; done += step, row += step) {
            self->row = row;
            self->host = each.host + done * type->size;
            type->walker(&self->base.walk, (const void *)self->host, step,
                         table->offsets != NULL ? each.arguments : table->arguments);
        }
    }
    close_blocks(self, table);
}

static void list_inline_arrays(row_scanner *self, void *job, size_t chunk)
{
    const mapped_table *const table = job;
    const cudagen_table *const array = table->source;
    run_cursor owners = rows_of_chunk(self->whole->tables[array->owner].rows, chunk);
    run_block *const block = &table->rows->blocks[chunk];
    cudagen_open_block(self, block, owners.rows_left);
    size_t index = 0;
    for (run each; next_run(&owners, &each);) {
        for (size_t i = 0; i < each.count; i++, index++) {
            block->addresses[index] = each.host + i * owners.element_size + array->offset;
            block->ends[index] = (uint32_t)((index + 1) * array->length);
            if (each.directions != 0)
                cudagen_set_directions(self, block, index, each.directions);
        }
    }
}

static bool find_rows(context *call, row_map *whole, mapped_table *table)
{
    const cudagen_table *const source = table->source;
    if (source->kind == CUDAGEN_OBJECTS)
        return !whole->is_speculative || table == whole->tables ||
               cudagen_speculate_on_objects(call, whole, table);
    if (source->kind == CUDAGEN_INLINE_ELEMENTS) {
        const run_list *const owners = whole->tables[source->owner].rows;
        if (owners->n_rows > UINT32_MAX / source->length)
            return cudagen_fail(&call->failure, CUDAGEN_ERROR_HOST_DATA,
                                "%s: %zu times %zu " TOO_MANY_ROWS, source->name, owners->n_rows,
                                source->length);
        if (!cudagen_open_list(call, whole, table->rows, count_chunks(owners)) ||
            !cudagen_share_steps(call, whole, source->name, count_chunks(owners),
                                 list_inline_arrays, table))
            return false;
    }
    return cudagen_number_rows(call, table->rows, source->name);
}

bool cudagen_find_arrays(context *call, row_map *whole)
{
    for (mapped_table *table = whole->tables; table < whole->tables + whole->schema->n_tables;
         table++) {
        if (!find_rows(call, whole, table))
            return false;
        const size_t chunks = count_chunks(table->rows);
        if (table->needs_walk && table->source->kind != CUDAGEN_INLINE_ELEMENTS &&
            !(open_lists(call, whole, table, chunks, CHUNK_ROWS) &&
              cudagen_share_steps(call, whole, table->source->name, chunks, walk_chunk, table)))
            return false;
    }
    return true;
}
