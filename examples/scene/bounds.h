/* What the C program calls in bounds.cu. */
#ifndef BOUNDS_H
#define BOUNDS_H

#include "scene.h"

#ifdef __cplusplus
extern "C" {
#endif

void bounds_start_device(void);

/* Finds the bounds of each node in each frame: `count` boxes in all. */
void bounds_compute(const struct scene *device, size_t count);

#ifdef __cplusplus
}
#endif

#endif
