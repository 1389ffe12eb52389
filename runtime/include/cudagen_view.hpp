// The accessors behind view[i].field. All are inlined, and the optimiser drops the loads that a
// kernel does not use. None may outlive its view.
#ifndef CUDAGEN_VIEW_HPP
#define CUDAGEN_VIEW_HPP

#include "cudagen_view.h"

#define CUDAGEN_ACCESSOR CUDAGEN_HOST_DEVICE inline __attribute__((always_inline))

// Apart from namespace cudagen, where these names would hide the types of users.
namespace cudagen_view
{

// Names one of a view's tables. Generated code overloads cudagen_at(view, table<n>(), row).
template <size_t Number> struct table {
};

// Some rows of a table, as an array of `Depth` dimensions.
template <size_t Depth> struct box {
    size_t first;
    uint32_t lengths[Depth];
};

// A NULL link has a row too, whose arrays are located but never used. Entry 0 can always be read,
// and a branch here would keep the loads inside the kernel's loops.
CUDAGEN_ACCESSOR size_t readable(size_t row)
{
    return row != CUDAGEN_NO_ROW ? row : 0;
}

// These three find the array in `row`.

CUDAGEN_ACCESSOR box<1> between(const uint32_t *offsets, size_t row)
{
    const uint32_t *const own = offsets + readable(row);
    return {own[0], {own[1] - own[0]}};
}

CUDAGEN_ACCESSOR box<1> objects(const cudagen_row *first_rows, const uint32_t *lengths, size_t row)
{
    return {first_rows[readable(row)], {lengths[readable(row)]}};
}

// The first rectangle's lengths travel in the view, so it needs no loads.
template <size_t Depth>
CUDAGEN_ACCESSOR box<Depth> rectangle(const cudagen_level (&levels)[Depth], size_t row)
{
    box<Depth> whole = {row, {}};
    for (size_t i = 0; i < Depth; i++) {
        const box<1> level = row == 0 ? box<1>{0, {levels[i].first_length}}
                                      : between(levels[i].offsets, whole.first);
        whole.first = level.first;
        whole.lengths[i] = level.lengths[0];
    }
    return whole;
}

template <class Array> struct iterator {
    Array whole;
    size_t position;

    CUDAGEN_ACCESSOR decltype(auto) operator*() const
    {
        return whole[position];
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

template <class View, size_t Table, size_t Depth = 1> struct array {
    const View *view;
    box<Depth> rows;

    CUDAGEN_ACCESSOR uint32_t size() const
    {
        return rows.lengths[0];
    }
    template <class Index> CUDAGEN_ACCESSOR decltype(auto) operator[](Index index) const
    {
        auto skipped = static_cast<size_t>(index);
        if constexpr (Depth == 1) {
            return cudagen_at(*view, table<Table>(), rows.first + skipped);
        } else {
            box<Depth - 1> part = {};
            for (size_t i = 1; i < Depth; i++) {
                part.lengths[i - 1] = rows.lengths[i];
                skipped *= rows.lengths[i];
            }
            part.first = rows.first + skipped;
            return array<View, Table, Depth - 1>{view, part};
        }
    }
    // For an array of numbers.
    CUDAGEN_ACCESSOR auto data() const
    {
        return &cudagen_at(*view, table<Table>(), rows.first);
    }
    CUDAGEN_ACCESSOR iterator<array> begin() const
    {
        return {*this, 0};
    }
    CUDAGEN_ACCESSOR iterator<array> end() const
    {
        return {*this, size()};
    }
};

// What the row of an object has beside its fields. It also stands in for a pointer to the object.
template <class Row> struct cudagen_object {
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
        return *entry != CUDAGEN_NO_ROW;
    }
    CUDAGEN_ACCESSOR auto operator*() const
    {
        return cudagen_at(*view, table<Table>(), size_t{*entry});
    }
    CUDAGEN_ACCESSOR auto operator->() const
    {
        return **this;
    }
};

// The row of an object, or CUDAGEN_NO_ROW.
template <class Row> CUDAGEN_ACCESSOR cudagen_row row_of(const cudagen_object<Row> &target)
{
    return target.cudagen_own_row;
}

template <class View, size_t Table>
CUDAGEN_ACCESSOR cudagen_row row_of(const link<View, Table> &pointer)
{
    return *pointer.entry;
}

} // namespace cudagen_view

namespace cudagen
{
using cudagen_view::row_of;
}

#endif
