/* Times the phases of a call for CUDAGEN_TRACE, and shows them to profilers. */
#ifndef CUDAGEN_DEVICE_TRACE_H
#define CUDAGEN_DEVICE_TRACE_H

#include "device/device.h"

enum { MOST_PHASES = 12 };

typedef struct trace {
    bool printed;
    /* The device whose profiler has an open range, or NULL. */
    const device_table *profiler;
    /* The bytes that crossed the link, in both directions. */
    size_t bytes;
    double start;
    size_t n_phases;
    struct {
        const char *name;
        double start;
    } phases[MOST_PHASES];
} trace;

void cudagen_start_trace(trace *timing);

/* Starts a phase, and ends the one before. */
void cudagen_trace_phase(trace *timing, const device_table *device, const char *name);

void cudagen_end_trace(trace *timing, const char *type, const char *function, bool failed);

#endif
