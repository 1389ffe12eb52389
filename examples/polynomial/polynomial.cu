// Stretches piecewise polynomials of two degrees in a kernel, with their classes unchanged.
#include "../launch.cuh"
#include "polynomial_cudagen.hpp"

// Turns f(x) into f(x / factor).
template <int Degree>
static CUDAGEN_HOST_DEVICE void scale_piece(size_t i, PPolynomial<Degree> *f, float factor)
{
    StartingPolynomial<Degree> &piece = f->polys[i];
    piece.start *= factor;
    float divisor = 1;
    for (float &coefficient : piece.p.coefficients) {
        coefficient /= divisor;
        divisor *= factor;
    }
}

template <int Degree> static void set_pieces(PPolynomial<Degree> &f)
{
    for (size_t i = 0; i < f.polyCount; i++) {
        f.polys[i].start = static_cast<float>(i) / static_cast<float>(f.polyCount);
        for (int power = 0; power <= Degree; power++)
            f.polys[i].p.coefficients[power] = static_cast<float>(power + 1) - f.polys[i].start;
    }
}

template <int Degree> static void scale_on_device(size_t pieces)
{
    // A power of two scales floats exactly, so the results can be compared with ==.
    constexpr float factor = 2;
    PPolynomial<Degree> original(pieces), scaled(pieces), *device;
    set_pieces(original);
    set_pieces(scaled);

    check(PPolynomial_to_device(&device, &scaled, 1));
    launch<scale_piece<Degree>>(pieces, device, factor);
    check(PPolynomial_from_device(&scaled, device));
    check(cudagen_free(device));

    for (int tenths = 0; tenths <= 10; tenths++) {
        const float x = static_cast<float>(tenths) / 10;
        require(scaled(factor * x) == original(x), "the scaled polynomial has a wrong value");
    }
    printf("degree %d, %zu pieces: f(0.5) = %g, scaled f(1) = %g\n", Degree, pieces, original(0.5F),
           scaled(1));
}

int main()
{
    start_device();
    scale_on_device<2>(1000);
    scale_on_device<5>(300);
    cudagen_release_caches();
    return 0;
}
