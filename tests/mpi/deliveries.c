/* What arrives. */
#include "tests.h"

#include <stdlib.h>

static size_t successor_of(size_t i, size_t j, size_t n)
{
    return (i * 7919 + j * j) % n;
}

static network *new_network(size_t n)
{
    network *const made = malloc(sizeof *made);
    vertex *const vertices = malloc(n * sizeof *vertices);
    for (size_t i = 0; i < n; i++) {
        vertices[i] = (vertex){(int)i, 1 + i % 5, malloc((1 + i % 5) * sizeof(vertex *))};
        for (size_t j = 0; j < vertices[i].degree; j++)
            vertices[i].successors[j] = &vertices[successor_of(i, j, n)];
    }
    static char name[] = "roads";
    *made = (network){name, n, vertices, &vertices[n / 2]};
    return made;
}

static void free_network(network *made)
{
    for (size_t i = 0; i < made->n; i++)
        free(made->vertices[i].successors);
    free(made->vertices);
    free(made);
}

static void check_network(const network *got, size_t n)
{
    CHECK(strcmp(got->name, "roads") == 0 && got->n == n);
    CHECK(got->favourite == &got->vertices[n / 2]);
    for (size_t i = 0; i < n; i++) {
        const vertex *const each = &got->vertices[i];
        CHECK(each->id == (int)i && each->degree == 1 + i % 5);
        for (size_t j = 0; j < each->degree; j++)
            CHECK(each->successors[j] == &got->vertices[successor_of(i, j, n)]);
    }
}

static void broadcast_network(size_t n, int root, unsigned threads)
{
    network *const original = own_rank() == root ? new_network(n) : NULL, *data = original;
    size_t count = original != NULL ? 1 : 99;
    CHECK_OK(network_mpi_bcast_with(&data, &count, root, MPI_COMM_WORLD,
                                    &(cudagen_options){.threads = threads}));
    CHECK(count == 1 && (original == NULL || data == original));
    check_network(data, n);
    if (original != NULL)
        free_network(original);
    else
        CHECK_OK(cudagen_free(data));
}

static void a_clone_goes_to_the_device_and_takes_results(void)
{
    network *data = own_rank() == 0 ? new_network(100) : NULL, *device;
    size_t count = 1;
    CHECK_OK(network_mpi_bcast(&data, &count, 0, MPI_COMM_WORLD));
    CHECK_OK(network_to_device(&device, data, count));
    check_network(device, 100);
    device->favourite = &device->vertices[own_rank()];
    CHECK_OK(network_from_device(data, device));
    CHECK(data->favourite == &data->vertices[own_rank()]);
    CHECK_OK(cudagen_free(device));
    if (own_rank() == 0) {
        free_network(data);
        return;
    }
    CHECK(cudagen_size(data) > 100 * sizeof(vertex));
    CHECK_OK(cudagen_free(data));
    CHECK_FAILS(cudagen_free(data), CUDAGEN_ERROR_ARGUMENT, "has been freed");
}

static void check_job(const job *got)
{
    CHECK(got->input[2] == 3 && got->result[2] == 6 && got->total == 15);
    CHECK(got->work == NULL && got->log == NULL && got->absent == got->stack);
    CHECK((uintptr_t)got->handle == 0x1234);
    CHECK(got->stack[1] == 8 && got->stack[2] == 0);
}

static void attributes_are_about_the_device(void)
{
    float input[] = {1, 2, 3}, results[2][3] = {{4, 5, 6}, {4, 5, 6}};
    int stack[] = {7, 8, 9};
    job last = {3,     2,     input, results[0], 15, input, stderr, (uintptr_t *)0x1234,
                stack, stack, NULL};
    job first = last, *data = &first, *device;
    first.result = results[1];
    first.behind = &last;
    size_t count = 1;
    CHECK_OK(job_mpi_bcast(&data, &count, 0, MPI_COMM_WORLD));
    if (own_rank() == 0)
        return;
    check_job(data);
    check_job(data->behind);
    CHECK(data->input == data->behind->input);
    CHECK_OK(job_to_device(&device, data, 1));
    CHECK(device->work[2] == 0 && device->result[2] == 0);
    CHECK_OK(cudagen_free(device));
    CHECK_OK(cudagen_free(data));
}

static void parameters_and_counts(void)
{
    double positions[2][3] = {{1, 2, 3}, {4, 5, 6}};
    point ring[2] = {{positions[0], &ring[1]}, {positions[1], &ring[0]}};
    for (size_t sent = 0; sent <= 2; sent++) {
        point *data = sent > 0 ? ring : NULL;
        size_t count = own_rank() == 0 ? sent : 99;
        CHECK_OK(point_mpi_bcast(&data, &count, 3, 0, MPI_COMM_WORLD));
        CHECK(count == sent);
        CHECK(sent == 0 || (data->next->position[2] == 6 && data->next->next == data));
        if (own_rank() != 0)
            CHECK_OK(cudagen_free(data));
    }
}

static void other_communicators(void)
{
    blob own = {0, NULL}, *data = &own;
    size_t count = 1;
    CHECK_OK(blob_mpi_bcast(&data, &count, 0, MPI_COMM_SELF));
    CHECK(data == &own && count == 1);

    MPI_Comm reversed_pair;
    MPI_Comm_split(MPI_COMM_WORLD, own_rank() / 2, -own_rank(), &reversed_pair);
    unsigned char byte = (unsigned char)own_rank();
    own = (blob){1, &byte};
    CHECK_OK(blob_mpi_bcast(&data, &count, 0, reversed_pair));
    CHECK(data->bytes[0] == (own_rank() | 1));
    if (data != &own)
        CHECK_OK(cudagen_free(data));
    MPI_Comm_free(&reversed_pair);
}

