/*
 * How a send finds its receive. MPI cannot look into a message without taking it, so nothing of
 * ours travels under the user's tags, where it could not be told from the user's own messages.
 * A send announces itself under one tag of the upper half, and names another for the rest.
 */
#ifndef CUDAGEN_INBOX_H
#define CUDAGEN_INBOX_H

#include "party.h"

/* The last of the user's tags. */
int cudagen_mpi_largest_tag(void);

/* These two turn `ranks`, the user's whole communicator, into the pair of sender and receiver. */
bool cudagen_mpi_announce(party *ranks, int destination, int tag);
bool cudagen_mpi_await_announcement(party *ranks, int source, int tag, MPI_Status *status);

/* Whether a send that matches is waiting. It stays so. */
bool cudagen_mpi_is_announced(party *ranks, int source, int tag, MPI_Status *status);

#endif
