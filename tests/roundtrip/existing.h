/* The user's own structs, which existing.idl describes. */
#ifndef EXISTING_H
#define EXISTING_H

#include <stdio.h>

struct svm_node {
    int index;
    double value;
};

struct svm_problem {
    int l;
    double *y;
    struct svm_node **x;
};

typedef struct {
    unsigned visited : 1, degree : 3;
    char initial;
    const struct svm_node *best;
    float weights[2][2];
} untagged;

typedef struct chain_s {
    struct owner *owner;
    struct chain_s *next;
} chain;

struct owner {
    chain *first;
};

struct session {
    FILE *log;
    int n;
    char secret[5];
    float *samples;
    void (*on_close)(void);
};

struct __attribute__((packed)) wire {
    char n;
    short *values;
};

struct __attribute__((aligned(64))) line {
    int id;
};

__extension__ struct message {
    int kind, length;
    union {
        long code;
        char *text;
    } body;
    struct line *line;
    short payload[];
};

struct old_style {
    int n;
    char text[1];
};

/* As from a library, whose fields are not ours to list. */
typedef struct {
    unsigned state[5];
    double spare;
} generator;

#endif
