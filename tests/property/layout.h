/* Where each run of touching host bytes lies in a copy or a clone. */
#ifndef LAYOUT_H
#define LAYOUT_H

#include "memory.h"

typedef struct run {
    uintptr_t host, device;
    size_t cell, size;
} run;

typedef struct layout {
    const memory *memory;
    /* The same runs, in the order of their cells and of their device addresses. */
    LIST(run) runs;
    run *by_device;
} layout;

/* Call this once every run has its device address. */
void sort_by_device(layout *places);
void free_layout(layout *places);

/* The run that holds the byte, or NULL. */
run *run_at_host(const layout *places, uintptr_t address);
const run *run_at_device(const layout *places, uintptr_t address);

/* The device address of a byte in a run or just past one; otherwise 0. */
uintptr_t device_address(const layout *places, uintptr_t host);

#endif
