/* The names that generated code gives to users. */
#ifndef GEN_NAMES_H
#define GEN_NAMES_H

#include "base/diagnostics.h"
#include "emit/emit.h"

typedef enum call_family { TRANSFERS, COLUMN_CALLS, MESSAGES } call_family;

/* "T_to_device and the other transfers", for a comment that a search for the name finds. */
const char *describe_family(const generator *g, call_family family);
const char *view_name(const generator *g, const record *root);
const char *row_function_name(arena *memory, const record *owner, const field *member);

/* Reports each name of the output that the program, or more of the output, already has. */
void check_generated_names(const program *whole, bool with_mpi, diagnostics *log);

#endif
