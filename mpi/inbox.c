#include "inbox.h"

#include "base/spin.h"

#include <pthread.h>
#include <stdlib.h>

typedef struct announcement {
    char greeting[24];
    int users_tag, pairs_tag;
} announcement;

static const announcement blank = {"a message from cudagen", 0, 0};

/* An announcement that has arrived, and that no receive has matched yet. Its sender is waiting. */
typedef struct waiting_send {
    MPI_Comm comm;
    /* With the user's tag. */
    MPI_Status status;
    int pairs_tag;
    struct waiting_send *next;
} waiting_send;

/* Held from a probe to its receive, so that no other thread takes the message in between. */
static pthread_mutex_t inbox_lock = PTHREAD_MUTEX_INITIALIZER;
/* Oldest first. */
static waiting_send *inbox;

int cudagen_mpi_largest_tag(void)
{
    int *bound, found;
    MPI_Comm_get_attr(MPI_COMM_WORLD, MPI_TAG_UB, &bound, &found);
    return *bound / 2;
}

/* Away from both ends of the upper half, which is where a program would look for a spare tag. */
static int announcement_tag(void)
{
    return cudagen_mpi_largest_tag() / 4 * 5;
}

/* Sends under way between two ranks get different tags. The direction decides odd or even. */
static int new_pairs_tag(int sender, int receiver)
{
    static atomic_uint n_sends;
    const int turn = (int)(n_sends++ % (unsigned)(cudagen_mpi_largest_tag() / 4));
    return announcement_tag() + 1 + 2 * turn + (sender > receiver);
}

static void become_pair(party *ranks, int partner, int pairs_tag, bool sends)
{
    ranks->sender = sends ? ranks->rank : partner;
    ranks->partner = partner;
    ranks->pairs_tag = pairs_tag;
}

bool cudagen_mpi_announce(party *ranks, int destination, int tag)
{
    announcement sent = blank;
    sent.users_tag = tag;
    sent.pairs_tag = new_pairs_tag(ranks->rank, destination);
    become_pair(ranks, destination, sent.pairs_tag, true);
    return cudagen_mpi_check(ranks, MPI_Send(&sent, sizeof sent, MPI_BYTE, destination,
                                             announcement_tag(), ranks->comm));
}

static bool refuse_foreign(party *ranks, const MPI_Status *found)
{
    return cudagen_engine.fail(ranks->failure, CUDAGEN_ERROR_ARGUMENT,
                               "the next message from rank %d with tag %d is not from cudagen",
                               found->MPI_SOURCE, found->MPI_TAG);
}

static bool has_arrived(party *ranks, int source, int tag, MPI_Status *found)
{
    int arrived = 0;
    return cudagen_mpi_check(ranks, MPI_Iprobe(source, tag, ranks->comm, &arrived, found)) &&
           arrived;
}

static bool receive_announcement(party *ranks, waiting_send *added)
{
    MPI_Status *const status = &added->status;
    announcement heard = {"", 0, 0};
    int size = 0;
    MPI_Get_count(status, MPI_BYTE, &size);
    if (size == sizeof heard &&
        !cudagen_mpi_check(ranks, MPI_Recv(&heard, size, MPI_BYTE, status->MPI_SOURCE,
                                           status->MPI_TAG, ranks->comm, status)))
        return false;
    if (memcmp(heard.greeting, blank.greeting, sizeof blank.greeting) != 0)
        return refuse_foreign(ranks, status);
    status->MPI_TAG = heard.users_tag;
    added->pairs_tag = heard.pairs_tag;
    return true;
}

static void fill_inbox(party *ranks)
{
    waiting_send **end = &inbox;
    while (*end != NULL)
        end = &(*end)->next;
    for (MPI_Status found; has_arrived(ranks, MPI_ANY_SOURCE, announcement_tag(), &found);) {
        waiting_send *const added = malloc(sizeof *added);
        if (added == NULL) {
            cudagen_engine.fail_for_memory(ranks->failure);
            return;
        }
        *added = (waiting_send){.comm = ranks->comm, .status = found};
        if (!receive_announcement(ranks, added)) {
            free(added);
            return;
        }
        *end = added;
        end = &added->next;
    }
}

static bool matches(const waiting_send *send, MPI_Comm comm, int source, int tag)
{
    return send->comm == comm && (source == MPI_ANY_SOURCE || source == send->status.MPI_SOURCE) &&
           (tag == MPI_ANY_TAG || tag == send->status.MPI_TAG);
}

/* Returns the link to the oldest send that matches, which leads to NULL if there is none. */
static waiting_send **find_send(party *ranks, int source, int tag)
{
    fill_inbox(ranks);
    waiting_send **link = &inbox;
    while (*link != NULL && !matches(*link, ranks->comm, source, tag))
        link = &(*link)->next;
    return link;
}

bool cudagen_mpi_is_announced(party *ranks, int source, int tag, MPI_Status *status)
{
    pthread_mutex_lock(&inbox_lock);
    const waiting_send *const found = *find_send(ranks, source, tag);
    if (found != NULL)
        *status = found->status;
    pthread_mutex_unlock(&inbox_lock);
    return found != NULL;
}

/*
 * Returns NULL if there is no send yet, or on failure. A message of the user's own that MPI_Recv
 * would have matched is a failure. It stays where it is, and so does the send behind it.
 */
static waiting_send *take_send(party *ranks, int source, int tag, MPI_Status *status)
{
    pthread_mutex_lock(&inbox_lock);
    waiting_send **const link = find_send(ranks, source, tag);
    waiting_send *taken = *link;
    if (has_arrived(ranks, taken != NULL ? taken->status.MPI_SOURCE : source, tag, status) &&
        status->MPI_TAG <= cudagen_mpi_largest_tag())
        refuse_foreign(ranks, status);
    if (has_failed(ranks->failure))
        taken = NULL;
    if (taken != NULL)
        *link = taken->next;
    pthread_mutex_unlock(&inbox_lock);
    return taken;
}

bool cudagen_mpi_await_announcement(party *ranks, int source, int tag, MPI_Status *status)
{
    /* A receiver that has failed already still meets its sender, to tell it so. */
    failure own = {0};
    party looking = *ranks;
    looking.failure = &own;

    waiting_send *taken;
    for (unsigned turns = 0; (taken = take_send(&looking, source, tag, status)) == NULL;) {
        if (has_failed(&own))
            return cudagen_engine.fail(ranks->failure, own.status, "%s", own.message);
        wait_a_turn(&turns);
    }
    *status = taken->status;
    become_pair(ranks, status->MPI_SOURCE, taken->pairs_tag, false);
    free(taken);
    return true;
}
