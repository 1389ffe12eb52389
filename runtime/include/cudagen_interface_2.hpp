// What `cudagen --lang=c++` includes in place of cudagen_interface_2.h; not for users.
#ifndef CUDAGEN_INTERFACE_2_HPP
#define CUDAGEN_INTERFACE_2_HPP

#if !defined __cplusplus || __cplusplus < 201703L
#error "cudagen --lang=c++ writes C++17: compile this with -std=c++17 or later"
#endif

#include "cudagen_interface_2.h"

// A generated header may be included from within an `extern "C"`.
// clang-format off
#define CUDAGEN_BEGIN_CLASSES extern "C++" { CUDAGEN_BEGIN
#define CUDAGEN_END_CLASSES CUDAGEN_END }
// clang-format on

extern "C++" {
#include "cudagen_classes.hpp"

namespace cudagen_detail
{
// The descriptor of elements that are plain bits. Files that disagree on a size get one each.
template <size_t Size, size_t Alignment>
inline const cudagen_type plain = {"data", Size, Alignment, nullptr, 0, nullptr, 0, 0, nullptr};
} // namespace cudagen_detail
}

#endif
