// Piecewise polynomials. This header knows nothing of CUDA or cudagen.
#ifndef POLYNOMIAL_HPP
#define POLYNOMIAL_HPP

#include <cstddef>

template <int Degree> class Polynomial
{
  public:
    float coefficients[Degree + 1];

    float operator()(float x) const
    {
        float value = 0;
        for (int power = Degree; power >= 0; power--)
            value = value * x + coefficients[power];
        return value;
    }
};

// Zero below `start`.
template <int Degree> class StartingPolynomial
{
  public:
    Polynomial<Degree> p;
    float start;

    float operator()(float x) const
    {
        return x < start ? 0 : p(x);
    }
};

// The sum of its pieces.
template <int Degree> class PPolynomial
{
  public:
    size_t polyCount;
    StartingPolynomial<Degree> *polys;

    explicit PPolynomial(size_t count)
        : polyCount(count), polys(new StartingPolynomial<Degree>[count]())
    {
    }
    PPolynomial(const PPolynomial &) = delete;
    PPolynomial &operator=(const PPolynomial &) = delete;
    ~PPolynomial()
    {
        delete[] polys;
    }

    float operator()(float x) const
    {
        float value = 0;
        for (size_t i = 0; i < polyCount; i++)
            value += polys[i](x);
        return value;
    }
};

#endif
