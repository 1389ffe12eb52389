#include "api/copy.h"

#include "base/locks.h"

#include <search.h>
#include <stdlib.h>

static void *registry;

copy *cudagen_new_copy(roots start)
{
    const size_t bytes = start.arguments != NULL ? start.type->arguments_size : 0;
    copy *const record =
        aligned_alloc(_Alignof(copy), round_up(sizeof *record + bytes, _Alignof(copy)));
    if (record == NULL)
        return NULL;
    *record = (copy){.lock = PTHREAD_MUTEX_INITIALIZER, .start = start};
    record->kinds.memory = record->placed.memory = LASTING_ARENA;
    if (bytes > 0)
        record->start.arguments = memcpy(record + 1, start.arguments, bytes);
    return record;
}

void cudagen_drop_marks(const copy *record, mark_set *marks)
{
    if (marks != record->first_marks && marks != record->last_marks)
        cudagen_free_mark_set(marks);
}

void cudagen_set_last_marks(copy *record, mark_set *marks)
{
    mark_set *const before = record->last_marks;
    record->last_marks = marks;
    cudagen_drop_marks(record, before);
}

void cudagen_discard_copy(copy *record)
{
    if (record == NULL)
        return;
    cudagen_set_last_marks(record, NULL);
    cudagen_free_mark_set(record->first_marks);
    cudagen_release_arena(&record->placed.memory);
    cudagen_release_arena(&record->kinds.memory);
    cudagen_release_arena(&record->row_map_memory);
    free(record->host_members);
    free(record);
}

/* A copy starts with its handle, so a bare range serves as a key. */
static int compare_handles(const void *left, const void *right)
{
    const range *const a = left, *const b = right;
    return (a->begin >= b->end) - (a->end <= b->begin);
}

bool cudagen_register_copy(copy *record)
{
    cudagen_lock(LOCK_COPIES);
    copy **entry;
    /* A copy in the way has lost its memory to a reset, or to the user's own cudaFree. */
    while ((entry = tsearch(record, &registry, compare_handles)) != NULL && *entry != record) {
        copy *const dead = *entry;
        tdelete(dead, &registry, compare_handles);
        cudagen_discard_copy(dead);
    }
    cudagen_unlock(LOCK_COPIES);
    return entry != NULL;
}

void cudagen_unregister_copy(const copy *record)
{
    cudagen_lock(LOCK_COPIES);
    tdelete(record, &registry, compare_handles);
    cudagen_unlock(LOCK_COPIES);
}

copy *cudagen_find_copy(const void *address)
{
    const range key = {(uintptr_t)address, (uintptr_t)address + 1};
    cudagen_lock(LOCK_COPIES);
    copy *const *const entry = tfind(&key, &registry, compare_handles);
    copy *const found = entry != NULL && key.end != 0 ? *entry : NULL;
    cudagen_unlock(LOCK_COPIES);
    return found;
}

static void note_if_busy(const void *node, VISIT visit, int depth)
{
    (void)depth;
    copy *const record = *(copy *const *)node;
    if (record->device == NULL || (visit != leaf && visit != postorder))
        return;
    if (pthread_mutex_trylock(&record->lock) == 0)
        pthread_mutex_unlock(&record->lock);
    else
        record->was_busy_at_fork = true;
}

/* `fork` cannot wait for calls to end instead: they may be waiting for the thread that forks. */
static void note_busy_copies(void)
{
    twalk(registry, note_if_busy);
}

__attribute__((constructor)) static void watch_copies_across_fork(void)
{
    pthread_atfork(NULL, NULL, note_busy_copies);
}
