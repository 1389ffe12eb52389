/* What is done with a heap: it is sent, and then goes through random steps. */
#ifndef STEPS_H
#define STEPS_H

#include "trial.h"

#include <stdatomic.h>

/* What a run has got round to, so that it can show that it tested something. */
typedef enum event {
    SENDS,
    RETURNS,
    RESHAPED_RETURNS,
    CONTRADICTED_RETURNS,
    REFUSED_RETURNS,
    UPDATES,
    RESHAPED_UPDATES,
    REFUSED_UPDATES,
    CHANGED_HOSTS,
    PUSHES,
    PULLS,
    RESHAPED_RANGES,
    CLONES,
    SORTS,
    DETACHMENTS,
    KERNEL_EDITS,
    UNCLEAR_EDITS,
    /* These need `grows`. */
    NEW_BLOCKS,
    RESENDS_IN_PLACE,
    RESENDS_ANEW,
    N_EVENTS
} event;

extern atomic_size_t tally[N_EVENTS];

/* Takes a trial with its schema and heap, and exits if the runtime breaks a promise. */
void run_steps(trial *t, size_t n_steps);

#endif
