/* Awkward structs that corners.idl describes. */
#ifndef CORNERS_H
#define CORNERS_H

#include <setjmp.h>
#include <stddef.h>
#include <stdint.h>
#include <stdio.h>

#define LIMIT 4U
#define NOTHING (-1)
#define precision float
typedef float triple[3];
typedef uint64_t identifier;
enum colour { red, green };
typedef struct {
    unsigned seed[2];
} generator;

#ifdef __cplusplus
extern "C" int shared_with_c;
#endif

struct __attribute__((packed)) packed {
    char tag;
    int n;
    int lengths[LIMIT];
    float *rows[LIMIT];
};

struct aligned {
    char before;
    __attribute__((aligned(64))) int n;
    float *__restrict values;
    volatile int *volatile flags;
    const char *const name;
};

typedef struct {
    union {
        int number;
        char *text;
    };
    unsigned kind : 2, : 3, n : 11;
    enum colour colour;
    struct {
        short width, height;
        precision *pixels;
    } image;
    jmp_buf escape;
    triple origin;
    FILE *files[2];
    int (*print)(const char *, ...);
} mixed;

typedef struct {
    void *unlisted;
    identifier n;
    union {
        double *many;
        double one;
    } as;
    int also_unlisted;
} partial;

#ifdef __cplusplus
__extension__
#endif
    struct growing {
    char tag;
    int n;
    double tail[];
};

#endif
