/*
 * Broadcast, send and receive. A send announces itself under the user's tag, and is then a
 * broadcast in a communicator of two, where nothing can cross with the user's own messages.
 */
#include "message.h"
#include "pieces.h"

static const char announcement[] = "a message from cudagen";

static bool refuse(message *self, const char *complaint)
{
    return cudagen_refuse_argument(self->call.failure, complaint);
}

/* False if this rank cannot reach the others. It may have failed and still take part. */
static bool begin_message(message *self, const cudagen_mpi_contents *contents, const char *function,
                          MPI_Comm comm, const cudagen_options *options, int *n_ranks)
{
    party *const ranks = &self->ranks;
    *self = (message){.ranks = {comm}, .contents = contents};
    cudagen_begin_message(&self->call, &cudagen_mpi_device, contents->layout->type, function,
                          options);
    ranks->failure = self->call.failure;
    cudagen_check_layouts(ranks->failure, contents->layout);

    int initialized = 0, finalized = 0, joins_two_groups = 0;
    MPI_Initialized(&initialized);
    MPI_Finalized(&finalized);
    if (!initialized || finalized)
        return cudagen_fail(ranks->failure, CUDAGEN_ERROR_MPI, "%s",
                            finalized ? "MPI_Finalize has been called"
                                      : "MPI_Init has not been called");
    if (comm == MPI_COMM_NULL)
        return refuse(self, "the communicator is MPI_COMM_NULL");
    if (!cudagen_mpi_check(ranks, MPI_Comm_test_inter(comm, &joins_two_groups)) ||
        !cudagen_mpi_check(ranks, MPI_Comm_rank(comm, &ranks->rank)) ||
        !cudagen_mpi_check(ranks, MPI_Comm_size(comm, n_ranks)))
        return false;
    ranks->known_as = ranks->rank;
    return !joins_two_groups ||
           refuse(self, "the communicator is an intercommunicator; use MPI_Intercomm_merge");
}

static bool check_rank(message *self, const char *role, int rank, int n_ranks)
{
    return (rank >= 0 && rank < n_ranks) ||
           cudagen_fail(self->ranks.failure, CUDAGEN_ERROR_ARGUMENT,
                        "the %s is %d, but the ranks are 0 to %d", role, rank, n_ranks - 1);
}

static void take_roots(message *self, uintptr_t host, size_t count)
{
    self->roots = host;
    self->count = count;
    if (host == 0 && count > 0)
        refuse(self, "the host pointer is NULL");
}

static bool check_places(message *self, const void *pointer, const size_t *count)
{
    return (pointer != NULL || refuse(self, "the place for the host pointer is NULL")) &&
           (count != NULL || refuse(self, "the place for the count is NULL"));
}

static void hand_over(const message *self, void *clone, size_t *count)
{
    if (clone != NULL)
        store_pointer((uintptr_t)clone, self->roots);
    if (count != NULL)
        *count = self->count;
}

static bool agree_on_root(message *self)
{
    spread given;
    return cudagen_mpi_agree(&self->ranks, self->ranks.sender, &given) &&
           (given.least == given.most || cudagen_fail(self->ranks.failure, CUDAGEN_ERROR_ARGUMENT,
                                                      "some ranks gave %d as the root, and some %d",
                                                      (int)given.least, (int)given.most));
}

cudagen_status cudagen_mpi_bcast(const cudagen_mpi_contents *contents, void *data, size_t *count,
                                 int root, MPI_Comm comm, const cudagen_options *options)
{
    message self;
    int n_ranks = 0;
    /* Until the ranks agree on the root, any of them may hold the only pointer to the data. */
    if (begin_message(&self, contents, "mpi_bcast", comm, options, &n_ranks)) {
        self.ranks.sender = root;
        if (check_rank(&self, "root", root, n_ranks) && check_places(&self, data, count) &&
            is_sender(&self.ranks))
            take_roots(&self, load_pointer((uintptr_t)data), *count);
        if (agree_on_root(&self) && n_ranks > 1)
            cudagen_mpi_pass(&self);
        if (!has_failed(self.ranks.failure) && !is_sender(&self.ranks))
            hand_over(&self, data, count);
    }
    return cudagen_end_message(&self.call);
}

static int largest_tag(void)
{
    int *bound, found;
    MPI_Comm_get_attr(MPI_COMM_WORLD, MPI_TAG_UB, &bound, &found);
    return *bound;
}

