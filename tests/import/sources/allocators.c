/* Each way to allocate, directly and through wrappers. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define NEW_ARRAY(T, count) ((T *)malloc(sizeof(T) * count))
#define ALLOCATE(pointer, count) pointer = malloc((count) * sizeof *pointer)
#define CHANNELS 3

typedef struct {
    int rows, cols;
    float *plain, *zeroed, *by_macro, *by_assigning_macro, *wrapped, *by_argument, *aligned;
    float *lower_triangle, *pixels, *optional, *fixed, *through_local;
    unsigned char *bits;
    void *bytes;
    char *name, *path, *literal;
} table;

static void *checked_malloc(size_t count, size_t size)
{
    void *block = malloc((count > 0 ? count : 1) * size);
    if (block == NULL) {
        perror("malloc");
        exit(1);
    }
    return block;
}

static int allocate_into(float **result, int count)
{
    *result = checked_malloc((size_t)count, sizeof **result);
    return 0;
}

int table_init(table *t, int height, int width, const char *name, int wants_more)
{
    const int cells = height * width;
    float *local = malloc(2 * (size_t)cells * sizeof(float));
    t->plain = malloc((size_t)cells * sizeof(float));
    if (t->plain == NULL || name == NULL)
        return -1;
    t->zeroed = calloc((size_t)height + 1, sizeof(float));
    t->by_macro = NEW_ARRAY(float, width);
    ALLOCATE(t->by_assigning_macro, height + width);
    t->wrapped = checked_malloc((size_t)width, sizeof(float));
    allocate_into(&t->by_argument, height);
    t->aligned = aligned_alloc(64, (size_t)width << 2);
    t->lower_triangle = malloc((size_t)(height * (height + 1) / 2) * sizeof(float));
    t->pixels = malloc((size_t)cells * CHANNELS * sizeof(float));
    t->optional = wants_more ? malloc((size_t)width * sizeof(float)) : NULL;
    t->fixed = malloc(16 * sizeof(float));
    t->through_local = local;
    t->bits = malloc((size_t)(width + 7) / 8);
    t->bytes = malloc((size_t)height * sizeof(double));
    t->name = strdup(name);
    t->path = malloc(strlen(name) + 1);
    t->literal = "table";
    t->rows = height;
    t->cols = width;
    return 0;
}

/* The count is set by one function and used by another. */
typedef struct {
    int n;
    double *values;
} series;

void series_configure(series *s, FILE *in)
{
    if (fscanf(in, "%d", &s->n) != 1)
        abort();
}

void series_allocate(series *s)
{
    s->values = malloc((size_t)s->n * sizeof(double));
}

/* A helper allocates, and only its caller keeps the count. */
typedef struct {
    int n_bins;
    long *bins;
} histogram;

static void allocate_bins(histogram *h, int count)
{
    h->bins = calloc((size_t)count + 2, sizeof(long));
}

void histogram_init(histogram *h, int n_bins)
{
    allocate_bins(h, n_bins);
    h->n_bins = n_bins;
}

/* Initialisers, and a struct that is returned by value. */
typedef struct {
    size_t length;
    short *samples;
} clip;

clip clip_make(size_t length)
{
    return (clip){.samples = malloc(length * sizeof(short)), .length = length};
}

clip clip_silence(size_t length)
{
    clip result = {length, calloc(length, sizeof(short))};
    return result;
}

/* It grows, so the capacity is the extent and the size is not. */
typedef struct {
    int size, room;
    int *items;
} stack;

void stack_init(stack *s, int size)
{
    s->size = s->room = size;
    s->items = calloc((size_t)size, sizeof(int));
}

void stack_push(stack *s, int item)
{
    if (s->size == s->room) {
        const int larger = 2 * s->room + 1;
        int *moved = realloc(s->items, (size_t)larger * sizeof(int));
        if (moved == NULL)
            return;
        s->items = moved;
        s->room = larger;
    }
    s->items[s->size++] = item;
}

/* A flag that the struct keeps decides the length. */
typedef struct {
    int n, is_symmetric;
    double *entries;
} matrix;

matrix *matrix_new(int n, int is_symmetric)
{
    matrix *m = malloc(sizeof *m);
    m->entries = malloc((size_t)(is_symmetric ? n : 2 * n) * sizeof(double));
    m->n = n;
    m->is_symmetric = is_symmetric;
    return m;
}

/* Everything is built, used and freed in one function. */
typedef struct {
    int width, height;
    float *heat;
} plate;

int main(void)
{
    plate p;
    p.width = 40;
    p.height = 30;
    p.heat = malloc((size_t)(p.width * p.height) * sizeof(float));
    free(p.heat);
    p.heat = NULL;
    return 0;
}

/* Counts in arrays, and one that grows in a loop. */
typedef struct {
    int shape[2], n_rows, depth, n_read;
    int *row_start;
    float *tensor, *nonzeros, *tree, *read;
} arrays;

int arrays_init(arrays *a, int height, int width, const int *starts, FILE *in)
{
    a->tensor = malloc((size_t)(height * width) * sizeof(float));
    if (ferror(in))
        return 1;
    a->shape[0] = height;
    a->shape[1] = width;
    a->row_start = malloc((size_t)(a->n_rows + 1) * sizeof(int));
    memcpy(a->row_start, starts, (size_t)(a->n_rows + 1) * sizeof(int));
    a->nonzeros = malloc((size_t)a->row_start[a->n_rows] * sizeof(float));
    a->tree = malloc(sizeof(float) << a->depth);
    a->read = NULL;
    a->n_read = 0;
    for (float value; fscanf(in, "%f", &value) == 1;) {
        a->read = realloc(a->read, (size_t)(a->n_read + 1) * sizeof(float));
        a->read[a->n_read++] = value;
    }
    return 0;
}
