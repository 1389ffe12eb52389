/* Has libclang parse headers and sources, as C, C++ or CUDA. */
#ifndef IMPORT_PARSE_H
#define IMPORT_PARSE_H

#include "clang/cursors.h"

typedef enum dialect { DIALECT_UNKNOWN, DIALECT_C, DIALECT_CPP, DIALECT_CUDA } dialect;

/* A file to parse, and the compiler options to do it with. */
typedef struct compilation {
    const char *path;
    dialect language;
    strings options;
} compilation;

typedef LIST(compilation) compilations;

typedef struct parsed_file {
    CXTranslationUnit unit;
    dialect language;
    strings errors;
    cursors inclusions;
    /* A scope in the dictionary: the cursor of each macro's latest definition, by its name. */
    char macros;
} parsed_file;

/* By the file's extension. That of a .h file is unknown. */
dialect dialect_of(const char *path);
bool is_source_file(const char *path);

/* `text`, unless NULL, stands for the file's contents; function bodies are then skipped. */
parsed_file *parse_file(compilation job, const char *text);
void close_file(const parsed_file *file);

const CXCursor *find_macro(const parsed_file *file, const char *name);

/* The C, C++ and CUDA files in `folder`/compile_commands.json, with the options that matter. */
compilations read_compile_commands(const char *folder);

#endif
