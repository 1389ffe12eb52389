/* What every step of one call shares. */
#ifndef CUDAGEN_BASE_CONTEXT_H
#define CUDAGEN_BASE_CONTEXT_H

#include "base/failure.h"

typedef struct context {
    unsigned threads;
    const struct simd_steps *simd;
    failure failure;
} context;

#endif
