/* The table that makes equal terms one object. */
#include "symbolic/terms.h"

#include <sys/param.h>

static const term **buckets;
static size_t n_buckets, n_terms;

static size_t mix(size_t hash, size_t word)
{
    hash = (hash ^ word) * 0x9e3779b97f4a7c15U;
    return hash ^ hash >> 32;
}

static size_t hash_of(const term *t)
{
    const size_t words[] = {(size_t)t->number, (size_t)t->a,     (size_t)t->b,
                            (size_t)t->c,      (size_t)t->field, (size_t)t->variable};
    size_t hash = t->kind;
    for (size_t i = 0; i < LENGTH(words); i++)
        hash = mix(hash, words[i]);
    EACH (part, t->parts)
        hash = mix(mix(hash, (size_t)part.coefficient), part.factors->id);
    return hash;
}

static bool is_same(const term *x, const term *y)
{
    return x->kind == y->kind && x->number == y->number && x->a == y->a && x->b == y->b &&
           x->c == y->c && x->field == y->field && x->variable == y->variable &&
           x->parts.count == y->parts.count &&
           (x->parts.count == 0 ||
            memcmp(x->parts.items, y->parts.items, x->parts.count * sizeof(term_part)) == 0);
}

static void insert(term *t)
{
    const term **bucket = &buckets[hash_of(t) % n_buckets];
    t->next_in_bucket = *bucket;
    *bucket = t;
}

static void include(term *whole, const term *part)
{
    if (part == NULL)
        return;
    whole->depth = MAX(whole->depth, part->depth + 1);
    whole->has_named |= part->has_named;
}

const term *intern(term wanted)
{
    static LIST(term *) all;
    if (n_terms == n_buckets) {
        n_buckets = 4 * n_buckets + 1021;
        buckets = arena_allocate(&heap, n_buckets * sizeof *buckets);
        EACH (known, all)
            insert(known);
    }
    for (const term *t = buckets[hash_of(&wanted) % n_buckets]; t != NULL; t = t->next_in_bucket)
        if (is_same(t, &wanted))
            return t;

    wanted.depth = 0;
    wanted.has_named = wanted.kind == TERM_NAMED;
    include(&wanted, wanted.a);
    include(&wanted, wanted.b);
    include(&wanted, wanted.c);
    EACH (part, wanted.parts)
        include(&wanted, part.factors);
    if (wanted.depth > MAX_TERM_DEPTH)
        return unknown("a value too involved to follow");

    term *made = arena_copy(&heap, &wanted, sizeof wanted);
    if (made->parts.count > 0)
        made->parts.items =
            arena_copy(&heap, wanted.parts.items, wanted.parts.count * sizeof(term_part));
    made->id = ++n_terms;
    made->cache = MAKE(term_cache, 0);
    insert(made);
    ADD(all, made);
    return made;
}

int64_t new_serial(void)
{
    static int64_t latest;
    return ++latest;
}

const term *unknown(const char *name)
{
    return TERM(TERM_UNKNOWN, new_serial(), .name = name);
}
