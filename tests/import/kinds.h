/* One of each kind of field that cudagen-import meets. */
#ifndef KINDS_H
#define KINDS_H

#include <pthread.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>

#ifndef COUNTED_BY
#define COUNTED_BY(count)
#endif

typedef double real;
typedef real triple[3];
typedef enum { RED, GREEN } colour;
enum state { IDLE, BUSY };
typedef const char *text;
typedef int (*handler)(void *);
struct secret;

struct leaf {
    short weight;
};

typedef union number {
    int whole;
    float part;
} number;

typedef struct node_tag {
    uint32_t n_children;
    struct node_tag *parent;
    struct node_tag *children[] COUNTED_BY(n_children);
} node;

typedef struct {
    size_t size;
    char bytes[1];
} blob;

typedef struct {
    int size;
    short *data; /* 2 * size elements */
} blob_view;

#define N_SLOTS 1
struct slots {
    int slot[N_SLOTS];
};

typedef struct {
    bool is_open;
    unsigned flags : 3, : 2, mode : 3;
    colour shade;
    enum state state;
    const volatile long ticks;
    triple origin;
    float matrix[2][3];
    struct leaf first;
    number amount;
    struct {
        int low, high;
    } range;
    int tag;
    union {
        double value;
        char *word;
    };

    union {
        blob_view view;
        struct leaf plain;
    } held;

    int rows, cols, edge_count;
    real *stated COUNTED_BY(rows), *unstated;
    float **cells; /* a comment that could swallow the next line: \ */
    int *const edges;
    double (*points)[3]; /* length cols */
    node *roots[2];
    blob *attachment;
    text title;
    void *user_data;
    struct secret *secret;
    long double *precise;

    struct slots slots;
    FILE *log;
    pthread_mutex_t lock;
    handler on_close;
    int (*compare[2])(const void *, const void *);
#ifdef WITH_EXTRA
    int extra;
#endif
} everything;

struct unreached {
    int id;
};

#endif
