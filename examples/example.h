/* How the examples stop when something is wrong. */
#ifndef EXAMPLE_H
#define EXAMPLE_H

#include <cudagen.h>

#include <stdio.h>
#include <stdlib.h>

static inline void require(int holds, const char *complaint)
{
    if (!holds) {
        fprintf(stderr, "error: %s\n", complaint);
        exit(EXIT_FAILURE);
    }
}

static inline void check(cudagen_status status)
{
    require(status == CUDAGEN_OK, cudagen_last_error());
}

#endif
