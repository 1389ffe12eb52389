/* Refuses a message between ranks that mean different things by its type. */
#ifndef CUDAGEN_SIGNATURE_H
#define CUDAGEN_SIGNATURE_H

#include "party.h"

/* An agreement. Its failure names the first struct that differs. */
bool cudagen_mpi_agree_on_contents(party *ranks, const message_call *call);

#endif
