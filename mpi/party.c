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
    return cudagen_fail(ranks->failure, CUDAGEN_ERROR_MPI, "%s", reason);
}

bool cudagen_mpi_share(party *ranks, void *bytes, int size)
{
    return !ranks->broken &&
           cudagen_mpi_check(ranks, MPI_Bcast(bytes, size, MPI_BYTE, ranks->sender, ranks->comm));
}

static bool share_failure(party *ranks, int failed_rank)
{
    struct {
        cudagen_status status;
        int known_as;
        char message[MESSAGE_BYTES];
    } news = {ranks->failure->status, ranks->known_as, ""};
    memcpy(news.message, ranks->failure->message, sizeof news.message);
    return cudagen_mpi_check(ranks,
                             MPI_Bcast(&news, sizeof news, MPI_BYTE, failed_rank, ranks->comm)) &&
           cudagen_fail(ranks->failure, news.status, "on rank %d: %s", news.known_as, news.message);
}

bool cudagen_mpi_agree(party *ranks, int64_t value, spread *values)
{
    int64_t least[] = {has_failed(ranks->failure) ? ranks->rank : INT_MAX, value, ~value};
    if (ranks->broken ||
        !cudagen_mpi_check(
            ranks, MPI_Allreduce(MPI_IN_PLACE, least, 3, MPI_INT64_T, MPI_MIN, ranks->comm)))
        return false;
    if (values != NULL)
        *values = (spread){least[1], ~least[2]};
    return least[0] == INT_MAX || share_failure(ranks, (int)least[0]);
}
