// Promise 8: no race with kernels.
#ifndef STREAMS_CUH
#define STREAMS_CUH

#include "../runtime/harness.hpp"

#include <future>

#define assert_cuda(call) assert_string_equal(cudaGetErrorName(call), "cudaSuccess")

__global__ void write_late(chain *target, long value)
{
    for (const long long start = clock64(); clock64() - start < 100000000;)
        continue;
    target->value = value;
}

// Gives up after some seconds, so that a broken promise is a failure and not a hang.
__global__ void await_flag(const volatile int *flag)
{
    for (const long long start = clock64(); *flag == 0 && clock64() - start < 10000000000;)
        continue;
}

struct side_stream {
    cudaStream_t handle;
    explicit side_stream(unsigned flags = cudaStreamNonBlocking)
    {
        assert_cuda(cudaStreamCreateWithFlags(&handle, flags));
    }
    ~side_stream()
    {
        cudaStreamDestroy(handle);
    }
};

TEST(calls_without_a_stream_wait_for_non_blocking_streams)
{
    const side_stream stream;
    chain host = {1, nullptr}, view;
    device_copy<chain> d(&host);
    write_late<<<1, 1, 0, stream.handle>>>(d, 2);
    d.from_device(&host);
    assert_int_equal(host.value, 2);
    write_late<<<1, 1, 0, stream.handle>>>(d, 3);
    d.pull(&host.value);
    assert_int_equal(host.value, 3);
    write_late<<<1, 1, 0, stream.handle>>>(d, 4);
    assert_int_equal(d.clone()[0].value, 4);
    write_late<<<1, 1, 0, stream.handle>>>(d, 5);
    d.update_device(&host);
    d.view(&view);
    assert_int_equal(view.value, 3);
    write_late<<<1, 1, 0, stream.handle>>>(d, 6);
    d.reset();
    assert_cuda(cudaStreamQuery(stream.handle));
}

// Pinned, so that a kernel can write it.
template <class T> struct pinned {
    T *data;
    explicit pinned(size_t count = 1)
    {
        assert_cuda(cudaMallocHost(&data, count * sizeof(T)));
        std::memset(data, 0, count * sizeof(T));
    }
    ~pinned()
    {
        cudaFreeHost(data);
    }
};

TEST(sending_waits_for_the_streams_that_cudamemcpy_does)
{
    const side_stream blocking(cudaStreamDefault);
    const pinned<chain> host;
    for (const cudaStream_t stream : {cudaStreamLegacy, cudaStreamPerThread, blocking.handle}) {
        const long value = host.data->value + 1;
        write_late<<<1, 1, 0, stream>>>(host.data, value);
        SEND(chain, d, host.data);
        assert_on_device(d->value == value);
    }
}

TEST(sending_does_not_wait_for_non_blocking_streams)
{
    const side_stream busy;
    const pinned<int> flag;
    const chain host = {1, nullptr};
    await_flag<<<1, 1, 0, busy.handle>>>(flag.data);
    const device_copy<chain> d(&host);
    assert_int_equal(cudaStreamQuery(busy.handle), cudaErrorNotReady);
    *flag.data = 1;
}

TEST(calls_in_a_stream_are_ordered_in_it)
{
    const side_stream side;
    for (const cudaStream_t stream : {side.handle, cudaStream_t(0), cudaStreamPerThread}) {
        const cudagen_options options = cudagen_in_stream(stream);
        chain host = {1, nullptr};
        device_copy<chain> d(options, &host);
        write_late<<<1, 1, 0, stream>>>(d, 2);
        d.from_device(&host, options);
        assert_int_equal(host.value, 2);
        write_late<<<1, 1, 0, stream>>>(d, 3);
        d.update_device(&host, options);
        d.from_device(&host, options);
        assert_int_equal(host.value, 2);
        write_late<<<1, 1, 0, stream>>>(d, 4);
        d.reset(options);
        assert_cuda(cudaStreamSynchronize(stream));
    }
}

