#include "image/dropped.h"

#include "base/byte_mask.h"
#include "image/new_blocks.h"

typedef struct drop_search {
    const image_copy *record;
    /* In order: the runs that the image's roots reach, and those that only the host does. */
    range_list kept, lost;
    /* In order, as ranges of one byte: where the linked pointers to no elements lead. */
    range_list idle;
    /* The targets that may be dropped. */
    dropped_blocks *found;
    spin_lock lock;
} drop_search;

/* The first of some ranges, which are in order and apart, that overlaps `wanted`; or NULL. */
static const range *first_overlap(const range_list *ranges, range wanted)
{
    if (ranges->count == 0)
        return NULL;
    const size_t index =
        cudagen_count_below(&ranges->items->end, ranges->count, sizeof(range), wanted.begin + 1);
    return index < ranges->count && ranges->items[index].begin < wanted.end ? &ranges->items[index]
                                                                            : NULL;
}

/* Lists the runs that `marks` hold and `except`, which may be NULL, does not. */
static bool list_held_runs(range_list *runs, const context *call, const mark_set *marks,
                           const mark_set *except)
{
    for (size_t i = 0; i < marks->n_pages; i++) {
        const marked_page page = cudagen_marked_page(call, marks, marks->pages[i]);
        byte_mask held, excepted;
        cudagen_render(&held, &page, FLAG_HELD);
        if (except != NULL) {
            const marked_page same = cudagen_marked_page(call, except, page.address);
            cudagen_render(&excepted, &same, FLAG_HELD);
            mask_remove(&held, &excepted);
        }
        FOR_EACH_RUN(run, &held, 0, PAGE_BYTES)
        if (!APPEND_TO(*runs, (range){page.address + run.begin, page.address + run.end}))
            return false;
    }
    return true;
}

static int compare_ranges(const void *left, const void *right)
{
    return compare_numbers(((const range *)left)->begin, ((const range *)right)->begin);
}

static bool list_idle_targets(range_list *targets, const context *call, const shape_change *change)
{
    const layout *const placed = change->future.placed;
    for (size_t i = 0; i < change->linked->n_pages; i++) {
        const marked_page page =
            cudagen_marked_page(call, change->linked, change->linked->pages[i]);
        byte_mask slots;
        cudagen_render(&slots, &page, FLAG_IDLE);
        FOR_EACH_BYTE(position, &slots)
        {
            const size_t offset = offset_of_host(placed, page.address + position);
            const uintptr_t device = load_pointer((uintptr_t)change->future.image + offset);
            const uintptr_t target = pointer_for_host(placed, device);
            if (target != device && !APPEND_TO(*targets, (range){target, target + 1}))
                return false;
        }
    }
    if (targets->count > 0)
        qsort(targets->items, targets->count, sizeof(range), compare_ranges);
    return true;
}

/* In a new block, the whole block stands for the target. */
static bool nominate(drop_search *search, field_target found)
{
    const new_block *const block = block_around(&search->record->placed.reserve, found.bytes.begin);
    if (block != NULL)
        found = (field_target){range_of_block(block), TARGET_ELEMENTS, found.field};
    if (found.form == TARGET_IDLE ||
        (block != NULL && first_overlap(&search->kept, found.bytes) != NULL))
        return true;
    spin_acquire(&search->lock);
    const bool is_listed = APPEND_TO(search->found->blocks, found);
    spin_release(&search->lock);
    return is_listed;
}

/* An extent that only borders on lost bytes counts too, since it may belong to the same object. */
static bool consider_host_target(void *job, field_target found)
{
    drop_search *const search = job;
    const range bordering = {found.bytes.begin - 1, found.bytes.end + 1};
    if (found.form != TARGET_IDLE)
        return first_overlap(&search->lost, bordering) == NULL || nominate(search, found);
    const range *const held = first_overlap(&search->record->idly_held, bordering);
    return nominate(search,
                    held != NULL ? (field_target){*held, TARGET_ELEMENTS, found.field} : found);
}

