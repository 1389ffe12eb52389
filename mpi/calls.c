/* Broadcast, send and receive: their arguments, and the party of ranks that each one needs. */
#include "cudagen_mpi.h"
#include "inbox.h"
#include "message.h"
#include "pieces.h"

#include <pthread.h>

/* A message with the user's arguments. */
typedef struct users_call {
    /* First, so that the engine's call leads here. */
    message base;
    /* The root, the destination or the source. */
    int other_rank, tag;
    /* Where results go. The first is the address of the caller's pointer. */
    void *pointer;
    size_t *count;
    MPI_Status *status;
    int *is_waiting;
    int n_ranks;
} users_call;

static bool refuse(users_call *self, const char *complaint)
{
    return cudagen_engine.fail(self->base.ranks.failure, CUDAGEN_ERROR_ARGUMENT, "%s", complaint);
}

/* The first line of what the running MPI calls itself. MPICH may write this much. */
static char running_mpi[8192 + MPI_MAX_LIBRARY_VERSION_STRING];

static void ask_for_running_mpi(void)
{
    int length;
    MPI_Get_library_version(running_mpi, &length);
    running_mpi[strcspn(running_mpi, ",\n")] = '\0';
}

/* The header refuses another MPI, but the linker may still have been given one. */
static bool check_running_mpi(failure *first)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, ask_for_running_mpi);
#ifdef OPEN_MPI
    const bool is_other = strstr(running_mpi, "MPICH") != NULL ||
                          strstr(running_mpi, "MVAPICH") != NULL ||
                          strstr(running_mpi, "Intel") != NULL;
#else
    const bool is_other = strstr(running_mpi, "Open MPI") != NULL;
#endif
    return !is_other ||
           cudagen_engine.fail(first, CUDAGEN_ERROR_MPI,
                               "cudagen_mpi was built with " CUDAGEN_MPI_NAME ", but the program "
                               "runs \"%.80s\"; build both with the same MPI",
                               running_mpi);
}

/* False if this rank cannot reach the others. It may have failed and still take part. */
static bool join_party(users_call *self)
{
    party *const ranks = &self->base.ranks;
    ranks->failure = self->base.call.failure;
    ranks->partner = MPI_PROC_NULL;
    if (!check_running_mpi(ranks->failure))
        return false;
    int initialized = 0, finalized = 0, joins_two_groups = 0;
    MPI_Initialized(&initialized);
    MPI_Finalized(&finalized);
    if (!initialized || finalized)
        return cudagen_engine.fail(ranks->failure, CUDAGEN_ERROR_MPI, "%s",
                                   finalized ? "MPI_Finalize has been called"
                                             : "MPI_Init has not been called");
    if (ranks->comm == MPI_COMM_NULL)
        return refuse(self, "the communicator is MPI_COMM_NULL");
    if (!cudagen_mpi_check(ranks, MPI_Comm_test_inter(ranks->comm, &joins_two_groups)) ||
        !cudagen_mpi_check(ranks, MPI_Comm_rank(ranks->comm, &ranks->rank)) ||
        !cudagen_mpi_check(ranks, MPI_Comm_size(ranks->comm, &self->n_ranks)))
        return false;
    return !joins_two_groups ||
           refuse(self, "the communicator is an intercommunicator; use MPI_Intercomm_merge");
}

static cudagen_status run(users_call *self, const cudagen_mpi_contents *contents,
                          const char *function, void (*work)(message_call *call), MPI_Comm comm,
                          const cudagen_options *options)
{
    self->base.call = (message_call){.layout = contents->layout,
                                     .arguments = contents->arguments,
                                     .function = function,
                                     .options = options,
                                     .device = &cudagen_mpi_device,
                                     .work = work};
    self->base.ranks.comm = comm;
    return cudagen_engine.run(&self->base.call);
}

static bool check_rank(users_call *self, const char *role)
{
    return (self->other_rank >= 0 && self->other_rank < self->n_ranks) ||
           cudagen_engine.fail(self->base.ranks.failure, CUDAGEN_ERROR_ARGUMENT,
                               "the %s is %d, but the ranks are 0 to %d", role, self->other_rank,
                               self->n_ranks - 1);
}

static void check_roots(users_call *self)
{
    if (self->base.roots == 0 && self->base.count > 0)
        refuse(self, "the host pointer is NULL");
}

static bool check_places(users_call *self)
{
    return (self->pointer != NULL || refuse(self, "the place for the host pointer is NULL")) &&
           (self->count != NULL || refuse(self, "the place for the count is NULL"));
}

static void hand_over(const users_call *self)
{
    if (self->pointer != NULL)
        store_pointer((uintptr_t)self->pointer, self->base.roots);
    if (self->count != NULL)
        *self->count = self->base.count;
}

static bool agree_on_root(party *ranks)
{
    spread given;
    return cudagen_mpi_agree(ranks, ranks->sender, &given) &&
           (given.least == given.most ||
            cudagen_engine.fail(ranks->failure, CUDAGEN_ERROR_ARGUMENT,
                                "some ranks gave %d as the root, and some %d", (int)given.least,
                                (int)given.most));
}

