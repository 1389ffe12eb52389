#include "device.hpp"

#include <cstdlib>
#include <cstring>
#include <stdexcept>

void require(cudaError_t status)
{
    if (status != cudaSuccess)
        throw std::runtime_error(std::string("CUDA: ") + cudaGetErrorString(status));
}

void require(cudagen_status status)
{
    if (status != CUDAGEN_OK)
        throw std::runtime_error(cudagen_last_error());
}

bool on_gpu()
{
    static const char *const device = std::getenv("CUDAGEN_DEVICE");
    return device == nullptr || std::strcmp(device, "host") != 0;
}

std::string start_device()
{
    if (!on_gpu())
        return "the host device";
    cudaDeviceProp properties;
    if (cudaGetDeviceProperties(&properties, 0) != cudaSuccess)
        throw std::runtime_error("no GPU; CUDAGEN_DEVICE=host runs without one");
    char byte = 0;
    const Buffer buffer = device_buffer(1);
    copy_to_device(buffer.get(), &byte, 1);
    copy_from_device(&byte, buffer.get(), 1);
    return properties.name;
}

static Buffer host_buffer(size_t bytes)
{
    Buffer buffer(static_cast<char *>(std::malloc(bytes)), std::free);
    if (buffer == nullptr)
        throw std::bad_alloc();
    return buffer;
}

Buffer device_buffer(size_t bytes)
{
    if (!on_gpu())
        return host_buffer(bytes);
    void *block = nullptr;
    require(cudaMalloc(&block, bytes));
    return {static_cast<char *>(block), [](void *unused) { cudaFree(unused); }};
}

Buffer pinned_buffer(size_t bytes)
{
    if (!on_gpu())
        return host_buffer(bytes);
    void *block = nullptr;
    require(cudaMallocHost(&block, bytes));
    return {static_cast<char *>(block), [](void *unused) { cudaFreeHost(unused); }};
}

static void copy(void *target, const void *source, size_t bytes, cudaMemcpyKind kind)
{
    if (on_gpu())
        require(cudaMemcpy(target, source, bytes, kind));
    else
        std::memcpy(target, source, bytes);
}

void copy_to_device(void *device, const void *host, size_t bytes)
{
    copy(device, host, bytes, cudaMemcpyHostToDevice);
}

void copy_from_device(void *host, const void *device, size_t bytes)
{
    copy(host, device, bytes, cudaMemcpyDeviceToHost);
}

void wait_for_device()
{
    if (on_gpu())
        require(cudaDeviceSynchronize());
}

// CUDA 12.8 has the call too, but with other parameters.
bool can_copy_in_batches()
{
    return on_gpu() && CUDART_VERSION >= 13000;
}

void copy_batch_to_device([[maybe_unused]] const Copies &copies)
{
#if CUDART_VERSION >= 13000
    cudaMemcpyAttributes attributes{};
    attributes.srcAccessOrder = cudaMemcpySrcAccessOrderStream;
    size_t first = 0;
    require(cudaMemcpyBatchAsync(copies.targets.data(), copies.sources.data(), copies.sizes.data(),
                                 copies.sizes.size(), &attributes, &first, 1, cudaStreamPerThread));
#endif
}
