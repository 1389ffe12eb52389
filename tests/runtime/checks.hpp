// Each test that uses these runs on the host device, and again on a GPU when nvcc compiles it.
#ifndef CHECKS_HPP
#define CHECKS_HPP

#include "cudagen.hpp"

#include <algorithm>
#include <csetjmp>
#include <cstdarg>
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <sanitizer/asan_interface.h>
#include <string>
#include <thread>
#include <vector>

extern "C" {
#include <cmocka.h>
}

using cudagen::device_copy;

std::vector<CMUnitTest> &all_tests();

#define TEST(name)                                                                                 \
    static void name(void **);                                                                     \
    static const bool name##_added = (all_tests().push_back(cmocka_unit_test(name)), true);        \
    static void name(void **)

#ifdef __CUDACC__
template <class Step> __global__ void run_step(Step step, bool *result)
{
    *result = step();
}

template <class Step> bool on_device(Step step)
{
    bool *slot, result = false;
    assert_int_equal(cudaMalloc(&slot, sizeof result), cudaSuccess);
    run_step<<<1, 1>>>(step, slot);
    assert_int_equal(cudaMemcpy(&result, slot, sizeof result, cudaMemcpyDeviceToHost), cudaSuccess);
    assert_int_equal(cudaFree(slot), cudaSuccess);
    return result;
}

template <class Step> __global__ void run_steps(Step step)
{
    step(size_t{blockIdx.x} * blockDim.x + threadIdx.x);
}

// Calls step(i) for each i below `count`, a multiple of 64, on many threads.
template <class Step> void in_parallel(size_t count, Step step)
{
    run_steps<<<unsigned(count / 64), 64>>>(step);
    assert_int_equal(cudaDeviceSynchronize(), cudaSuccess);
}
#else
template <class Step> bool on_device(Step step)
{
    return step();
}

template <class Step> void in_parallel(size_t count, Step step)
{
    std::vector<std::thread> threads;
    for (size_t first = 0; first < 4; first++)
        threads.emplace_back([=] {
            for (size_t i = first; i < count; i += 4)
                step(i);
        });
    for (std::thread &each : threads)
        each.join();
}
#endif

#define KERNEL(...)                                                                                \
    on_device([=] CUDAGEN_HOST_DEVICE {                                                            \
        __VA_ARGS__;                                                                               \
        return true;                                                                               \
    })

#define assert_on_device(...)                                                                      \
    do {                                                                                           \
        const bool holds = on_device([=] CUDAGEN_HOST_DEVICE { return bool(__VA_ARGS__); });       \
        assert_true(holds);                                                                        \
    } while (0)

#define assert_ok(call) assert_string_equal((call) == CUDAGEN_OK ? "" : cudagen_last_error(), "")

#define assert_fails(call, status, words)                                                          \
    do {                                                                                           \
        assert_int_equal(call, status);                                                            \
        if (std::strstr(cudagen_last_error(), words) == nullptr)                                   \
            assert_string_equal(cudagen_last_error(), words);                                      \
    } while (0)

// A copy whose device pointer kernels can capture.
#define SEND(T, device, ...)                                                                       \
    const device_copy<T> device##_owner(__VA_ARGS__);                                              \
    T *const device = device##_owner.get()

// Separate heap blocks, so that AddressSanitizer sees any access beyond one.
class heap
{
  public:
    heap() = default;
    heap(const heap &) = delete;
    ~heap()
    {
        for (void *block : blocks_)
            std::free(block);
    }

    template <class T> T *array(size_t count)
    {
        blocks_.push_back(std::calloc(count, sizeof(T)));
        return static_cast<T *>(blocks_.back());
    }

    template <class T> T *of(std::initializer_list<T> values)
    {
        return static_cast<T *>(
            std::memcpy(array<T>(values.size()), values.begin(), values.size() * sizeof(T)));
    }

    char *string(const char *text)
    {
        return std::strcpy(array<char>(std::strlen(text) + 1), text);
    }

  private:
    std::vector<void *> blocks_;
};

// An address that could be valid, but lies above all that the system or a sanitizer maps.
template <class T> T *junk()
{
    return reinterpret_cast<T *>(uintptr_t{0xdead00beef0000});
}

// A copy of `runs` separate runs has their bytes, and at most a guard or a poisoned gap after each.
#define assert_size(copy, bytes, runs, guard)                                                      \
    assert_in_range(cudagen_size(copy), bytes, (bytes) + (runs) * (has_poisoned_gaps ? 320 : guard))

#if defined(__SANITIZE_ADDRESS__) && !defined(__CUDACC__)
constexpr bool has_poisoned_gaps = true;
#else
constexpr bool has_poisoned_gaps = false;
#endif

// Sets a variable of the environment for one scope.
class setting
{
  public:
    setting(const char *name, const char *value) : name_(name)
    {
        const char *const before = std::getenv(name);
        before_ = before != nullptr ? before : "";
        setenv(name, value, 1);
    }
    ~setting()
    {
        setenv(name_, before_.c_str(), 1);
    }

  private:
    const char *name_;
    std::string before_;
};

inline bool kernel_is_forced()
{
    const char *const setting = std::getenv("CUDAGEN_KERNEL");
    return setting != nullptr && std::strcmp(setting, "always") == 0;
}

inline cudagen_options with_threads(unsigned threads)
{
    cudagen_options options = {};
    options.threads = threads;
    return options;
}

inline cudagen_options same_shape()
{
    cudagen_options options = {};
    options.shape_unchanged = 1;
    return options;
}

#endif
