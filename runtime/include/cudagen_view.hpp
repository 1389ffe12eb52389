// The accessors behind view[i].field. They hold addresses only, and load when they are used, so a
// kernel pays for what it reads. None may outlive its view.
#ifndef CUDAGEN_VIEW_HPP
#define CUDAGEN_VIEW_HPP

#include "cudagen_view.h"

#define CUDAGEN_ACCESSOR CUDAGEN_HOST_DEVICE inline __attribute__((always_inline))

namespace cudagen
{

// Names one of a view's tables. Generated code overloads cudagen_at(view, table<n>(), row).
template <size_t Number> struct table {
};

// Links and offsets never change under a kernel. Saying so keeps their loads out of loops that
// store, or that use atomics.
CUDAGEN_ACCESSOR uint32_t load_constant(const uint32_t *address)
{
#ifdef __CUDA_ARCH__
    uint32_t value;
    asm("ld.global.nc.u32 %0, [%1];" : "=r"(value) : "l"(address));
    return value;
#else
    return *address;
#endif
}

// Bounds say which rows of a table a range has. resolve() loads them.

template <size_t Depth> struct box {
    size_t first;
    uint32_t lengths[Depth];

    CUDAGEN_ACCESSOR box resolve() const
    {
        return *this;
    }
};

struct between_offsets {
    const uint32_t *offsets;
    size_t row;

    CUDAGEN_ACCESSOR box<1> resolve() const
    {
        const uint32_t first = load_constant(offsets + row);
        return {first, {load_constant(offsets + row + 1) - first}};
    }
};

struct from_first_row {
    const cudagen_row *first_rows;
    const uint32_t *lengths;
    size_t row;

    CUDAGEN_ACCESSOR box<1> resolve() const
    {
        return {load_constant(first_rows + row), {load_constant(lengths + row)}};
    }
};

// A rectangular array. The first one's lengths travel in the view, so it needs no loads.
template <size_t Depth> struct rectangle {
    const uint32_t *offsets[Depth];
    uint32_t first_lengths[Depth];
    size_t row;

    CUDAGEN_ACCESSOR box<Depth> resolve() const
    {
        box<Depth> whole = {row, {}};
        for (size_t level = 0; level < Depth; level++) {
            if (row == 0) {
                whole.lengths[level] = first_lengths[level];
            } else {
                const box<1> step = between_offsets{offsets[level], whole.first}.resolve();
                whole.first = step.first;
                whole.lengths[level] = step.lengths[0];
            }
        }
        return whole;
    }
};

template <class Range> struct iterator {
    Range range;
    size_t position;

    CUDAGEN_ACCESSOR decltype(auto) operator*() const
    {
        return range[position];
    }
    CUDAGEN_ACCESSOR iterator &operator++()
    {
        position++;
        return *this;
    }
    CUDAGEN_ACCESSOR bool operator==(const iterator &other) const
    {
        return position == other.position;
    }
    CUDAGEN_ACCESSOR bool operator!=(const iterator &other) const
    {
        return position != other.position;
    }
};

// An array: some rows of a table.
template <class View, size_t Table, class Bounds> struct range {
    const View *view;
    Bounds bounds;

    CUDAGEN_ACCESSOR uint32_t size() const
    {
        return bounds.resolve().lengths[0];
    }
    template <class Index> CUDAGEN_ACCESSOR decltype(auto) operator[](Index index) const
    {
        return element(bounds.resolve(), static_cast<size_t>(index));
    }
    // For an array of numbers.
    CUDAGEN_ACCESSOR auto data() const
    {
        return &cudagen_at(*view, table<Table>(), bounds.resolve().first);
    }
    CUDAGEN_ACCESSOR iterator<range> begin() const
    {
        return {*this, 0};
    }
    CUDAGEN_ACCESSOR iterator<range> end() const
    {
        return {*this, size()};
    }

  private:
    template <size_t Depth>
    CUDAGEN_ACCESSOR decltype(auto) element(const box<Depth> &whole, size_t index) const
    {
        if constexpr (Depth == 1) {
            return cudagen_at(*view, table<Table>(), whole.first + index);
        } else {
            box<Depth - 1> part = {};
            for (size_t level = 1; level < Depth; level++) {
                part.lengths[level - 1] = whole.lengths[level];
                index *= whole.lengths[level];
            }
            part.first = whole.first + index;
            return range<View, Table, box<Depth - 1>>{view, part};
        }
    }
};

// What the row of an object has beside its fields. It also stands in for a pointer to the object.
template <class Row> struct object {
    cudagen_row cudagen_own_row;

    CUDAGEN_ACCESSOR explicit operator bool() const
    {
        return cudagen_own_row != CUDAGEN_NO_ROW;
    }
    CUDAGEN_ACCESSOR const Row *operator->() const
    {
        return static_cast<const Row *>(this);
    }
    CUDAGEN_ACCESSOR Row operator*() const
    {
        return *operator->();
    }
};

// A field that points at one object.
template <class View, size_t Table> struct link {
    const View *view;
    const cudagen_row *entry;

    CUDAGEN_ACCESSOR explicit operator bool() const
    {
        return load_constant(entry) != CUDAGEN_NO_ROW;
    }
    CUDAGEN_ACCESSOR auto operator*() const
    {
        return cudagen_at(*view, table<Table>(), size_t{load_constant(entry)});
    }
    CUDAGEN_ACCESSOR auto operator->() const
    {
        return **this;
    }
};

// The row of an object, or CUDAGEN_NO_ROW.
template <class Row> CUDAGEN_ACCESSOR cudagen_row row_of(const object<Row> &target)
{
    return target.cudagen_own_row;
}

template <class View, size_t Table>
CUDAGEN_ACCESSOR cudagen_row row_of(const link<View, Table> &pointer)
{
    return load_constant(pointer.entry);
}

} // namespace cudagen

#endif
