/* The importer's one arena, which lives until the program ends, and the limits of its work. */
#ifndef IMPORT_SUPPORT_H
#define IMPORT_SUPPORT_H

#include "base/text.h"

extern arena heap;

#define MAKE(T, ...) NEW(&heap, T, __VA_ARGS__)
#define ADD(list, ...) APPEND(&heap, list, __VA_ARGS__)
#define TEXT(...) ((const char *)format(&heap, __VA_ARGS__))

/* A loop in which `item` is each element of `list` in turn, those added meanwhile included. */
#define EACH(item, list)                                                                           \
    for (size_t item##_at = 0, item##_once = 1; item##_once; item##_once = 0)                      \
        for (__typeof__(*(list).items) item;                                                       \
             item##_at < (list).count && (item = (list).items[item##_at], true); item##_at++)

/* docs/import.md states these. What lies beyond a limit is unknown, and so leaves a hole. */
enum {
    MAX_CODE_DEPTH = 256,     /* of statements and expressions within each other */
    MAX_CALL_DEPTH = 8,       /* of calls that are followed */
    MAX_CALL_STEPS = 20000,   /* for one call, with all that it calls */
    MAX_JUMPS = 64,           /* returns and gotos that are followed in one function */
    MAX_CALLER_LEVELS = 4,    /* searched for the origin of an argument */
    MAX_OWNER_LEVELS = 8,     /* searched for a length */
    MAX_TERM_DEPTH = 256,     /* of a symbolic value */
    MAX_TERM_PARTS = 64,      /* of a sum */
    MAX_CASES = 256,          /* of a value that depends on conditions */
    MAX_CANDIDATES = 32,      /* extents tried for a pointer */
    MAX_REMEMBERED_TESTS = 48 /* the latest conditions on the way to a statement */
};

/* Prints the message and exits with status 1. */
PRINTF(1, 2) _Noreturn void fail(const char *pattern, ...);

/* Whether all of `text` matches the extended regular expression, ignoring case. */
bool matches(const char *text, const char *expression);

bool ends_with(const char *text, const char *suffix);

/* Whether this is the first call with this scope and name. */
bool is_first(const void *scope, const char *name);

/* The `size` bytes that belong to a name within a scope, zeroed when first asked for. */
void *entry_of(const void *scope, const char *name, size_t size) __attribute__((returns_nonnull));
#define ENTRY(T, scope, name) ((T *)entry_of(scope, name, sizeof(T)))

#endif
