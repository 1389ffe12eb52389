/* Shows people what a description means. */
#ifndef GEN_REPORT_H
#define GEN_REPORT_H

#include "model/model.h"

/* For each field, its C declaration and what is copied which way. */
const char *explain(const program *whole);

/* The types of all the programs and what leads to what, for Graphviz. */
const char *draw(const program *const *programs, size_t count);

#endif
