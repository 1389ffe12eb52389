/*
 * What every step of one public call needs: how many threads and which instructions it may use, and
 * where to report a failure. Variables of this type are named `call`.
 */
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
