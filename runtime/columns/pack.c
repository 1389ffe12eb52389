#include "columns/pack.h"

enum { PART_BYTES = 32 << 10 };

/* A part has whole entries, or a piece of one entry that is larger than a part. */
typedef struct column_cut {
    size_t n_entries, entry_bytes;
    size_t entries_in_part, parts_in_entry;
} column_cut;

typedef struct column_part {
    size_t first, count;
    /* Of each entry, the part has `bytes` bytes, after the first `skipped`. */
    size_t skipped, bytes;
} column_part;

static column_cut cut_column(const row_map *whole, const cudagen_column_source *column)
{
    /* A rectangle's accessor reads one offset past the last when the rectangle is empty. */
    const size_t n_entries =
        whole->tables[column->table].rows->n_rows + (is_offsets(column) ? 2 : 0);
    const size_t bytes = column->kind == CUDAGEN_VALUES ? column->size
                         : column->kind == CUDAGEN_LINKS
                             ? column->size / POINTER_BYTES * sizeof(cudagen_row)
                             : sizeof(uint32_t);
    return (column_cut){n_entries, bytes, larger(PART_BYTES / bytes, 1),
                        (bytes + PART_BYTES - 1) / PART_BYTES};
}

static size_t count_parts(const column_cut *cut)
{
    return (cut->n_entries + cut->entries_in_part - 1) / cut->entries_in_part * cut->parts_in_entry;
}

static column_part part_of_column(const column_cut *cut, size_t number)
{
    const size_t first = number / cut->parts_in_entry * cut->entries_in_part;
    const size_t skipped = number % cut->parts_in_entry * PART_BYTES;
    return (column_part){first, smaller(cut->entries_in_part, cut->n_entries - first), skipped,
                         smaller(PART_BYTES, cut->entry_bytes - skipped)};
}

bool cudagen_place_columns(context *call, arena *memory, column_places *places,
                           const row_map *whole)
{
    const cudagen_schema *const schema = whole->schema;
    places->first_parts = cudagen_allocate(memory, (schema->n_columns + 1) * sizeof(size_t));
    if (places->first_parts == NULL)
        return cudagen_fail_for_memory(&call->failure);
    for (size_t i = 0; i < schema->n_columns; i++) {
        const column_cut cut = cut_column(whole, &schema->columns[i]);
        places->first_parts[i + 1] = places->n_parts += count_parts(&cut);
    }
    places->offsets = cudagen_allocate(memory, (places->n_parts + 1) * sizeof(size_t));
    if (places->offsets == NULL)
        return cudagen_fail_for_memory(&call->failure);
    size_t *end = places->offsets;
    for (size_t i = 0; i < schema->n_columns; i++) {
        const column_cut cut = cut_column(whole, &schema->columns[i]);
        for (size_t number = 0, n_parts = count_parts(&cut); number < n_parts; number++, end++) {
            const column_part part = part_of_column(&cut, number);
            end[1] = end[0] + part.count * part.bytes;
        }
        *end = round_up(*end, COLUMN_ALIGNMENT);
    }
    return true;
}

/* Values */

/* Stores are split at the smallest system page, since a page that is unchanged may be read-only. */
enum { STORED_PIECE_BYTES = 4096 };

static void store_in_pieces(uintptr_t host, const uint8_t *entry, size_t bytes)
{
    for (size_t done = 0, piece; done < bytes; done += piece) {
        piece = smaller(bytes - done, STORED_PIECE_BYTES - (host + done) % STORED_PIECE_BYTES);
        if (memcmp((const void *)(host + done), entry + done, piece) != 0)
            memcpy((void *)(host + done), entry + done, piece);
    }
}

static ALWAYS_INLINE void move_bytes(uint8_t *entry, uintptr_t host, size_t bytes, bool returning)
{
    if (!returning)
        memcpy(entry, (const void *)host, bytes);
    else if (UNLIKELY(host % STORED_PIECE_BYTES + bytes > STORED_PIECE_BYTES))
        store_in_pieces(host, entry, bytes);
    else if (memcmp((const void *)host, entry, bytes) != 0)
        memcpy((void *)host, entry, bytes);
}

