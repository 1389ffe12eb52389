/* Fits generated code to a page. */
#ifndef GEN_LINE_BREAKS_H
#define GEN_LINE_BREAKS_H

#include "base/text.h"

/* `items` between braces, with as many on a line as fit. */
const char *initializer_list(arena *memory, strings items);

/* Breaks long lines of generated code between arguments and operands, and ends the last line. */
const char *wrap_lines(arena *memory, const char *text);

#endif
