#include "mark/speculation.h"

#include "marks/compare.h"
#include "mark/marker.h"

/* How many tables in a row must bear an assumption out before it is made. */
enum { TABLES_OF_EVIDENCE = 64 };

static void assume_marked(marker *self, mark_class *tables)
{
    marking *const shared = self->shared;
    if (shared->request->classes->has_strays || !(tables->pattern_planes & IN_PLANE(SEND)) ||
        atomic_exchange(&tables->is_assumed, true))
        return;
    assumption *const made = cudagen_allocate(&self->kept, sizeof *made);
    cudagen_need_memory(self, made != NULL);
    spin_acquire(&shared->lock);
    *made = (assumption){
        .tables = tables, .targets = tables->targets, .next = shared->marks->assumptions};
    shared->marks->assumptions = made;
    spin_release(&shared->lock);
}

void cudagen_weigh_table(marker *self, mark_class *targets, bool all_in_bulk)
{
    mark_class *const tables = self->table->kind;
    if (UNLIKELY(tables->targets == NULL))
        tables->targets = targets;
    if (!all_in_bulk && !(targets->is_listed && self->mostly_revisits)) {
        self->n_redundant_tables = 0;
    } else if (++self->n_redundant_tables == TABLES_OF_EVIDENCE) {
        self->n_redundant_tables = 0;
        assume_marked(self, tables);
    }
}

static const sheet unmarked_sheet = {.region = UINTPTR_MAX};

static const sheet *sheet_in(const shadow_region *region, const mark_class *kind)
{
    for (size_t i = 0; i < region->n_sheets; i++)
        if (region->sheets[i]->kind == kind)
            return region->sheets[i];
    return &unmarked_sheet;
}

bool cudagen_index_assumptions(shadow *marks)
{
    for (assumption *each = marks->assumptions; each != NULL; each = each->next) {
        const size_t count = (size_t)8 << highest_bit(marks->n_regions);
        each->region_mask = count - 1;
        each->bulk = each->targets->bulk != NULL ? *each->targets->bulk : (element_test){0};
        each->sheets = cudagen_allocate(&marks->memory, count * sizeof *each->sheets);
        if (each->sheets == NULL)
            return false;
        for (size_t i = 0; i < count; i++)
            each->sheets[i] = &unmarked_sheet;
        for (size_t i = 0; i < marks->n_regions; i++) {
            const sheet *const found = sheet_in(&marks->regions[i], each->targets);
            if (found != &unmarked_sheet)
                each->sheets[found->region & each->region_mask] = found;
        }
    }
    return true;
}

/* No branch depends on a word of the shadow, so that their cache misses overlap. */
static bool are_marked(const shadow *marks, const assumption *assumed, const uintptr_t *pointers,
                       size_t count)
{
    const unsigned grain = assumed->targets->key.grain;
    uint64_t marked = 1;
    uintptr_t address_bits = 0;
    for (size_t i = 0; i < count; i++) {
        const uintptr_t pointer = pointers[i], region = pointer >> REGION_BITS;
        const sheet *holder = assumed->sheets[region & assumed->region_mask];
        if (UNLIKELY(holder->region != region))
            holder = sheet_in(cudagen_region_at(marks, pointer), assumed->targets);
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

bool cudagen_has_strays(const shadow *marks, const marked_page *page)
{
    for (const assumption *each = marks->assumptions; each != NULL; each = each->next) {
        const uint64_t *const slots =
            sheet_in(page->region, each->tables)->pages[page_in_region(page->address)];
        uintptr_t others[PAGE_POINTERS];
        if (slots != NULL &&
            !are_marked(marks, each, others,
                        page->vector->list_others(others, page->address, slots, &each->bulk)))
            return true;
    }
    return false;
}

static uintptr_t find_strays(const void *marks, const marked_page *page)
{
    /* The lowest address of all ends the search. */
    return cudagen_has_strays(marks, page);
}

bool cudagen_confirm_assumptions(const context *call, shadow *marks)
{
    if (marks->assumptions != NULL && cudagen_search_pages(call, marks, find_strays, marks) != 0)
        return false;
    marks->assumptions = NULL;
    return true;
}
