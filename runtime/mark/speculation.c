#include "mark/speculation.h"

#include "mark/marker.h"
#include "marks/compare.h"

/* A walk speculates once this many tables in a row have led to little that was new. */
enum { TABLES_OF_EVIDENCE = 64 };

static void speculate_on(marker *self, object_kind *tables)
{
    marking *const shared = self->shared;
    if (shared->request->kinds->has_missed || !(tables->pattern_flags & FLAG(SEND)) ||
        atomic_exchange(&tables->is_speculated, true))
        return;
    speculation *const made = cudagen_allocate(&self->kept, sizeof *made);
    cudagen_need_memory(&self->base, made != NULL);
    spin_acquire(&shared->lock);
    *made = (speculation){
        .tables = tables, .targets = tables->targets, .next = shared->marks->speculations};
    shared->marks->speculations = made;
    spin_release(&shared->lock);
}

void cudagen_weigh_table(marker *self, object_kind *targets, bool all_in_largest_array)
{
    object_kind *const tables = self->table->kind;
    if (UNLIKELY(tables->targets == NULL))
        tables->targets = targets;
    if (!all_in_largest_array && !(targets->is_listed && self->mostly_revisits)) {
        self->n_redundant_tables = 0;
    } else if (++self->n_redundant_tables == TABLES_OF_EVIDENCE) {
        self->n_redundant_tables = 0;
        speculate_on(self, tables);
    }
}

static const region_bitmap unmarked_bitmap = {.region = UINTPTR_MAX};

static const region_bitmap *bitmap_in(const marked_region *region, const object_kind *kind)
{
    for (size_t i = 0; i < region->n_bitmaps; i++)
        if (region->bitmaps[i]->kind == kind)
            return region->bitmaps[i];
    return &unmarked_bitmap;
}

bool cudagen_index_speculations(mark_set *marks)
{
    for (speculation *each = marks->speculations; each != NULL; each = each->next) {
        const size_t count = (size_t)8 << highest_bit(marks->n_regions);
        each->region_mask = count - 1;
        each->largest_array = each->targets->largest_array != NULL ? *each->targets->largest_array
                                                                   : (element_test){0};
        each->bitmaps = cudagen_allocate(&marks->memory, count * sizeof *each->bitmaps);
        if (each->bitmaps == NULL)
            return false;
        for (size_t i = 0; i < count; i++)
            each->bitmaps[i] = &unmarked_bitmap;
        for (size_t i = 0; i < marks->n_regions; i++) {
            const region_bitmap *const found = bitmap_in(&marks->regions[i], each->targets);
            if (found != &unmarked_bitmap)
                each->bitmaps[found->region & each->region_mask] = found;
        }
    }
    return true;
}

/*
 * Whether all the pointers lead to marked targets. No branch depends on a word of the mark set, so
 * that their cache misses overlap.
 */
static bool are_marked(const mark_set *marks, const speculation *claimed, const uintptr_t *pointers,
                       size_t count)
{
    const unsigned grain = claimed->targets->key.grain;
    uint64_t marked = 1;
    uintptr_t address_bits = 0;
    for (size_t i = 0; i < count; i++) {
        const uintptr_t pointer = pointers[i], region = pointer >> REGION_BITS;
        const region_bitmap *holder = claimed->bitmaps[region & claimed->region_mask];
        if (UNLIKELY(holder->region != region))
            holder = bitmap_in(cudagen_region_at(marks, pointer), claimed->targets);
        const uint64_t *const starts =
            atomic_load_explicit(&holder->pages[page_in_region(pointer)], memory_order_relaxed);
        if (UNLIKELY(starts == NULL))
            return false;
        const size_t bit = pointer % PAGE_BYTES >> grain;
        marked &= starts[bit / 64] >> bit % 64;
        address_bits |= pointer;
    }
    return marked != 0 && address_bits % (1u << grain) == 0;
}

static bool page_misses(const mark_set *marks, const marked_page *page)
{
    for (const speculation *each = marks->speculations; each != NULL; each = each->next) {
        const uint64_t *const slots =
            bitmap_in(page->region, each->tables)->pages[page_in_region(page->address)];
        uintptr_t others[PAGE_POINTERS];
        if (slots != NULL && !are_marked(marks, each, others,
                                         page->steps->list_others(others, page->address, slots,
                                                                  &each->largest_array)))
            return true;
    }
    return false;
}

bool cudagen_confirm_page(failure *first, const mark_set *marks, const marked_page *page)
{
    return !page_misses(marks, page) || cudagen_miss(first);
}

static uintptr_t find_misses(const void *marks, const marked_page *page)
{
    /* A miss counts as address 1, which is below every page and so ends the search. */
    return page_misses(marks, page);
}

bool cudagen_confirm_speculations(const context *call, mark_set *marks)
{
    if (marks->speculations != NULL && cudagen_search_pages(call, marks, find_misses, marks) != 0)
        return false;
    marks->speculations = NULL;
    return true;
}
