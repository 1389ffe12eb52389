#include "device_memory.h"

#include <err.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>

enum { JUNK = 0xa5 };

#if HAVE_CUDA
#include <cuda_runtime_api.h>

static bool is_on_gpu(void)
{
    const char *const device = getenv("CUDAGEN_DEVICE");
    return device == NULL || strcmp(device, "host") != 0;
}

static void finish(cudaError_t status)
{
    if (status == cudaSuccess)
        status = cudaDeviceSynchronize();
    if (status != cudaSuccess)
        errx(EXIT_FAILURE, "%s", cudaGetErrorString(status));
}
#define ON_GPU(call) (is_on_gpu() && (finish(call), true))
#else
#define ON_GPU(call) false
#endif

void *allocate_on_device(size_t size, size_t alignment)
{
    void *block = NULL;
    if (!ON_GPU(cudaMalloc(&block, size)) && posix_memalign(&block, alignment, size) != 0)
        return NULL;
    if (!ON_GPU(cudaMemset(block, JUNK, size)))
        memset(block, JUNK, size);
    return block;
}

void release_on_device(void *block)
{
    if (!ON_GPU(cudaFree(block)))
        free(block);
}

static void copy(void *to, const void *from, size_t size)
{
    if (!ON_GPU(cudaMemcpy(to, from, size, cudaMemcpyDefault)))
        memcpy(to, from, size);
}

void read_device(unsigned char *bytes, uintptr_t address, size_t size)
{
    copy(bytes, (const void *)address, size);
}

void write_device(uintptr_t address, const unsigned char *bytes, size_t size)
{
    copy((void *)address, bytes, size);
}
