// Runs an example's step functions: as kernels on a GPU, or as plain loops under
// CUDAGEN_DEVICE=host. Without nvcc this file is ordinary C++, and only the loops remain.
#ifndef LAUNCH_CUH
#define LAUNCH_CUH

#include "example.h"

#include <string.h>

inline bool on_host_device()
{
    const char *device = getenv("CUDAGEN_DEVICE");
    return device != nullptr && strcmp(device, "host") == 0;
}

// Says where the example runs. Without a GPU it exits with 77, which test runners take as a skip.
inline void start_device()
{
    if (on_host_device()) {
        puts("Running on the host device.");
        return;
    }
#ifdef __CUDACC__
    cudaDeviceProp gpu;
    cudaError_t status = cudaSetDevice(0);
    if (status == cudaSuccess)
        status = cudaGetDeviceProperties(&gpu, 0);
    if (status == cudaSuccess) {
        printf("Running on the GPU: %s.\n", gpu.name);
        return;
    }
    int driver = 0;
    cudaDriverGetVersion(&driver);
    const char *reason = driver == 0 ? "no NVIDIA driver is installed" : cudaGetErrorString(status);
#else
    const char *reason = "this program was built without nvcc";
#endif
    fprintf(stderr, "No GPU to run on: %s.\nCUDAGEN_DEVICE=host runs without one.\n", reason);
    exit(77);
}

#ifdef __CUDACC__
inline void check(cudaError_t status)
{
    require(status == cudaSuccess, cudaGetErrorString(status));
}

template <auto step, class... Arguments>
__global__ void step_kernel(size_t count, Arguments... arguments)
{
    const size_t index = size_t{blockIdx.x} * blockDim.x + threadIdx.x;
    if (index < count)
        step(index, arguments...);
}
#endif

// Calls step(index, arguments...) for each index below `count`, one GPU thread each.
template <auto step, class... Arguments> void launch(size_t count, Arguments... arguments)
{
#ifdef __CUDACC__
    if (!on_host_device()) {
        constexpr unsigned threads = 256;
        const auto blocks = static_cast<unsigned>(count / threads + 1);
        step_kernel<step><<<blocks, threads>>>(count, arguments...);
        check(cudaGetLastError());
        return;
    }
#endif
    for (size_t index = 0; index < count; index++)
        step(index, arguments...);
}

// Only for timing: cudagen's calls wait for kernels by themselves.
inline void wait_for_kernels()
{
#ifdef __CUDACC__
    if (!on_host_device())
        check(cudaDeviceSynchronize());
#endif
}

#endif
