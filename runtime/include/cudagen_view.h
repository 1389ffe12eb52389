/* What the views of the columns layout are made of. The accessors need C++17. */
#ifndef CUDAGEN_VIEW_H
#define CUDAGEN_VIEW_H

#include "cudagen.h"

#include <stdint.h>

/* An object's number among those of its type. */
typedef uint32_t cudagen_row;

/* What NULL becomes. */
#define CUDAGEN_NO_ROW UINT32_MAX

/* One level of a rectangular array. Any other array has the same members beside its values. */
typedef struct cudagen_level {
    /* Array i is the elements from offsets[i] up to offsets[i + 1]. */
    const uint32_t *offsets;
    /* The elements of all the arrays, and of the first. */
    uint32_t n_values, first_length;
} cudagen_level;

/* One of the constants that are generated for a view's columns. */
typedef int cudagen_column;

#if defined __cplusplus && __cplusplus >= 201703L
#define CUDAGEN_HAS_ACCESSORS
#include "cudagen_view.hpp"
#endif

#endif
