/* Writes the extern IDL for structs and all that they reach. */
#ifndef IMPORT_DESCRIBE_H
#define IMPORT_DESCRIBE_H

#include "header.h"

#include <stdio.h>

/* Returns the number of fields that were left for a person to settle. */
size_t describe(FILE *out, const header *parsed, cursors structs);

#endif
