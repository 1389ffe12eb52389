/* A pool of threads that starts when first needed. The caller always works too. */
#ifndef CUDAGEN_BASE_WORKERS_H
#define CUDAGEN_BASE_WORKERS_H

#include <pthread.h>
#include <stdbool.h>
#include <stddef.h>

enum { MOST_THREADS = 256 };

/*
 * Runs `work` on the calling thread, as worker 0, and on up to `threads` - 1 others. Those may come
 * late or never, so worker 0 must be able to finish the job alone.
 */
void cudagen_run_together(unsigned threads, void (*work)(void *job, unsigned worker), void *job);

/* Calls `work` once for each index below `count`. A worker takes `batch` of them at a time. */
void cudagen_run_for_each(unsigned threads, size_t count, size_t batch,
                          void (*work)(void *job, size_t index), void *job);

void cudagen_stop_workers(void);

/* Starts a thread of the library's own, which takes neither the caller's affinity nor signals. */
bool cudagen_start_thread(pthread_t *thread, void *(*start)(void *), void *argument);

#endif
