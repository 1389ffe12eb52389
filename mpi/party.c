#include "party.h"

#include <limits.h>
#include <string.h>

bool cudagen_mpi_check(party *ranks, int code)
{
    if (code == MPI_SUCCESS)
        return true;
    char reason[MPI_MAX_ERROR_STRING] = "";
    int length;
    MPI_Error_string(code, reason, &length);
    ranks->broken = true;
    return cudagen_engine.fail(ranks->failure, CUDAGEN_ERROR_MPI, "%s", reason);
}

static bool is_pair(const party *ranks)
{
    return ranks->partner != MPI_PROC_NULL;
}

static int spread_from(const party *ranks, int origin, void *bytes, int size)
{
    if (!is_pair(ranks))
        return MPI_Bcast(bytes, size, MPI_BYTE, origin, ranks->comm);
    return origin == ranks->rank
               ? MPI_Send(bytes, size, MPI_BYTE, ranks->partner, ranks->pairs_tag, ranks->comm)
               : MPI_Recv(bytes, size, MPI_BYTE, origin, ranks->pairs_tag, ranks->comm,
                          MPI_STATUS_IGNORE);
}

bool cudagen_mpi_share(party *ranks, void *bytes, int size)
{
    return !ranks->broken &&
           cudagen_mpi_check(ranks, spread_from(ranks, ranks->sender, bytes, size));
}

bool cudagen_mpi_start_sharing(party *ranks, void *bytes, int size, MPI_Request *request)
{
    const int partner = ranks->partner, tag = ranks->pairs_tag;
    if (!is_pair(ranks))
        return cudagen_mpi_check(
            ranks, MPI_Ibcast(bytes, size, MPI_BYTE, ranks->sender, ranks->comm, request));
    return cudagen_mpi_check(
        ranks, is_sender(ranks)
                   ? MPI_Isend(bytes, size, MPI_BYTE, partner, tag, ranks->comm, request)
                   : MPI_Irecv(bytes, size, MPI_BYTE, partner, tag, ranks->comm, request));
}

static bool share_failure(party *ranks, int failed_rank)
{
    struct {
        cudagen_status status;
        char message[MESSAGE_BYTES];
    } news = {ranks->failure->status, ""};
    memcpy(news.message, ranks->failure->message, sizeof news.message);
    return cudagen_mpi_check(ranks, spread_from(ranks, failed_rank, &news, sizeof news)) &&
           cudagen_engine.fail(ranks->failure, news.status, "on rank %d: %s", failed_rank,
                               news.message);
}

enum { N_AGREED = 3 };

static int find_least(const party *ranks, int64_t values[N_AGREED])
{
    if (!is_pair(ranks))
        return MPI_Allreduce(MPI_IN_PLACE, values, N_AGREED, MPI_INT64_T, MPI_MIN, ranks->comm);
    int64_t theirs[N_AGREED] = {0};
    const int code = MPI_Sendrecv(values, N_AGREED, MPI_INT64_T, ranks->partner, ranks->pairs_tag,
                                  theirs, N_AGREED, MPI_INT64_T, ranks->partner, ranks->pairs_tag,
                                  ranks->comm, MPI_STATUS_IGNORE);
    for (int i = 0; i < N_AGREED; i++)
        if (theirs[i] < values[i])
            values[i] = theirs[i];
    return code;
}

bool cudagen_mpi_agree(party *ranks, int64_t value, spread *values)
{
    int64_t least[N_AGREED] = {has_failed(ranks->failure) ? ranks->rank : INT_MAX, value, ~value};
    if (ranks->broken || !cudagen_mpi_check(ranks, find_least(ranks, least)))
        return false;
    if (values != NULL)
        *values = (spread){least[1], ~least[2]};
    return least[0] == INT_MAX || share_failure(ranks, (int)least[0]);
}
