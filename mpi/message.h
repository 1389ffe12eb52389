/* One structure from a sender to all other ranks of a party, where it becomes a clone. */
#ifndef CUDAGEN_MESSAGE_H
#define CUDAGEN_MESSAGE_H

#include "api/message.h"
#include "cudagen_mpi.h"
#include "party.h"

typedef struct message {
    message_call call;
    party ranks;
    const cudagen_mpi_contents *contents;
    /* The sender's roots. A receiver gets its clone's here, on success. */
    uintptr_t roots;
    size_t count;
} message;

/* Every rank of the party calls this, even one that has failed already. */
void cudagen_mpi_pass(message *self);

#endif