/* Until the ranks agree on the root, any of them may hold the only pointer to the data. */
static void broadcast(message_call *call)
{
    users_call *const self = (users_call *)call;
    party *const ranks = &self->base.ranks;
    if (!join_party(self))
        return;
    ranks->sender = self->other_rank;
    if (check_rank(self, "root") && check_places(self) && is_sender(ranks)) {
        self->base.roots = load_pointer((uintptr_t)self->pointer);
        self->base.stride = call->layout->measures[0].size;
        self->base.count = *self->count;
        check_roots(self);
    }
    if (agree_on_root(ranks) && self->n_ranks > 1)
        cudagen_mpi_pass(&self->base);
    if (!has_failed(ranks->failure) && !is_sender(ranks))
        hand_over(self);
}

static bool check_partner(users_call *self, const char *role)
{
    return check_rank(self, role) &&
           (self->other_rank != self->base.ranks.rank ||
            refuse(self, "a rank cannot send to itself, since a send waits for its receiver"));
}

static bool check_tag(users_call *self)
{
    return (self->tag >= 0 && self->tag <= cudagen_mpi_largest_tag()) ||
           cudagen_engine.fail(self->base.ranks.failure, CUDAGEN_ERROR_ARGUMENT,
                               "the tag is %d, but must be from 0 to %d", self->tag,
                               cudagen_mpi_largest_tag());
}

static void send_to_one(message_call *call)
{
    users_call *const self = (users_call *)call;
    if (join_party(self) && self->other_rank != MPI_PROC_NULL &&
        check_partner(self, "destination") && check_tag(self) &&
        cudagen_mpi_announce(&self->base.ranks, self->other_rank, self->tag)) {
        check_roots(self);
        cudagen_mpi_pass(&self->base);
    }
}

static bool check_source(users_call *self)
{
    return join_party(self) &&
           (self->other_rank == MPI_ANY_SOURCE || self->other_rank == MPI_PROC_NULL ||
            check_partner(self, "source")) &&
           (self->tag == MPI_ANY_TAG || check_tag(self));
}

/* MPI fills in the status for such a source. */
static bool is_from_nobody(users_call *self)
{
    party *const ranks = &self->base.ranks;
    if (self->other_rank == MPI_PROC_NULL)
        cudagen_mpi_check(ranks, MPI_Probe(MPI_PROC_NULL, self->tag, ranks->comm, self->status));
    return self->other_rank == MPI_PROC_NULL;
}

static void receive_from_one(message_call *call)
{
    users_call *const self = (users_call *)call;
    if (check_source(self) && !is_from_nobody(self) &&
        cudagen_mpi_await_announcement(&self->base.ranks, self->other_rank, self->tag,
                                       self->status)) {
        check_places(self);
        cudagen_mpi_pass(&self->base);
    }
    hand_over(self);
}

static void probe(message_call *call)
{
    users_call *const self = (users_call *)call;
    const bool is_waiting =
        check_source(self) &&
        (is_from_nobody(self) ||
         cudagen_mpi_is_announced(&self->base.ranks, self->other_rank, self->tag, self->status));
    if (self->is_waiting != NULL)
        *self->is_waiting = is_waiting;
    else
        refuse(self, "the place for the flag is NULL");
}

cudagen_status cudagen_mpi_bcast(const cudagen_mpi_contents *contents, void *data, size_t *count,
                                 int root, MPI_Comm comm, const cudagen_options *options)
{
    users_call self = {.other_rank = root, .pointer = data};
    self.count = count;
    return run(&self, contents, "mpi_bcast", broadcast, comm, options);
}

cudagen_status cudagen_mpi_send(const cudagen_mpi_contents *contents, const void *host,
                                size_t stride, size_t count, int destination, int tag,
                                MPI_Comm comm, const cudagen_options *options)
{
    users_call self = {.base = {.roots = (uintptr_t)host, .stride = stride, .count = count},
                       .other_rank = destination,
                       .tag = tag};
    return run(&self, contents, "mpi_send", send_to_one, comm, options);
}

static MPI_Status *status_or(MPI_Status *given, MPI_Status *unwanted)
{
    return given != MPI_STATUS_IGNORE && given != NULL ? given : unwanted;
}

cudagen_status cudagen_mpi_recv(const cudagen_mpi_contents *contents, void *clone, size_t *count,
                                int source, int tag, MPI_Comm comm, MPI_Status *status,
                                const cudagen_options *options)
{
    MPI_Status unwanted;
    users_call self = {
        .other_rank = source, .tag = tag, .pointer = clone, .status = status_or(status, &unwanted)};
    self.count = count;
    return run(&self, contents, "mpi_recv", receive_from_one, comm, options);
}

cudagen_status cudagen_mpi_iprobe(int source, int tag, MPI_Comm comm, int *is_waiting,
                                  MPI_Status *status)
{
    MPI_Status unwanted;
    users_call self = {.other_rank = source, .tag = tag, .status = status_or(status, &unwanted)};
    self.is_waiting = is_waiting;
    return run(&self, &(cudagen_mpi_contents){NULL, NULL}, "mpi_iprobe", probe, comm, NULL);
}
