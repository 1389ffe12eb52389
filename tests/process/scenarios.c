/* Usage: scenarios NAME. A scenario that hangs is ended by the test's time limit. */
#include "base/processors.h"
#include "work.h"

#include <limits.h>
#include <pthread.h>
#include <sched.h>
#include <signal.h>
#include <stdatomic.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <ucontext.h>
#include <unistd.h>

static pthread_t start_thread(void *(*start)(void *), size_t stack_bytes)
{
    pthread_attr_t attributes;
    pthread_t thread;
    pthread_attr_init(&attributes);
    CHECK(pthread_attr_setstacksize(&attributes, stack_bytes) == 0);
    CHECK(pthread_create(&thread, &attributes, start, NULL) == 0);
    pthread_attr_destroy(&attributes);
    return thread;
}

static void *work_with_workers(void *unused)
{
    use_every_call(3, 1);
    use_every_call(MANY_NODES, 3);
    return unused;
}

static int main_thread_exits(void)
{
    work_with_workers(NULL);
    CHECK(count_threads(1) == 4);
    pthread_detach(start_thread(work_with_workers, 1 << 20));
    pthread_exit(NULL);
}

static int small_threads(void)
{
    pthread_attr_t small;
    pthread_attr_init(&small);
    CHECK(pthread_attr_setstacksize(&small, 32 << 10) == 0);
    CHECK(pthread_setattr_default_np(&small) == 0);
    pthread_attr_destroy(&small);

    const pthread_t threads[] = {start_thread(work_with_workers, 32 << 10),
                                 start_thread(work_with_workers, 32 << 10),
                                 start_thread(work_with_workers, 300 << 10)};
    for (size_t i = 0; i < sizeof threads / sizeof *threads; i++)
        pthread_join(threads[i], NULL);
    CHECK(settles_at_threads(1));
    return 0;
}

static void work_in_coroutine(void)
{
    work_with_workers(NULL);
    cudagen_release_caches();
}

static int coroutine(void)
{
    enum { USED_BYTES = 16 << 10, UNUSED_BYTES = 256 << 10 };
    static char memory[UNUSED_BYTES + USED_BYTES];
    ucontext_t caller, callee;
    getcontext(&callee);
    callee.uc_stack = (stack_t){memory + UNUSED_BYTES, 0, USED_BYTES};
    callee.uc_link = &caller;
    makecontext(&callee, work_in_coroutine, 0);
    swapcontext(&caller, &callee);
    for (size_t i = 0; i < UNUSED_BYTES; i++)
        CHECK(memory[i] == 0);
    return 0;
}

static void *call_without_memory(void *unused)
{
    struct rlimit usual;
    tree leaf = {0}, *device = &leaf;
    getrlimit(RLIMIT_AS, &usual);
    setrlimit(RLIMIT_AS, &(struct rlimit){0, usual.rlim_max});
    const cudagen_status status = tree_to_device(&device, &leaf, 1);
    setrlimit(RLIMIT_AS, &usual);
    CHECK(status == CUDAGEN_ERROR_NO_MEMORY && device == NULL);
    use_every_call(3, 1);
    return unused;
}

static int no_spare_stack(void)
{
    return pthread_join(start_thread(call_without_memory, 32 << 10), NULL);
}

static struct {
    tree *host, *device;
    atomic_bool is_done;
} shared;

static void *update_shared_copy(void *unused)
{
    while (!shared.is_done)
        CHECK_OK(tree_update_device(shared.device, shared.host));
    return unused;
}

static void *make_own_copies(void *unused)
{
    while (!shared.is_done) {
        use_every_call(3, 1);
        cudagen_release_caches();
    }
    return unused;
}

/* Returns whether the shared copy was in use. */
static int work_in_child(void)
{
    alarm(30);
    use_every_call(3, 1);
    const bool was_busy = tree_update_device(shared.device, shared.host) != CUDAGEN_OK;
    CHECK(!was_busy || strstr(cudagen_last_error(), "when the process forked") != NULL);
    CHECK_OK(cudagen_free(shared.device));
    return was_busy;
}

static bool fork_and_work(void)
{
    int status;
    const pid_t child = fork();
    if (child == 0)
        _exit(work_in_child());
    CHECK(waitpid(child, &status, 0) == child && WIFEXITED(status));
    return WEXITSTATUS(status) != 0;
}

