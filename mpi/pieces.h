/*
 * The receivers as one more device. Each upload becomes two non-blocking transfers: where the
 * piece goes, then its bytes. An empty piece ends the message.
 */
#ifndef CUDAGEN_PIECES_H
#define CUDAGEN_PIECES_H

#include "party.h"

enum { MOST_PIECES_UNDER_WAY = 16 };

/* The queue of this device. Zeroed but for `ranks`, it is empty. */
typedef struct piece_queue {
    party *ranks;
    /* In place of `ranks`: this rank's own memory takes the image, which is packed for an address.
     */
    uint8_t *local_image;
    uintptr_t local_address;
    /* Counts of pieces. */
    size_t posted, completed, events[MOST_BUFFERS];
    struct piece {
        range target;
        MPI_Request requests[2];
    } pieces[MOST_PIECES_UNDER_WAY];
    /* With MPICH, gcc takes MPI_STATUSES_IGNORE for an array that is too short. */
    MPI_Status unread[2];
} piece_queue;

/* Only uploads into zeroed memory. Its staging rings have no queue: each message lends its own. */
extern const device_table cudagen_mpi_device;

/* The sender calls the first, whether or not it has failed, while receivers call the second. */
void cudagen_mpi_end_pieces(piece_queue *queue);
void cudagen_mpi_receive_pieces(piece_queue *queue);

#endif
