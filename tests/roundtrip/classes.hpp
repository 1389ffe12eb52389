// The user's own classes, which classes.idl describes.
#ifndef CLASSES_HPP
#define CLASSES_HPP

#include <cudagen.h>

#include <cstdint>
#include <string>
#include <vector>

template <int Degree> struct Polynomial {
    float coefficients[Degree + 1];
};

template <int Degree> struct StartingPolynomial {
    Polynomial<Degree> p;
    float start;
};

template <int Degree> struct PPolynomial {
    size_t polyCount;
    StartingPolynomial<Degree> *polys;
};

template <int Rows, size_t Columns> struct Stencil {
    double *rows[Rows];
    Polynomial<Rows - 1> *fit;
};

namespace geometry::flat
{
struct Point {
    float x, y;
};

class Path
{
  public:
    int n;
    Point *points;

    const Point &last() const
    {
        return points[n - 1];
    }
};
} // namespace geometry::flat

class Account
{
  public:
    static inline int lifetime_events = 0;

    explicit Account(int count) : n(count), entries(new long[static_cast<size_t>(count)]())
    {
        lifetime_events++;
    }
    Account(const Account &) = delete;
    Account &operator=(const Account &) = delete;
    ~Account()
    {
        lifetime_events++;
        delete[] entries;
    }

    long *data() const
    {
        return entries;
    }

    Account *partner = nullptr;

  private:
    CUDAGEN_FRIEND;
    int n;
    long *entries;
};

struct Annotated {
    std::vector<int> history;
    int n;
    short *values;
    std::string label;
};

struct Counted {
    int n;
    float *values;
};

struct Weighted : Counted {
    double *weights;
};

struct Item {
    double weight = 0;
    int id = 0;
};

// The member lies in the base's tail padding.
struct SharedItem : Item {
    int references = 0;
};

template <class T> struct Buffer {
    std::size_t n;
    T *data;
};
using ShortBuffer = Buffer<std::int16_t>;

struct Partial {
    std::string label;
    int id;
};

#endif
