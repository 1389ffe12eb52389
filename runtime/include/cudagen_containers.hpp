// Lets kernels use standard containers and smart pointers, whose own methods are host code.
//
//     cudagen::view(v)[i]      vector, string, string_view, span, array
//     cudagen::get(p)->x       unique_ptr, shared_ptr, weak_ptr, optional
//     cudagen::swap(a, b)      two vectors, or two unique_ptrs
#ifndef CUDAGEN_CONTAINERS_HPP
#define CUDAGEN_CONTAINERS_HPP

#include "cudagen.h"

#include <array>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>
#if __cplusplus >= 202002L
#include <span>
#endif

// Where the words of each type lie, in the ABI that libstdc++ has kept since GCC 5.
namespace cudagen_detail
{

template <class T> constexpr bool has_known_layout()
{
#if defined __GLIBCXX__ && _GLIBCXX_USE_CXX11_ABI
    return alignof(T) == sizeof(void *);
#else
    return false;
#endif
}

template <class T> struct known_layout {
    static_assert(has_known_layout<T>(),
                  "standard containers travel only under libstdc++ with its C++11 ABI, and with "
                  "allocators and deleters of ordinary alignment: mark the field @host");
};

// `pointer` is the offset of the pointer to the elements. An allocator or a deleter comes before.
template <class T> struct words;

// The pointers to the first element, past the last, and past the capacity.
template <class T, class Allocator>
struct words<std::vector<T, Allocator>> : known_layout<std::vector<T, Allocator>> {
#ifdef _GLIBCXX_DEBUG
    static constexpr size_t pointer = sizeof(std::vector<T, Allocator>) - 4 * sizeof(void *);
#else
    static constexpr size_t pointer = sizeof(std::vector<T, Allocator>) - 3 * sizeof(void *);
#endif
    static constexpr size_t end = pointer + sizeof(void *), limit = end + sizeof(void *);
};

// The first two pointers are each followed by a number of bits.
template <class Allocator>
struct words<std::vector<bool, Allocator>> : known_layout<std::vector<bool, Allocator>> {
    static constexpr size_t pointer = sizeof(std::vector<bool, Allocator>) - 5 * sizeof(void *);
    static constexpr size_t end = pointer + 2 * sizeof(void *), bits = end + sizeof(void *);
    static constexpr size_t limit = bits + sizeof(void *);
};

// The buffer holds a short string's characters, and a long one's capacity.
template <class T, class Traits, class Allocator>
struct words<std::basic_string<T, Traits, Allocator>>
    : known_layout<std::basic_string<T, Traits, Allocator>> {
    static constexpr size_t buffer_size = 16;
    static constexpr size_t buffer = sizeof(std::basic_string<T, Traits, Allocator>) - buffer_size;
    static constexpr size_t size = buffer - sizeof(size_t), pointer = size - sizeof(void *);
};

template <class T, class Traits>
struct words<std::basic_string_view<T, Traits>> : known_layout<std::basic_string_view<T, Traits>> {
    static constexpr size_t size = 0, pointer = sizeof(size_t), fixed_size = SIZE_MAX;
};

#ifdef __cpp_lib_span
template <class T, size_t Extent>
struct words<std::span<T, Extent>> : known_layout<std::span<T, Extent>> {
    static constexpr size_t pointer = 0, size = sizeof(void *), fixed_size = Extent;
};
#endif

template <class T, class Deleter>
struct words<std::unique_ptr<T, Deleter>> : known_layout<std::unique_ptr<T, Deleter>> {
    static constexpr size_t pointer = sizeof(std::unique_ptr<T, Deleter>) - sizeof(void *);
};

template <class T> struct words<std::shared_ptr<T>> : known_layout<std::shared_ptr<T>> {
    static constexpr size_t pointer = 0, control_block = sizeof(void *);
};

template <class T> struct words<std::weak_ptr<T>> : words<std::shared_ptr<T>> {
};

template <class T> struct words<std::optional<T>> : known_layout<T *> {
    static constexpr size_t is_engaged = sizeof(T);
};

template <class Word> CUDAGEN_HOST_DEVICE Word &word_at(const void *object, size_t offset)
{
    return *reinterpret_cast<Word *>(reinterpret_cast<uintptr_t>(object) + offset);
}

template <class Element, class Container>
CUDAGEN_HOST_DEVICE Element *pointer_in(const Container &container)
{
    return word_at<Element *>(&container, words<Container>::pointer);
}

// Of a string_view or a span.
template <class View> CUDAGEN_HOST_DEVICE size_t size_of_view(const void *view)
{
    return words<View>::fixed_size != SIZE_MAX ? words<View>::fixed_size
                                               : word_at<size_t>(view, words<View>::size);
}

template <class T>
CUDAGEN_HOST_DEVICE void swap_words(void *left, void *right, size_t first, size_t last)
{
    for (size_t offset = first; offset <= last; offset += sizeof(T *)) {
        T *const kept = word_at<T *>(left, offset);
        word_at<T *>(left, offset) = word_at<T *>(right, offset);
        word_at<T *>(right, offset) = kept;
    }
}

} // namespace cudagen_detail

