/*
 * The checks that a row map must pass before anything is sent or written: rectangular arrays have
 * all their rows, writable data is reached in one way only, and the host has not changed its shape.
 */
#include "columns/row_map.h"

static bool leads_to(const row_map *whole, const mapped_column *column, uintptr_t address)
{
    const cudagen_column_source *const source = column->source;
    const run_list *const rows = whole->tables[source->table].rows;
    for (size_t row = 0; source->kind == CUDAGEN_FIRST_ROWS && row < rows->n_rows; row++) {
        const run objects = run_of_owner(&column->runs, row);
        const size_t offset = address - objects.host, size = column->runs.element_size;
        if (offset < objects.count * size && offset % size == 0)
            return true;
    }
    if (source->kind != CUDAGEN_LINKS || rows->n_rows == 0)
        return false;
    run_cursor cursor = rows_from(rows, 0, rows->n_rows);
    for (run each; next_run(&cursor, &each);)
        for (size_t i = 0; i < each.count; i++)
            for (size_t at = 0; at < source->size; at += POINTER_BYTES)
                if (load_pointer(each.host + i * rows->element_size + source->offset + at) ==
                    address)
                    return true;
    return false;
}

/* A field that leads to the row at `address`, or else the table's own name. */
static const char *name_field_to(const row_map *whole, const mapped_table *table, uintptr_t address)
{
    const cudagen_schema *const schema = whole->schema;
    for (size_t i = 0; i < schema->n_columns; i++)
        if (&whole->tables[schema->columns[i].target] == table &&
            leads_to(whole, &whole->columns[i], address))
            return schema->columns[i].name;
    return table->source->name;
}

/* Rectangles */

static const mapped_column *next_level(const row_map *whole, const mapped_column *column)
{
    const mapped_column *const inner = whole->tables[column->source->target].listed;
    return inner != NULL && inner->source->kind == CUDAGEN_EVEN_OFFSETS ? inner : NULL;
}

/*
 * A rectangle's rows can differ in length only by being NULL, so the sum of their lengths shows
 * that.
 */
static void check_rectangles(row_scanner *self, void *job, size_t chunk)
{
    const mapped_column *const outer = job;
    const size_t n_owners = self->whole->tables[outer->source->table].rows->n_rows;
    for (size_t owner = chunk * CHUNK_ROWS; owner < smaller((chunk + 1) * CHUNK_ROWS, n_owners);
         owner++) {
        size_t begin = start_of_run(&outer->runs, owner);
        size_t end = start_of_run(&outer->runs, owner + 1);
        for (const mapped_column *level = outer; (level = next_level(self->whole, level));) {
            const size_t count = end - begin, second = start_of_run(&level->runs, begin + 1);
            begin = start_of_run(&level->runs, begin);
            end = start_of_run(&level->runs, end);
            if (end - begin != count * (second - begin))
                cudagen_refuse(&self->base.walk,
                               "some of its rows are NULL, and in columns a rectangular array is "
                               "one block; allocate them, or give each row its own length");
        }
    }
}

bool cudagen_check_rectangles(context *call, row_map *whole)
{
    for (mapped_column *each = whole->columns; each < whole->columns + whole->schema->n_columns;
         each++)
        if (each->source->kind == CUDAGEN_OFFSETS && next_level(whole, each) != NULL &&
            !cudagen_share_steps(call, whole, each->source->name,
                                 count_chunks(whole->tables[each->source->table].rows),
                                 check_rectangles, each))
            return false;
    return true;
}

/* Overlaps. Writable rows claim their bytes in a mark set, and the other rows then look there. */

enum { CLAIMED_BYTES_IN_A_STEP = 1 << 20, CLAIMED_RUNS_IN_A_STEP = 2048 };

typedef struct claims {
    mark_set marks;
    object_kind kind;
    const mapped_table *table;
    size_t rows_in_step;
} claims;

static _Atomic(uint64_t *) *page_entry(row_scanner *self, claims *state, uintptr_t address)
{
    const uintptr_t region = address >> REGION_BITS;
    region_bitmap **const cached = &self->claims[region % CACHED_CLAIMS];
    if (UNLIKELY(*cached == NULL || (*cached)->region != region)) {
        *cached = cudagen_bitmap_for(&state->marks, &self->temporary, &state->kind, region);
        cudagen_need_memory(&self->base, *cached != NULL);
    }
    return &(*cached)->pages[page_in_region(address)];
}

