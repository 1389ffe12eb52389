/* Structs that existing.idl describes. */
#ifndef EXISTING_H
#define EXISTING_H

#include <stdio.h>

#define WIDTH 3
typedef unsigned short label;

struct entry {
    int index;
    double value;
};

typedef struct {
    label rows;
    struct entry **entries;
    float weights[WIDTH];
    FILE *log;
    void (*report)(const char *, int);
} problem;

#endif
