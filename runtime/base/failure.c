#include "base/failure.h"

#include <stdarg.h>
#include <stdio.h>

static _Thread_local char last_error[2 * MESSAGE_BYTES];

bool cudagen_fail(failure *first, cudagen_status status, const char *format, ...)
{
    cudagen_status none = CUDAGEN_OK;
    if (atomic_compare_exchange_strong(&first->status, &none, status)) {
        va_list arguments;
        va_start(arguments, format);
        vsnprintf(first->message, sizeof first->message, format, arguments);
        va_end(arguments);
    }
    return false;
}

bool cudagen_fail_for_memory(failure *first)
{
    return cudagen_fail(first, CUDAGEN_ERROR_NO_MEMORY, "out of host memory");
}

bool cudagen_refuse_argument(failure *first, const char *complaint)
{
    return cudagen_fail(first, CUDAGEN_ERROR_ARGUMENT, "%s", complaint);
}

/* The status of a miss. No user sees it, since cudagen_speculate clears it and tries again. */
#define STATUS_MISSED ((cudagen_status)(CUDAGEN_ERROR_MPI + 1))

bool cudagen_miss(failure *first)
{
    return cudagen_fail(first, STATUS_MISSED, "a speculation was wrong");
}

bool cudagen_speculate(failure *first, bool speculates, bool (*attempt)(void *job, bool speculates),
                       void *job)
{
    const bool succeeded = attempt(job, speculates);
    if (succeeded || first->status != STATUS_MISSED)
        return succeeded;
    first->status = CUDAGEN_OK;
    return attempt(job, false);
}

cudagen_status cudagen_report(const failure *first, const char *type, const char *function)
{
    if (has_failed(first))
        snprintf(last_error, sizeof last_error, "%s_%s: %s", type, function, first->message);
    return first->status;
}

const char *cudagen_last_error(void)
{
    return last_error;
}
