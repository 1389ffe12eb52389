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

// A Graph is a `vertex *` or a `vertex_columns`: the kernels read the same in both layouts.
template <class Graph> static CUDAGEN_HOST_DEVICE void give_rank(size_t i, Graph vertices)
{
    const auto &v = vertices[i];
    for (unsigned j = 0; j < v.n_successors; j++)
        add_to(&v.successors[j]->pagerank_next, v.pagerank / static_cast<float>(v.n_successors));
}

template <class Graph>
static CUDAGEN_HOST_DEVICE void take_rank(size_t i, Graph vertices, double base_rank)
{
    auto &&v = vertices[i];
    v.pagerank = static_cast<float>(base_rank + damping * v.pagerank_next);
    v.pagerank_next = 0;
}

static double milliseconds()
{
    const auto now = std::chrono::steady_clock::now().time_since_epoch();
    return std::chrono::duration<double, std::milli>(now).count();
}

template <class Graph> static void run_rounds(Graph device, size_t count)
{
    for (int round = 0; round < rounds; round++) {
        launch<give_rank<Graph>>(count, device);
        launch<take_rank<Graph>>(count, device, (1 - damping) / static_cast<double>(count));
    }
    wait_for_kernels();
}

static void print_times(const char *layout, size_t bytes, double start, double sent, double ranked)
{
    printf("%s: %zu bytes to the device in %.2f ms, %d rounds in %.2f ms, back in %.2f ms\n",
           layout, bytes, sent - start, rounds, ranked - sent, milliseconds() - ranked);
}

static void rank_with_pointers(vertex *vertices, size_t count)
{
    const double start = milliseconds();
    vertex *device;
    check(vertex_to_device(&device, vertices, count));
    const double sent = milliseconds();
    run_rounds(device, count);
    const double ranked = milliseconds();
    check(vertex_from_device(vertices, device));
    print_times("pointers", cudagen_size(device), start, sent, ranked);
    check(cudagen_free(device));
}

static void rank_in_columns(vertex *vertices, size_t count)
{
    const double start = milliseconds();
    vertex_columns device;
    check(vertex_to_columns(&device, vertices, count));
    const double sent = milliseconds();
    run_rounds(device, count);
    const double ranked = milliseconds();
    const cudagen_column ranks = vertex_column_pagerank;
    check(vertex_pull_columns(vertices, &device, &ranks, 1));
    print_times("columns", cudagen_size(device.copy), start, sent, ranked);
    check(cudagen_free(device.copy));
}

int main(int argc, char **argv)
try {
    if (argc > 2 || (argc == 2 && argv[1][0] == '-')) {
        fputs("Usage: pagerank [EDGE_LIST]\n", stderr);
        return 2;
    }
    start_device();
    const std::vector<edge> edges = argc == 2 ? read_edge_list(argv[1]) : sample_edge_list();
    graph web(edges), twin(edges);
    printf("%zu vertices, %zu edges\n", web.vertices.size(), edges.size());

    rank_with_pointers(web.vertices.data(), web.vertices.size());
    rank_in_columns(twin.vertices.data(), twin.vertices.size());
    // Vertices without successors leak rank. Spreading it evenly would only scale every rank.
    web.normalize();
    twin.normalize();

    web.print_top(5);
    require(web.matches_reference(), "the ranks differ from those computed on the host");
    require(twin.matches_reference(),
            "the ranks in columns differ from those computed on the host");
    cudagen_release_caches();
    return 0;
} catch (const std::exception &error) {
    require(false, error.what());
}
