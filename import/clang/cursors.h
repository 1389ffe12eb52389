/* libclang's queries, with results that live in the arena. */
#ifndef IMPORT_CURSORS_H
#define IMPORT_CURSORS_H

#include "support/support.h"

#include <clang-c/Index.h>

typedef LIST(CXCursor) cursors;

/* A place in a file. For what a macro wrote, it is where the macro or its argument stands. */
typedef struct position {
    CXFile file;
    unsigned line, offset;
} position;

const char *text_of(CXString string);

/* Empty for what has no name. */
const char *name_of(CXCursor cursor);

/* The same for a declaration in every file that sees it. */
const char *identity_of(CXCursor declaration);

/* The template that `declaration` is an instance of, or else `declaration`. */
CXCursor pattern_of(CXCursor declaration);

position position_of(CXSourceLocation location);
position begin_of(CXCursor cursor);
position end_of(CXCursor cursor);
const char *path_of(CXFile file);
bool is_in_system_header(CXCursor cursor);

cursors children_of(CXCursor parent);
cursors expressions_in(CXCursor parent);

/* Whether it is a struct, a class, a union, or a template of one. */
bool is_record(CXCursor declaration);

/* A record's own fields. An anonymous struct or union counts as one field with an empty name. */
cursors fields_of(CXCursor record);

/* The cursors that name a record's base classes. */
cursors bases_of(CXCursor record);

/* The record that `declared` is or is an instance of, or else a null cursor. */
CXCursor record_declaration(CXType declared);

/* As written, unless that leaves out namespaces. */
const char *full_spelling(CXType written);

bool is_integer_kind(enum CXTypeKind kind);

#endif
