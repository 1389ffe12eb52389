/*
 * A digest walk keeps no record of where it has been. So it must follow only links that reach each
 * object once, and leave out the likes of `parent` and `previous`. A short walk over a sample finds
 * out which those are.
 */
#ifndef CUDAGEN_DIGEST_PLAN_H
#define CUDAGEN_DIGEST_PLAN_H

#include "mark/mark.h"

typedef struct digested_copy {
    roots start;
    kind_table *kinds;
    const layout *placed;
} digested_copy;

/* The pointers of one field that lead to one type. Those in a table count as its field's. */
typedef struct link_name {
    const char *field;
    const cudagen_type *element;
} link_name;

enum { MOST_LINKS = 64 };

typedef struct link_set {
    size_t count;
    link_name names[MOST_LINKS];
} link_set;

typedef struct digest_plan {
    /*
     * A quick plan also leaves out the walk of dead ends: links whose targets in the sample led on
     * to nothing that needs a digest. A thorough plan is made if the quick one fails.
     */
    enum { NO_PLAN, QUICK_PLAN, THOROUGH_PLAN } effort;
    link_set dropped, dead_ends;
} digest_plan;

/* Makes the plan of the next effort. Bad data, or a lack of memory, goes to `first`. */
void cudagen_plan_digest(digest_plan *plan, const digested_copy *copy, failure *first);

static inline bool is_same_link(link_name a, link_name b)
{
    return a.field == b.field && a.element == b.element;
}

static inline bool has_link(const link_set *set, link_name link)
{
    for (size_t i = 0; i < set->count; i++)
        if (is_same_link(set->names[i], link))
            return true;
    return false;
}

#endif