/* Moves one field of each row, except the rows whose direction mask has a bit of `barred`. */
static ALWAYS_INLINE void move_fields(uint8_t *entries, run_cursor rows, size_t offset,
                                      size_t bytes, direction_mask barred, bool returning)
{
    const size_t size = rows.element_size;
    for (run each; next_run(&rows, &each); entries += each.count * bytes) {
        if (UNLIKELY(each.directions & barred))
            continue;
        if (bytes == size) {
            move_bytes(entries, each.host, each.count * bytes, returning);
            continue;
        }
#pragma GCC unroll 4
        for (size_t i = 0; i < each.count; i++) {
            const uintptr_t host = each.host + i * size + offset;
            prefetch_ahead(host);
            move_bytes(entries + i * bytes, host, bytes, returning);
        }
    }
}

static ALWAYS_INLINE void move_values(uint8_t *entries, const row_map *whole,
                                      const cudagen_column_source *column, column_part part,
                                      bool returning)
{
    const run_cursor rows = rows_from(whole->tables[column->table].rows, part.first, part.count);
    const size_t offset = column->offset + part.skipped;
    const direction_mask barred = returning ? NOT_RETURNED : unsent_directions(column);
    switch (part.bytes) {
    case 1:
        move_fields(entries, rows, offset, 1, barred, returning);
        break;
    case 2:
        move_fields(entries, rows, offset, 2, barred, returning);
        break;
    case 4:
        move_fields(entries, rows, offset, 4, barred, returning);
        break;
    case 8:
        move_fields(entries, rows, offset, 8, barred, returning);
        break;
    default:
        move_fields(entries, rows, offset, part.bytes, barred, returning);
    }
}

/* Offsets, lengths and first rows */

static void write_offsets(uint32_t *offsets, const run_list *runs, size_t n_owners,
                          column_part part)
{
    const size_t end = part.first + part.count;
    size_t owner = part.first;
    while (owner < smaller(end, n_owners)) {
        const run_block block = runs->blocks[owner / runs->runs_in_block];
        for (size_t i = owner % runs->runs_in_block; i < block.n_runs && owner < end; i++, owner++)
            *offsets++ = (uint32_t)(block.first_row + rows_before(&block, i));
    }
    for (; owner < end; owner++)
        *offsets++ = (uint32_t)runs->n_rows;
}

static bool refuse_link(context *call, const cudagen_column_source *column, bool may_miss)
{
    return may_miss
               ? cudagen_miss(&call->failure)
               : cudagen_fail(&call->failure, CUDAGEN_ERROR_HOST_CHANGED,
                              "%s has changed on the host, and leads to an object that has no row",
                              column->name);
}

static bool write_first_rows(context *call, cudagen_row *rows, const row_map *whole,
                             const mapped_column *column, column_part part, bool may_miss)
{
    const row_index *const index = &whole->tables[column->source->target].index;
    for (size_t i = 0; i < part.count; i++) {
        const run objects = run_of_owner(&column->runs, part.first + i);
        const size_t steps = larger(objects.count, 1) - 1;
        cudagen_row last;
        if (!cudagen_find_row(index, objects.host, &rows[i]) ||
            !cudagen_find_row(index, objects.host + steps * column->runs.element_size, &last))
            return refuse_link(call, column->source, may_miss);
        if (last != rows[i] + steps)
            return cudagen_fail(&call->failure, CUDAGEN_ERROR_HOST_DATA,
                                "%s: the objects at %p cannot be adjacent rows, since only some of "
                                "them are roots, or others overlap them",
                                column->source->name, (void *)objects.host);
    }
    return true;
}

