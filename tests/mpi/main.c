#include "tests.h"

/* Present under AddressSanitizer. MPI's own blocks are still reachable before MPI_Finalize. */
extern int __lsan_do_recoverable_leak_check(void) __attribute__((weak));
const char *__asan_default_options(void);
const char *__lsan_default_suppressions(void);

/* A leak is judged by the caller of malloc alone, since every longer stack passes through libc. */
const char *__asan_default_options(void)
{
    return "malloc_context_size=2:print_suppressions=0";
}

const char *__lsan_default_suppressions(void)
{
    return "leak:libc.so\nleak:libevent\nleak:libhwloc\nleak:libmpi\nleak:libopen-\nleak:libpmix\n"
           "leak:mca_\n";
}

static void check_refused_outside_mpi(const char *words, int *failures)
{
    blob *none = NULL;
    size_t count = 0;
    if (blob_mpi_bcast(&none, &count, 0, MPI_COMM_WORLD) != CUDAGEN_ERROR_MPI ||
        strstr(cudagen_last_error(), words) == NULL) {
        fprintf(stderr, "expected \"%s\", but got \"%s\"\n", words, cudagen_last_error());
        ++*failures;
    }
}

int main(void)
{
    int failures = 0, provided;
    check_refused_outside_mpi("MPI_Init has not been called", &failures);
    MPI_Init_thread(NULL, NULL, MPI_THREAD_MULTIPLE, &provided);
    CHECK(provided == MPI_THREAD_MULTIPLE);

    test_deliveries();
    test_failures();
    test_classes();
    test_threads();

    cudagen_release_caches();
    check_next_message_works();
    CHECK(__lsan_do_recoverable_leak_check == NULL || !__lsan_do_recoverable_leak_check());
    MPI_Finalize();
    check_refused_outside_mpi("MPI_Finalize has been called", &failures);
    return failures;
}
