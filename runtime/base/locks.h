/*
 * The locks that the whole process shares. `fork` waits for all of them, so that the child finds
 * none held by a thread that it lacks. A thread that holds one may take only those after it.
 */
#ifndef CUDAGEN_BASE_LOCKS_H
#define CUDAGEN_BASE_LOCKS_H

#include "base/spin.h"

typedef enum process_lock {
    LOCK_LAYOUTS,
    LOCK_CODE,
    LOCK_COPIES,
    LOCK_RINGS,
    LOCK_STACKS,
    N_PROCESS_LOCKS
} process_lock;

void cudagen_lock(process_lock which);
void cudagen_unlock(process_lock which);

/*
 * This lock comes after all the others. It guards the arenas' spare chunks, for which workers
 * contend.
 */
extern spin_lock cudagen_chunks_lock;

#endif
