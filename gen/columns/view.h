/* What the writers of a view, of its accessors and of its schema share. */
#ifndef GEN_VIEW_H
#define GEN_VIEW_H

#include "columns/columns.h"
#include "emit/names.h"
#include "model/columns.h"

/* arrays.c */

/* The type of one entry, which is const unless kernels may change it. */
const type *type_of_values(const generator *g, const column_part *part);

/* An array and the even ones within it, which share one `values`. */
typedef struct array_levels {
    /* The member of the view that has each level's offsets. */
    strings members;
    const column_part *element;
} array_levels;

array_levels levels_of(const generator *g, const column_part *array, const char *member);

/* accessors.c */

/* What goes into the view's struct, and what follows it. */
typedef struct accessor_texts {
    const char *members, *definitions;
} accessor_texts;

accessor_texts emit_accessors(generator *g, const record *root);

#endif
