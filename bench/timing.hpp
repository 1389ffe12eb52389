#pragma once

#include <algorithm>
#include <chrono>
#include <functional>
#include <vector>

using Action = std::function<void()>;

// In milliseconds.
inline double time_once(const Action &action)
{
    const auto start = std::chrono::steady_clock::now();
    action();
    return std::chrono::duration<double, std::milli>(std::chrono::steady_clock::now() - start)
        .count();
}

template <class Sample> double median_of(size_t samples, Sample sample)
{
    std::vector<double> times(samples);
    std::generate(times.begin(), times.end(), sample);
    std::sort(times.begin(), times.end());
    return times[times.size() / 2];
}
