/*
 * Gives each object its row: the roots in their order, then the others in address order, as the
 * marks of an ordinary walk show them.
 */
#include "columns/row_map.h"

#include "marks/flags.h"

typedef struct numbering {
    const mark_set *marks;
    mapped_table *table;
    /*
     * The cells of each page of the mark set. The objects of page i are in the table's block i + 1.
     */
    const cell **cells;
} numbering;

/* Where objects start in a page: all, and those that some direction mask sends or returns. */
typedef struct page_starts {
    uint64_t all[PAGE_WORDS], sent[PAGE_WORDS], returned[PAGE_WORDS];
} page_starts;

static void collect_starts(uint64_t *starts, unsigned grain, const region_bitmap *marks,
                           const uint64_t *bits)
{
    const unsigned coarser = marks->kind->key.grain - grain;
    for (size_t word = 0; word < words_in_page(marks->kind); word++) {
        if (coarser == 0)
            starts[word] |= bits[word];
        for (uint64_t rest = coarser != 0 ? bits[word] : 0; rest != 0; rest &= rest - 1) {
            const size_t bit = (word * 64 + lowest_bit(rest)) << coarser;
            starts[bit / 64] |= UINT64_C(1) << bit % 64;
        }
    }
}

/* Collects where the table's objects start in the page, and tells whether any does. */
static bool gather_starts(page_starts *starts, const mapped_table *table, const marked_page *page)
{
    const unsigned grain = table->index.grain;
    const size_t bytes = sizeof starts->all >> grain;
    bool found = false;
    for (size_t i = 0; i < page->region->n_bitmaps; i++) {
        const region_bitmap *const marks = page->region->bitmaps[i];
        const uint64_t *const bits = marks->pages[page_in_region(page->address)];
        if (marks->kind->key.type != table->source->type || bits == NULL)
            continue;
        if (!found) {
            memset(starts->all, 0, bytes);
            memset(starts->sent, 0, bytes);
            memset(starts->returned, 0, bytes);
            found = true;
        }
        collect_starts(starts->all, grain, marks, bits);
        if (!(marks->kind->key.directions & NOT_SENT))
            collect_starts(starts->sent, grain, marks, bits);
        if (!(marks->kind->key.directions & NOT_RETURNED))
            collect_starts(starts->returned, grain, marks, bits);
    }
    return found;
}

/* An object that is reached in several ways gets what any of them allows. */
static direction_mask directions_to(const page_starts *starts, size_t place)
{
    return (test_bit(starts->sent, place) ? 0 : NOT_SENT) |
           (test_bit(starts->returned, place) ? 0 : NOT_RETURNED);
}

/* Returns how many runs the objects other than roots make. Without `cells`, it only counts. */
static size_t list_runs(row_scanner *self, run_block *block, cell *cells, const page_starts *starts,
                        const mapped_table *table, uintptr_t page)
{
    const row_index index = table->index;
    size_t n_runs = 0;
    uint32_t rows = 0;
    run next = {0};
    for (size_t word = 0; word < (size_t)PAGE_WORDS >> index.grain; word++) {
        for (uint64_t rest = starts->all[word]; rest != 0; rest &= rest - 1) {
            const size_t place = word * 64 + lowest_bit(rest);
            const run object = {page + (place << index.grain),
                                .directions = directions_to(starts, place)};
            if (is_element(&index.roots.elements, object.host))
                continue;
            const bool starts_run =
                object.host != next.host || object.directions != next.directions;
            n_runs += starts_run;
            next = (run){object.host + table->rows->element_size, .directions = object.directions};
            if (cells == NULL)
                continue;

            cell *const holder = &cells[place / 32];
            holder->before = holder->room == 0 ? rows : holder->before;
            holder->room |= 1u << place % 32;
            block->ends[n_runs - 1] = ++rows;
            block->address_bits |= object.host;
            if (starts_run)
                block->addresses[n_runs - 1] = object.host;
            if (UNLIKELY(object.directions != 0))
                cudagen_set_directions(self, block, n_runs - 1, object.directions);
        }
    }
    return n_runs;
}

