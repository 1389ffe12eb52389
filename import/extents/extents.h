/*
 * Extents from the sources. Every function that assigns a pointer field is run symbolically, which
 * gives observations: how much the pointer led to when the function returned. Each observation
 * suggests extents, in terms of the struct's fields. One is accepted only if it gives the right
 * count in all of them, and if no function changes its fields without changing the pointer.
 */
#ifndef IMPORT_EXTENTS_H
#define IMPORT_EXTENTS_H

#include "symbolic/terms.h"

enum { MAX_LEVELS = 8 };

typedef enum extent_kind {
    EXTENT_HOLE,
    EXTENT_COUNT,
    EXTENT_STRING,
    EXTENT_CURSOR,
    EXTENT_DEVICE /* it only ever holds device pointers */
} extent_kind;

typedef struct extent {
    extent_kind kind;
    const term *count, *first; /* `first` is NULL for 0; a hole may have a doubtful count */
    const node *at;
    bool is_allocated;    /* the sources show some count for it */
    const char *evidence; /* of a hole; NULL if nothing assigns the pointer */
} extent;

typedef struct argument {
    const code_field *holder;
    const term *value;
} argument;

/* A length that a record takes from whatever holds it. A TERM_PARAMETER has its serial number. */
typedef struct parameter {
    int64_t serial;
    const code_record *record;
    const char *name, *type;
    LIST(argument) arguments;
} parameter;

typedef LIST(parameter *) parameters;

/* `is_described` must be set on the fields, and `holders` on their records. */
void find_extents(code_functions functions, code_fields described);

/* Levels count the arrays and pointers of the field's type, outermost first. */
extent extent_of(const code_field *field, int level);

parameter *parameter_numbered(int64_t serial);

/* Those that the filled extents need. */
parameters parameters_of(const code_record *record);

/* In the language of descriptions. `indices` names the index of each level. */
const char *spell_term(const term *t, const char *const *indices);

#endif
