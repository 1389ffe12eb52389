#include "base/workers.h"

#include "base/bits.h"
#include "base/processors.h"
#include "base/spin.h"
#include "base/stack.h"

#include <limits.h>
#include <linux/futex.h>
#include <pthread.h>
#include <signal.h>
#include <sys/syscall.h>
#include <unistd.h>

/* An idle worker spins this long before it sleeps: enough to stay awake between a call's phases. */
enum { TURNS_BEFORE_REST = 1024 };

typedef struct posting {
    void (*work)(void *job, unsigned worker);
    void *job;
    unsigned joined, wanted;
    atomic_uint working;
    struct posting *next;
} posting;

typedef struct worker_pool {
    spin_lock lock;
    posting *postings;
    /* Goes up when a job is posted or the pool stops. Sleeping workers wait on it. */
    atomic_uint news;
    atomic_uint resting, n_threads;
    atomic_bool stopping;
    pthread_mutex_t membership;
    pthread_t threads[MOST_THREADS];
} worker_pool;

static worker_pool pool = {.membership = PTHREAD_MUTEX_INITIALIZER};

/* A futex wakes all with one call; a condition variable would pass them through its mutex. */
static void announce(void)
{
    pool.news++;
    if (pool.resting > 0)
        syscall(SYS_futex, &pool.news, FUTEX_WAKE_PRIVATE, INT_MAX, NULL, NULL, 0);
}

static void await_news(unsigned seen)
{
    for (unsigned turns = 0; pool.news == seen;) {
        if (turns < TURNS_BEFORE_REST) {
            wait_a_turn(&turns);
            continue;
        }
        pool.resting++;
        syscall(SYS_futex, &pool.news, FUTEX_WAIT_PRIVATE, seen, NULL, NULL, 0);
        pool.resting--;
    }
}

static bool help_once(void)
{
    spin_acquire(&pool.lock);
    posting *open = pool.postings;
    while (open != NULL && open->joined == open->wanted)
        open = open->next;
    unsigned worker = 0;
    if (open != NULL) {
        worker = ++open->joined;
        open->working++;
    }
    spin_release(&pool.lock);

    if (open == NULL)
        return false;
    open->work(open->job, worker);
    open->working--;
    return true;
}

static void *serve(void *unused)
{
    for (unsigned seen = pool.news; !pool.stopping; seen = pool.news)
        if (!help_once())
            await_news(seen);
    return unused;
}

static void forget_threads_in_child(void)
{
    pool = (worker_pool){.membership = PTHREAD_MUTEX_INITIALIZER};
}

__attribute__((constructor)) static void watch_pool_across_fork(void)
{
    pthread_atfork(NULL, NULL, forget_threads_in_child);
}

bool cudagen_start_thread(pthread_t *thread, void *(*start)(void *), void *argument)
{
    /* The program may have made the default stack small. Thread-local data is cut from it too. */
    pthread_attr_t attributes;
    size_t stack_bytes = 0;
    pthread_attr_init(&attributes);
    pthread_attr_getstacksize(&attributes, &stack_bytes);
    pthread_attr_setstacksize(&attributes, stack_bytes + NEEDED_STACK_BYTES);

    /* The program's signals are not for our threads, which inherit this mask. */
    sigset_t all, before;
    sigfillset(&all);
    sigdelset(&all, SIGSEGV);
    sigdelset(&all, SIGBUS);
    pthread_sigmask(SIG_SETMASK, &all, &before);
    const bool has_started = pthread_create(thread, &attributes, start, argument) == 0;
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    pthread_attr_destroy(&attributes);
    if (has_started)
        cudagen_unbind_thread(*thread);
    return has_started;
}

/* A thread that cannot start only makes the call slower. */
static void start_threads(unsigned wanted)
{
    /*
     * Do not wait for the lock: its holder may be joining a worker that is waiting for this caller.
     */
    if (pthread_mutex_trylock(&pool.membership) != 0)
        return;
    while (pool.n_threads < wanted &&
           cudagen_start_thread(&pool.threads[pool.n_threads], serve, NULL))
        pool.n_threads++;
    pthread_mutex_unlock(&pool.membership);
}

void cudagen_run_together(unsigned threads, void (*work)(void *job, unsigned worker), void *job)
{
    if (threads <= 1) {
        work(job, 0);
        return;
    }
    posting mine = {.work = work, .job = job, .wanted = threads - 1};
    spin_acquire(&pool.lock);
    mine.next = pool.postings;
    pool.postings = &mine;
    spin_release(&pool.lock);
    announce();
    if (pool.n_threads < mine.wanted)
        start_threads(mine.wanted);

    work(job, 0);

    spin_acquire(&pool.lock);
    posting **link = &pool.postings;
    while (*link != &mine)
        link = &(*link)->next;
    *link = mine.next;
    spin_release(&pool.lock);
    for (unsigned turns = 0; mine.working > 0;)
        wait_a_turn(&turns);
}

typedef struct index_loop {
    size_t count, batch;
    void (*work)(void *job, size_t index);
    void *job;
    _Alignas(64) atomic_size_t next;
} index_loop;

static void run_indices(void *job, unsigned worker)
{
    (void)worker;
    index_loop *const loop = job;
    for (size_t first; (first = atomic_fetch_add(&loop->next, loop->batch)) < loop->count;)
        for (size_t i = first; i < smaller(first + loop->batch, loop->count); i++)
            loop->work(loop->job, i);
}

void cudagen_run_for_each(unsigned threads, size_t count, size_t batch,
                          void (*work)(void *job, size_t index), void *job)
{
    index_loop loop = {count, batch, work, job, 0};
    cudagen_run_together((unsigned)smaller(threads, count / batch), run_indices, &loop);
}

void cudagen_stop_workers(void)
{
    pthread_mutex_lock(&pool.membership);
    pool.stopping = true;
    announce();
    while (pool.n_threads > 0)
        pthread_join(pool.threads[--pool.n_threads], NULL);
    pool.stopping = false;
    pthread_mutex_unlock(&pool.membership);
}