static bool write_part(context *call, void *entries, const row_map *whole, size_t number,
                       column_part part, bool may_miss)
{
    const mapped_column *const column = &whole->columns[number];
    const cudagen_column_source *const source = column->source;
    const run_list *const rows = whole->tables[source->table].rows;
    switch (source->kind) {
    case CUDAGEN_VALUES:
        move_values(entries, whole, source, part, false);
        break;
    case CUDAGEN_LINKS:
        return cudagen_write_links(
                   call, entries, rows_from(rows, part.first, part.count),
                   source->offset + part.skipped / sizeof(cudagen_row) * POINTER_BYTES,
                   part.bytes / sizeof(cudagen_row), &whole->tables[source->target].index) ||
               refuse_link(call, source, may_miss);
    case CUDAGEN_FIRST_ROWS:
        return write_first_rows(call, entries, whole, column, part, may_miss);
    case CUDAGEN_LENGTHS:
        for (size_t i = 0; i < part.count; i++)
            ((uint32_t *)entries)[i] =
                (uint32_t)run_of_owner(&column[-1].runs, part.first + i).count;
        break;
    case CUDAGEN_OFFSETS:
    case CUDAGEN_EVEN_OFFSETS:
        write_offsets(entries, &column->runs, rows->n_rows, part);
        break;
    }
    return true;
}

static void try_links(row_scanner *self, void *job, size_t part)
{
    const mapped_column *const column = job;
    const column_cut cut = cut_column(self->whole, column->source);
    cudagen_row links[PART_BYTES / sizeof(cudagen_row)];
    write_part(self->call, links, self->whole, (size_t)(column - self->whole->columns),
               part_of_column(&cut, part), true);
}

bool cudagen_knows_targets(context *call, row_map *whole, size_t most_parts)
{
    context quiet = {.threads = call->threads, .instructions = call->instructions};
    for (mapped_column *each = whole->columns; each < whole->columns + whole->schema->n_columns;
         each++) {
        const column_cut cut = cut_column(whole, each->source);
        if (holds_rows(each->source) &&
            !cudagen_share_steps(&quiet, whole, NULL, smaller(count_parts(&cut), most_parts),
                                 try_links, each))
            return cudagen_miss(&call->failure);
    }
    return true;
}

/* The pipeline */

static size_t column_of_part(const column_sweep *plan, size_t part)
{
    size_t column = 0;
    for (size_t left = plan->n_columns; left > 1; left -= left / 2)
        column += plan->places->first_parts[column + left / 2] <= part ? left / 2 : 0;
    return column;
}

static traffic traffic_of_part(void *job, size_t part)
{
    const column_sweep *const plan = job;
    return plan->needs[column_of_part(plan, part)];
}

static bool work_on_part(void *job, size_t index, uint8_t *entries, traffic needed)
{
    const column_sweep *const plan = job;
    const size_t number = column_of_part(plan, index);
    const cudagen_column_source *const column = &plan->whole->schema->columns[number];
    const column_cut cut = cut_column(plan->whole, column);
    const column_part part = part_of_column(&cut, index - plan->places->first_parts[number]);
    if (needed == TRAFFIC_FETCH) {
        move_values(entries, plan->whole, column, part, true);
        return true;
    }
    const size_t *const offsets = &plan->places->offsets[index];
    const bool is_sent = plan->needs[number] & TRAFFIC_SEND;
    const size_t written =
        is_sent && !has_unsent_rows(plan->whole, column) ? part.count * part.bytes : 0;
    if (!(needed & TRAFFIC_FETCH))
        memset(entries + written, 0, offsets[1] - offsets[0] - written);
    return !is_sent ||
           write_part(&plan->self->call, entries, plan->whole, number, part, plan->may_miss);
}

pipeline *cudagen_start_column_sweep(column_sweep *plan)
{
    const column_places *const places = plan->places;
    return cudagen_start_pipeline(plan->self,
                                  (pipeline_plan){.device = plan->device,
                                                  .offsets = places->offsets,
                                                  .end_part = places->n_parts,
                                                  .clip = {0, places->offsets[places->n_parts]},
                                                  .traffic_of = traffic_of_part,
                                                  .filler = plan->filler,
                                                  .work = work_on_part,
                                                  .job = plan});
}
