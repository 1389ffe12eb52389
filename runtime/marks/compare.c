#include "marks/compare.h"

#include "base/workers.h"

enum { PAGES_TO_SEARCH = 64 };

typedef struct page_search {
    const context *call;
    const mark_set *marks;
    uintptr_t (*find)(const void *job, const marked_page *page);
    const void *job;
    atomic_uintptr_t lowest;
} page_search;

static void search_page(void *job, size_t index)
{
    page_search *const search = job;
    uintptr_t lowest = search->lowest;
    if (lowest < search->marks->pages[index])
        return;
    const marked_page page =
        cudagen_marked_page(search->call, search->marks, search->marks->pages[index]);
    const uintptr_t found = search->find(search->job, &page);
    while (found != 0 && found < lowest &&
           !atomic_compare_exchange_weak(&search->lowest, &lowest, found))
        continue;
}

uintptr_t cudagen_search_pages(const context *call, const mark_set *marks,
                               uintptr_t (*find)(const void *job, const marked_page *page),
                               const void *job)
{
    page_search search = {call, marks, find, job, UINTPTR_MAX};
    cudagen_run_for_each(call->threads, marks->n_pages, PAGES_TO_SEARCH, search_page, &search);
    return search.lowest != UINTPTR_MAX ? search.lowest : 0;
}

typedef struct other_marks {
    const context *call;
    const mark_set *marks;
    byte_flag which;
} other_marks;

static uintptr_t find_other_bits(const void *job, const marked_page *page)
{
    const other_marks *const other = job;
    const marked_page same = cudagen_marked_page(other->call, other->marks, page->address);
    return cudagen_same_marks(page, &same) ? 0 : page->address + 1;
}

static uintptr_t find_excess(const void *job, const marked_page *page)
{
    const other_marks *const other = job;
    const marked_page bound = cudagen_marked_page(other->call, other->marks, page->address);
    if (!(page->some & ~bound.all & 1u << other->which))
        return 0;
    byte_mask excess, allowed;
    cudagen_render(&excess, page, other->which);
    cudagen_render(&allowed, &bound, other->which);
    mask_remove(&excess, &allowed);
    return first_address_in(&excess, page->address);
}

uintptr_t cudagen_first_excess(const context *call, const mark_set *marks, const mark_set *bound,
                               byte_flag which)
{
    return cudagen_search_pages(call, marks, find_excess, &(other_marks){call, bound, which});
}

likeness cudagen_compare_marks(const context *call, const mark_set *a, const mark_set *b)
{
    if (a->n_pages == b->n_pages &&
        memcmp(a->pages, b->pages, a->n_pages * sizeof *a->pages) == 0 &&
        cudagen_search_pages(call, a, find_other_bits, &(other_marks){call, b, N_FLAGS}) == 0)
        return SAME_MARKS;
    /* Marks of different kinds may still give every byte the same flags. */
    for (byte_flag each = 0; each < N_FLAGS; each++)
        if (cudagen_first_excess(call, a, b, each) != 0 ||
            cudagen_first_excess(call, b, a, each) != 0)
            return OTHER_FLAGS;
    return SAME_FLAGS;
}
