/*
 * One thread's part in a walk. Walkers call follow.c and walk.c, which check each reference;
 * reach.h notes its bits; settle.c writes them and queues what is new; mark.c runs the queues and
 * shares them out.
 */
#ifndef CUDAGEN_MARK_MARKER_H
#define CUDAGEN_MARK_MARKER_H

#include "base/intervals.h"
#include "image/simd.h"
#include "mark/mark.h"

#include <setjmp.h>

/* Adjacent objects of one kind. */
typedef struct task {
    object_kind *kind;
    const void *arguments;
    uintptr_t host;
    size_t bytes;
    /* What to add to a host address to read it: 0, except in an image. */
    uintptr_t shift;
} task;

typedef struct task_stack {
    task *tasks;
    size_t count, capacity;
} task_stack;

bool cudagen_grow_stack(task_stack *stack);

static inline bool push_task(task_stack *stack, task pushed)
{
    if (stack->count == stack->capacity && !cudagen_grow_stack(stack))
        return false;
    stack->tasks[stack->count++] = pushed;
    return true;
}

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

/* Elements that a walker has found, of which there is at least one. */
typedef struct reference {
    /* The pointer's address, or that of the inline array. */
    uintptr_t slot;
    /* 0 for @scratch. */
    uintptr_t host;
    size_t count;
    const cudagen_type *element;
    const void *arguments;
    /* From cudagen_embed. */
    bool is_member;
} reference;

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
    /* First, so that a walker's cudagen_walk is its marker. */
    cudagen_walk walk;
    marking *shared;
    const simd_steps *simd;
    /* If this is set, the host's references go to it, and nothing is marked or queued. */
    void (*listener)(struct marker *self, const reference *heard);
    /* The direction mask to the objects being walked, and the objects themselves if they are a
     * table. */
    direction_mask directions;
    const task *table;
    /* Their task's. */
    uintptr_t shift;
    bool alone, stays_inline, mostly_revisits, has_open_words;
    /* Extents from this size on go through cudagen_inspect_extent. */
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
    /* The request's, and the first and last of the objects found to be missing from them. */
    const mark_set *linked;
    object_list *unlinked, *last_unlinked;
    const void *last_arguments;
    size_t last_arguments_size;

    size_t n_marks, n_visits;
    pending_bits marks[PENDING_BATCH];
    pending_visit visits[PENDING_BATCH];

    follow_cache follow_caches[FOLLOW_CACHES];
    cached_kind kinds[CACHED_KINDS];
    cached_bitmap bitmaps[CACHED_BITMAPS];
    task extents[CACHED_EXTENTS];
    uintptr_t readable_regions[CACHED_BITMAPS];
    jmp_buf escape;
} marker;

static inline marker *marker_of(cudagen_walk *walk)
{
    return (marker *)walk;
}

static inline bool is_possible_address(uintptr_t address)
{
#ifdef __aarch64__
    /* The top byte is a tag that the processor ignores. */
    address = address << 8 >> 8;
#endif
    return address >= 4096 && address < UINT64_C(1) << 56;
}

/* Ends the walk with an error about the current field. */
_Noreturn void cudagen_refuse(cudagen_walk *walk, const char *format, ...)
    __attribute__((format(printf, 2, 3)));

_Noreturn void cudagen_abandon_for_memory(marker *self);

/* Ends the walk if `allocated` is false. */
static inline void cudagen_need_memory(marker *self, bool allocated)
{
    if (UNLIKELY(!allocated))
        cudagen_abandon_for_memory(self);
}

/* follow.c */

/* Makes the follow caches' bits pending. */
void cudagen_close_follow_caches(marker *self);

/* assume.c */

/* Told of the table being walked, each pointer of which leads to one of the `targets`. */
void cudagen_weigh_table(marker *self, object_kind *targets, bool all_in_largest_array);

/* walk.c: cudagen_follow and cudagen_follow_until, for every case. */

void cudagen_follow_in_general(marker *self, const void *slot, int64_t first, int64_t count,
                               const cudagen_type *element, const void *arguments);
void cudagen_follow_until_in_general(marker *self, const void *slot, const cudagen_terminator *end,
                                     const void *end_arguments, const cudagen_type *element,
                                     const void *arguments);

/* unlinked.c */

/* Lists those of the objects that the `linked` marks no longer bring back. */
void cudagen_note_unlinked(marker *self, const task *objects);

/* reach.c */

extern const cudagen_type cudagen_bytes;

size_t cudagen_inspected_from(const field_search *search);
object_kind *cudagen_look_up_kind(marker *self, cached_kind *entry, const cudagen_type *type,
                                  direction_mask directions, flag_set flags, uintptr_t address);

/* For a variant that mixes arguments, the marker's `last_arguments` are then a lasting copy. */
object_kind *cudagen_choose_variant(marker *self, object_kind *base, const void *arguments);

/* Runs the checks that need a whole extent. Returns true if it has dealt with the extent too. */
bool cudagen_inspect_extent(marker *self, const task *objects);

void cudagen_check_mapped(marker *self, const task *objects);
void cudagen_check_not_poisoned(marker *self, const task *objects);

/* Both checks, for bytes that must be read before their extent is known. */
void cudagen_check_readable(marker *self, uintptr_t host, size_t bytes);

/* `reach`, not inline. */
void cudagen_mark_objects(marker *self, const task *objects);

/* Puts bytes in flags. With a start flag, they are pointers. */
void cudagen_mark_bytes(marker *self, uintptr_t host, size_t bytes, flag_set flags);

/* extents.c */

/* Returns false if the caller has still to mark the objects. */
bool cudagen_mark_long_extent(marker *self, const task *objects);

/* Queues those of the objects that have not been walked with these arguments. */
void cudagen_repeat_visit(marker *self, const task *objects);

/* settle.c */

/* Marks objects without queueing any. */
void cudagen_mark_piece(marker *self, const task *piece);

/* Whether the first of the objects has its bit, not counting bits that are pending. */
bool cudagen_starts_marked(marker *self, const task *objects);

/* Writes the follow cache's bits at once, and moves it to the word that holds `host`. */
void cudagen_move_follow_cache(marker *self, follow_cache *known, uintptr_t host);

/* Writes the pending bits, and queues the objects that they show to be new. */
void cudagen_flush(marker *self);
void cudagen_flush_marks(marker *self);

#endif
