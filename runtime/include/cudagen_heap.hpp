// Objects that kernels make, and that the host later deletes. cudagen.hpp includes this.
#ifndef CUDAGEN_HEAP_HPP
#define CUDAGEN_HEAP_HPP

#include "cudagen_heap.h"

#include <new>
#include <type_traits>

CUDAGEN_BEGIN

// Not for users. The runtime is C, and reaches the program's operator new and delete through these.
#define CUDAGEN_FOR_RUNTIME extern "C" inline __attribute__((used, visibility("default")))

CUDAGEN_FOR_RUNTIME void *cudagen_operator_new(size_t bytes, int is_array)
{
    return is_array ? ::operator new[](bytes, std::nothrow) : ::operator new(bytes, std::nothrow);
}

CUDAGEN_FOR_RUNTIME void cudagen_operator_delete(void *block, int is_array)
{
    is_array ? ::operator delete[](block) : ::operator delete(block);
}

namespace cudagen_detail
{
template <class T, class... Arguments>
CUDAGEN_HOST_DEVICE T *construct(std::true_type, void *block, Arguments &&...arguments)
{
    return ::new (block) T(static_cast<Arguments &&>(arguments)...);
}

template <class T, class... Arguments>
CUDAGEN_HOST_DEVICE T *construct(std::false_type, void *block, Arguments &&...arguments)
{
    return ::new (block) T{static_cast<Arguments &&>(arguments)...};
}
} // namespace cudagen_detail

namespace cudagen
{

// `new T(arguments...)`, or with braces for an aggregate. nullptr if the reserve has no room.
template <class T, class... Arguments>
CUDAGEN_HOST_DEVICE T *make(cudagen_heap heap, Arguments &&...arguments)
{
    static_assert(alignof(T) <= 16, "blocks from the reserve are aligned to 16 bytes only");
    void *const block = cudagen_take_block(heap, sizeof(T), CUDAGEN_BY_NEW);
    if (block == nullptr)
        return nullptr;
    return cudagen_detail::construct<T>(std::is_constructible<T, Arguments...>(), block,
                                        static_cast<Arguments &&>(arguments)...);
}

// `new T[count]()`. nullptr if the reserve has no room.
template <class T> CUDAGEN_HOST_DEVICE T *make_array(cudagen_heap heap, size_t count)
{
    static_assert(alignof(T) <= 16, "blocks from the reserve are aligned to 16 bytes only");
    static_assert(std::is_trivially_destructible<T>::value,
                  "delete[] would look for a hidden count before these elements");
    const size_t bytes = count <= ~size_t{0} / sizeof(T) ? count * sizeof(T) : ~size_t{0};
    T *const array = static_cast<T *>(cudagen_take_block(heap, bytes, CUDAGEN_BY_ARRAY_NEW));
    // The memory is zero already.
    if (array != nullptr && !std::is_trivially_default_constructible<T>::value)
        for (size_t i = 0; i < count; i++)
            ::new (static_cast<void *>(array + i)) T();
    return array;
}

} // namespace cudagen

CUDAGEN_END

#endif
