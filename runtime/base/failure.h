/* The first thing that went wrong in a call. Any of the call's threads may report it. */
#ifndef CUDAGEN_BASE_FAILURE_H
#define CUDAGEN_BASE_FAILURE_H

#include "cudagen.h"

#include <stdatomic.h>
#include <stdbool.h>

enum { MESSAGE_BYTES = 512 };

/* Ends the messages about a host that has outgrown its copy. */
#define RESEND_ADVICE "T_resend makes a new copy when it has to"

typedef struct failure {
    _Atomic cudagen_status status;
    /* Complete once the threads that might fail have finished. */
    char message[MESSAGE_BYTES];
} failure;

/* These return false, which is how the runtime's functions say that they failed. */
bool cudagen_fail(failure *first, cudagen_status status, const char *format, ...)
    __attribute__((format(printf, 3, 4)));
bool cudagen_fail_for_memory(failure *first);
bool cudagen_refuse_argument(failure *first, const char *complaint);

static inline bool has_failed(const failure *first)
{
    return atomic_load_explicit(&first->status, memory_order_relaxed) != CUDAGEN_OK;
}

/*
 * Some steps are quicker if they take something for granted and check it later. This calls
 * `attempt` with `speculates`, and if that ends in cudagen_miss, calls it again without.
 */
bool cudagen_speculate(failure *first, bool speculates, bool (*attempt)(void *job, bool speculates),
                       void *job);
bool cudagen_miss(failure *first);

/* Makes a failure this thread's last error, as "`type`_`function`: message". */
cudagen_status cudagen_report(const failure *first, const char *type, const char *function);

#endif