TEST(concurrent_calls_in_a_stream_wait_for_no_other)
{
    const side_stream busy, mine;
    int *flag;
    assert_cuda(cudaMallocHost(&flag, sizeof *flag));
    *flag = 0;
    heap memory;
    vertex *const graph = ring_graph(memory, 400000);
    cudagen_release_caches();
    await_flag<<<1, 1, 0, busy.handle>>>(flag);

    const cudagen_options options = cudagen_in_stream(mine.handle);
    device_copy<vertex> d(options, graph, 400000);
    assert_int_equal(cudaStreamQuery(busy.handle), cudaErrorNotReady);
    d.from_device(graph, options);
    d.update_device(graph, options);
    d.push(graph, 1, options);
    assert_int_equal(cudaStreamQuery(busy.handle), cudaErrorNotReady);
    d.reset(options);
    assert_int_equal(cudaStreamQuery(busy.handle), cudaErrorNotReady);
    *flag = 1;
    assert_cuda(cudaDeviceSynchronize());
    assert_cuda(cudaFreeHost(flag));
}

TEST(failing_a_capturing_stream_is_refused_and_its_capture_survives)
{
    const side_stream stream(cudaStreamDefault);
    chain host = {1, nullptr}, *other;
    SEND(chain, d, &host);
    const cudagen_options options = cudagen_in_stream(stream.handle);
    assert_cuda(cudaStreamBeginCapture(stream.handle, cudaStreamCaptureModeGlobal));
    assert_fails(chain_to_device_with(&other, &host, 1, &options), CUDAGEN_ERROR_ARGUMENT,
                 "capturing");
    assert_fails(chain_from_device(&host, d), CUDAGEN_ERROR_ARGUMENT, "capturing");
    assert_fails(cudagen_free_with(d, &options), CUDAGEN_ERROR_ARGUMENT, "capturing");
    cudaGraph_t graph;
    assert_cuda(cudaStreamEndCapture(stream.handle, &graph));
    assert_cuda(cudaGraphDestroy(graph));

    const side_stream captured;
    const cudagen_options in_capture = cudagen_in_stream(captured.handle);
    assert_cuda(cudaStreamBeginCapture(captured.handle, cudaStreamCaptureModeGlobal));
    assert_fails(chain_from_device_with(&host, d, &in_capture), CUDAGEN_ERROR_ARGUMENT,
                 "capturing");
    assert_ok(chain_from_device_with(&host, d, &options));
    assert_cuda(cudaStreamEndCapture(captured.handle, &graph));
    assert_cuda(cudaGraphDestroy(graph));
    assert_ok(chain_from_device(&host, d));
}

// Runs `step` while another thread captures in a non-blocking stream, and tells how that ended.
template <class Step> cudaError_t capture_during(Step step)
{
    const side_stream stream;
    std::promise<void> started, finished;
    auto ending = std::async(std::launch::async, [&] {
        cudaStreamBeginCapture(stream.handle, cudaStreamCaptureModeGlobal);
        started.set_value();
        finished.get_future().wait();
        cudaGraph_t graph;
        const cudaError_t error = cudaStreamEndCapture(stream.handle, &graph);
        return error == cudaSuccess ? cudaGraphDestroy(graph) : error;
    });
    started.get_future().wait();
    step();
    finished.set_value();
    return ending.get();
}

TEST(sending_and_calls_in_a_stream_leave_a_non_blocking_capture_alone)
{
    const side_stream mine;
    const cudagen_options options = cudagen_in_stream(mine.handle);
    chain host = {1, nullptr}, *d;
    bool failed = true;
    cudagen_release_caches();
    assert_cuda(capture_during([&] {
        failed = chain_to_device(&d, &host, 1) || chain_update_device_with(d, &host, &options) ||
                 chain_from_device_with(&host, d, &options) || cudagen_free_with(d, &options);
    }));
    assert_string_equal(failed ? cudagen_last_error() : "", "");
}

TEST(failing_a_wait_for_the_whole_device_spoils_a_capture_and_says_so)
{
    chain host = {1, nullptr}, *d;
    assert_ok(chain_to_device(&d, &host, 1));
    cudagen_status status = CUDAGEN_OK;
    assert_int_equal(capture_during([&] { status = chain_from_device(&host, d); }),
                     cudaErrorStreamCaptureInvalidated);
    assert_fails(status, CUDAGEN_ERROR_ARGUMENT, "give this call a stream");
    assert_int_equal(capture_during([&] { status = cudagen_free(d); }),
                     cudaErrorStreamCaptureInvalidated);
    assert_fails(status, CUDAGEN_ERROR_ARGUMENT, "give this call a stream");
    assert_cuda(cudaGetLastError());
    assert_ok(chain_from_device(&host, d));
    assert_ok(cudagen_free(d));
}

#endif
