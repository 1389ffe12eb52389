/*
 * One thread's part in a walk. Walkers call walk.c, which checks each reference; reach.c marks it
 * and queues what is new; mark.c runs the queues and shares them between threads.
 */
#ifndef CUDAGEN_MARKER_H
#define CUDAGEN_MARKER_H

#include "intervals.h"
#include "mark.h"
#include "vector.h"

#include <setjmp.h>

/* Adjacent objects of one class. */
typedef struct task {
    mark_class *kind;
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

/* Bits for one word of the shadow. They wait in a batch while that word is prefetched. */
typedef struct pending_bits {
    uint64_t *word;
    uint64_t bits;
    /* `host` is the address of the word's bit 0. `kind` is NULL if nothing is to be visited. */
    mark_class *kind;
    const void *arguments;
    uintptr_t host, shift;
} pending_bits;

typedef struct scratch_note {
    scratch_block block;
    struct scratch_note *next;
} scratch_note;

/* What the threads of a walk share. */
typedef struct marking {
    context *call;
    const walk_request *request;
    shadow *marks;
    interval_set intervals;
    struct marker **markers;
    atomic_size_t first_visits, repeat_visits;

    _Alignas(64) spin_lock lock;
    /* Under the lock: tasks given up for others, and large arrays that are not marked yet. */
    task_stack offered, arrays;
    unsigned busy;
    _Alignas(64) atomic_bool has_work, finished;
    atomic_uint hungry;
} marking;

enum { PENDING_BATCH = 64, CACHED_CLASSES = 64, CACHED_SHEETS = 256, CACHED_EXTENTS = 16 };

typedef struct cached_class {
    const cudagen_type *type;
    uint64_t use;
    mark_class *kind;
} cached_class;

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

typedef struct marker {
    /* First, so that a walker's cudagen_walk is its marker. */
    cudagen_walk walk;
    marking *shared;
    const tripwire *wire;
    /* If this is set, the host's references go to it, and nothing is marked or queued. */
    void (*listener)(struct marker *self, const reference *heard);
    /* The route to the objects being walked. */
    route way;
    bool alone, met_cursor;
    size_t n_pending, visits, uncounted_first_visits;
    task_stack stack;
    /* For the shadow, and for the length of the walk. */
    arena kept, temporary;
    scratch_note *scratch;
    const void *last_arguments;
    size_t last_arguments_size;
    uintptr_t readable_regions[CACHED_SHEETS];
    const bulk *tested_bulk;
    element_test bulk_test;
    cached_class classes[CACHED_CLASSES];
    sheet *sheets[CACHED_SHEETS];
    task extents[CACHED_EXTENTS];
    pending_bits pending[PENDING_BATCH];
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

/* Ends the walk if `allocated` is false. */
void cudagen_need_memory(marker *self, bool allocated);

/* For marks that have no type of their own. */
extern const cudagen_type cudagen_bytes, cudagen_words;

mark_class *cudagen_look_up_class(marker *self, cached_class *entry, const cudagen_type *type,
                                  route way, plane_set planes, uintptr_t address);

static ALWAYS_INLINE uint64_t use_of_class(route way, plane_set planes, uintptr_t address)
{
    return (uint64_t)planes << 5 | way << 3 | address % POINTER_BYTES;
}

/* As cudagen_class_of. */
static ALWAYS_INLINE mark_class *class_for(marker *self, const cudagen_type *type, route way,
                                           plane_set planes, uintptr_t address)
{
    const uint64_t use = use_of_class(way, planes, address);
    cached_class *const entry = &self->classes[scramble((uintptr_t)type + (use << 8)) >> 58];
    if (LIKELY(entry->type == type && entry->use == use))
        return entry->kind;
    return cudagen_look_up_class(self, entry, type, way, planes, address);
}

/* Gives `objects` the class and the lasting arguments that stand for `arguments`. */
void cudagen_bind_arguments(marker *self, task *objects, const void *arguments);

/* Marks the objects, and sees to it that those which are new get walked. */
void cudagen_reach(marker *self, const task *objects);

/* The same for single host objects of one aligned class, whose pointers start at `slots`. Stops at
 * a pointer that needs a closer look, and returns its index or `count`. */
size_t cudagen_reach_each(marker *self, const task *model, uintptr_t slots, size_t count);

/* Puts bytes in planes. With a start plane, they are pointers. */
void cudagen_reach_bytes(marker *self, uintptr_t host, size_t bytes, plane_set planes);

/* The checks that marking makes, for bytes that must be read before their extent is known. */
void cudagen_check_readable(marker *self, uintptr_t host, size_t bytes);

/* Marks a piece of a large array, which the caller then walks. */
void cudagen_mark_piece(marker *self, const task *piece);

/* Writes the pending bits, and queues the objects that they show to be new. */
void cudagen_settle(marker *self);

bool cudagen_push_task(task_stack *stack, const task *pushed);

#endif
