#include "base/intervals.h"

#include <search.h>

typedef struct interval {
    interval_key key;
    range covered;
} interval;

/* The tree's intervals are disjoint, so "overlaps" can stand for "equals". */
static int compare_intervals(const void *left, const void *right)
{
    const interval *const a = left, *const b = right;
    int order = compare_numbers((uintptr_t)a->key.owner, (uintptr_t)b->key.owner);
    if (order == 0)
        order = compare_numbers(a->key.phase, b->key.phase);
    if (order == 0 && a->key.arguments_size > 0)
        order = memcmp(a->key.arguments, b->key.arguments, a->key.arguments_size);
    if (order == 0)
        order = (a->covered.begin >= b->covered.end) - (a->covered.end <= b->covered.begin);
    return order;
}

static const interval *lowest_overlap(interval_set *set, interval wanted)
{
    const interval *lowest = NULL;
    while (wanted.covered.begin < wanted.covered.end) {
        interval *const *const found = tfind(&wanted, &set->tree, compare_intervals);
        if (found == NULL)
            break;
        lowest = *found;
        wanted.covered.end = lowest->covered.begin;
    }
    return lowest;
}

static bool insert_interval(interval_set *set, interval merged)
{
    interval *const kept = cudagen_allocate(&set->memory, sizeof *kept + merged.key.arguments_size);
    if (kept == NULL)
        return false;
    *kept = merged;
    if (merged.key.arguments_size > 0)
        kept->key.arguments = memcpy(kept + 1, merged.key.arguments, merged.key.arguments_size);
    return tsearch(kept, &set->tree, compare_intervals) != NULL;
}

static bool merge_interval(interval_set *set, interval_key key, range added,
                           bool (*on_new)(void *job, range part), void *job)
{
    range merged = added, rest = added;
    while (rest.begin < rest.end) {
        const interval *const known = lowest_overlap(set, (interval){key, rest});
        const range old = known != NULL ? known->covered : (range){rest.end, rest.end};
        if (old.begin <= added.begin && old.end >= added.end)
            return true;
        if (old.begin > rest.begin && on_new != NULL &&
            !on_new(job, (range){rest.begin, old.begin}))
            return false;
        if (known != NULL)
            tdelete(known, &set->tree, compare_intervals);
        merged = (range){smaller(merged.begin, old.begin), larger(merged.end, old.end)};
        rest.begin = old.end;
    }
    return insert_interval(set, (interval){key, merged});
}

bool cudagen_add_interval(interval_set *set, interval_key key, range added,
                          bool (*on_new)(void *job, range part), void *job)
{
    pthread_mutex_lock(&set->lock);
    const bool done = merge_interval(set, key, added, on_new, job);
    pthread_mutex_unlock(&set->lock);
    return done;
}

range cudagen_find_interval(interval_set *set, interval_key key, range wanted)
{
    pthread_mutex_lock(&set->lock);
    const interval *const known = lowest_overlap(set, (interval){key, wanted});
    const range found = known != NULL ? known->covered : (range){0, 0};
    pthread_mutex_unlock(&set->lock);
    return found;
}

static void leave_to_arena(void *node)
{
    (void)node;
}

void cudagen_release_intervals(interval_set *set)
{
    tdestroy(set->tree, leave_to_arena);
    cudagen_release_arena(&set->memory);
}
