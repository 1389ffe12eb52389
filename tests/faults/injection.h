/* Stands between the runtime and the system: makes its requests fail, and counts what it holds. */
#ifndef INJECTION_H
#define INJECTION_H

#include <stdbool.h>
#include <stddef.h>

typedef enum request {
    HOST_MEMORY,
    THREAD,
    /* Memory that is about to be pinned. The pinning itself has no way to fail. */
    STAGING_MEMORY,
    DEVICE_MEMORY,
    DEVICE_COPY,
    /* Anything that orders or awaits copies. */
    DEVICE_WAIT,
    N_REQUESTS
} request;

typedef struct fault {
    request request;
    /* From 1. */
    size_t ordinal;
    /* Every later request of the kind fails too. */
    bool lasts;
} fault;

typedef struct holdings {
    long blocks, mapped_bytes, threads, pins;
} holdings;

/* Call this before the runtime. */
void install_failing_device(void);

void arm(fault planned);

/* Returns whether a request failed since `arm`. */
bool disarm(void);

/* Those of the whole program. */
holdings current_holdings(void);

#endif
