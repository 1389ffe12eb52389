/* Rows, cursors, sections, single objects and flexible arrays. */
#include <stddef.h>
#include <stdlib.h>
#include <string.h>

typedef struct {
    int n, m;
    double **rows, **triangle, **made_apart, **contiguous, **views;
    double *storage;
    int *length;
    int **ragged;
    float *xyz[3];
    char **labels;
} tables;

static double **new_rows(int n, int m)
{
    double **rows = malloc((size_t)n * sizeof *rows);
    for (int i = 0; i < n; i++)
        rows[i] = calloc((size_t)m, sizeof **rows);
    return rows;
}

void tables_init(tables *t, int n, int m, const int *lengths)
{
    t->rows = malloc((size_t)n * sizeof(double *));
    t->triangle = malloc((size_t)n * sizeof(double *));
    t->views = malloc((size_t)n * sizeof(double *));
    t->storage = malloc((size_t)(n * m) * sizeof(double));
    t->length = malloc((size_t)n * sizeof(int));
    t->ragged = malloc((size_t)n * sizeof(int *));
    t->labels = malloc((size_t)n * sizeof(char *));
    for (int i = 0; i < n; i++) {
        t->rows[i] = malloc((size_t)m * sizeof(double));
        t->triangle[i] = malloc((size_t)(i + 1) * sizeof(double));
        t->views[i] = t->storage + i * m;
        t->length[i] = lengths[i];
        t->ragged[i] = malloc((size_t)lengths[i] * sizeof(int));
        t->labels[i] = strdup("row");
    }
    t->made_apart = new_rows(m, n);
    t->contiguous = malloc((size_t)n * sizeof(double *));
    t->contiguous[0] = malloc((size_t)(n * m) * sizeof(double));
    for (int i = 1; i < n; i++)
        t->contiguous[i] = t->contiguous[0] + i * m;
    for (int axis = 0; axis < 3; axis++)
        t->xyz[axis] = malloc((size_t)n * sizeof(float));
    t->n = n;
    t->m = m;
}

typedef struct {
    char *next, *begin, *end;
} reader;

void reader_init(reader *r, size_t size)
{
    r->begin = malloc(size);
    r->next = r->begin;
    r->end = r->begin + size;
}

char reader_take(reader *r)
{
    return *r->next++;
}

/* Two buffers that change places, and one with ghost cells. */
typedef struct {
    int n;
    double *now, *before, *padded;
} field;

void field_init(field *f, int n)
{
    f->n = n;
    f->now = calloc((size_t)n, sizeof(double));
    f->before = calloc((size_t)n, sizeof(double));
    f->padded = (double *)calloc((size_t)n + 2, sizeof(double)) + 1;
}

void field_step(field *f)
{
    double *older = f->before;
    f->before = f->now;
    f->now = older;
}

/* Arrays that are carved from the struct's own block. */
typedef struct {
    int n_in, n_out;
    float *weights, *biases;
} layer;

layer *layer_new(int n_in, int n_out)
{
    layer *l = malloc(sizeof(layer) + sizeof(float) * (size_t)(n_in * n_out + n_out));
    l->n_in = n_in;
    l->n_out = n_out;
    l->weights = (float *)(l + 1);
    l->biases = l->weights + n_in * n_out;
    return l;
}

typedef struct {
    int n;
    double data[];
} packet;

typedef struct {
    size_t size;
    char text[1];
} line;

packet *packet_new(int n)
{
    packet *p = malloc(sizeof *p + (size_t)n * sizeof(double));
    p->n = n;
    return p;
}

line *line_new(size_t size)
{
    line *l = malloc(offsetof(line, text) + size + 1);
    l->size = size;
    return l;
}

typedef struct {
    double scale;
} settings;

typedef struct link {
    struct link *next, *previous;
} link;

typedef struct vertex {
    int degree;
    struct vertex **neighbours;
} vertex;

typedef struct {
    settings defaults;
    settings *chosen, *shared;
    packet *latest;
    link *head;
    int n_vertices;
    vertex *vertices;
} world;

static settings global_settings;

void world_init(world *w, int n)
{
    w->chosen = &w->defaults;
    w->shared = &global_settings;
    w->latest = packet_new(n);
    w->n_vertices = n;
    w->vertices = malloc((size_t)n * sizeof(vertex));
    for (int i = 0; i < n; i++) {
        vertex *v = &w->vertices[i];
        v->degree = 1 + i % 3;
        v->neighbours = malloc((size_t)v->degree * sizeof(vertex *));
        for (int k = 0; k < v->degree; k++)
            v->neighbours[k] = &w->vertices[(i + k) % n];
    }
}

int first_degree(const vertex *v)
{
    return v->neighbours[0]->degree;
}

void world_push(world *w)
{
    link *added = calloc(1, sizeof *added);
    added->next = w->head;
    if (w->head != NULL)
        w->head->previous = added;
    w->head = added;
}
