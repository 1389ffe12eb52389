#include "api/lifetime.h"

#include "base/arena.h"
#include "base/stack.h"
#include "base/workers.h"
#include "device/staging.h"

#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>

static struct {
    /* The living threads that have made a call. Each has a value under the key. */
    atomic_size_t n_callers;
    pthread_key_t key;
    bool has_key, is_exiting, is_unloading;
} lifetime;

static _Thread_local bool is_counted_caller;

void cudagen_release_everything(void)
{
    cudagen_release_rings(NULL);
    cudagen_stop_workers();
    cudagen_release_spare_chunks();
}

/* A process whose main thread has called pthread_exit lives as long as any other thread does. */
static void forget_caller(void *unused)
{
    (void)unused;
    is_counted_caller = false;
    if (--lifetime.n_callers == 0) {
        cudagen_release_rings(&cudagen_host_device);
        cudagen_stop_workers();
    }
}

static void note_exit(void)
{
    lifetime.is_exiting = true;
}

static void watch_callers(void)
{
    lifetime.has_key = pthread_key_create(&lifetime.key, forget_caller) == 0;
    atexit(note_exit);
}

void cudagen_count_caller(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    if (is_counted_caller)
        return;
    is_counted_caller = true;
    pthread_once(&once, watch_callers);
    lifetime.n_callers++;
    if (lifetime.has_key)
        pthread_setspecific(lifetime.key, &lifetime);
}

static void count_only_this_thread(void)
{
    lifetime.n_callers = is_counted_caller;
}

__attribute__((constructor)) static void count_callers_across_fork(void)
{
    pthread_atfork(NULL, NULL, count_only_this_thread);
}

/*
 * `exit` runs the atexit functions before this, and dlclose runs them after it. An exit releases
 * nothing: it may come from a signal handler, in the middle of a call.
 */
__attribute__((destructor)) static void release_while_cuda_runs(void)
{
    lifetime.is_unloading = !lifetime.is_exiting;
    if (lifetime.is_unloading)
        cudagen_release_everything();
}

/* This destructor runs after the plugin's static destructors, which may have made more calls. */
__attribute__((destructor(101))) static void release_before_unloading(void)
{
    if (!lifetime.is_unloading)
        return;
    cudagen_release_everything();
    cudagen_release_spare_stacks();
    if (lifetime.has_key)
        pthread_key_delete(lifetime.key);
}
