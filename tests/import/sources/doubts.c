/* For each of these pointers the obvious extent is too short, so each must stay a hole. */
#include <stdlib.h>

void read_floats(float **result);
float *load(const char *path);

typedef struct {
    int n;
    float *disagrees, *from_outside, *set_outside, *by_caller, *with_slack, *after_jump;
    float *one_branch, *in_switch, *odd_bytes;
} samples;

void samples_init(samples *s, int n, int slack, float *given)
{
    s->n = n;
    s->disagrees = malloc((size_t)n * sizeof(float));
    s->from_outside = malloc((size_t)n * sizeof(float));
    s->set_outside = malloc((size_t)n * sizeof(float));
    s->by_caller = given;
    s->with_slack = malloc((size_t)(n + slack) * sizeof(float));
    s->odd_bytes = malloc((size_t)n);
    int count = n;
    if (slack > 0)
        count *= 2;
    s->one_branch = malloc((size_t)count * sizeof(float));
    switch (slack) {
    case 0:
        count = n;
        break;
    default:
        count = 3 * n;
    }
    s->in_switch = malloc((size_t)count * sizeof(float));
}

void samples_widen(samples *s)
{
    s->disagrees = realloc(s->disagrees, 2 * (size_t)s->n * sizeof(float));
    s->from_outside = load("samples");
    read_floats(&s->set_outside);
}

void samples_retry(samples *s)
{
    int count = s->n;
again:
    s->after_jump = malloc((size_t)count * sizeof(float));
    if (rand() % 2) {
        count *= 2;
        goto again;
    }
}

/* The count changes after the allocation: in the same function, in another, or in a loop. */
typedef struct {
    int a, b, c, d;
    int *shrunk_here, *popped, *truncated, *doubled;
} counters;

void counters_init(counters *c, int n)
{
    c->a = c->b = n;
    c->c = n + 1;
    c->shrunk_here = malloc((size_t)c->a * sizeof(int));
    c->a = n / 2;
    c->b = rand();
    c->popped = malloc((size_t)c->b * sizeof(int));
    c->c = rand();
    c->truncated = malloc((size_t)c->c * sizeof(int));
    int size = c->d = rand();
    while (rand() % 2)
        size *= 2;
    c->doubled = malloc((size_t)size * sizeof(int));
}

void counters_pop(counters *c)
{
    c->b--;
}

void counters_truncate(counters *c, int n)
{
    c->c = n;
}

typedef struct {
    int id;
} item;

typedef struct {
    int kind;
} shape;

typedef struct {
    shape base;
    float radius;
} circle;

typedef struct {
    int n;
    item *slice, *given;
    shape *derived;
    int *counted_aside, *by_one_caller;
    int **first_row_longer;
} views;

static void allocate_some(views *v, int count)
{
    v->by_one_caller = malloc((size_t)count * sizeof(int));
}

void views_init(views *v, item *pool, int start, int n)
{
    int tally[2];
    tally[0] = 1;
    for (int i = 0; i < n; i++)
        tally[i % 2]++;
    v->n = n;
    v->slice = &pool[start];
    v->given = pool;
    v->derived = (shape *)(circle *)malloc(sizeof(circle));
    v->counted_aside = malloc((size_t)tally[0] * sizeof(int));
    allocate_some(v, 8);
    v->first_row_longer = malloc((size_t)n * sizeof(int *));
    v->first_row_longer[0] = malloc(2 * (size_t)n * sizeof(int));
    for (int i = 1; i < n; i++)
        v->first_row_longer[i] = malloc((size_t)n * sizeof(int));
}

int views_last(const views *v)
{
    const item *items = v->slice;
    return items[v->n - 1].id + v->slice->id + v->given[1].id;
}

typedef struct {
    int n, n_items, n_widths, n_copies;
    int *removed_from, *set_again, *widths, *copies;
    char *text_or_bytes;
    item *items;
    int **rows;
} edits;

item *item_new(void)
{
    return malloc(sizeof(item));
}

void edits_init(edits *e, int n, item *items)
{
    e->n = n;
    e->removed_from = malloc((size_t)n * sizeof(int));
    e->text_or_bytes = n > 0 ? malloc(4096) : "";
    e->items = items;
}

int edits_remove(edits *e, int value)
{
    if (e->removed_from[e->n - 1] == value) {
        e->n--;
        return 1;
    }
    return 0;
}

static void set_count(edits *e, int count)
{
    e->n_items = count;
}

static void allocate_by_count(edits *e)
{
    e->set_again = malloc((size_t)e->n_items * sizeof(int));
}

void edits_prepare(edits *e)
{
    set_count(e, 10);
    allocate_by_count(e);
    set_count(e, 5);
}

void edits_make_rows(edits *e, int *widths)
{
    e->widths = widths;
    e->rows = malloc((size_t)e->n_widths * sizeof(int *));
    for (int i = 0; i < e->n_widths; i++)
        e->rows[i] = malloc((size_t)e->widths[i] * sizeof(int));
}

void edits_narrow(edits *e, int row)
{
    e->widths[row]--;
}

static int level;
void raise_level(void);

void edits_copy(edits *e)
{
    e->n_copies = level++;
    raise_level();
    e->copies = malloc((size_t)level * sizeof(int));
}

struct failure {
    char *message;
};

typedef struct {
    char *message;
    int id;
} job;

void job_init(job *j)
{
    j->message = malloc(8);
}

void job_fail(job *j)
{
    ((struct failure *)j)->message = malloc(80);
}

typedef float (*activation)(float);
float relu(float x);
float sigmoid(float x);

struct neuron {
    activation activate;
};

void neuron_init(struct neuron *n, int is_last)
{
    n->activate = relu;
    if (is_last)
        n->activate = &sigmoid;
}
