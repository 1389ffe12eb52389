#include "kernels.hpp"

#include "../../examples/launch.cuh"

static CUDAGEN_HOST_DEVICE void take_from_reserve(size_t i, branch **nodes, cudagen_heap heap)
{
    nodes[i] = static_cast<branch *>(cudagen_malloc(heap, sizeof(branch)));
}

static CUDAGEN_HOST_DEVICE void take_from_cuda(size_t i, branch **nodes)
{
    nodes[i] = static_cast<branch *>(malloc(sizeof(branch)));
}

static CUDAGEN_HOST_DEVICE void give_to_cuda(size_t i, branch **nodes)
{
    free(nodes[i]);
}

static CUDAGEN_HOST_DEVICE void link_node(size_t i, branch *root, branch **nodes, size_t count)
{
    *nodes[i] = {long(i), 2 * i + 1 < count ? nodes[2 * i + 1] : nullptr,
                 2 * i + 2 < count ? nodes[2 * i + 2] : nullptr};
    if (i == 0)
        root->left = nodes[0];
}

void allocate_from_reserve(branch **nodes, size_t count, cudagen_heap heap)
{
    launch<take_from_reserve>(count, nodes, heap);
    wait_for_kernels();
}

void allocate_from_cuda(branch **nodes, size_t count)
{
    launch<take_from_cuda>(count, nodes);
    wait_for_kernels();
}

void free_to_cuda(branch **nodes, size_t count)
{
    launch<give_to_cuda>(count, nodes);
    wait_for_kernels();
}

void link_tree(branch *root, branch **nodes, size_t count)
{
    launch<link_node>(count, root, nodes, count);
    wait_for_kernels();
}
