/* Every rank runs every test. cmocka would let one rank leave a test while the others wait. */
#ifndef MPI_HARNESS_H
#define MPI_HARNESS_H

#include <cudagen.h>

#include <mpi.h>
#include <stdio.h>
#include <string.h>

#define CHECK(condition) check_that(condition, #condition, __FILE__, __LINE__)
#define CHECK_OK(call) CHECK((call) == CUDAGEN_OK)
#define CHECK_FAILS(call, status, words)                                                           \
    CHECK((call) == (status) && strstr(cudagen_last_error(), words) != NULL)

static inline int own_rank(void)
{
    int rank;
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    return rank;
}

static inline int last_rank(void)
{
    int size;
    MPI_Comm_size(MPI_COMM_WORLD, &size);
    return size - 1;
}

static inline void check_that(int holds, const char *text, const char *file, int line)
{
    if (!holds) {
        fprintf(stderr, "%s:%d: %s is false. The last error: %s\n", file, line, text,
                cudagen_last_error());
        MPI_Abort(MPI_COMM_WORLD, 1);
    }
}

#endif
