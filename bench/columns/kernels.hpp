// Each kernel in three forms: through pointers, through a view's accessors, and over plain arrays
// as someone would write it who had flattened the data by hand.
#pragma once

#include "shapes_cudagen.h"

struct Csr {
    uint32_t *id;
    float *rank, *next_rank;
    uint32_t *offsets, *successors;
};

struct FlatMatrix {
    int *cells;
    size_t width;
};

enum class Step {
    // Each vertex gives a share of its rank to each successor.
    push,
    // Each vertex sums the ranks of its neighbours.
    pull,
    // Each vertex moves next_rank to rank, and clears it.
    advance
};

// These return the milliseconds that the kernel took. Without a GPU it is a loop on the host.
template <class Graph> double run_step(Step step, Graph graph, size_t count);
template <class Matrix> double add_to_cells(Matrix cells, size_t height, size_t width);

CUDAGEN_HOST_DEVICE inline int increment(size_t y, size_t x)
{
    return static_cast<int>(3 * y + x);
}
