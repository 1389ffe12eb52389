/* The user's headers as libclang reads them, and the structs that they define. */
#ifndef IMPORT_HEADER_H
#define IMPORT_HEADER_H

#include "support.h"

typedef struct strings {
    const char **items;
    size_t count;
} strings;

typedef struct header {
    CXIndex index;
    CXTranslationUnit unit;
    /* The #include lines that were parsed, which the description repeats. */
    const char *includes;
    /* Definitions, typedefs that name a struct or union itself, and the lines of `includes`. */
    cursors structs, typedefs, inclusions;
} header;

/* Prints clang's errors and exits if there are any. */
header parse_headers(strings names, strings clang_arguments);
void close_header(header *parsed);

/* A record's typedef if it has one, otherwise its tag, otherwise "". */
const char *record_name(const header *parsed, CXCursor record);
bool has_typedef(const header *parsed, CXCursor record);

/* The structs with these tags or typedefs; with no names, all that the named headers define. */
cursors choose_structs(const header *parsed, strings names);

#endif
