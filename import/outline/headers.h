/* The user's headers as libclang reads them, and the records that they define. */
#ifndef IMPORT_HEADERS_H
#define IMPORT_HEADERS_H

#include "clang/parse.h"

typedef struct headers {
    const parsed_file *file;
    /* The lines that a description repeats. A source file gets none. */
    strings includes;
    cursors records;
    /* Scopes in the dictionary: records by each of their names, and typedefs by their record. */
    char by_name, typedefs;
    LIST(CXFile) named_files;
} headers;

/*
 * `includes` are names in quotes or brackets. Prints clang's errors and exits if there are any,
 * since libclang carries on with `int` for each unknown type.
 */
headers *parse_headers(strings includes, compilation job);

/* With its namespaces and classes. */
const char *qualified_name(const headers *all, CXCursor declaration);

/* A record's typedef if it has one, otherwise its tag, otherwise "". */
const char *record_name(const headers *all, CXCursor structure);

/* Whether it must be written `struct name`. */
bool needs_tag(const headers *all, CXCursor structure);

/* NULL if there is no definition with this tag or typedef. */
const CXCursor *find_record(const headers *all, const char *name);

/* The records with these names; with none, all that the named files define. */
cursors choose_records(const headers *all, strings names);

#endif
