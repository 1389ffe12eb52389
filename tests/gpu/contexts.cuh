// Contexts that the program makes itself, with the driver API.
#include "streams.cuh"

#include <cuda.h>
#include <dlfcn.h>

// The tests are also built, and skipped, where there is no driver to link.
template <class Function> Function *from_driver(const char *name)
{
    return reinterpret_cast<Function *>(dlsym(dlopen("libcuda.so.1", RTLD_NOW), name));
}

class own_context
{
  public:
    own_context()
    {
        const auto create =
            from_driver<CUresult(CUcontext *, unsigned, CUdevice)>("cuCtxCreate_v2");
        assert_int_equal(create(&handle_, 0, 0), CUDA_SUCCESS);
    }
    ~own_context()
    {
        from_driver<CUresult(CUcontext)>("cuCtxDestroy_v2")(handle_);
        cudaSetDevice(0);
    }

    void make_current() const
    {
        assert_int_equal(from_driver<CUresult(CUcontext)>("cuCtxSetCurrent")(handle_),
                         CUDA_SUCCESS);
    }

    bool is_current() const
    {
        CUcontext current = nullptr;
        from_driver<CUresult(CUcontext *)>("cuCtxGetCurrent")(&current);
        return current == handle_;
    }

  private:
    CUcontext handle_;
};

inline size_t free_device_memory()
{
    size_t free, total;
    assert_cuda(cudaMemGetInfo(&free, &total));
    return free;
}

inline bool is_allocated(const void *device)
{
    cudaPointerAttributes attributes;
    assert_cuda(cudaPointerGetAttributes(&attributes, device));
    return attributes.type == cudaMemoryTypeDevice;
}

TEST(alternating_between_contexts_leaks_nothing)
{
    const own_context contexts[2];
    const chain host = {1, nullptr};
    size_t before = 0;
    for (int round = 0; round < 1000; round++) {
        contexts[round % 2].make_current();
        device_copy<chain>(&host).reset();
        if (round == 2)
            before = free_device_memory();
    }
    assert_true(free_device_memory() + (16 << 20) > before);
}

TEST(a_copy_stays_with_its_context)
{
    const own_context first, second;
    first.make_current();
    chain host = {1, nullptr}, *d;
    assert_ok(chain_to_device(&d, &host, 1));
    write_late<<<1, 1>>>(d, 2);
    second.make_current();
    assert_ok(chain_from_device(&host, d));
    assert_int_equal(host.value, 2);
    assert_true(is_allocated(d));
    assert_ok(cudagen_free(d));
    cudagen_release_caches();
    assert_true(second.is_current());
    assert_false(is_allocated(d));
}

TEST(a_copy_may_be_used_by_a_thread_that_has_no_context)
{
    chain host = {1, nullptr}, *d;
    assert_ok(chain_to_device(&d, &host, 1));
    write_late<<<1, 1>>>(d, 2);
    assert_false(std::async(std::launch::async, [&] {
                     return chain_from_device(&host, d) || cudagen_free(d);
                 }).get());
    assert_int_equal(host.value, 2);
}

TEST(the_library_survives_the_end_of_a_context)
{
    heap memory;
    const size_t count = 300000;
    vertex *const graph = ring_graph(memory, count);
    for (int round = 0; round < 2; round++) {
        vertex *lost;
        {
            const own_context passing;
            assert_ok(vertex_to_device(&lost, graph, count));
        }
        assert_fails(vertex_from_device(graph, lost), CUDAGEN_ERROR_DEVICE, "is gone");
        assert_ok(cudagen_free(lost));
    }
    cudagen_release_caches();
    SEND(vertex, d, graph, count);
    assert_on_device(d[count - 1].id == int(count - 1));
}
