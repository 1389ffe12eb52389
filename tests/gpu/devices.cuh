// CUDA's own state: errors, memory, resets, and more than one GPU.
#include "streams.cuh"

#include <sys/mman.h>

TEST(failing_the_callers_last_error_is_left_as_it_was)
{
    chain host = {1, nullptr};
    assert_int_equal(cudaSetDevice(1000), cudaErrorInvalidDevice);
    device_copy<chain>(&host).from_device(&host);
    assert_int_equal(cudaGetLastError(), cudaErrorInvalidDevice);
}

TEST(failing_too_large_a_copy_fails_cleanly)
{
    const std::vector<directed> huge(
        1000, directed{1 << 30, nullptr, nullptr, nullptr, nullptr, nullptr});
    directed *d;
    assert_fails(directed_to_device(&d, huge.data(), huge.size()), CUDAGEN_ERROR_NO_MEMORY,
                 "out of device memory");
    assert_null(d);
    assert_cuda(cudaGetLastError());
    assert_int_equal(cudaSetDevice(1000), cudaErrorInvalidDevice);
    assert_int_equal(directed_to_device(&d, huge.data(), huge.size()), CUDAGEN_ERROR_NO_MEMORY);
    assert_int_equal(cudaGetLastError(), cudaErrorInvalidDevice);
    assert_ok(directed_to_device(&d, nullptr, 0));
    assert_ok(cudagen_free(d));
}

TEST(a_device_pointer_in_a_field_is_refused)
{
    for (const size_t bytes : {size_t{64}, size_t{64} << 20}) {
        unsigned char *memory;
        assert_cuda(cudaMalloc(&memory, bytes));
        assert_refuses_pointers_into(memory, bytes);
        assert_cuda(cudaFree(memory));
    }
}

TEST(pinned_memory_is_host_memory)
{
    const int n = 4 << 20;
    const pinned<unsigned char> memory(n);
    memory.data[n - 1] = 7;
    const blob host = {n, memory.data};
    SEND(blob, d, &host);
    assert_on_device(d->data[n - 1] == 7);
}

TEST(default_memory_is_cudamallocs_own)
{
    alignas(16) const chain host = {1, nullptr};
    SEND(chain, d, &host);
    cudaIpcMemHandle_t handle;
    assert_cuda(cudaIpcGetMemHandle(&handle, d));
}

TEST(a_pool_can_be_the_allocator)
{
    cudagen_options options = {};
    options.allocator = {[](void *, size_t bytes, size_t, cudagen_stream stream) {
                             void *block = nullptr;
                             cudaMallocAsync(&block, bytes, stream);
                             return block;
                         },
                         [](void *, void *block, size_t, size_t, cudagen_stream stream) {
                             cudaFreeAsync(block, stream);
                         },
                         nullptr};
    const chain last = {2, nullptr}, first = {1, const_cast<chain *>(&last)};
    SEND(chain, d, options, &first);
    assert_on_device(d->next->value == 2);
}

TEST(scale_a_copy_beyond_4_gib)
{
    const int n = 600 << 20;
    const size_t bytes = 2 * size_t(n) * sizeof(float);
    float *const pool = static_cast<float *>(
        mmap(nullptr, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0));
    buffers host = {n, pool, pool + n};
    host.back[n - 1] = 3;
    SEND(buffers, d, &host);
    KERNEL(d->back[n - 2] = d->back[n - 1] + 1);
    assert_ok(buffers_from_device(&host, d));
    assert_true(host.back[n - 2] == 4);
    munmap(pool, bytes);
}

TEST(a_copy_stays_with_its_gpu)
{
    int count, current;
    assert_cuda(cudaGetDeviceCount(&count));
    if (count < 2)
        skip();
    chain host = {1, nullptr};
    assert_cuda(cudaSetDevice(1));
    device_copy<chain> d(&host);
    write_late<<<1, 1>>>(d, 2);
    assert_cuda(cudaSetDevice(0));
    d.from_device(&host);
    d.reset();
    assert_cuda(cudaGetDevice(&current));
    assert_true(host.value == 2 && current == 0);
}

TEST(the_library_survives_a_reset)
{
    heap memory;
    const size_t count = 300000;
    vertex *const graph = ring_graph(memory, count), *lost;
    assert_ok(vertex_to_device(&lost, graph, count));
    assert_cuda(cudaDeviceReset());
    assert_fails(vertex_from_device(graph, lost), CUDAGEN_ERROR_DEVICE, "has been reset");
    assert_ok(cudagen_free(lost));
    SEND(vertex, d, graph, count);
    KERNEL(d[count - 1].successors[0]->rank = 6);
    assert_ok(vertex_from_device(graph, d));
    assert_true(graph[0].rank == 6);
}
