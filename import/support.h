/* Strings and lists that live until the program ends, and libclang's queries in their terms. */
#ifndef IMPORT_SUPPORT_H
#define IMPORT_SUPPORT_H

#include <clang-c/Index.h>
#include <stdbool.h>
#include <stddef.h>

#define COUNT_OF(array) (sizeof(array) / sizeof *(array))

/* Prints the message and exits with status 1. */
__attribute__((format(printf, 1, 2))) _Noreturn void fail(const char *pattern, ...);

void *allocate(size_t bytes);
__attribute__((format(printf, 1, 2))) const char *format(const char *pattern, ...);
void release_all(void);

/* Whether all of `text` matches the extended regular expression, ignoring case. */
bool matches(const char *text, const char *expression);

typedef struct cursors {
    CXCursor *items;
    size_t count, capacity;
} cursors;

void append(cursors *list, CXCursor cursor);
bool contains(const cursors *list, CXCursor cursor);

const char *text_of(CXString string);
const char *name_of(CXCursor cursor);
CXFile file_of(CXCursor cursor);

/* An anonymous struct or union counts as one field with an empty name. */
cursors fields_of(CXType record);

#endif