/* Returns the lowest address in a part of one page that has been claimed before, or 0. */
static uintptr_t claim_range(row_scanner *self, claims *state, range bytes, bool is_writable)
{
    _Atomic(uint64_t *) *const entry = page_entry(self, state, bytes.begin);
    uint64_t *words = *entry;
    if (words == NULL && !is_writable)
        return 0;
    if (words == NULL) {
        const bool is_whole = bytes.end - bytes.begin == PAGE_BYTES;
        uint64_t *const mine =
            is_whole ? cudagen_full_page
                     : cudagen_allocate(&self->temporary, words_in_page(&state->kind) * 8);
        cudagen_need_memory(&self->base, mine != NULL);
        if (atomic_compare_exchange_strong(entry, &words, mine)) {
            if (is_whole)
                return 0;
            words = mine;
        }
    }
    if (words == cudagen_full_page)
        return bytes.begin;

    const unsigned grain = state->kind.key.grain;
    const uintptr_t page = page_of(bytes.begin);
    for (size_t bit = (bytes.begin - page) >> grain, end = (bytes.end - page) >> grain, stop;
         bit < end; bit = stop) {
        stop = smaller(end, (bit | 63) + 1);
        const uint64_t bits = low_bits(stop - bit) << bit % 64;
        const uint64_t before = is_writable
                                    ? __atomic_fetch_or(&words[bit / 64], bits, __ATOMIC_RELAXED)
                                    : words[bit / 64];
        if (before & bits)
            return page + ((bit / 64 * 64 + lowest_bit(before & bits)) << grain);
    }
    return 0;
}

static void claim_rows(row_scanner *self, void *job, size_t step)
{
    claims *const state = job;
    const run_list *const rows = state->table->rows;
    const bool is_writable = state->table->source->access & CUDAGEN_WRITABLE;
    const size_t first = step * state->rows_in_step, size = rows->element_size;
    run_cursor cursor = rows_from(rows, first, smaller(state->rows_in_step, rows->n_rows - first));
    for (run each; next_run_unread(&cursor, &each);) {
        const uintptr_t end = each.host + each.count * size;
        for (uintptr_t at = each.host; at < end; at = page_of(at) + PAGE_BYTES) {
            const uintptr_t twice = claim_range(
                self, state, (range){at, smaller(end, page_of(at) + PAGE_BYTES)}, is_writable);
            if (LIKELY(twice == 0))
                continue;
            self->base.walk.field =
                name_field_to(self->whole, state->table, twice - (twice - each.host) % size);
            cudagen_refuse(&self->base.walk,
                           "the data at %p is also reached in another way, and columns cannot keep "
                           "overlapping or interior pointers to writable data; mark every way "
                           "@in, or use the pointer layout",
                           (void *)twice);
        }
    }
}

static size_t count_runs(const run_list *rows, uintptr_t *address_bits)
{
    size_t n_runs = 0;
    for (const run_block *block = rows->blocks; block < rows->blocks + rows->n_blocks; block++) {
        n_runs += block->n_runs;
        *address_bits |= block->address_bits | rows->element_size;
    }
    return n_runs;
}

/*
 * The order in which tables claim their bytes. Containers come first, so that an error names the
 * pointer that leads inside one.
 */
static bool claims_earlier(const row_map *whole, size_t a, size_t b)
{
    const mapped_table *const left = &whole->tables[a], *const right = &whole->tables[b];
    if ((left->source->access ^ right->source->access) & CUDAGEN_WRITABLE)
        return left->source->access & CUDAGEN_WRITABLE;
    if (a == 0 || b == 0 || left->rows->element_size == right->rows->element_size)
        return a < b;
    return left->rows->element_size > right->rows->element_size;
}

static bool claim_table(context *call, row_map *whole, claims *state)
{
    const run_list *const rows = state->table->rows;
    if (state->table->source->access == 0 || rows->n_rows == 0)
        return true;
    const size_t average_run = rows->n_rows / (count_runs(rows, &(uintptr_t){0}) + 1) + 1;
    state->rows_in_step = smaller(average_run * CLAIMED_RUNS_IN_A_STEP,
                                  CLAIMED_BYTES_IN_A_STEP / larger(rows->element_size, 1) + 1);
    return cudagen_share_steps(call, whole, state->table->source->name,
                               (rows->n_rows - 1) / state->rows_in_step + 1, claim_rows, state);
}

