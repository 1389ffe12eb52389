// The kernel's entry on a GPU. It is compiled on its own, and device/cuda.c loads the result.
#include "kernel/pages.h"

extern "C" __global__ void cudagen_pages(const __grid_constant__ kernel_job job)
{
    __shared__ page_workspace shared;
    run_kernel_on_page(&job, blockIdx.x, &shared);
}
