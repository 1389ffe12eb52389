/*
 * The state of a walk that marks: what each thread keeps, and what they share. A reference becomes
 * bits (objects.h, or follow_cache.c for the usual ones). Those wait until a batch is written, and
 * objects whose bits turn out to be new become tasks (flush.h). mark.c runs the tasks.
 */
#ifndef CUDAGEN_MARK_MARKER_H
#define CUDAGEN_MARK_MARKER_H

#include "mark/mark.h"
#include "mark/tasks.h"
#include "marks/bit_steps.h"

/* Bits for the word of the mark set whose bit 0 stands for `base`. */
typedef struct pending_bits {
    uintptr_t base;
    uint64_t bits;
    object_kind *kind;
    const char *field;
} pending_bits;

/* The same, for objects that are to be walked if their bits are new. */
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

    spin_lock lock;
    /* Under the lock: tasks given up for others, and large arrays that are not marked yet. */
    task_stack offered, arrays;
    unsigned busy;
    _Alignas(64) atomic_bool has_work, finished;
    atomic_uint hungry;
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

/* What follow.c knows about references to a type, under one direction mask and attribute. */
typedef struct follow_cache {
    /* Those three, or 0. */
    _Alignas(64) uintptr_t key;
    /* The plain case has from 1 to this many elements, at an address without these bits. */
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
    /* Bits that are not pending yet, for the mark set's word number `word`. */
    uintptr_t word;
    uint64_t bits;
    const char *field;

    object_kind *kind;
    /* The plain case has these arguments, too. */
    const void *arguments;
    size_t arguments_size;
    /* While what is near is walked at once: the mark set's word itself. */
    uint64_t *written;
    uintptr_t last_target;
} follow_cache;

typedef struct cached_bitmap {
    uintptr_t tag;
    region_bitmap *found;
} cached_bitmap;

typedef struct marker {
    walk_state base;
    marking *shared;
    const bit_steps *steps;
    /* The objects being walked, if they are a table of pointers. */
    const task *table;
    bool alone, mostly_revisits, has_open_words;
    /* Extents from this size on get a closer look: all do under AddressSanitizer. */
    size_t inspected_from;
    size_t n_walked, uncounted_first_visits;
    /* How many tables in a row have led to little that was new. */
    size_t n_redundant_tables;
    /* Walkers call others, but only so deep, and until `n_walked` reaches the limit. */
    unsigned depth;
    size_t walk_limit;
    task_stack stack;
    /* What is left of this marker's part of a large array. */
    task piece;
    /* For the mark set, and for the length of the walk. */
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
