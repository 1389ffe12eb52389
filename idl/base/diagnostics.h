/* Errors are collected, then printed in the order of the source. */
#ifndef IDL_DIAGNOSTICS_H
#define IDL_DIAGNOSTICS_H

#include "base/source.h"

#include <stdio.h>

typedef struct diagnostic {
    span place; /* without a file if the error is not about a place */
    const char *message;
    const char *advice;
    /* Putting `replacement` in place of `replaced` gives the corrected line. */
    span replaced;
    const char *replacement;
} diagnostic;

typedef struct diagnostics {
    arena *memory;
    LIST(diagnostic) errors;
    /* Includes the errors that are not kept: repeats, and those past the limit. */
    size_t count;
    bool is_full;
    bool dropped_latest;
} diagnostics;

/* A place gets one error; later ones there are dropped. */
void report(diagnostics *log, span place, const char *pattern, ...) PRINTF(3, 4);
void report_unplaced(diagnostics *log, const char *pattern, ...) PRINTF(2, 3);

/* These add to the latest error: how to fix it, and the edit that does. */
void advise(diagnostics *log, const char *pattern, ...) PRINTF(2, 3);
void correct(diagnostics *log, span replaced, const char *pattern, ...) PRINTF(3, 4);

/* "on line 3" or "at other.idl:3", for a message that is reported at `from`. */
const char *describe_place(const diagnostics *log, span place, span from);

void diagnostics_print(diagnostics *log, FILE *stream, bool in_colour);

#endif
