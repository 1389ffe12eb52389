/* Runs the trial that a seed stands for. The seed fixes everything but the addresses. */
#ifndef RUN_H
#define RUN_H

#include "trial.h"

/* Call this once, first. */
void make_schemas(void);

/* Returns the size of the copy, or exits if the runtime breaks a promise. */
size_t run_trial(uint64_t seed, settings how);

#endif
