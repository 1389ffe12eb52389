/* Files on disk. Here an output's name is its path. Failures are reported to `log`. */
#ifndef GEN_OUTPUT_H
#define GEN_OUTPUT_H

#include "base/diagnostics.h"
#include "files/generate.h"

/*
 * Writes every file beside its place, and only then moves them all there, so a failure leaves the
 * old ones whole. Makes missing folders. Replaces only what cudagen wrote, or an empty file.
 */
void write_outputs(diagnostics *log, output_files files);

/* Reports each file that is missing or differs. */
void check_outputs(diagnostics *log, output_files files);

/* Makes the folders that lead to the file at `path`. A failure shows when that file is made. */
void make_folders(arena *memory, const char *path);

/*
 * The rule that `outputs` depend on `inputs` and `imports`, or NULL if Make cannot say that. It may
 * make symbolic links in a folder beside `depfile`.
 */
const char *depfile_text(diagnostics *log, const char *depfile, output_files outputs,
                         strings inputs, strings imports);

#endif
