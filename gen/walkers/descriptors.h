/* What the runtime needs to copy the current record: its descriptor, spans and walker. */
#ifndef GEN_DESCRIPTORS_H
#define GEN_DESCRIPTORS_H

#include "emit/emit.h"

void emit_descriptor(generator *g, bool has_checks);

#endif
