/* The part of the model that says how a type marked @columns is taken apart. */
#ifndef IDL_COLUMNS_H
#define IDL_COLUMNS_H

#include "model/model.h"

typedef struct column_part column_part;
typedef struct object_table object_table;

/* Which ways data travels, and whether kernels may change it: a set of these. */
enum { ACCESS_SENT = 1, ACCESS_RETURNED = 2, ACCESS_WRITABLE = 4 };

typedef enum part_kind {
    PART_VALUE,        /* a number, or an inline array of numbers */
    PART_LINK,         /* a pointer to one object of `target` */
    PART_OBJECTS,      /* an array of such objects */
    PART_ARRAY,        /* any other array whose length is not fixed, of `inner` */
    PART_INLINE_ARRAY, /* of `inner` */
    PART_STRUCT        /* of `members` */
} part_kind;

/* A field, or the element of an array. */
struct column_part {
    part_kind kind;
    const shape *shape;
    const field *field; /* NULL for an element */
    const char *title;  /* "vertex.successors" */
    const char *constant;
    const column_part *inner;
    LIST(const column_part *) members;
    const object_table *target;
    const type *container; /* the standard type whose elements an array is, or NULL */
    unsigned access;       /* of a value; for objects, the directions of the path to them */
    bool is_scratch;       /* of a value */
    bool is_guarded;       /* a pointer under @if */
    /* Of an array: it is as long as the others that its object leads to; it lies in the struct. */
    bool is_even, is_inside;
};

/* A struct whose objects keep their identity: the root, and any that is pointed at singly or that
 * holds arrays of itself. */
struct object_table {
    const record *record;
    const char *name; /* in the view */
    size_t number;
    unsigned directions;
    const column_part *body; /* NULL if nothing in it travels */
};

struct column_plan {
    LIST(object_table *) tables;
};

#endif
