/* The functions that users call for the current record. */
#ifndef GEN_INTERFACE_H
#define GEN_INTERFACE_H

#include "emit/emit.h"

void emit_interface(generator *g);

#endif
