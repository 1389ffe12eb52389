/* How many things a field points at: what the header states, and what its names suggest. */
#ifndef IMPORT_COUNTS_H
#define IMPORT_COUNTS_H

#include "support.h"

/* Each returns the name of one of `siblings`, or NULL. */

/* The argument of the field's counted_by attribute. */
const char *stated_count(CXCursor field, const cursors *siblings);

/* A number named after the field, as `n_edges` is after `edges`, or as a size in its comment. */
const char *count_tied_to(CXCursor field, const cursors *siblings);

/* The number that looks most like a count, other than `taken`. */
const char *likeliest_count(const cursors *siblings, const char *taken);

#endif