static void a_clone_is_passed_along_a_chain(void)
{
    const int rank = own_rank();
    network *data;
    size_t count;
    CHECK_OK(network_mpi_recv(&data, &count, rank > 0 ? rank - 1 : MPI_PROC_NULL, 5, MPI_COMM_WORLD,
                              MPI_STATUS_IGNORE));
    if (rank == 0) {
        CHECK(data == NULL && count == 0);
        data = new_network(3000);
    }
    check_network(data, 3000);
    CHECK_OK(network_mpi_send(data, 1, rank < last_rank() ? rank + 1 : MPI_PROC_NULL, 5,
                              MPI_COMM_WORLD));
    if (rank == 0)
        free_network(data);
    else
        CHECK_OK(cudagen_free(data));
}

/* Rank 0's own messages, under the same tag, wait at each sender all the while. */
static void wildcards_and_the_users_messages(void)
{
    const int rank = own_rank();
    int greeting = 42, senders = 0;
    if (rank != 0) {
        network *const own = new_network((size_t)rank);
        CHECK_OK(network_mpi_send(own, 1, 0, rank + 10, MPI_COMM_WORLD));
        free_network(own);
        greeting = 0;
        MPI_Recv(&greeting, 1, MPI_INT, 0, rank + 10, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
        CHECK(greeting == 42);
    }
    for (int other = 1; rank == 0 && other <= last_rank(); other++)
        MPI_Send(&greeting, 1, MPI_INT, other, other + 10, MPI_COMM_WORLD);
    for (int other = 1; rank == 0 && other <= last_rank(); other++) {
        network *data;
        size_t count;
        MPI_Status status;
        CHECK_OK(
            network_mpi_recv(&data, &count, MPI_ANY_SOURCE, MPI_ANY_TAG, MPI_COMM_WORLD, &status));
        CHECK(count == 1 && status.MPI_TAG == status.MPI_SOURCE + 10);
        check_network(data, (size_t)status.MPI_SOURCE);
        senders |= 1 << status.MPI_SOURCE;
        CHECK_OK(cudagen_free(data));
    }
    CHECK(rank != 0 || senders == (2 << last_rank()) - 2);
    MPI_Barrier(MPI_COMM_WORLD);
}

static void pointers_at_any_offset(void)
{
    odd_link pair[2] = {{1, &pair[1]}, {2, &pair[0]}}, *data = pair;
    size_t count = 2;
    CHECK_OK(odd_link_mpi_bcast(&data, &count, 0, MPI_COMM_WORLD));
    CHECK(data[0].next == &data[1] && data[1].next == &data[0] && data[1].tag == 2);
    if (data != pair)
        CHECK_OK(cudagen_free(data));
}

static size_t count_mappings(void)
{
    FILE *const maps = fopen("/proc/self/maps", "r");
    size_t count = 0;
    for (int c; (c = getc(maps)) != EOF;)
        count += c == '\n';
    fclose(maps);
    return count;
}

/* A process may have only about 65,000. */
static void small_messages_take_no_mappings(void)
{
    enum { N_KEPT = 200 };
    unsigned char byte = 5;
    blob own = {1, &byte}, *kept[2 * N_KEPT];
    const size_t before = count_mappings();
    for (size_t i = 0, count = 1; i < 2 * N_KEPT; i++) {
        kept[i] = &own;
        CHECK_OK(blob_mpi_bcast(&kept[i], &count, 0, MPI_COMM_WORLD));
    }
    /* The holes would split mappings that had merged. */
    for (size_t parity = 0; parity < 2 && own_rank() != 0; parity++) {
        CHECK(count_mappings() < before + N_KEPT / 2);
        for (size_t i = parity; i < 2 * N_KEPT; i += 2) {
            CHECK(kept[i]->bytes[0] == 5);
            CHECK_OK(cudagen_free(kept[i]));
        }
    }
}

/* Bytes are checked at a stride that meets every piece, and the rest stay untouched zeros. */
void broadcast_blob(size_t size)
{
    enum { STRIDE = 100003 };
    blob own = {(int64_t)size, own_rank() == 0 ? calloc(size, 1) : NULL}, *data = &own;
    for (size_t i = 0; own.bytes != NULL && i < size; i += STRIDE)
        own.bytes[size - 1 - i] = (unsigned char)(1 + i % 251);
    size_t count = 1;
    CHECK_OK(blob_mpi_bcast(&data, &count, 0, MPI_COMM_WORLD));
    CHECK(data->size == (int64_t)size);
    for (size_t i = 0; i < size; i += STRIDE)
        CHECK(data->bytes[size - 1 - i] == 1 + i % 251);
    if (data != &own)
        CHECK_OK(cudagen_free(data));
    free(own.bytes);
}

void check_next_message_works(void)
{
    broadcast_blob(10);
}

void test_deliveries(void)
{
    broadcast_network(1, 0, 1);
    broadcast_network(1000, last_rank(), 1);
    broadcast_network(100000, 1, 3);
    a_clone_goes_to_the_device_and_takes_results();
    attributes_are_about_the_device();
    parameters_and_counts();
    other_communicators();
    pointers_at_any_offset();
    if (last_rank() == 1)
        small_messages_take_no_mappings();
    a_clone_is_passed_along_a_chain();
    wildcards_and_the_users_messages();
    /* More pieces than can be under way, and with one receiver more bytes than an int counts. */
    broadcast_blob((size_t)(last_rank() == 1 ? 2100 : 100) << 20);
}
