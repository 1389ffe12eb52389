// What shapes are made from. A shape is a struct with a name, a BENCH_ROOT and three functions:
//
//   build(builder)            makes it with one malloc for each pointer
//   move(team, host, image, device, count)
//                             copies it by hand, either way, through the movers of movers.hpp
//   visit(visitor, roots)     follows every pointer of one item, on the host or in a kernel
#pragma once

#include "shapes_cudagen.h"

#include <algorithm>
#include <cstdint>
#include <cstdlib>
#include <cstring>
#include <new>
#include <utility>
#include <vector>

// Names the type of a shape's roots, and the functions generated for it under the prefix `T`.
#define BENCH_ROOT(T, Type)                                                                        \
    using Root = Type;                                                                             \
    template <class... Arguments> static cudagen_status to_device(Arguments... arguments)          \
    {                                                                                              \
        return T##_to_device_with(arguments...);                                                   \
    }                                                                                              \
    template <class... Arguments> static cudagen_status from_device(Arguments... arguments)        \
    {                                                                                              \
        return T##_from_device_with(arguments...);                                                 \
    }                                                                                              \
    template <class... Arguments> static cudagen_status update_device(Arguments... arguments)      \
    {                                                                                              \
        return T##_update_device_with(arguments...);                                               \
    }                                                                                              \
    template <class... Arguments> static cudagen_status clone(Arguments... arguments)              \
    {                                                                                              \
        return T##_clone_from_device_with(arguments...);                                           \
    }

// `items` is the number of parts that can be visited at once.
template <class Root> struct Built {
    Root *roots;
    size_t count, items;
};

// Owns a shape's memory, and supplies the same random numbers in every run.
class Builder
{
  public:
    explicit Builder(double scale) : scale_(scale)
    {
    }
    Builder(const Builder &) = delete;
    Builder &operator=(const Builder &) = delete;
    ~Builder()
    {
        for (void *block : blocks_)
            std::free(block);
    }

    size_t scaled(double count) const
    {
        return std::max<size_t>(1, static_cast<size_t>(count * scale_));
    }

    template <class T> T *allocate(size_t count = 1)
    {
        if (count == 0)
            return nullptr;
        void *block = blocks_.emplace_back(std::malloc(count * sizeof(T)));
        if (block == nullptr)
            throw std::bad_alloc();
        bytes_ += count * sizeof(T);
        return static_cast<T *>(block);
    }

    template <class T> T *make(const T &value)
    {
        return new (allocate<T>()) T(value);
    }

    // `count` separate objects, in an order unrelated to their addresses.
    template <class T, class Make> std::vector<T *> shuffled(size_t count, Make make_one)
    {
        std::vector<T *> objects(count);
        for (size_t i = 0; i < count; i++) {
            objects[i] = make<T>(make_one(i));
            std::swap(objects[i], objects[below(i + 1)]);
        }
        return objects;
    }

    // A string of random letters.
    char *word(size_t shortest, size_t longest)
    {
        const size_t length = shortest + below(longest - shortest + 1);
        char *letters = allocate<char>(length + 1);
        std::generate_n(letters, length, [&] { return static_cast<char>('a' + below(26)); });
        letters[length] = '\0';
        return letters;
    }

    uint32_t random()
    {
        state_ = state_ * 6364136223846793005U + 1442695040888963407U;
        return static_cast<uint32_t>(state_ >> 32);
    }

    uint32_t below(size_t limit)
    {
        return static_cast<uint32_t>(random() * limit >> 32);
    }

    // Strictly between 0 and 1.
    double fraction()
    {
        return (random() + 0.5) / 0x1p32;
    }

    size_t bytes() const
    {
        return bytes_;
    }

    size_t blocks() const
    {
        return blocks_.size();
    }

  private:
    double scale_;
    std::vector<void *> blocks_;
    size_t bytes_ = 0;
    uint64_t state_ = 1;
};

// Digests one item of a shape. If asked to, it first changes every value that the item owns.
struct Visitor {
    size_t item, items;
    bool changes;
    uint64_t digest = item + 1;

    CUDAGEN_HOST_DEVICE void read(uint64_t number)
    {
        digest = (digest ^ number) * 0x9e3779b97f4a7c15U;
        digest ^= digest >> 32;
    }

    CUDAGEN_HOST_DEVICE void read_text(const char *text)
    {
        for (; text != nullptr && *text != '\0'; text++)
            read(static_cast<unsigned char>(*text));
    }

    template <class T> CUDAGEN_HOST_DEVICE void own(T &value)
    {
        if (changes)
            value += 1;
        read(static_cast<uint64_t>(value));
    }

    template <class T> CUDAGEN_HOST_DEVICE void own(T *values, size_t count)
    {
        for (size_t i = 0; i < count; i++)
            own(values[i]);
    }
};

// The sum of all items' digests, from a kernel.
template <class Shape>
uint64_t visit_on_gpu(typename Shape::Root *roots, size_t items, bool changes);

// A string, or NULL.
template <class Mover> void move_text(Mover &mover, char *host, char *&slot)
{
    if (host != nullptr)
        mover.array(host, slot, std::strlen(host) + 1);
    else
        mover.link(slot, host);
}

// How many elements ahead of itself a hand packer prefetches.
constexpr size_t lookahead = 16;
