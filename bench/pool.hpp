// Persistent threads for the hand packers and the host's checks. They sleep between jobs, so that
// they take no time from whatever is measured next.
#pragma once

#include <cstddef>
#include <functional>

size_t processors();

// Calls `work(thread, begin, end)` for small ranges that cover [0, count), on up to `threads`
// threads. The caller is thread 0.
using RangeWork = std::function<void(size_t thread, size_t begin, size_t end)>;
void share_out(size_t threads, size_t count, const RangeWork &work);
