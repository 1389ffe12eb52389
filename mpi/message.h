/* One structure from a sender to all other ranks of a party, where it becomes a clone. */
#ifndef CUDAGEN_MESSAGE_H
#define CUDAGEN_MESSAGE_H

#include "party.h"

typedef struct message {
    /* First, so that the engine's call leads here. */
    message_call call;
    party ranks;
    /* The sender's roots, `stride` bytes apart. A receiver gets its clone's here, on success. */
    uintptr_t roots;
    size_t stride, count;
} message;

/* Every rank of the party calls this, even one that has failed already. */
void cudagen_mpi_pass(message *self);

#endif
