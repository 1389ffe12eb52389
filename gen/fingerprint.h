/*
 * What two builds must have in common to exchange a record. It comes from the model, so comments,
 * spacing, typedefs, qualifiers and the output's language do not count.
 */
#ifndef GEN_FINGERPRINT_H
#define GEN_FINGERPRINT_H

#include "emit.h"

typedef struct fingerprint {
    /* Of the names, types, extents and attributes. */
    uint64_t hash;
    /* The sizes, offsets and constants that only the C compiler knows: lines of a list. */
    strings numbers;
    /* The records that it mentions, other than under @host. */
    LIST(const type *) reached;
} fingerprint;

/* Of the current record. */
fingerprint take_fingerprint(const generator *g);

#endif
