/*
 * Shares a walk's work among its threads. Each has its own stack of tasks, and gives half away when
 * another runs out. A large array is handed out in pieces.
 */
#ifndef CUDAGEN_MARK_POOL_H
#define CUDAGEN_MARK_POOL_H

#include "base/context.h"
#include "mark/tasks.h"

/* A thread works through its piece of an array this many objects at a time. */
enum { BITE_OBJECTS = BATCH_OBJECTS };

static ALWAYS_INLINE void prefetch_next_bite(const task *bite)
{
    for (size_t offset = 0; offset < smaller(bite->bytes, PAGE_BYTES); offset += 64)
        prefetch_ahead(bite->host + offset);
}

/* Starts with `call` set, and `busy` at 1 for the first thread. */
typedef struct work_pool {
    context *call;
    spin_lock lock;
    /* Under the lock: tasks given up for others, and what is left of the large arrays. */
    task_stack offered, arrays;
    /* How many threads have work. The walk is over when none has. */
    unsigned busy;
    _Alignas(64) atomic_bool has_work, finished;
    /* How many threads are waiting for work. */
    atomic_uint hungry;
} work_pool;

/* These two fail the call if memory runs out. */
void cudagen_add_array(work_pool *pool, task array);
void cudagen_share_tasks(work_pool *pool, task_stack *stack);

static inline void share_if_wanted(work_pool *pool, task_stack *stack)
{
    if (stack->count > 1 && pool->hungry > 0 && !pool->has_work)
        cudagen_share_tasks(pool, stack);
}

/*
 * Both put work in `stack` or `piece`, and return false once the walk is over. The first is for a
 * thread that has just run out, and the second for one that joins.
 */
bool cudagen_find_more_work(work_pool *pool, task_stack *stack, task *piece, bool alone);
bool cudagen_await_work(work_pool *pool, task_stack *stack, task *piece);

void cudagen_close_pool(work_pool *pool);

static inline task cut_from(task *rest, size_t most_bytes)
{
    task piece = *rest;
    piece.bytes = smaller(rest->bytes, most_bytes);
    rest->host += piece.bytes;
    rest->bytes -= piece.bytes;
    return piece;
}

#endif