static int fork_during_calls(void)
{
    shared.host = new_tree(100);
    CHECK_OK(tree_to_device(&shared.device, shared.host, 100));
    CHECK(!fork_and_work());

    const pthread_t threads[] = {start_thread(update_shared_copy, 1 << 20),
                                 start_thread(make_own_copies, 32 << 10)};
    bool was_ever_busy = false;
    for (int i = 0; i < 300; i++)
        was_ever_busy |= fork_and_work();
    shared.is_done = true;
    pthread_join(threads[0], NULL);
    pthread_join(threads[1], NULL);
    CHECK(was_ever_busy);
    return 0;
}

static volatile sig_atomic_t was_interrupted;

/* To stop the workers, `exit` would have to wait for a call that will never go on. */
__attribute__((destructor(101))) static void check_workers_were_left_alone(void)
{
    /* Not count_threads, since the signal may have come in the middle of malloc. The folder has two
     * links, and one for each thread. */
    struct stat tasks;
    CHECK(!was_interrupted || (stat("/proc/self/task", &tasks) == 0 && tasks.st_nlink == 2 + 4));
}

static void exit_at_once(int signal_number)
{
    was_interrupted = signal_number;
    exit(0); /* NOLINT(bugprone-signal-handler): programs do this on Ctrl-C. */
}

static int exit_during_call(void)
{
    signal(SIGALRM, exit_at_once);
    work_with_workers(NULL);
    ualarm(5000, 0);
    for (int i = 0; i < 1000; i++)
        work_with_workers(NULL);
    return 1;
}

static int processors_of_thread(void)
{
    cpu_set_t allowed;
    CHECK(sched_getaffinity(0, sizeof allowed, &allowed) == 0);
    return CPU_COUNT(&allowed);
}

static void bind_to_one_processor(void)
{
    cpu_set_t one;
    CPU_ZERO(&one);
    CPU_SET((size_t)sched_getcpu(), &one);
    CHECK(sched_setaffinity(0, sizeof one, &one) == 0);
}

static bool has_two_processors(void)
{
    cpu_set_t allowed;
    return sched_getaffinity(getppid(), sizeof allowed, &allowed) == 0 && CPU_COUNT(&allowed) > 1 &&
           cudagen_cgroup_quota("/proc/self/cgroup", "/sys/fs/cgroup") > 1;
}

/* Expects the host device's thread and a worker at least, and that the caller stays bound. */
static int already_bound(void)
{
    if (!has_two_processors())
        return SKIPPED;
#ifdef _OPENMP
        /* Without a use of OpenMP, the linker would leave it out. */
#pragma omp barrier
#endif
    CHECK(processors_of_thread() == 1);
    use_every_call(MANY_NODES, 0);
    CHECK(count_threads(2) >= 2 && count_threads(2) == count_threads(1) - 1);
    CHECK(processors_of_thread() == 1);
    return 0;
}

static int bound_caller(void)
{
    bind_to_one_processor();
    return already_bound();
}

/* As taskset and mpiexec do. */
static int bound_process(void)
{
    if (processors_of_thread() > 1) {
        bind_to_one_processor();
        return execl("/proc/self/exe", "scenarios", "bound_process", (char *)NULL);
    }
    use_every_call(MANY_NODES, 0);
    CHECK(count_threads(1) == 2 && count_threads(2) == 0);
    return 0;
}

static int quotas(void)
{
    CHECK(cudagen_cgroup_quota("2-own", "2") == 3);
    CHECK(cudagen_cgroup_quota("2-ancestor", "2") == 4);
    CHECK(cudagen_cgroup_quota("2-container", "2/jobs") == 4);
    CHECK(cudagen_cgroup_quota("2-container", "2") == UINT_MAX);
    CHECK(cudagen_cgroup_quota("1-own", "1") == 1);
    CHECK(cudagen_cgroup_quota("2-own", "1") == UINT_MAX);
    CHECK(cudagen_cgroup_quota("missing", "2") == UINT_MAX);
    return 0;
}

#define SCENARIO(name)                                                                             \
    if (strcmp(argv[1], #name) == 0)                                                               \
    return name()

int main(int argc, char **argv)
{
    CHECK(argc == 2);
    SCENARIO(main_thread_exits);
    SCENARIO(small_threads);
    SCENARIO(coroutine);
    SCENARIO(no_spare_stack);
    SCENARIO(fork_during_calls);
    SCENARIO(exit_during_call);
    SCENARIO(already_bound);
    SCENARIO(bound_caller);
    SCENARIO(bound_process);
    SCENARIO(quotas);
    return 2;
}
