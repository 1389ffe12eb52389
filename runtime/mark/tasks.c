#include "mark/tasks.h"

#include <stdlib.h>

bool cudagen_grow_stack(task_stack *stack)
{
    const size_t capacity = larger(2 * stack->capacity, 16);
    task *const tasks = realloc(stack->tasks, capacity * sizeof *tasks);
    if (tasks != NULL)
        *stack = (task_stack){tasks, stack->count, capacity};
    return tasks != NULL;
}
