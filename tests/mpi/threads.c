/* Several threads of each rank send and receive at once, on one communicator and under one tag. */
#include "tests.h"

#include <pthread.h>
#include <stdatomic.h>

enum { N_PAIRS = 2, N_SENDS = 20, TAG = 9 };

static atomic_int sum_received;

static void *send_all(void *unused)
{
    /* The last is large enough to travel in pieces. */
    static unsigned char bytes[2 << 20];
    for (int i = 1; i <= N_SENDS; i++)
        CHECK_OK(blob_mpi_send(&(blob){i < N_SENDS ? i : (int64_t)sizeof bytes, bytes}, 1,
                               (own_rank() + 1 + i % last_rank()) % (last_rank() + 1), TAG,
                               MPI_COMM_WORLD));
    return unused;
}

static void *receive_all(void *unused)
{
    for (int i = 0; i < N_SENDS; i++) {
        blob *data;
        size_t count;
        MPI_Status status;
        CHECK_OK(blob_mpi_recv(&data, &count, MPI_ANY_SOURCE, i % 2 == 0 ? TAG : MPI_ANY_TAG,
                               MPI_COMM_WORLD, &status));
        CHECK(status.MPI_TAG == TAG && status.MPI_SOURCE != own_rank());
        sum_received += data->size < N_SENDS ? (int)data->size : N_SENDS;
        CHECK_OK(cudagen_free(data));
    }
    return unused;
}

static void run_threads(void)
{
    pthread_t threads[2 * N_PAIRS];
    pthread_attr_t small_stack;
    pthread_attr_init(&small_stack);
    pthread_attr_setstacksize(&small_stack, 32 << 10);
    for (int i = 0; i < 2 * N_PAIRS; i++)
        CHECK(pthread_create(&threads[i], &small_stack, i % 2 ? send_all : receive_all, NULL) == 0);
    for (int i = 0; i < 2 * N_PAIRS; i++)
        pthread_join(threads[i], NULL);
    pthread_attr_destroy(&small_stack);
    CHECK(sum_received == N_PAIRS * N_SENDS * (N_SENDS + 1) / 2);
}

static void tags_choose_among_waiting_sends(void)
{
    unsigned char byte = 0;
    if (own_rank() != 0)
        CHECK_OK(blob_mpi_send(&(blob){1, &byte}, 1, 0, own_rank(), MPI_COMM_WORLD));
    for (int tag = last_rank(); tag > 0 && own_rank() == 0; tag--) {
        MPI_Status status;
        for (int is_waiting = 0; !is_waiting;)
            CHECK_OK(cudagen_mpi_iprobe(1, MPI_ANY_TAG, MPI_COMM_WORLD, &is_waiting, &status));
        CHECK(status.MPI_SOURCE == 1 && status.MPI_TAG == 1);
        blob *data;
        size_t count;
        CHECK_OK(blob_mpi_recv(&data, &count, MPI_ANY_SOURCE, tag, MPI_COMM_WORLD, &status));
        CHECK(status.MPI_SOURCE == tag);
        CHECK_OK(cudagen_free(data));
    }
}

void test_threads(void)
{
    MPI_Barrier(MPI_COMM_WORLD);
    run_threads();
    MPI_Barrier(MPI_COMM_WORLD);
    tags_choose_among_waiting_sends();
}
