/* What every step of one call shares. */
#ifndef CUDAGEN_BASE_CONTEXT_H
#define CUDAGEN_BASE_CONTEXT_H

#include "base/failure.h"

typedef struct context {
    unsigned threads;
    const struct vector_steps *vector;
    failure failure;
} context;

#endif
