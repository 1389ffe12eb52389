// The kernels of the growth benchmark. On the host device they run as loops.
#pragma once

#include "growth_cudagen.h"

// One thread for each of `nodes`, which stores its block there, or NULL.
void allocate_from_reserve(branch **nodes, size_t count, cudagen_heap heap);
void allocate_from_cuda(branch **nodes, size_t count);
void free_to_cuda(branch **nodes, size_t count);

// Makes the nodes a complete binary tree under root->left, in which node i has the key i.
void link_tree(branch *root, branch **nodes, size_t count);
