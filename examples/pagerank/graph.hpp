// The host's side of PageRank: building the graph, and judging the ranks.
#ifndef GRAPH_HPP
#define GRAPH_HPP

#include "edge_list.hpp"
#include "graph_cudagen.h"

constexpr double damping = 0.85;
constexpr int rounds = 100;

// Vertices in the order of their ids, all of equal rank. Each has its own successor array.
class graph
{
  public:
    explicit graph(const std::vector<edge> &edges);
    graph(const graph &) = delete;
    graph &operator=(const graph &) = delete;

    // Scales the ranks so that they sum to 1.
    void normalize();
    // Whether the ranks are those of the textbook method in doubles, as far as floats allow.
    bool matches_reference() const;
    void print_top(size_t count) const;

    std::vector<vertex> vertices;

  private:
    std::vector<std::vector<vertex *>> successors;

    size_t index_of(const vertex *v) const;
    std::vector<double> reference_ranks() const;
};

#endif
