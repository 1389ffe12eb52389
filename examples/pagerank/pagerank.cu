// PageRank over vertices that point at each other. Usage: pagerank [EDGE_LIST]
#include "../launch.cuh"
#include "graph.hpp"

#include <chrono>
#include <exception>

static CUDAGEN_HOST_DEVICE void add_to(float *total, float share)
{
#ifdef __CUDA_ARCH__
    atomicAdd(total, share);
#else
    *total += share;
#endif
}

static CUDAGEN_HOST_DEVICE void give_rank(size_t i, vertex *vertices)
{
    const vertex *v = &vertices[i];
    for (unsigned j = 0; j < v->n_successors; j++)
        add_to(&v->successors[j]->pagerank_next, v->pagerank / static_cast<float>(v->n_successors));
}

static CUDAGEN_HOST_DEVICE void take_rank(size_t i, vertex *vertices, double base_rank)
{
    vertex *v = &vertices[i];
    v->pagerank = static_cast<float>(base_rank + damping * v->pagerank_next);
    v->pagerank_next = 0;
}

static double milliseconds()
{
    const auto now = std::chrono::steady_clock::now().time_since_epoch();
    return std::chrono::duration<double, std::milli>(now).count();
}

static void rank_on_device(vertex *vertices, size_t count)
{
    const double start = milliseconds();
    vertex *device;
    check(vertex_to_device(&device, vertices, count));
    const double sent = milliseconds();

    for (int round = 0; round < rounds; round++) {
        launch<give_rank>(count, device);
        launch<take_rank>(count, device, (1 - damping) / static_cast<double>(count));
    }
    wait_for_kernels();
    const double ranked = milliseconds();

    check(vertex_from_device(vertices, device));
    printf("%zu bytes to the device in %.2f ms, %d rounds in %.2f ms, back in %.2f ms\n",
           cudagen_size(device), sent - start, rounds, ranked - sent, milliseconds() - ranked);
    check(cudagen_free(device));
}

int main(int argc, char **argv)
try {
    if (argc > 2 || (argc == 2 && argv[1][0] == '-')) {
        fputs("Usage: pagerank [EDGE_LIST]\n", stderr);
        return 2;
    }
    start_device();
    const std::vector<edge> edges = argc == 2 ? read_edge_list(argv[1]) : sample_edge_list();
    graph web(edges);
    printf("%zu vertices, %zu edges\n", web.vertices.size(), edges.size());

    rank_on_device(web.vertices.data(), web.vertices.size());
    // Vertices without successors leak rank. Spreading it evenly would only scale every rank.
    web.normalize();

    web.print_top(5);
    require(web.matches_reference(), "the ranks differ from those computed on the host");
    return 0;
} catch (const std::exception &error) {
    require(false, error.what());
}
