/* Types whose layouts depend on macros, which differ between the files of this folder's test. */
#ifndef TYPES_H
#define TYPES_H

#ifdef WIDE_REAL
typedef double real;
#else
typedef float real;
#endif

#ifndef WIDTH
#define WIDTH 2
#endif

#ifdef ALIGNED
#define ALIGNMENT __attribute__((aligned(16)))
#else
#define ALIGNMENT
#endif

struct ALIGNMENT leaf {
    real *values;
#ifdef SWAPPED
    int spare, n;
#else
    int n, spare;
#endif
    double weight;
};

#endif
