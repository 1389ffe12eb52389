/* Objects that are marked and still have to be walked. Each thread keeps a stack of them. */
#ifndef CUDAGEN_MARK_TASKS_H
#define CUDAGEN_MARK_TASKS_H

#include "walk/links.h"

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

/* Adds as many of the objects to the batch as fit, and takes those out of the task. */
static ALWAYS_INLINE void fill_batch(object_batch *batch, task *objects)
{
    const size_t size = objects->kind->size;
    for (; objects->bytes > 0 && batch->count < BATCH_OBJECTS;
         objects->bytes -= size, objects->host += size)
        batch->hosts[batch->count++] = objects->host;
}

enum { PREFETCHED_BYTES = 256 };

/* Fetches the start of a task's bytes. The processor takes over from there. */
static ALWAYS_INLINE void prefetch_extent(uintptr_t begin, size_t bytes)
{
    const size_t fetched = smaller(bytes, PREFETCHED_BYTES);
    for (size_t offset = 0; offset < fetched; offset += 64)
        __builtin_prefetch((const void *)(begin + offset));
    __builtin_prefetch((const void *)(begin + fetched - 1));
}

bool cudagen_grow_stack(task_stack *stack);

static inline bool push_task(task_stack *stack, task pushed)
{
    if (stack->count == stack->capacity && !cudagen_grow_stack(stack))
        return false;
    stack->tasks[stack->count++] = pushed;
    return true;
}

#endif
