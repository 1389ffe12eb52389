// Existing classes, for the output of --lang=c++.
#ifndef COLUMNS_CLASSES_HPP
#define COLUMNS_CLASSES_HPP

#include <cudagen.h>

#include <string>

namespace physics
{
class body
{
    CUDAGEN_FRIEND;
    float mass_;
    body *orbits_;
    std::string name_ = "unnamed";

  public:
    body(float mass, body *orbits) : mass_(mass), orbits_(orbits)
    {
    }

    float mass() const
    {
        return mass_;
    }
};
} // namespace physics

#endif
