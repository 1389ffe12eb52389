/* The command line. */
#ifndef GEN_OPTIONS_H
#define GEN_OPTIONS_H

#include "model/model.h"

enum { EXIT_BAD_INPUT = 1, EXIT_BAD_USAGE = 2 };

typedef enum task { TASK_WRITE, TASK_CHECK, TASK_EXPLAIN, TASK_DOT } task;

typedef struct options {
    task task;
    language language;
    bool with_mpi;
    const char *output_folder; /* NULL for the current one */
    const char *depfile, *runtime_folder;
    strings import_folders, inputs;
    /* For each input, where its outputs go within the output folder: "" or a name with a slash. */
    strings subfolders;
} options;

/* Returns whether there is work to do. If not, it has printed what it had to and set `status`. */
bool read_options(arena *memory, int argc, char **argv, options *chosen, int *status);

#endif
