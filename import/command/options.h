/* The command line. */
#ifndef IMPORT_OPTIONS_H
#define IMPORT_OPTIONS_H

#include "clang/parse.h"

typedef struct request {
    strings headers, types, sources;
    strings compiler_options, folders; /* -I and -D, and the folders of -I alone */
    const char *output, *build;
    const char *described; /* the file of --check or --update */
    dialect language;
    bool accepts_guesses, updates;
} request;

/* Exits after --help, --version or a mistake. */
request parse_options(int argc, char **argv);

#endif
