/* The copy of the runtime that --runtime writes, for projects that check generated code in. */
#ifndef GEN_RUNTIME_FILES_H
#define GEN_RUNTIME_FILES_H

#include "files/generate.h"

/* Made from runtime/ by packaging/embed-runtime. The last has no name. */
extern const output_file embedded_runtime[];

output_files runtime_files(arena *memory, const char *folder);

#endif
