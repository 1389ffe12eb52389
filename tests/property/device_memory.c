#include "device_memory.h"

#include <err.h>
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
#define is_on_gpu() false
#define ON_GPU(call) false
#endif

bool has_poisoned_gaps(void)
{
#ifdef __SANITIZE_ADDRESS__
    return !is_on_gpu();
#else
    return false;
#endif
}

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

/* Not memcpy, which AddressSanitizer would stop at the gaps. */
__attribute__((no_sanitize_address)) static void copy(unsigned char *to, const unsigned char *from,
                                                      size_t size)
{
    if (!ON_GPU(cudaMemcpy(to, from, size, cudaMemcpyDefault)))
        for (size_t i = 0; i < size; i++)
            ((volatile unsigned char *)to)[i] = from[i];
}

void read_device(unsigned char *bytes, uintptr_t address, size_t size)
{
    copy(bytes, (const unsigned char *)address, size);
}

void write_device(uintptr_t address, const unsigned char *bytes, size_t size)
{
    copy((unsigned char *)address, bytes, size);
}