namespace cudagen
{

// The elements of a container. It is a small value, and does not see later changes of size.
template <class T> class element_view
{
  public:
    CUDAGEN_HOST_DEVICE element_view(T *first, size_t count) : first_(first), count_(count)
    {
    }
    CUDAGEN_HOST_DEVICE size_t size() const
    {
        return count_;
    }
    CUDAGEN_HOST_DEVICE bool empty() const
    {
        return count_ == 0;
    }
    CUDAGEN_HOST_DEVICE T *data() const
    {
        return first_;
    }
    CUDAGEN_HOST_DEVICE T *begin() const
    {
        return first_;
    }
    CUDAGEN_HOST_DEVICE T *end() const
    {
        return first_ + count_;
    }
    template <class Index> CUDAGEN_HOST_DEVICE T &operator[](Index index) const
    {
        return first_[index];
    }

  protected:
    T *first_;
    size_t count_;
};

// The same for a vector that may change within its capacity, one thread at a time.
template <class T> class vector_view : public element_view<T>
{
  public:
    CUDAGEN_HOST_DEVICE vector_view(T *first, T *&end, T *limit)
        : element_view<T>(first, static_cast<size_t>(end - first)), end_(&end), limit_(limit)
    {
    }
    CUDAGEN_HOST_DEVICE size_t capacity() const
    {
        return static_cast<size_t>(limit_ - this->first_);
    }
    // False, with nothing changed, if the vector is full.
    CUDAGEN_HOST_DEVICE bool push_back(const T &value)
    {
        if (*end_ == limit_)
            return false;
        **end_ = value;
        move_end(1);
        return true;
    }
    // False if it is empty.
    CUDAGEN_HOST_DEVICE bool pop_back()
    {
        if (*end_ == this->first_)
            return false;
        move_end(-1);
        return true;
    }

  private:
    CUDAGEN_HOST_DEVICE void move_end(ptrdiff_t step)
    {
        static_assert(std::is_trivially_copyable_v<T>,
                      "no constructor or destructor runs on a copy, so a kernel can push and pop "
                      "only elements that own nothing");
        *end_ += step;
        this->count_ = static_cast<size_t>(*end_ - this->first_);
    }

    T **end_;
    T *limit_;
};

// The bits of a vector<bool>, to read.
class bit_view
{
  public:
    CUDAGEN_HOST_DEVICE bit_view(const unsigned long *words, size_t count)
        : words_(words), count_(count)
    {
    }
    CUDAGEN_HOST_DEVICE size_t size() const
    {
        return count_;
    }
    CUDAGEN_HOST_DEVICE bool operator[](size_t index) const
    {
        return (words_[index / 64] >> index % 64 & 1) != 0;
    }