static void rank_page(row_scanner *self, void *job, size_t number)
{
    const numbering *const state = job;
    const mapped_table *const table = state->table;
    const marked_page page =
        cudagen_marked_page(self->call, state->marks, state->marks->pages[number]);
    run_block *const block = &table->rows->blocks[number + 1];
    page_starts starts;
    if (!gather_starts(&starts, table, &page))
        return;
    const size_t n_runs = list_runs(self, block, NULL, &starts, table, page.address);
    if (n_runs == 0)
        return;
    cell *const cells = cudagen_keep(self, (PAGE_BYTES / 32 >> table->index.grain) * sizeof *cells);
    cudagen_open_block(self, block, n_runs);
    list_runs(self, block, cells, &starts, table, page.address);
    state->cells[number] = cells;
}

/* Finds what all the kinds of a table's type must have in common. */
static bool inspect_kinds(context *call, row_map *whole, mapped_table *table, const mark_set *marks)
{
    const cudagen_type *const type = table->source->type;
    table->index.grain = lowest_bit(POINTER_BYTES);
    for (const marked_region *region = marks->regions; region < marks->regions + marks->n_regions;
         region++) {
        for (size_t i = 0; i < region->n_bitmaps; i++) {
            const object_kind *const kind = region->bitmaps[i]->kind;
            if (kind->key.type != type)
                continue;
            table->index.grain = (unsigned)smaller(table->index.grain, kind->key.grain);
            if (!table->needs_walk || type->arguments_size == 0)
                continue;
            if (kind->mixes_arguments ||
                (table->arguments != NULL &&
                 memcmp(table->arguments, kind->arguments, type->arguments_size) != 0))
                return cudagen_fail(&call->failure, CUDAGEN_ERROR_HOST_DATA,
                                    "%s: it is reached with different arguments, and in columns "
                                    "all its objects need the same; keep the lengths in fields",
                                    type->name);
            if (table->arguments != NULL)
                continue;
            void *const kept = cudagen_allocate(&whole->memory, type->arguments_size);
            if (kept == NULL)
                return cudagen_fail_for_memory(&call->failure);
            table->arguments = memcpy(kept, kind->arguments, type->arguments_size);
        }
    }
    return true;
}

static bool number_pages(row_map *whole, const numbering *state)
{
    address_map *const others = &state->table->index.others;
    bool mapped = cudagen_open_address_map(others, &whole->memory, state->marks->n_regions);
    for (size_t i = 0; mapped && i < state->marks->n_pages; i++)
        if (state->cells[i] != NULL)
            mapped = cudagen_map_page(
                others, &whole->memory, state->marks->pages[i],
                (mapped_page){state->cells[i], state->table->rows->blocks[i + 1].first_row});
    return mapped;
}

/*
 * Makes the walk's largest array the index's `longest`, if its elements are adjacent rows of this
 * table.
 */
static void find_longest_stretch(mapped_table *table, range likely)
{
    row_index *const index = &table->index;
    const size_t size = table->rows->element_size, count = (likely.end - likely.begin) / size;
    cudagen_row first;
    run stretch;
    if (count <= index->roots.elements.count || !cudagen_find_row(index, likely.begin, &first) ||
        first + count > table->rows->n_rows)
        return;
    uintptr_t next = likely.begin;
    for (run_cursor rows = rows_from(table->rows, first, count); next_run(&rows, &stretch);
         next += stretch.count * size)
        if (stretch.host != next)
            return;
    index->longest = (row_stretch){test_for_elements(likely.begin, count, size), first};
}

static bool rank_objects(context *call, row_map *whole, numbering *state)
{
    mapped_table *const table = state->table;
    const char *const name = table->source->name;
    if (!inspect_kinds(call, whole, table, state->marks) ||
        !cudagen_share_steps(call, whole, name, state->marks->n_pages, rank_page, state))
        return false;
    if (!cudagen_number_rows(call, table->rows, name))
        return false;
    if (!number_pages(whole, state))
        return cudagen_fail_for_memory(&call->failure);
    find_longest_stretch(table, state->marks->likely_targets);
    return true;
}

