#include "support/support.h"

#include <err.h>
#include <regex.h>

arena heap;

void fail(const char *pattern, ...)
{
    va_list arguments;
    va_start(arguments, pattern);
    verrx(1, pattern, arguments);
}

bool matches(const char *text, const char *expression)
{
    static const char expressions;
    regex_t *compiled = dictionary_find(&heap, &expressions, expression);
    if (compiled == NULL) {
        compiled = ENTRY(regex_t, &expressions, expression);
        if (regcomp(compiled, TEXT("^(%s)$", expression), REG_EXTENDED | REG_ICASE | REG_NOSUB))
            fail("cannot compile the pattern %s", expression);
    }
    return regexec(compiled, text, 0, NULL, 0) == 0;
}

bool ends_with(const char *text, const char *suffix)
{
    const size_t length = strlen(text), tail = strlen(suffix);
    return length >= tail && equal(text + length - tail, suffix);
}

bool is_first(const void *scope, const char *name)
{
    return dictionary_add(&heap, scope, name, &heap) == NULL;
}

void *entry_of(const void *scope, const char *name, size_t size)
{
    void *entry = dictionary_find(&heap, scope, name);
    if (entry == NULL) {
        entry = arena_allocate(&heap, size);
        dictionary_add(&heap, scope, name, entry);
    }
    return entry;
}
