/* A failure on one rank is an error on all, and the next message works. */
#include "tests.h"

#include <errno.h>
#include <stdbool.h>
#include <sys/mman.h>

/* The linker sends the library's calls here. */
void *__real_mmap64(void *address, size_t bytes, int protection, int flags, int file, off_t offset);
void *__wrap_mmap64(void *address, size_t bytes, int protection, int flags, int file, off_t offset);

static struct {
    int left, error, flags;
} refusals;

void *__wrap_mmap64(void *address, size_t bytes, int protection, int flags, int file, off_t offset)
{
    if (refusals.left == 0 || (flags & MAP_FIXED_NOREPLACE) != refusals.flags)
        return __real_mmap64(address, bytes, protection, flags, file, offset);
    refusals.left--;
    errno = refusals.error;
    return MAP_FAILED;
}

void *__real_aligned_alloc(size_t alignment, size_t bytes);
void *__wrap_aligned_alloc(size_t alignment, size_t bytes);

static bool refuses_small_blocks;

/* The runtime's own blocks are aligned to a cache line at least. */
void *__wrap_aligned_alloc(size_t alignment, size_t bytes)
{
    return refuses_small_blocks && alignment < 64 ? NULL : __real_aligned_alloc(alignment, bytes);
}

static void refuse_mappings(int rank, int count, int error, int flags)
{
    refusals.left = own_rank() == rank ? count : 0;
    refusals.error = error;
    refusals.flags = flags;
}

static unsigned char byte = 1, many[4 << 20];
static const blob good = {1, &byte}, bad = {-1, &byte}, large = {sizeof many, many};

static void check_broadcast_fails(blob sent, int root, const cudagen_options *options,
                                  cudagen_status status, const char *words)
{
    blob *data = &sent;
    size_t count = 1;
    CHECK_FAILS(blob_mpi_bcast_with(&data, &count, root, MPI_COMM_WORLD, options), status, words);
    CHECK(data == &sent && count == 1);
    refusals.left = 0;
    refuses_small_blocks = false;
    check_next_message_works();
}

static void bad_data_and_arguments(void)
{
    const int rank = own_rank();
    check_broadcast_fails(bad, 1, NULL, CUDAGEN_ERROR_HOST_DATA,
                          rank == 1 ? "blob_mpi_bcast: blob.bytes: the count is negative"
                                    : "blob_mpi_bcast: on rank 1: blob.bytes: the count is");
    check_broadcast_fails(good, rank == 1 ? -7 : 0, NULL, CUDAGEN_ERROR_ARGUMENT, "root is -7");
    check_broadcast_fails(good, rank % 2, NULL, CUDAGEN_ERROR_ARGUMENT,
                          "some ranks gave 0 as the root, and some 1");
    check_broadcast_fails(good, 0, &(cudagen_options){.reserved = {rank == last_rank()}},
                          CUDAGEN_ERROR_ARGUMENT, "reserved space");

    blob *none = NULL;
    size_t count = 1;
    CHECK_FAILS(blob_mpi_bcast(&none, &count, 0, MPI_COMM_WORLD), CUDAGEN_ERROR_ARGUMENT,
                "the host pointer is NULL");
    count = 0;
    CHECK_FAILS(blob_mpi_bcast(&none, rank == 1 ? NULL : &count, 0, MPI_COMM_WORLD),
                CUDAGEN_ERROR_ARGUMENT, "the place for the count is NULL");
    CHECK_FAILS(blob_mpi_bcast(&none, &count, 0, MPI_COMM_NULL), CUDAGEN_ERROR_ARGUMENT,
                "MPI_COMM_NULL");

    MPI_Comm half, between;
    MPI_Comm_split(MPI_COMM_WORLD, rank % 2, 0, &half);
    MPI_Intercomm_create(half, 0, MPI_COMM_WORLD, 1 - rank % 2, 0, &between);
    CHECK_FAILS(blob_mpi_bcast(&none, &count, 0, between), CUDAGEN_ERROR_ARGUMENT,
                "intercommunicator");
    MPI_Comm_free(&between);
    MPI_Comm_free(&half);
}

static void other_types_and_parameters(void)
{
    const int is_last = own_rank() == last_rank();
    point *points = NULL;
    blob *blobs = NULL;
    size_t count = 0;
    CHECK_FAILS(is_last ? blob_mpi_bcast(&blobs, &count, 0, MPI_COMM_WORLD)
                        : point_mpi_bcast(&points, &count, 3, 0, MPI_COMM_WORLD),
                CUDAGEN_ERROR_ARGUMENT, "blob was expected, but the sender has point");
    CHECK_FAILS(point_mpi_bcast(&points, &count, 3 + is_last, 0, MPI_COMM_WORLD),
                CUDAGEN_ERROR_ARGUMENT, "different parameters for point");
}

