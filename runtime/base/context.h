/* What every step of one call shares. */
#ifndef CUDAGEN_BASE_CONTEXT_H
#define CUDAGEN_BASE_CONTEXT_H

#include "base/failure.h"
#include "base/instructions.h"

typedef struct context {
    unsigned threads;
    instruction_set instructions;
    failure failure;
} context;

#endif