/* A fresh block that only unlinked objects lead to comes back with them, and is dropped at once. */
static bool consider_fresh_target(void *job, field_target found)
{
    drop_search *const search = job;
    const new_block *const block = block_around(&search->record->placed.reserve, found.bytes.begin);
    return block == NULL || block->host != 0 || nominate(search, found);
}

/* The same for those that no walk meets, as behind the cut-off end of a table. */
static bool consider_wanted_blocks(drop_search *search)
{
    const reserve_state *const reserve = &search->record->placed.reserve;
    for (size_t i = 0; i < reserve->n_blocks; i++)
        if (is_wanted(reserve, &reserve->blocks[i]) &&
            !nominate(search, (field_target){range_of_block(&reserve->blocks[i]), TARGET_ELEMENTS,
                                             .field = ""}))
            return false;
    return true;
}

/* By address. At one address an object precedes its members, and a named field an unnamed one. */
static int compare_targets(const void *left, const void *right)
{
    const field_target *const a = left, *const b = right;
    if (a->bytes.begin != b->bytes.begin)
        return compare_numbers(a->bytes.begin, b->bytes.begin);
    return a->form != b->form ? compare_numbers(a->form, b->form) : strcmp(b->field, a->field);
}

static bool continues_block(const field_target *block, const field_target *next)
{
    return next->bytes.begin < block->bytes.end ||
           (next->form == TARGET_MEMBER && next->bytes.begin == block->bytes.end);
}

/* Joins the targets into blocks, and leaves those that are dropped. */
static bool keep_dropped(drop_search *search)
{
    dropped_blocks *const found = search->found;
    field_target *const targets = found->blocks.items;
    const size_t count = found->blocks.count;
    if (count > 0)
        qsort(targets, count, sizeof *targets, compare_targets);
    found->blocks.count = 0;
    for (size_t next = 0; next < count;) {
        field_target block = targets[next++];
        for (; next < count && continues_block(&block, &targets[next]); next++)
            block.bytes.end = larger(block.bytes.end, targets[next].bytes.end);
        if (block.form == TARGET_MEMBER || first_overlap(&search->kept, block.bytes) != NULL)
            continue;
        if (first_overlap(&search->idle, (range){block.bytes.begin, block.bytes.end + 1}) == NULL)
            targets[found->blocks.count++] = block;
        else if (!is_reserve_address(block.bytes.begin) &&
                 !APPEND_TO(found->idly_held, block.bytes))
            return false;
    }
    return true;
}

bool cudagen_find_dropped(image_transfer *self, const shape_change *change, dropped_blocks *found)
{
    if (self->options->on_unlinked == NULL)
        return true;
    begin_phase(self->link, "find unlinked");
    context *const call = &self->link->call;
    drop_search search = {self->record, .found = found};
    const bool is_done =
        list_held_runs(&search.kept, call, change->linked, NULL) &&
        list_held_runs(&search.lost, call, change->before, change->linked) &&
        list_idle_targets(&search.idle, call, change) &&
        cudagen_visit_targets(call, walk_of_host(self->record), consider_host_target, &search) &&
        (change->future.seeds == NULL ||
         cudagen_visit_targets(call, change->future, consider_fresh_target, &search)) &&
        consider_wanted_blocks(&search) && keep_dropped(&search);
    free(search.kept.items);
    free(search.lost.items);
    free(search.idle.items);
    return is_done || cudagen_fail_for_memory(&call->failure);
}

void cudagen_report_dropped(image_transfer *self, dropped_blocks *found)
{
    image_copy *const record = self->record;
    if (!has_failed(&self->link->call.failure)) {
        const range_list earlier = record->idly_held;
        record->idly_held = found->idly_held;
        found->idly_held = earlier;
        for (size_t i = 0; i < found->blocks.count; i++) {
            const field_target *const each = &found->blocks.items[i];
            self->options->on_unlinked(
                self->options->on_unlinked_context,
                (void *)cudagen_real_address(&record->placed.reserve, each->bytes.begin),
                each->bytes.end - each->bytes.begin, each->field);
        }
    }
    free(found->blocks.items);
    free(found->idly_held.items);
}