bool cudagen_check_overlaps(context *call, row_map *whole)
{
    const size_t n_tables = whole->schema->n_tables;
    size_t *const order = cudagen_allocate(&whole->temporary, n_tables * sizeof *order);
    if (order == NULL)
        return cudagen_fail_for_memory(&call->failure);
    size_t n_runs = 0;
    unsigned access = 0;
    uintptr_t address_bits = POINTER_BYTES;
    for (size_t i = 0, place; i < n_tables; i++) {
        for (place = i; place > 0 && claims_earlier(whole, i, order[place - 1]); place--)
            order[place] = order[place - 1];
        order[place] = i;
        access |= whole->tables[i].source->access;
        if (whole->tables[i].source->access != 0)
            n_runs += count_runs(whole->tables[i].rows, &address_bits);
    }

    claims state = {.kind.key.grain = lowest_bit(address_bits)};
    for (size_t i = 0; i < n_tables && n_runs > 1 && access & CUDAGEN_WRITABLE; i++) {
        state.table = &whole->tables[order[i]];
        if (!claim_table(call, whole, &state))
            break;
    }
    cudagen_release_arena(&whole->temporary);
    return !has_failed(&call->failure);
}

/* A changed host */

typedef struct comparison {
    const row_map *before;
    size_t number;
} comparison;

#define CHANGED "has changed on the host since the columns were made"

static void refuse_objects(row_scanner *self, const comparison *job, uintptr_t now,
                           uintptr_t before)
{
    const mapped_table *const table = &self->whole->tables[job->number];
    failure *const first = &self->call->failure;
    cudagen_row row;
    if (now != 0 && !cudagen_find_row(&job->before->tables[job->number].index, now, &row))
        cudagen_fail(first, CUDAGEN_ERROR_HOST_CHANGED,
                     "%s " CHANGED ", and reaches a new %s at %p; nothing was written",
                     name_field_to(self->whole, table, now), table->source->name, (void *)now);
    else if (before != 0 && !cudagen_find_row(&table->index, before, &row))
        cudagen_fail(first, CUDAGEN_ERROR_HOST_CHANGED,
                     "a link " CHANGED ", and the %s at %p is no longer reached; nothing was "
                     "written",
                     table->source->name, (void *)before);
}

static run rest_or_next(run_cursor *cursor, run rest)
{
    return rest.count > 0 || next_run_unread(cursor, &rest) ? rest : (run){0};
}

/*
 * Compares a chunk of two tables' rows. The first difference is a new or a lost object; in later
 * chunks, rows may merely have shifted.
 */
static void compare_objects(row_scanner *self, void *job, size_t chunk)
{
    const comparison *const compared = job;
    const run_list *const lists[2] = {self->whole->tables[compared->number].rows,
                                      compared->before->tables[compared->number].rows};
    run_cursor cursors[2] = {{0}, {0}};
    for (size_t side = 0; side < 2; side++)
        if (chunk < count_chunks(lists[side]))
            cursors[side] = rows_of_chunk(lists[side], chunk);
    for (run now = {0}, before = {0};;) {
        now = rest_or_next(&cursors[0], now);
        before = rest_or_next(&cursors[1], before);
        if (now.host != before.host)
            refuse_objects(self, compared, now.host, before.host);
        if (now.host != before.host || now.count == 0)
            return;
        const size_t count = smaller(now.count, before.count);
        now = (run){now.host + count * lists[0]->element_size, .count = now.count - count};
        before = (run){now.host, .count = before.count - count};
    }
}

static void compare_arrays(row_scanner *self, void *job, size_t number)
{
    const comparison *const compared = job;
    const run_block *const now = &self->whole->columns[compared->number].runs.blocks[number];
    const run_block *const before =
        &compared->before->columns[compared->number].runs.blocks[number];
    const bool same_lengths = memcmp(now->ends, before->ends, now->n_runs * sizeof *now->ends) == 0;
    if (!same_lengths ||
        memcmp(now->addresses, before->addresses, now->n_runs * sizeof *now->addresses) != 0)
        cudagen_fail(&self->call->failure, CUDAGEN_ERROR_HOST_CHANGED,
                     "%s " CHANGED ": an array has another %s; nothing was written",
                     self->base.walk.field, same_lengths ? "address" : "length");
}

bool cudagen_check_unchanged(context *call, row_map *now, const row_map *before)
{
    const cudagen_schema *const schema = now->schema;
    for (size_t i = 0; i < schema->n_object_tables; i++)
        if (!cudagen_share_steps(
                call, now, NULL,
                larger(count_chunks(now->tables[i].rows), count_chunks(before->tables[i].rows)),
                compare_objects, &(comparison){before, i}))
            return false;
    /* An owner's arrays come before its elements', so the lists compared are equally long. */
    for (size_t i = 0; i < schema->n_columns; i++) {
        const cudagen_column_source *const column = &schema->columns[i];
        const size_t listed = column->kind == CUDAGEN_LENGTHS ? i - 1 : i;
        if ((is_offsets(column) || column->kind == CUDAGEN_LENGTHS) &&
            !cudagen_share_steps(call, now, column->name, now->columns[listed].runs.n_blocks,
                                 compare_arrays, &(comparison){before, listed}))
            return false;
    }
    return true;
}
