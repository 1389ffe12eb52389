/* Lengths that live in an owner. */
#include <stdlib.h>

typedef struct {
    float *weights;
} neuron;

typedef struct {
    int n_neurons;
    neuron *neurons;
} layer;

typedef struct {
    int n_inputs, n_layers;
    layer *layers;
} network;

static void neuron_init(neuron *n, int n_inputs)
{
    n->weights = malloc((size_t)(n_inputs + 1) * sizeof(float));
}

static void layer_init(layer *l, int n_neurons, int n_inputs)
{
    l->n_neurons = n_neurons;
    l->neurons = malloc((size_t)n_neurons * sizeof(neuron));
    for (int i = 0; i < n_neurons; i++)
        neuron_init(&l->neurons[i], n_inputs);
}

void network_init(network *net, int n_inputs, int n_layers, int width)
{
    net->n_inputs = n_inputs;
    net->n_layers = n_layers;
    net->layers = malloc((size_t)n_layers * sizeof(layer));
    for (int i = 0; i < n_layers; i++)
        layer_init(&net->layers[i], width, n_inputs);
}

/* A recursive type hands the length on. */
typedef struct cell {
    double *position;
    struct cell *left, *right;
} cell;

typedef struct {
    int dimensions;
    cell *root;
} tree;

static void insert(cell **place, int dimensions, double key)
{
    if (*place == NULL) {
        cell *made = calloc(1, sizeof *made);
        made->position = malloc((size_t)dimensions * sizeof(double));
        made->position[0] = key;
        *place = made;
    } else {
        insert(key < (*place)->position[0] ? &(*place)->left : &(*place)->right, dimensions, key);
    }
}

void tree_insert(tree *t, double key)
{
    insert(&t->root, t->dimensions, key);
}

/* Each holder gives its own length, which may lie one step further off. */
typedef struct {
    int n_points, n_faces;
} mesh;

typedef struct {
    double *values;
} quantity;

typedef struct {
    mesh *shape;
    quantity at_points, at_faces;
} solution;

void solution_init(solution *s, int n_points, int n_faces)
{
    s->shape = malloc(sizeof(mesh));
    s->shape->n_points = n_points;
    s->shape->n_faces = n_faces;
    s->at_points.values = malloc((size_t)n_points * sizeof(double));
    s->at_faces.values = malloc((size_t)n_faces * sizeof(double));
}

/* One function fills either of two, which the owner already holds. */
typedef struct {
    int *starts;
} lookup;

typedef struct {
    mesh *shape;
    lookup *forward, *backward;
} atlas;

void atlas_init(atlas *a)
{
    a->shape = calloc(1, sizeof(mesh));
    a->forward = calloc(1, sizeof(lookup));
    a->backward = calloc(1, sizeof(lookup));
}

void atlas_fill(atlas *a, int is_forward)
{
    lookup *chosen = is_forward ? a->forward : a->backward;
    chosen->starts = malloc((size_t)a->shape->n_faces * sizeof(int));
}

/* The owner keeps only a product, and is later handed to code that cannot be seen. */
typedef struct {
    int n_cells;
} grid;

typedef struct {
    float *mass;
} atoms;

typedef struct simulation {
    grid *cells;
    atoms *particles;
} simulation;

static atoms *atoms_new(const grid *cells)
{
    atoms *made = malloc(sizeof *made);
    made->mass = malloc(64 * (size_t)cells->n_cells * sizeof(float));
    return made;
}

void simulation_step(simulation *s);

void simulation_init(simulation *s, int x, int y, int z)
{
    s->cells = malloc(sizeof(grid));
    s->cells->n_cells = x * y * z;
    s->particles = atoms_new(s->cells);
    simulation_step(s);
}

/* A struct that is written in place uses the fields around it. */
typedef struct {
    int n_rows;
    struct {
        int width;
        float *cells;
    } band;
} banded;

void banded_init(banded *b, int n_rows, int width)
{
    b->n_rows = n_rows;
    b->band.width = width;
    b->band.cells = malloc((size_t)(n_rows * width) * sizeof(float));
}
