/* Structs that builds.sh compiles in several ways. */
#ifndef LIBRARY_H
#define LIBRARY_H

#ifndef WIDTH
#define WIDTH 2
#endif

struct page {
    int n;
    float *values;
};

struct book {
#ifdef SWAPPED
    long on_loan;
    struct page *pages;
#else
    struct page *pages;
    long on_loan;
#endif
};

#endif
