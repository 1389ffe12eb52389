#include "device/trace.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

static double milliseconds(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec * 1e3 + (double)now.tv_nsec * 1e-6;
}

void cudagen_start_trace(trace *timing)
{
    const char *const setting = getenv("CUDAGEN_TRACE");
    timing->printed = setting != NULL && strcmp(setting, "") != 0 && strcmp(setting, "0") != 0;
    if (timing->printed)
        timing->start = milliseconds();
}

void cudagen_trace_phase(trace *timing, const device_table *device, const char *name)
{
    if (timing->profiler != NULL)
        timing->profiler->mark_phase(NULL);
    device->mark_phase(name);
    timing->profiler = device;
    if (timing->printed && timing->n_phases < MOST_PHASES) {
        timing->phases[timing->n_phases].name = name;
        timing->phases[timing->n_phases++].start = milliseconds();
    }
}

void cudagen_end_trace(trace *timing, const char *type, const char *function, bool failed)
{
    if (timing->profiler != NULL)
        timing->profiler->mark_phase(NULL);
    if (timing->n_phases == 0)
        return;
    const double end = milliseconds();
    char phases[MOST_PHASES * 40];
    size_t length = 0;
    for (size_t i = 0; i < timing->n_phases && length < sizeof phases; i++) {
        const double stop = i + 1 < timing->n_phases ? timing->phases[i + 1].start : end;
        length += (size_t)snprintf(phases + length, sizeof phases - length, "%s%s %.3f",
                                   i > 0 ? ", " : "", timing->phases[i].name,
                                   stop - timing->phases[i].start);
    }
    /* One write, so that the lines of several processes do not mix. */
    fprintf(stderr, "cudagen: %s_%s%s: %zu bytes in %.3f ms, %.2f GB/s (%s)\n", type, function,
            failed ? " failed" : "", timing->bytes, end - timing->start,
            (double)timing->bytes / (end - timing->start) * 1e-6, phases);
}
