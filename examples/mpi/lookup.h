/* What the C program calls in lookup.cu, which needs nothing of MPI. */
#ifndef LOOKUP_H
#define LOOKUP_H

#include "tables_cudagen.h"

#ifdef __cplusplus
extern "C" {
#endif

void lookup_start_device(void);

/* Gives each material the property of its molten form at one point of the tables. */
void lookup_properties(material *device, size_t count, int point);

#ifdef __cplusplus
}
#endif

#endif
