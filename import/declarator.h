/* Takes a field's C type apart into a base type and a declarator with a hole for each pointer. */
#ifndef IMPORT_DECLARATOR_H
#define IMPORT_DECLARATOR_H

#include "support.h"

typedef enum base_kind {
    BASE_NUMBER,      /* one that the language knows by its spelling */
    BASE_USER_SCALAR, /* a typedef that needs `extern scalar` */
    BASE_VOID,
    BASE_RECORD,
    BASE_INCOMPLETE,
    BASE_HOST_ONLY, /* a function, a FILE, a lock */
    BASE_UNSUPPORTED
} base_kind;

typedef struct declarator {
    base_kind kind;
    CXType base;
    const char *qualifiers;
    /* As `**rows[?][?]`. */
    const char *text;
    /* Extents [stated, stated + holes) are holes. */
    unsigned stated, holes;
    /* The first extent is the length of an array at the struct's end, not a pointer's extent. */
    bool is_tail;
} declarator;

/* `count`, unless NULL, fills the first hole. */
declarator take_apart(CXCursor field, bool is_last, const char *count);

/* The field as C declares it. */
const char *c_declaration(CXCursor field);

#endif
