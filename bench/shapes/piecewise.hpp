// Class templates that exist before their description does.
#pragma once

#include <cstddef>

template <int Degree> struct Piece {
    float start;
    float coefficients[Degree + 1];
};

template <int Degree> struct Piecewise {
    size_t n_pieces;
    Piece<Degree> *pieces;
};
