// The checks, with the shapes that the promises are tested on.
#ifndef HARNESS_HPP
#define HARNESS_HPP

#include "checks.hpp"
#include "shapes_cudagen.h"

extern "C" int order;

// Each vertex i leads to the next i % 5 vertices.
inline vertex *ring_graph(heap &memory, size_t count)
{
    vertex *const graph = memory.array<vertex>(count);
    for (size_t i = 0; i < count; i++) {
        graph[i] = {int(i), 0, unsigned(i % 5), i % 5 ? memory.array<vertex *>(i % 5) : nullptr};
        for (size_t j = 0; j < i % 5; j++)
            graph[i].successors[j] = &graph[(i + j + 1) % count];
    }
    return graph;
}

#endif
