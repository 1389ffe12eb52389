#pragma once

#include "arrays.hpp"
#include "btree.hpp"
#include "graphs.hpp"
#include "hash_table.hpp"
#include "json.hpp"
#include "linked.hpp"
#include "mesh.hpp"
#include "octree.hpp"
#include "training_set.hpp"

// The shapes that grow with the scale, in the tables' order.
// clang-format off
#define BENCH_SHAPES(X)                                                                            \
    X(Graph) X(Boxes) X(Rows) X(Tree) X(ShuffledBoxes) X(PowerLaw) X(List) X(Strings) X(KdTree)    \
    X(Flat) X(Template) X(HashTable) X(Octree) X(Json) X(Mesh) X(BTree) X(TrainingSet)
// clang-format on
