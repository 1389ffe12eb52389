#include "api/registry.h"

#include "base/locks.h"

#include <search.h>
#include <stdlib.h>

static void *registry;

device_copy *cudagen_new_copy(roots start)
{
    const size_t bytes = start.arguments != NULL ? start.type->arguments_size : 0;
    device_copy *const record = malloc(sizeof *record + bytes);
    if (record == NULL)
        return NULL;
    *record = (device_copy){.lock = PTHREAD_MUTEX_INITIALIZER, .start = start};
    if (bytes > 0)
        record->start.arguments = memcpy(record + 1, start.arguments, bytes);
    return record;
}

void cudagen_discard_block(owned_block *block)
{
    const device_copy *const record = copy_in(block);
    if (record != NULL) {
        cudagen_free_image_copy(record->image);
        cudagen_free_column_copy(record->columns);
    }
    free(block);
}

/* A block starts with its handle, so a bare range serves as a key. */
static int compare_handles(const void *left, const void *right)
{
    const range *const a = left, *const b = right;
    return (a->begin >= b->end) - (a->end <= b->begin);
}

bool cudagen_register_block(owned_block *block)
{
    cudagen_lock(LOCK_COPIES);
    owned_block **entry;
    /* An entry at the same address is of a copy that lost its memory to a reset, or to the user's
     * cudaFree. */
    while ((entry = tsearch(block, &registry, compare_handles)) != NULL && *entry != block) {
        owned_block *const dead = *entry;
        tdelete(dead, &registry, compare_handles);
        cudagen_discard_block(dead);
    }
    cudagen_unlock(LOCK_COPIES);
    return entry != NULL;
}

owned_block *cudagen_register_clone(owned_block clone)
{
    owned_block *const kept = malloc(sizeof *kept);
    if (kept == NULL)
        return NULL;
    *kept = clone;
    kept->is_clone = true;
    if (cudagen_register_block(kept))
        return kept;
    free(kept);
    return NULL;
}

void cudagen_unregister_block(const owned_block *block)
{
    cudagen_lock(LOCK_COPIES);
    tdelete(block, &registry, compare_handles);
    cudagen_unlock(LOCK_COPIES);
}

owned_block *cudagen_find_block(const void *address)
{
    const range key = {(uintptr_t)address, (uintptr_t)address + 1};
    cudagen_lock(LOCK_COPIES);
    owned_block *const *const entry = tfind(&key, &registry, compare_handles);
    owned_block *const found = entry != NULL && key.end != 0 ? *entry : NULL;
    cudagen_unlock(LOCK_COPIES);
    return found;
}

static void note_if_busy(const void *node, VISIT visit, int depth)
{
    (void)depth;
    device_copy *const record = copy_in(*(owned_block *const *)node);
    if (record == NULL || (visit != leaf && visit != postorder))
        return;
    if (pthread_mutex_trylock(&record->lock) == 0)
        pthread_mutex_unlock(&record->lock);
    else
        record->was_busy_at_fork = true;
}

/*
 * In a forked child, flags the copies that were in use. `fork` cannot wait for those calls to end
 * instead: they may be waiting for the thread that forks.
 */
static void note_busy_copies(void)
{
    twalk(registry, note_if_busy);
}

__attribute__((constructor)) static void watch_copies_across_fork(void)
{
    pthread_atfork(NULL, NULL, note_busy_copies);
}
