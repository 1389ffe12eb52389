// The kernel that checks, and changes, a copy of any shape.
#include "device.hpp"
#include "shapes/all.hpp"

static __device__ unsigned long long total;

template <class Shape>
static __global__ void visit_items(typename Shape::Root *roots, size_t items, bool changes)
{
    unsigned long long sum = 0;
    const size_t stride = size_t{gridDim.x} * blockDim.x;
    for (size_t item = blockIdx.x * blockDim.x + threadIdx.x; item < items; item += stride) {
        Visitor visitor{item, items, changes};
        Shape::visit(visitor, roots);
        sum += visitor.digest;
    }
    atomicAdd(&total, sum);
}

template <class Shape>
uint64_t visit_on_gpu(typename Shape::Root *roots, size_t items, bool changes)
{
    constexpr unsigned threads = 128;
    const auto blocks = static_cast<unsigned>(std::min<size_t>(items / threads + 1, 4096));
    unsigned long long sum = 0;
    require(cudaMemcpyToSymbol(total, &sum, sizeof sum));
    visit_items<Shape><<<blocks, threads>>>(roots, items, changes);
    require(cudaGetLastError());
    require(cudaMemcpyFromSymbol(&sum, total, sizeof sum));
    return sum;
}

#define INSTANTIATE(Shape) template uint64_t visit_on_gpu<Shape>(Shape::Root *, size_t, bool);
BENCH_SHAPES(INSTANTIATE)
INSTANTIATE(Tiny)
