/*
 * A set of address ranges, in a search tree under a lock. A walk remembers in it which ranges it
 * has dealt with, so that a large shared extent is handled once.
 */
#ifndef CUDAGEN_BASE_INTERVALS_H
#define CUDAGEN_BASE_INTERVALS_H

#include "base/arena.h"
#include "base/bits.h"

#include <pthread.h>

/* Ranges under different keys are independent, even where they overlap. */
typedef struct interval_key {
    const void *owner;
    /* The address modulo the element's size. */
    size_t phase;
    const void *arguments;
    size_t arguments_size;
} interval_key;

typedef struct interval_set {
    pthread_mutex_t lock;
    void *tree;
    arena memory;
} interval_set;

#define EMPTY_INTERVAL_SET ((interval_set){.lock = PTHREAD_MUTEX_INITIALIZER})

/*
 * Adds `added`, and passes each part of it that is new to `on_new`, which may be NULL. Ranges that
 * overlap are merged. False if memory runs out or `on_new` fails.
 */
bool cudagen_add_interval(interval_set *set, interval_key key, range added,
                          bool (*on_new)(void *job, range part), void *job);

/* The lowest range that overlaps `wanted`, or an empty one. */
range cudagen_find_interval(interval_set *set, interval_key key, range wanted);

void cudagen_release_intervals(interval_set *set);

#endif
