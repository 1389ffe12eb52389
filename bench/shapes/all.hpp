#pragma once

#include "arrays.hpp"
#include "graphs.hpp"
#include "linked.hpp"

// The shapes that grow with the scale, in the tables' order.
#define BENCH_SHAPES(X)                                                                            \
    X(Graph)                                                                                       \
    X(Boxes)                                                                                       \
    X(Rows) X(Tree) X(ShuffledBoxes) X(PowerLaw) X(List) X(Strings) X(KdTree) X(Flat) X(Template)