static bool check_partner(message *self, const char *role, int partner, int n_ranks)
{
    return check_rank(self, role, partner, n_ranks) &&
           (partner != self->ranks.rank ||
            refuse(self, "a rank cannot send to itself, since a send waits for its receiver"));
}

static bool check_tag(message *self, int tag)
{
    return (tag >= 0 && tag <= largest_tag() / 2) ||
           cudagen_fail(self->ranks.failure, CUDAGEN_ERROR_ARGUMENT,
                        "the tag is %d, but must be from 0 to %d", tag, largest_tag() / 2);
}

/*
 * Open MPI sets a communicator up with ordinary messages under the tag that it is given, so that is
 * one from the far end of the range.
 */
static void pass_in_pair(message *self, int sender, int receiver, int tag)
{
    party *const ranks = &self->ranks;
    MPI_Group all, both = MPI_GROUP_NULL;
    if (!cudagen_mpi_check(ranks, MPI_Comm_group(ranks->comm, &all)))
        return;
    if (cudagen_mpi_check(ranks, MPI_Group_incl(all, 2, (int[]){sender, receiver}, &both)) &&
        cudagen_mpi_check(
            ranks, MPI_Comm_create_group(ranks->comm, both, largest_tag() - tag, &ranks->comm))) {
        ranks->rank = ranks->rank == sender ? 0 : 1;
        ranks->sender = 0;
        cudagen_mpi_pass(self);
        MPI_Comm_free(&ranks->comm);
    }
    if (both != MPI_GROUP_NULL)
        MPI_Group_free(&both);
    MPI_Group_free(&all);
}

cudagen_status cudagen_mpi_send(const cudagen_mpi_contents *contents, const void *host,
                                size_t stride, size_t count, int destination, int tag,
                                MPI_Comm comm, const cudagen_options *options)
{
    message self;
    int n_ranks = 0;
    if (begin_message(&self, contents, "mpi_send", comm, options, &n_ranks) &&
        destination != MPI_PROC_NULL && check_partner(&self, "destination", destination, n_ranks) &&
        check_tag(&self, tag) &&
        cudagen_mpi_check(&self.ranks, MPI_Send(announcement, sizeof announcement, MPI_BYTE,
                                                destination, tag, comm))) {
        take_roots(&self, (uintptr_t)host, count);
        cudagen_check_stride(self.ranks.failure, contents->layout, stride, count);
        pass_in_pair(&self, self.ranks.rank, destination, tag);
    }
    return cudagen_end_message(&self.call);
}

/* Looks first, so that a message of the user's own stays where it is if its size gives it away. */
static bool receive_announcement(message *self, int source, int tag, MPI_Status *found)
{
    party *const ranks = &self->ranks;
    char heard[sizeof announcement] = "";
    int size;
    if (!cudagen_mpi_check(ranks, MPI_Probe(source, tag, ranks->comm, found)) ||
        source == MPI_PROC_NULL || !cudagen_mpi_check(ranks, MPI_Get_count(found, MPI_BYTE, &size)))
        return false;
    if (size == sizeof heard &&
        !cudagen_mpi_check(ranks, MPI_Recv(heard, size, MPI_BYTE, found->MPI_SOURCE, found->MPI_TAG,
                                           ranks->comm, found)))
        return false;
    return memcmp(heard, announcement, sizeof heard) == 0 ||
           cudagen_fail(ranks->failure, CUDAGEN_ERROR_ARGUMENT,
                        "the next message from rank %d with tag %d is not from cudagen",
                        found->MPI_SOURCE, found->MPI_TAG);
}

cudagen_status cudagen_mpi_recv(const cudagen_mpi_contents *contents, void *clone, size_t *count,
                                int source, int tag, MPI_Comm comm, MPI_Status *status,
                                const cudagen_options *options)
{
    message self;
    int n_ranks = 0;
    MPI_Status unwanted;
    MPI_Status *const found = status != MPI_STATUS_IGNORE && status != NULL ? status : &unwanted;
    if (begin_message(&self, contents, "mpi_recv", comm, options, &n_ranks) &&
        (source == MPI_ANY_SOURCE || source == MPI_PROC_NULL ||
         check_partner(&self, "source", source, n_ranks)) &&
        (tag == MPI_ANY_TAG || check_tag(&self, tag)) &&
        receive_announcement(&self, source, tag, found)) {
        check_places(&self, clone, count);
        pass_in_pair(&self, found->MPI_SOURCE, self.ranks.rank, found->MPI_TAG);
    }
    hand_over(&self, clone, count);
    return cudagen_end_message(&self.call);
}