/* Makes the objects of one array the table's first rows. */
static void list_array(row_scanner *self, mapped_table *table, run objects)
{
    run_block *const block = table->rows->blocks;
    cudagen_open_block(self, block, 1);
    block->address_bits = block->addresses[0] = objects.host;
    block->ends[0] = (uint32_t)objects.count;
    table->index.longest = table->index.roots =
        (row_stretch){test_for_elements(objects.host, objects.count, table->rows->element_size), 0};
}

static void list_roots(row_scanner *self, void *table, size_t index)
{
    (void)index;
    const roots *const start = &self->whole->start;
    if (start->count > UINT32_MAX)
        cudagen_refuse(&self->base.walk, "%zu " TOO_MANY_ROWS, start->count);
    cudagen_follow(&self->base.walk, &start->host, 0, (int64_t)start->count, start->type, NULL);
    list_array(self, table, (run){start->host, .count = start->count});
}

static void list_home(row_scanner *self, void *job, size_t index)
{
    (void)index;
    mapped_table *const table = job;
    list_array(self, table, run_of_owner(&self->whole->columns[table->source->home - 1].runs, 0));
}

static bool open_table(context *call, row_map *whole, size_t number, size_t n_pages)
{
    return cudagen_open_list(call, whole, whole->tables[number].rows, 1 + n_pages) &&
           (number > 0 || whole->start.count == 0 ||
            cudagen_share_steps(call, whole, "the root array", 1, list_roots, whole->tables));
}

static bool rank_all(context *call, row_map *whole, const mark_set *marks)
{
    const cell **const cells = cudagen_allocate(&whole->memory, marks->n_pages * sizeof *cells);
    if (cells == NULL)
        return cudagen_fail_for_memory(&call->failure);
    for (size_t i = 0; i < whole->schema->n_object_tables; i++) {
        memset(cells, 0, marks->n_pages * sizeof *cells);
        if (!open_table(call, whole, i, marks->n_pages) ||
            !rank_objects(call, whole, &(numbering){marks, &whole->tables[i], cells}))
            return false;
    }
    return true;
}

bool cudagen_number_objects(context *call, row_map *whole)
{
    if (whole->is_speculative) {
        whole->tables->arguments = whole->start.arguments;
        return open_table(call, whole, 0, 0) &&
               cudagen_number_rows(call, whole->tables->rows, NULL);
    }
    const cudagen_schema *const schema = whole->schema;
    const cudagen_type **const types =
        cudagen_allocate(&whole->memory, schema->n_object_tables * sizeof *types);
    if (types == NULL)
        return cudagen_fail_for_memory(&call->failure);
    for (size_t i = 0; i < schema->n_object_tables; i++)
        types[i] = schema->tables[i].type;
    kind_table kinds = {.numbered_types = types, .n_numbered_types = schema->n_object_tables};
    const walk_request request = {&cudagen_host_visitor, whole->start, .kinds = &kinds};
    mark_set *const marks = cudagen_mark(call, &request);
    const bool ranked = marks != NULL && rank_all(call, whole, marks);
    cudagen_free_mark_set(marks);
    cudagen_release_arena(&kinds.memory);
    return ranked;
}

bool cudagen_may_speculate(const cudagen_schema *schema, size_t n_roots)
{
    for (size_t i = 0; i < schema->n_columns; i++) {
        const cudagen_table *const target = &schema->tables[schema->columns[i].target];
        if (holds_rows(&schema->columns[i]) &&
            (target->type->arguments_size != 0 ||
             (target != schema->tables && (target->home == 0 || n_roots != 1))))
            return false;
    }
    return true;
}

bool cudagen_speculate_on_objects(context *call, row_map *whole, mapped_table *table)
{
    return cudagen_open_list(call, whole, table->rows, 1) &&
           cudagen_share_steps(call, whole, NULL, 1, list_home, table) &&
           cudagen_number_rows(call, table->rows, NULL);
}
