// Lets one test run on the host device or, when nvcc compiles it, on a GPU.
#pragma once

#include <cudagen.hpp>

#include <csetjmp>
#include <cstdarg>
#include <cstdlib>
#include <cstring>
#include <string>

extern "C" {
#include <cmocka.h>
}

// cmocka's macro would break the standard streams.
#undef fail

#define KERNEL [=] CUDAGEN_HOST_DEVICE

#ifdef __CUDACC__
template <class Step> __global__ void step_kernel(Step step)
{
    step();
}
#endif

inline bool on_host_device()
{
    const char *device = getenv("CUDAGEN_DEVICE");
    return device != nullptr && strcmp(device, "host") == 0;
}

template <class Step> void run(Step step)
{
#ifdef __CUDACC__
    if (!on_host_device()) {
        step_kernel<<<1, 1>>>(step);
        assert_int_equal(cudaDeviceSynchronize(), cudaSuccess);
        return;
    }
#endif
    step();
}

template <class Call> void assert_refused(cudagen_status status, const char *words, Call call)
{
    cudagen_status found = CUDAGEN_OK;
    try {
        call();
    } catch (const cudagen::error &refusal) {
        found = refusal.status();
    }
    if (strstr(cudagen_last_error(), words) == nullptr)
        assert_string_equal(cudagen_last_error(), words);
    assert_int_equal(found, status);
}