static void short_of_memory(void)
{
    refuse_mappings(last_rank(), 3, EEXIST, MAP_FIXED_NOREPLACE);
    broadcast_blob(sizeof many);
    CHECK(refusals.left == 0);

    refuse_mappings(last_rank(), 1000, EEXIST, MAP_FIXED_NOREPLACE);
    check_broadcast_fails(large, 0, NULL, CUDAGEN_ERROR_NO_MEMORY, "free on every receiver");
    refuse_mappings(last_rank(), 1, ENOMEM, MAP_FIXED_NOREPLACE);
    check_broadcast_fails(large, 0, NULL, CUDAGEN_ERROR_NO_MEMORY, "the message needs");
    refuse_mappings(1, 1, ENOMEM, 0);
    check_broadcast_fails(large, 0, NULL, CUDAGEN_ERROR_NO_MEMORY, "the message needs");

    for (int rank = 0; rank < 2; rank++) {
        refuses_small_blocks = own_rank() == rank;
        check_broadcast_fails(good, 0, NULL, CUDAGEN_ERROR_NO_MEMORY, "the message needs");
    }
}

/* With one slot left from a small message, the sender fails while receivers await pieces. */
static void the_sender_fails_on_the_way(void)
{
    cudagen_release_caches();
    check_next_message_works();
    refuse_mappings(0, 1, ENOMEM, 0);
    check_broadcast_fails(large, 0, NULL, CUDAGEN_ERROR_NO_MEMORY, "out of host memory");
}

static void between_two_ranks(void)
{
    const int rank = own_rank(), sender = last_rank();
    blob unset, *data = &unset;
    size_t count = 1;
    int number = 7;
    char from_sender[64];
    snprintf(from_sender, sizeof from_sender, "on rank %d: blob.bytes", sender);
    if (rank == sender) {
        CHECK_FAILS(blob_mpi_send(&bad, 1, 0, 1, MPI_COMM_WORLD), CUDAGEN_ERROR_HOST_DATA,
                    "negative");
        CHECK_FAILS(blob_mpi_send(&good, 1, 0, 1, MPI_COMM_WORLD), CUDAGEN_ERROR_ARGUMENT,
                    "on rank 0: the place for the host pointer is NULL");
        MPI_Send(&number, 1, MPI_INT, 0, 1, MPI_COMM_WORLD);
    } else if (rank == 0) {
        CHECK_FAILS(blob_mpi_recv(&data, &count, sender, 1, MPI_COMM_WORLD, MPI_STATUS_IGNORE),
                    CUDAGEN_ERROR_HOST_DATA, from_sender);
        CHECK(data == NULL && count == 0);
        CHECK_FAILS(blob_mpi_recv(NULL, &count, sender, 1, MPI_COMM_WORLD, MPI_STATUS_IGNORE),
                    CUDAGEN_ERROR_ARGUMENT, "is NULL");
        CHECK_FAILS(blob_mpi_recv(&data, &count, sender, 1, MPI_COMM_WORLD, MPI_STATUS_IGNORE),
                    CUDAGEN_ERROR_ARGUMENT, "is not from cudagen");
        number = 0;
        MPI_Recv(&number, 1, MPI_INT, sender, 1, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
        CHECK(number == 7);
    }
    CHECK_FAILS(blob_mpi_send(&good, 1, rank, 1, MPI_COMM_WORLD), CUDAGEN_ERROR_ARGUMENT, "itself");
    CHECK_FAILS(blob_mpi_send(&good, 1, 99, 1, MPI_COMM_WORLD), CUDAGEN_ERROR_ARGUMENT,
                "the destination is 99");
    CHECK_FAILS(blob_mpi_send(&good, 1, rank ^ 1, -5, MPI_COMM_WORLD), CUDAGEN_ERROR_ARGUMENT,
                "the tag is -5");
}

/* Whatever its size, and whether or not a send waits behind it. */
static void the_users_message_stays(void)
{
    enum { TAG = 3, MOST_BYTES = 70 };
    blob *data;
    size_t count;
    char text[MOST_BYTES] = "a message from cudagen";
    for (int size = 0; size < MOST_BYTES && own_rank() == 1; size++) {
        MPI_Request request;
        MPI_Isend(text, size, MPI_BYTE, 0, TAG, MPI_COMM_WORLD, &request);
        CHECK_OK(blob_mpi_send(&good, 1, 0, TAG, MPI_COMM_WORLD));
        MPI_Wait(&request, MPI_STATUS_IGNORE);
    }
    for (int size = 0; size < MOST_BYTES && own_rank() == 0; size++) {
        for (int is_waiting = size % 2; !is_waiting;)
            CHECK_OK(cudagen_mpi_iprobe(1, TAG, MPI_COMM_WORLD, &is_waiting, MPI_STATUS_IGNORE));
        CHECK_FAILS(blob_mpi_recv(&data, &count, 1, size % 3 == 0 ? MPI_ANY_TAG : TAG,
                                  MPI_COMM_WORLD, MPI_STATUS_IGNORE),
                    CUDAGEN_ERROR_ARGUMENT, "is not from cudagen");
        MPI_Status status;
        int received;
        MPI_Recv(text, MOST_BYTES, MPI_BYTE, 1, TAG, MPI_COMM_WORLD, &status);
        MPI_Get_count(&status, MPI_BYTE, &received);
        CHECK(received == size);
        CHECK_OK(blob_mpi_recv(&data, &count, 1, TAG, MPI_COMM_WORLD, MPI_STATUS_IGNORE));
        CHECK_OK(cudagen_free(data));
    }
}

void test_failures(void)
{
    bad_data_and_arguments();
    other_types_and_parameters();
    short_of_memory();
    the_sender_fails_on_the_way();
    between_two_ranks();
    the_users_message_stays();
}
