/* The state of a digest walk (host.h): what the threads share, and what each keeps. */
#ifndef CUDAGEN_DIGEST_DIGESTER_H
#define CUDAGEN_DIGEST_DIGESTER_H

#include "digest/copy_walk.h"
#include "digest/host.h"
#include "mark/pool.h"

typedef struct digest_walk {
    /* The walk's own. A failure here only means that the digests differ. */
    context call;
    const host_digest *known;
    const digested_copy *copy;
    interval_set intervals;
    work_pool pool;
    /* What the threads leave, under the pool's lock. */
    alignas(64) arena memory;
    _Atomic uint64_t sum;
    atomic_size_t bytes_met;
} digest_walk;

/* What the plan says about a link. */
typedef struct cached_link {
    link_name name;
    /* NULL if the link is not followed. */
    object_kind *kind;
    bool is_dead_end;
    /* The latest targets' kind and arguments, which the next ones probably have too. */
    object_kind *variant;
    const void *arguments;
    uintptr_t last_target;
} cached_link;

enum { CACHED_LINK_BITS = 7 };

/*
 * A task without a kind is a string. No address needs a shift here, so a task's `shift` holds the
 * name of the field that led to it, or 0 for a dead end.
 */
typedef struct digester {
    copy_walk walk;
    digest_walk *shared;
    digest_key key;
    uint64_t sum;
    size_t text_bytes, bytes_met;
    task_stack stack;
    task piece;
    cached_link links[1 << CACHED_LINK_BITS];
} digester;

/* The first takes short cuts. The second checks every extent, for AddressSanitizer. */
extern const visitor cudagen_digest_visitor, cudagen_checked_digest_visitor;

/* Adds the terms of the tasks' objects, and queues what those lead to. Overwrites the tasks. */
void cudagen_digest_tasks(digester *self, task *tasks, size_t count);

#endif
