/* What @columns adds to a record: a view for kernels, and a schema for the runtime. */
#ifndef GEN_COLUMNS_H
#define GEN_COLUMNS_H

#include "emit/emit.h"

const char *emit_view(generator *g, const record *root);
void emit_schema(generator *g);

#endif
