// The CUDA calls that the peers make. Under CUDAGEN_DEVICE=host they become malloc and memcpy.
#pragma once

#include <cudagen.h>

#include <cuda_runtime_api.h>
#include <memory>
#include <string>
#include <vector>

// Each throws the failure's message.
void require(cudaError_t status);
void require(cudagen_status status);

bool on_gpu();

// Makes the context, and pays for the driver's first allocation and copy. Returns the GPU's name.
std::string start_device();

using Buffer = std::unique_ptr<char, void (*)(void *)>;
Buffer device_buffer(size_t bytes);
Buffer pinned_buffer(size_t bytes);

void copy_to_device(void *device, const void *host, size_t bytes);
void copy_from_device(void *host, const void *device, size_t bytes);

// A copy from pageable memory may return before its data has arrived.
void wait_for_device();

struct Copies {
    std::vector<void *> targets;
    std::vector<const void *> sources;
    std::vector<size_t> sizes;
};

bool can_copy_in_batches();
void copy_batch_to_device(const Copies &copies);
