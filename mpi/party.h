/*
 * The ranks that take part in a message. A rank that fails does not leave: it goes on to the next
 * agreement, where all learn of it and leave together.
 */
#ifndef CUDAGEN_PARTY_H
#define CUDAGEN_PARTY_H

#include "api/message.h"

#include <mpi.h>
#include <stdint.h>

typedef struct party {
    MPI_Comm comm;
    int rank, sender;
    /* MPI_PROC_NULL if all ranks of the communicator take part. Otherwise only this one does, and
     * the two talk under a tag of their own. */
    int partner, pairs_tag;
    failure *failure;
    /* MPI itself has failed, so nothing more can be agreed. */
    bool broken;
} party;

static inline bool is_sender(const party *ranks)
{
    return ranks->rank == ranks->sender;
}

/* Whether `code` is MPI_SUCCESS. Otherwise the call fails and the party is broken. */
bool cudagen_mpi_check(party *ranks, int code);

/* Gives every rank the sender's bytes. */
bool cudagen_mpi_share(party *ranks, void *bytes, int size);

/* The same, but it only starts. */
bool cudagen_mpi_start_sharing(party *ranks, void *bytes, int size, MPI_Request *request);

/* The extremes of the ranks' values. */
typedef struct spread {
    int64_t least, most;
} spread;

/*
 * False on all ranks if any has failed, and then each that had not has the failure of the lowest
 * that had. `values` may be NULL.
 */
bool cudagen_mpi_agree(party *ranks, int64_t value, spread *values);

#endif
