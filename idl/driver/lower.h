/* From one file's syntax tree to its part of the model. */
#ifndef IDL_LOWER_H
#define IDL_LOWER_H

#include "names/lowering.h"

/* Its imports must have been lowered with the same `l`. */
void lower_unit(lowering *l, unit *current, ast_items items);

#endif
