#include "mark/pool.h"

#include <stdlib.h>

enum { MOST_PIECE_OBJECTS = 16384, PIECE_BYTES = 4 << 20 };

static bool move_tasks(task_stack *to, task_stack *from, size_t first, size_t count)
{
    while (to->count + count > to->capacity)
        if (!cudagen_grow_stack(to))
            return false;
    memcpy(to->tasks + to->count, from->tasks + first, count * sizeof(task));
    to->count += count;
    from->count -= count;
    memmove(from->tasks + first, from->tasks + first + count, (from->count - first) * sizeof(task));
    return true;
}

static void check_memory(const work_pool *pool, bool allocated)
{
    if (!allocated)
        cudagen_fail_for_memory(&pool->call->failure);
}

void cudagen_add_array(work_pool *pool, task array)
{
    spin_acquire(&pool->lock);
    const bool pushed = push_task(&pool->arrays, array);
    pool->has_work = true;
    spin_release(&pool->lock);
    check_memory(pool, pushed);
}

/* Gives up the older half of the stack, where the larger subtrees are. */
void cudagen_share_tasks(work_pool *pool, task_stack *stack)
{
    spin_acquire(&pool->lock);
    const bool moved = move_tasks(&pool->offered, stack, 0, stack->count / 2);
    pool->has_work = true;
    spin_release(&pool->lock);
    check_memory(pool, moved);
}

/* Pieces shrink towards an array's end, so that all threads finish together. */
static task cut_piece(task_stack *arrays, size_t threads, bool alone)
{
    task *const rest = &arrays->tasks[arrays->count - 1];
    const size_t size = rest->kind->size;
    const size_t share =
        alone ? 0 : smaller(rest->bytes / size / (2 * threads), MOST_PIECE_OBJECTS);
    /* Pieces of plain bytes end on a page, so that every page is full. */
    const bool is_plain = rest->kind->key.type == NULL && rest->kind->is_solid;
    const task piece = cut_from(rest, is_plain ? PIECE_BYTES - rest->host % PAGE_BYTES
                                               : larger(share, BITE_OBJECTS) * size);
    arrays->count -= rest->bytes == 0;
    return piece;
}

/* Returns whether it found work. If not, the thread is no longer busy. */
static bool take_work(work_pool *pool, task_stack *stack, task *piece, bool was_busy, bool alone)
{
    task_stack *const offered = &pool->offered;
    bool moved = true;

    spin_acquire(&pool->lock);
    const bool found = offered->count > 0 || pool->arrays.count > 0;
    if (offered->count > 0) {
        const size_t share = larger(offered->count / larger(pool->hungry, 1), 1);
        moved = move_tasks(stack, offered, offered->count - share, share);
    } else if (found) {
        *piece = cut_piece(&pool->arrays, pool->call->threads, alone);
    }
    if (offered->count == 0 && pool->arrays.count == 0)
        pool->has_work = false;
    pool->busy = pool->busy + found - was_busy;
    if (pool->busy == 0)
        pool->finished = true;
    spin_release(&pool->lock);

    check_memory(pool, moved);
    if (found && !was_busy)
        pool->hungry--;
    return found;
}

bool cudagen_await_work(work_pool *pool, task_stack *stack, task *piece)
{
    pool->hungry++;
    for (unsigned turns = 0; !pool->finished && !has_failed(&pool->call->failure);
         wait_a_turn(&turns))
        if (pool->has_work && take_work(pool, stack, piece, false, false))
            return true;
    return false;
}

bool cudagen_find_more_work(work_pool *pool, task_stack *stack, task *piece, bool alone)
{
    return take_work(pool, stack, piece, true, alone) || cudagen_await_work(pool, stack, piece);
}

void cudagen_close_pool(work_pool *pool)
{
    free(pool->offered.tasks);
    free(pool->arrays.tasks);
}
