/* What the views of the columns layout are made of. The accessors need C++17. */
#ifndef CUDAGEN_VIEW_H
#define CUDAGEN_VIEW_H

#include "cudagen.h"

#include <stdint.h>

/* An object's number among those of its type. */
typedef uint32_t cudagen_row;

/* What NULL becomes. */
#define CUDAGEN_NO_ROW UINT32_MAX

/* One of the constants that are generated for a view's columns. */
typedef int cudagen_column;

#if defined __cplusplus && __cplusplus >= 201703L
#define CUDAGEN_HAS_ACCESSORS
#include "cudagen_view.hpp"
#endif

#endif
