#include "base/locks.h"

#include <pthread.h>

static pthread_mutex_t process_locks[N_PROCESS_LOCKS] = {
    PTHREAD_MUTEX_INITIALIZER, PTHREAD_MUTEX_INITIALIZER, PTHREAD_MUTEX_INITIALIZER,
    PTHREAD_MUTEX_INITIALIZER};
spin_lock cudagen_chunks_lock;

void cudagen_lock(process_lock which)
{
    pthread_mutex_lock(&process_locks[which]);
}

void cudagen_unlock(process_lock which)
{
    pthread_mutex_unlock(&process_locks[which]);
}

static void take_all_locks(void)
{
    for (process_lock each = 0; each < N_PROCESS_LOCKS; each++)
        cudagen_lock(each);
    spin_acquire(&cudagen_chunks_lock);
}

static void release_all_locks(void)
{
    spin_release(&cudagen_chunks_lock);
    for (process_lock each = 0; each < N_PROCESS_LOCKS; each++)
        cudagen_unlock(each);
}

/* At load, since the first call might come while another thread is already in `fork`. */
__attribute__((constructor)) static void hold_locks_across_fork(void)
{
    pthread_atfork(take_all_locks, release_all_locks, release_all_locks);
}
