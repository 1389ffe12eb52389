#include "marks/block_index.h"

typedef struct indexed_page {
    /* A number for each granule. NULL if the whole page has one, which is then `whole`. */
    block_number *granules;
    block_number whole;
} indexed_page;

/* The regions form a hash trie. */
typedef struct indexed_region {
    uintptr_t number;
    struct indexed_region *children[4];
    indexed_page pages[REGION_PAGES];
} indexed_region;

/* The link that leads to the address's region, or that would. */
static indexed_region *const *link_to_region(const block_index *index, uintptr_t host)
{
    const uintptr_t number = host >> REGION_BITS;
    indexed_region *const *link = &index->trie;
    for (uint64_t path = scramble(number); *link != NULL && (*link)->number != number; path <<= 2)
        link = &(*link)->children[path >> 62];
    return link;
}

block_number cudagen_block_in_granule(const block_index *index, uintptr_t host)
{
    const indexed_region *const region = *link_to_region(index, host);
    if (region == NULL)
        return 0;
    const indexed_page *const page = &region->pages[page_in_region(host)];
    return page->granules != NULL ? page->granules[host % PAGE_BYTES / GRANULE] : page->whole;
}

/* NULL if memory runs out. */
static indexed_page *page_to_index(block_index *index, uintptr_t host)
{
    if (index->latest == NULL || index->latest->number != host >> REGION_BITS) {
        indexed_region **const link = (indexed_region **)(uintptr_t)link_to_region(index, host);
        if (*link == NULL && (*link = cudagen_allocate(&index->memory, sizeof **link)) == NULL)
            return NULL;
        index->latest = *link;
        index->latest->number = host >> REGION_BITS;
    }
    return &index->latest->pages[page_in_region(host)];
}

bool cudagen_index_block(block_index *index, block_number number, range host,
                         void (*displace)(void *job, block_number earlier, range host), void *job)
{
    for (uintptr_t at = host.begin, stop; at < host.end; at = stop) {
        stop = smaller(host.end, page_of(at) + PAGE_BYTES);
        indexed_page *const page = page_to_index(index, at);
        if (page == NULL)
            return false;
        if (page->granules == NULL) {
            if (page->whole != 0)
                displace(job, page->whole, host);
            page->whole = stop - at == PAGE_BYTES ? number : 0;
            if (page->whole != 0)
                continue;
            page->granules =
                cudagen_allocate(&index->memory, PAGE_BYTES / GRANULE * sizeof *page->granules);
            if (page->granules == NULL)
                return false;
        }
        for (; at < stop; at += GRANULE) {
            block_number *const entry = &page->granules[at % PAGE_BYTES / GRANULE];
            if (UNLIKELY(*entry != 0))
                displace(job, *entry, host);
            *entry = number;
        }
    }
    return true;
}