  private:
    const unsigned long *words_;
    size_t count_;
};

template <class T, class A, std::enable_if_t<!std::is_same_v<T, bool>, int> = 0>
CUDAGEN_HOST_DEVICE vector_view<T> view(std::vector<T, A> &vector)
{
    using words = cudagen_detail::words<std::vector<T, A>>;
    return {cudagen_detail::pointer_in<T>(vector),
            cudagen_detail::word_at<T *>(&vector, words::end),
            cudagen_detail::word_at<T *>(&vector, words::limit)};
}

template <class T, class A> CUDAGEN_HOST_DEVICE auto view(const std::vector<T, A> &vector)
{
    using words = cudagen_detail::words<std::vector<T, A>>;
    using Stored = std::conditional_t<std::is_same_v<T, bool>, unsigned long, T>;
    const Stored *const first = cudagen_detail::pointer_in<Stored>(vector);
    const auto count =
        static_cast<size_t>(cudagen_detail::word_at<Stored *>(&vector, words::end) - first);
    if constexpr (std::is_same_v<T, bool>)
        return bit_view(first,
                        64 * count + cudagen_detail::word_at<unsigned>(&vector, words::bits));
    else
        return element_view<const T>(first, count);
}

template <class T, class Traits, class A>
CUDAGEN_HOST_DEVICE element_view<T> view(std::basic_string<T, Traits, A> &text)
{
    using words = cudagen_detail::words<std::basic_string<T, Traits, A>>;
    return {cudagen_detail::pointer_in<T>(text),
            cudagen_detail::word_at<size_t>(&text, words::size)};
}

template <class T, class Traits, class A>
CUDAGEN_HOST_DEVICE element_view<const T> view(const std::basic_string<T, Traits, A> &text)
{
    const element_view<T> all = view(const_cast<std::basic_string<T, Traits, A> &>(text));
    return {all.data(), all.size()};
}

template <class T, class Traits>
CUDAGEN_HOST_DEVICE element_view<const T> view(const std::basic_string_view<T, Traits> &text)
{
    return {cudagen_detail::pointer_in<const T>(text),
            cudagen_detail::size_of_view<std::basic_string_view<T, Traits>>(&text)};
}

#ifdef __cpp_lib_span
template <class T, size_t Extent>
CUDAGEN_HOST_DEVICE element_view<T> view(const std::span<T, Extent> &span)
{
    return {cudagen_detail::pointer_in<T>(span),
            cudagen_detail::size_of_view<std::span<T, Extent>>(&span)};
}
#endif

template <class T, size_t Count>
CUDAGEN_HOST_DEVICE element_view<T> view(std::array<T, Count> &array)
{
    return {reinterpret_cast<T *>(&array), Count};
}

template <class T, size_t Count>
CUDAGEN_HOST_DEVICE element_view<const T> view(const std::array<T, Count> &array)
{
    return {reinterpret_cast<const T *>(&array), Count};
}

// Each of these is null if there is no object.

template <class T, class Deleter>
CUDAGEN_HOST_DEVICE std::remove_extent_t<T> *get(const std::unique_ptr<T, Deleter> &pointer)
{
    return cudagen_detail::pointer_in<std::remove_extent_t<T>>(pointer);
}

template <class T>
CUDAGEN_HOST_DEVICE std::remove_extent_t<T> *get(const std::shared_ptr<T> &pointer)
{
    return cudagen_detail::pointer_in<std::remove_extent_t<T>>(pointer);
}

// A copy has no control blocks, and an expired pointer is already null there.
template <class T> CUDAGEN_HOST_DEVICE T *get(const std::weak_ptr<T> &pointer)
{
#ifndef __CUDA_ARCH__
    using words = cudagen_detail::words<std::weak_ptr<T>>;
    if (cudagen_detail::word_at<void *>(&pointer, words::control_block) != nullptr &&
        pointer.expired())
        return nullptr;
#endif
    return cudagen_detail::pointer_in<T>(pointer);
}

template <class T> CUDAGEN_HOST_DEVICE T *get(std::optional<T> &value)
{
    using words = cudagen_detail::words<std::optional<T>>;
    return cudagen_detail::word_at<bool>(&value, words::is_engaged) ? reinterpret_cast<T *>(&value)
                                                                    : nullptr;
}

template <class T> CUDAGEN_HOST_DEVICE const T *get(const std::optional<T> &value)
{
    return get(const_cast<std::optional<T> &>(value));
}

template <class T> CUDAGEN_HOST_DEVICE void swap(std::vector<T> &left, std::vector<T> &right)
{
    static_assert(!std::is_same_v<T, bool>, "a kernel can only read a std::vector<bool>");
    using words = cudagen_detail::words<std::vector<T>>;
    cudagen_detail::swap_words<T>(&left, &right, words::pointer, words::limit);
}

template <class T>
CUDAGEN_HOST_DEVICE void swap(std::unique_ptr<T> &left, std::unique_ptr<T> &right)
{
    cudagen_detail::swap_words<std::remove_extent_t<T>>(&left, &right, 0, 0);
}

} // namespace cudagen

#endif
