/*
 * The state of a walk that marks: what each thread keeps, and what they share. A reference becomes
 * bits (objects.h, or follow_cache.c for the usual ones). Those wait until a batch is written, and
 * objects whose bits turn out to be new become tasks (flush.h). mark.c runs the tasks.
 */
#ifndef CUDAGEN_MARK_MARKER_H
#define CUDAGEN_MARK_MARKER_H

#include "mark/mark.h"
#include "mark/pool.h"
#include "marks/bit_steps.h"

/* Bits for the word of the mark set whose bit 0 stands for `base`. */
typedef struct pending_bits {
    uintptr_t base;
    uint64_t bits;
    object_kind *kind;
    const char *field;
} pending_bits;

/* Pending bits for objects that are to be walked if the bits turn out to be new. */
typedef struct pending_visit {
    pending_bits marked;
    const void *arguments;
    uintptr_t shift;
} pending_visit;

typedef struct scratch_note {
    scratch_block block;
    struct scratch_note *next;
} scratch_note;

/* What the threads of a walk share. */
typedef struct marking {
    context *call;
    const walk_request *request;
    mark_set *marks;
    interval_set intervals;
    struct marker **markers;
    atomic_size_t first_visits, repeat_visits;

    /* For the mark set's own members. */
    spin_lock lock;
    work_pool pool;
} marking;

enum {
    PENDING_BATCH = 128,
    FOLLOW_CACHES = 64,
    CACHED_KINDS = 128,
    CACHED_BITMAPS = 256,
    CACHED_EXTENTS = 16
};

typedef struct cached_kind {
    const cudagen_type *type;
    uint64_t use;
    object_kind *kind;
} cached_kind;

/*
 * What follow_cache.c has learnt about pointers to one type, under one direction mask and
 * attribute.
 */
typedef struct follow_cache {
    /* The type, direction mask and attribute that this entry was filled for; 0 if it is empty. */
    _Alignas(64) uintptr_t key;
    /* A pointer takes the quick path if it has 1 to `most_count` elements, and none of the
     * `bad_bits`. */
    size_t most_count;
    uintptr_t bad_bits;
    enum {
        LEADS_TO_OTHERS,
        LEADS_TO_DATA,
        LEADS_TO_LEAVES,
        LEADS_TO_OBJECTS,
        LEADS_TO_TABLES
    } role;
    unsigned grain;
    size_t element_grains;
    /* Marks collected for the mark set's word number `word`, and not yet made pending. */
    uintptr_t word;
    uint64_t bits;
    const char *field;

    object_kind *kind;
    /* A pointer must also have these arguments to take the quick path. */
    const void *arguments;
    size_t arguments_size;
    /* The address of the mark set's word `word`, which is read directly when walking nearby
     * objects. */
    uint64_t *written;
    uintptr_t last_target;
} follow_cache;

typedef struct cached_bitmap {
    uintptr_t tag;
    region_bitmap *found;
} cached_bitmap;

/* One thread's state in a walk that marks. */
typedef struct marker {
    walk_state base;
    marking *shared;
    const bit_steps *steps;
    /* The objects being walked, if they are a table of pointers. */
    const task *table;
    /* Whether no other thread has joined; whether most pointers of the last batch led to marked
     * objects; whether a follow cache may hold bits. */
    bool alone, mostly_revisits, has_open_words;
    /* Whether this walk may take objects in batches. See batches.h. */
    bool uses_batches;
    /* Queued objects are not batched until `n_walked` is here. */
    size_t unbatched_until;
    /* Extents from this size on get extra checks: long ones, or under AddressSanitizer all. */
    size_t inspected_from;
    size_t n_walked, uncounted_first_visits;
    /* How many tables in a row have led to little that was new. */
    size_t n_redundant_tables;
    /* Nearby objects are walked by recursion, but only so deep, and until `n_walked` is at the
     * limit. */
    unsigned depth;
    size_t walk_limit;
    task_stack stack;
    /* What is left of this marker's share of a large array. */
    task piece;
    /* The mark set takes over `kept`. `temporary` is released when the walk ends. */
    arena kept, temporary;
    scratch_note *scratch;
    /* The request's `on_walk`, and the first and the last of the objects that it has listed. */
    void (*on_walk)(struct marker *self, const task *objects);
    object_list *listed, *last_listed;
    const void *last_arguments;
    size_t last_arguments_size;

    size_t n_marks, n_visits;
    pending_bits marks[PENDING_BATCH];
    pending_visit visits[PENDING_BATCH];

    follow_cache follow_caches[FOLLOW_CACHES];
    cached_kind kinds[CACHED_KINDS];
    cached_bitmap bitmaps[CACHED_BITMAPS];
    task extents[CACHED_EXTENTS];
} marker;

static inline marker *marker_of(cudagen_walk *walk)
{
    return (marker *)walk;
}

#endif
