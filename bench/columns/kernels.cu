#include "../device.hpp"
#include "../timing.hpp"
#include "kernels.hpp"

namespace
{
CUDAGEN_HOST_DEVICE void add_to(float *total, float share)
{
#ifdef __CUDA_ARCH__
    atomicAdd(total, share);
#else
    *total += share;
#endif
}

CUDAGEN_HOST_DEVICE uint32_t degree_of(const vertex &v)
{
    return v.n_successors;
}

CUDAGEN_HOST_DEVICE uint32_t degree_of(const vertex_columns::vertex_row &v)
{
    return v.successors.size();
}

// Otherwise the same source serves pointers and accessors.
struct Push {
    template <class Graph> CUDAGEN_HOST_DEVICE static void at(size_t i, size_t, Graph g)
    {
        const uint32_t degree = degree_of(g[i]);
        const float share = g[i].rank / static_cast<float>(degree);
        const auto successors = g[i].successors;
        for (uint32_t j = 0; j < degree; j++)
            add_to(&successors[j]->next_rank, share);
    }

    CUDAGEN_HOST_DEVICE static void at(size_t i, size_t, Csr g)
    {
        const uint32_t *__restrict__ successors = g.successors;
        const uint32_t begin = g.offsets[i], end = g.offsets[i + 1];
        const float share = g.rank[i] / static_cast<float>(end - begin);
        for (uint32_t edge = begin; edge < end; edge++)
            add_to(&g.next_rank[successors[edge]], share);
    }
};

struct Pull {
    template <class Graph> CUDAGEN_HOST_DEVICE static void at(size_t i, size_t, Graph g)
    {
        float sum = 0;
        for (uint32_t j = 0; j < degree_of(g[i]); j++)
            sum += g[i].successors[j]->rank;
        g[i].next_rank = sum / 16;
    }

    CUDAGEN_HOST_DEVICE static void at(size_t i, size_t, Csr g)
    {
        float sum = 0;
        for (uint32_t edge = g.offsets[i]; edge < g.offsets[i + 1]; edge++)
            sum += g.rank[g.successors[edge]];
        g.next_rank[i] = sum / 16;
    }
};

struct Advance {
    template <class Graph> CUDAGEN_HOST_DEVICE static void at(size_t i, size_t, Graph g)
    {
        g[i].rank = 0.15F + 0.85F * g[i].next_rank;
        g[i].next_rank = 0;
    }

    CUDAGEN_HOST_DEVICE static void at(size_t i, size_t, Csr g)
    {
        g.rank[i] = 0.15F + 0.85F * g.next_rank[i];
        g.next_rank[i] = 0;
    }
};

struct Add {
    CUDAGEN_HOST_DEVICE static void at(size_t x, size_t y, matrix view)
    {
        view.m[y][x] += increment(y, x);
    }

    CUDAGEN_HOST_DEVICE static void at(size_t x, size_t y, matrix_columns view)
    {
        view[0].m[y][x] += increment(y, x);
    }

    CUDAGEN_HOST_DEVICE static void at(size_t x, size_t y, FlatMatrix view)
    {
        view.cells[y * view.width + x] += increment(y, x);
    }
};

template <class Work, class Data> __global__ void kernel(Data data, size_t width)
{
    const size_t x = size_t{blockIdx.x} * blockDim.x + threadIdx.x;
    if (x < width)
        Work::at(x, blockIdx.y, data);
}

template <class Work, class Data> double run(Data data, size_t width, size_t height = 1)
{
    if (!on_gpu())
        return time_once([&] {
            for (size_t y = 0; y < height; y++)
                for (size_t x = 0; x < width; x++)
                    Work::at(x, y, data);
        });

    constexpr unsigned threads = 256;
    const dim3 blocks(static_cast<unsigned>((width + threads - 1) / threads),
                      static_cast<unsigned>(height));
    cudaEvent_t start, stop;
    require(cudaEventCreate(&start));
    require(cudaEventCreate(&stop));
    require(cudaEventRecord(start));
    kernel<Work><<<blocks, threads>>>(data, width);
    require(cudaGetLastError());
    require(cudaEventRecord(stop));
    require(cudaEventSynchronize(stop));
    float milliseconds;
    require(cudaEventElapsedTime(&milliseconds, start, stop));
    require(cudaEventDestroy(start));
    require(cudaEventDestroy(stop));
    return milliseconds;
}
} // namespace

template <class Graph> double run_step(Step step, Graph graph, size_t count)
{
    return step == Step::push   ? run<Push>(graph, count)
           : step == Step::pull ? run<Pull>(graph, count)
                                : run<Advance>(graph, count);
}

template <class Matrix> double add_to_cells(Matrix cells, size_t height, size_t width)
{
    return run<Add>(cells, width, height);
}

template double run_step(Step, vertex *, size_t);
template double run_step(Step, vertex_columns, size_t);
template double run_step(Step, Csr, size_t);
template double add_to_cells(matrix, size_t, size_t);
template double add_to_cells(matrix_columns, size_t, size_t);
template double add_to_cells(FlatMatrix, size_t, size_t);
