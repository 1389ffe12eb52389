#pragma once

#include <chrono>
#include <functional>

using Action = std::function<void()>;

// In milliseconds.
inline double time_once(const Action &action)
{
    const auto start = std::chrono::steady_clock::now();
    action();
    return std::chrono::duration<double, std::milli>(std::chrono::steady_clock::now() - start)
        .count();
}
