#include "support.h"

#include <err.h>
#include <obstack.h>
#include <regex.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define obstack_chunk_alloc malloc
#define obstack_chunk_free free

static struct obstack storage;

/* An obstack ends the program when memory runs out. */
static struct obstack *arena(void)
{
    if (storage.chunk == NULL)
        obstack_init(&storage);
    return &storage;
}

void fail(const char *pattern, ...)
{
    va_list arguments;
    va_start(arguments, pattern);
    verrx(1, pattern, arguments);
}

void *allocate(size_t bytes)
{
    return obstack_alloc(arena(), (int)bytes);
}

const char *format(const char *pattern, ...)
{
    va_list arguments;
    va_start(arguments, pattern);
    obstack_vprintf(arena(), pattern, arguments);
    va_end(arguments);
    obstack_1grow(arena(), '\0');
    return obstack_finish(arena());
}

void release_all(void)
{
    obstack_free(arena(), NULL);
}

bool matches(const char *text, const char *expression)
{
    regex_t compiled;
    if (regcomp(&compiled, format("^(%s)$", expression), REG_EXTENDED | REG_ICASE | REG_NOSUB) != 0)
        return false;
    const bool found = regexec(&compiled, text, 0, NULL, 0) == 0;
    regfree(&compiled);
    return found;
}

void append(cursors *list, CXCursor cursor)
{
    if (list->count == list->capacity) {
        list->capacity = 2 * list->capacity + 8;
        CXCursor *items = allocate(list->capacity * sizeof *items);
        if (list->count > 0)
            memcpy(items, list->items, list->count * sizeof *items);
        list->items = items;
    }
    list->items[list->count++] = cursor;
}

bool contains(const cursors *list, CXCursor cursor)
{
    for (size_t i = 0; i < list->count; i++)
        if (clang_equalCursors(list->items[i], cursor))
            return true;
    return false;
}

const char *text_of(CXString string)
{
    const char *characters = clang_getCString(string);
    const char *text = format("%s", characters != NULL ? characters : "");
    clang_disposeString(string);
    return text;
}

/* Newer versions of libclang spell what has no name as "(unnamed struct at ...)". */
const char *name_of(CXCursor cursor)
{
    const char *name = text_of(clang_getCursorSpelling(cursor));
    return strchr(name, '(') != NULL ? "" : name;
}

CXFile file_of(CXCursor cursor)
{
    CXFile file = NULL;
    clang_getExpansionLocation(clang_getCursorLocation(cursor), &file, NULL, NULL, NULL);
    return file;
}

static enum CXVisitorResult collect_field(CXCursor field, CXClientData list)
{
    append(list, field);
    return CXVisit_Continue;
}

cursors fields_of(CXType record)
{
    cursors fields = {0};
    clang_Type_visitFields(clang_getCanonicalType(record), collect_field, &fields);
    return fields;
}
