// Classes that classes.idl describes.
#ifndef CLASSES_HPP
#define CLASSES_HPP

#include "cudagen.h"

#include <vector>

namespace geometry
{
template <int Rows, int Columns> struct patch {
    float heights[Rows][Columns];
};
} // namespace geometry

template <int Side> class terrain
{
    CUDAGEN_FRIEND;
    int rows = 0, columns = 0;
    geometry::patch<Side, Side + 1> *patches = nullptr;

  public:
    std::vector<int> history;
};

#endif
