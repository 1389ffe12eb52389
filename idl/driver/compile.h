/* From a file, and the files that it imports, to the model. */
#ifndef IDL_COMPILE_H
#define IDL_COMPILE_H

#include "base/diagnostics.h"
#include "model/model.h"

/* Returns NULL after reporting errors. Imports are sought beside their importer, then in `folders`.
 */
const program *compile(const source *file, language target, strings folders, diagnostics *log);

/* Whether the language knows a type of this name, and whether a file may declare one. */
bool is_builtin_name(const char *name);
bool is_free_name(const char *name);

bool is_header(const char *path);

/* Whether C can #include a header that is named after `path`, and otherwise why not. */
bool can_be_included(const char *path);
#define INCLUDE_PROBLEM                                                                            \
    "C cannot #include a name with a quote, a backslash, a line break or two '?'"

#endif
