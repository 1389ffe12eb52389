/* The forms that a field of a random record can take. */
#ifndef FORMS_H
#define FORMS_H

#include "schema.h"

typedef struct maker {
    const schema *schema;
    record *record;
    /* What the record's expressions can read without failing. */
    const expression *variables[2 * MAX_FIELDS];
    size_t n_variables;
    /* What it passes for a `pair`. */
    const expression *pair;
} maker;

/* Every record gets its numbers before any gets the rest, which may read those of others. */
void add_numbers(maker *m);
void add_other_fields(maker *m);

#endif
