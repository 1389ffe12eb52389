#ifndef MPI_CLASSES_HPP
#define MPI_CLASSES_HPP

#include <cudagen.h>

#include <memory>
#include <string>
#include <vector>

template <int Order> struct Piece {
    float coefficients[Order];
};

template <int Degree> class Curve
{
  public:
    Curve(size_t n, Piece<Degree + 1> *pieces) : n_(n), pieces_(pieces)
    {
    }

    float last() const
    {
        return pieces_[n_ - 1].coefficients[Degree];
    }

  private:
    CUDAGEN_FRIEND;
    size_t n_;
    Piece<Degree + 1> *pieces_;
};

struct Speaker {
    virtual ~Speaker() = default;
};

struct Letter {
    std::vector<std::string> lines;
    std::shared_ptr<int> stamp;
    std::unique_ptr<Speaker> speaker;
};

#endif
