#include "marks/mark_set.h"

#include <stdlib.h>

#define TIMES_4(word) word, word, word, word
uint64_t cudagen_full_page[PAGE_WORDS] = {TIMES_4(TIMES_4(TIMES_4(TIMES_4(UINT64_MAX))))};
_Static_assert(PAGE_WORDS == 4 * 4 * 4 * 4, "cudagen_full_page must be full");

mark_set *cudagen_new_mark_set(void)
{
    arena memory = LASTING_ARENA;
    mark_set *const marks = cudagen_allocate(&memory, sizeof *marks);
    if (marks != NULL)
        marks->memory = memory;
    return marks;
}

void cudagen_free_mark_set(mark_set *marks)
{
    if (marks == NULL)
        return;
    arena memory = marks->memory;
    cudagen_release_arena(&memory);
}

region_bitmap *cudagen_bitmap_for(mark_set *marks, arena *memory, const object_kind *kind,
                                  uintptr_t region)
{
    _Atomic(region_bitmap *) *link = &marks->trie;
    region_bitmap *mine = NULL;
    for (uint64_t path = scramble(region ^ kind->id << 42);; path <<= 2) {
        region_bitmap *found = *link;
        if (found == NULL) {
            if (mine == NULL && (mine = cudagen_allocate(memory, sizeof *mine)) == NULL)
                return NULL;
            mine->region = region;
            mine->kind = kind;
            if (atomic_compare_exchange_strong(link, &found, mine)) {
                marks->n_bitmaps++;
                found = mine;
            }
        }
        if (found->region == region && found->kind == kind)
            return found;
        link = &found->children[path >> 62];
    }
}

uint64_t *cudagen_add_page(_Atomic(uint64_t *) *link, arena *memory, const object_kind *kind)
{
    uint64_t *const mine = cudagen_allocate(memory, words_in_page(kind) * sizeof *mine);
    uint64_t *other = NULL;
    if (mine == NULL || atomic_compare_exchange_strong(link, &other, mine))
        return mine;
    return other;
}

static region_bitmap **list_bitmaps(region_bitmap *trie, region_bitmap **list)
{
    if (trie == NULL)
        return list;
    *list++ = trie;
    for (size_t i = 0; i < 4; i++)
        list = list_bitmaps(trie->children[i], list);
    return list;
}

static int compare_bitmaps(const void *left, const void *right)
{
    const region_bitmap *const a = *(region_bitmap *const *)left, *const b = *(
                                                                      region_bitmap *const *)right;
    return a->region != b->region ? compare_numbers(a->region, b->region)
                                  : compare_numbers(a->kind->id, b->kind->id);
}

/*
 * Objects in a region's last page may cross into the next region. So that one gets a bitmap of
 * their kind, which points back to theirs. New bitmaps are appended to `bitmaps`.
 */
static bool link_neighbours(mark_set *marks, region_bitmap **bitmaps)
{
    const size_t marked = marks->n_bitmaps;
    for (size_t i = 0; i < marked; i++) {
        if (bitmaps[i]->pages[REGION_PAGES - 1] == NULL)
            continue;
        const size_t known = marks->n_bitmaps;
        region_bitmap *const next =
            cudagen_bitmap_for(marks, &marks->memory, bitmaps[i]->kind, bitmaps[i]->region + 1);
        if (next == NULL)
            return false;
        next->before = bitmaps[i];
        if (marks->n_bitmaps > known)
            bitmaps[known] = next;
    }
    return true;
}

typedef struct page_set {
    uint64_t words[REGION_PAGES / 64];
} page_set;

static page_set pages_in_use(const marked_region *region)
{
    page_set used = {{0}};
    for (size_t i = 0; i < region->n_bitmaps; i++) {
        const region_bitmap *const each = region->bitmaps[i];
        uint64_t carry = each->before != NULL;
        for (size_t word = 0; word < REGION_PAGES / 64; word++) {
            uint64_t marked = 0;
            for (size_t bit = 0; bit < 64; bit++)
                marked |= (uint64_t)(each->pages[word * 64 + bit] != NULL) << bit;
            used.words[word] |= marked | marked << 1 | carry;
            carry = marked >> 63;
        }
    }
    return used;
}

static bool list_pages(mark_set *marks)
{
    page_set *const used = cudagen_allocate(&marks->memory, marks->n_regions * sizeof *used);
    if (used == NULL)
        return false;
    for (size_t i = 0; i < marks->n_regions; i++) {
        used[i] = pages_in_use(&marks->regions[i]);
        marks->n_pages += count_bits_in(used[i].words, REGION_PAGES / 64);
    }
    uintptr_t *page = cudagen_allocate(&marks->memory, marks->n_pages * sizeof *page);
    if (page == NULL)
        return false;
    marks->pages = page;
    for (size_t i = 0; i < marks->n_regions; i++)
        for (size_t word = 0; word < REGION_PAGES / 64; word++)
            for (uint64_t rest = used[i].words[word]; rest != 0; rest &= rest - 1)
                *page++ = (marks->regions[i].number << REGION_BITS) +
                          (word * 64 + lowest_bit(rest)) * PAGE_BYTES;
    return true;
}

bool cudagen_seal_mark_set(mark_set *marks)
{
    const size_t most = 2 * marks->n_bitmaps;
    region_bitmap **const bitmaps = cudagen_allocate(&marks->memory, most * sizeof *bitmaps);
    marked_region *const regions = cudagen_allocate(&marks->memory, most * sizeof *regions);
    if (bitmaps == NULL || regions == NULL)
        return false;
    list_bitmaps(marks->trie, bitmaps);
    if (!link_neighbours(marks, bitmaps))
        return false;
    qsort(bitmaps, marks->n_bitmaps, sizeof *bitmaps, compare_bitmaps);

    for (size_t i = 0; i < marks->n_bitmaps; i++) {
        if (i == 0 || bitmaps[i]->region != bitmaps[i - 1]->region)
            regions[marks->n_regions++] =
                (marked_region){bitmaps[i]->region, (const region_bitmap *const *)&bitmaps[i], 0};
        regions[marks->n_regions - 1].n_bitmaps++;
    }
    marks->regions = regions;
    return list_pages(marks);
}
