#include "graph.hpp"

#include <algorithm>
#include <cfloat>
#include <cmath>
#include <cstdio>

graph::graph(const std::vector<edge> &edges)
{
    std::vector<unsigned> ids;
    for (const edge &e : edges)
        ids.insert(ids.end(), {e.from, e.to});
    std::sort(ids.begin(), ids.end());
    ids.erase(std::unique(ids.begin(), ids.end()), ids.end());
    const auto find = [&](unsigned id) {
        return static_cast<size_t>(std::lower_bound(ids.begin(), ids.end(), id) - ids.begin());
    };

    vertices.resize(ids.size());
    successors.resize(ids.size());
    for (const edge &e : edges)
        successors[find(e.from)].push_back(&vertices[find(e.to)]);
    for (size_t i = 0; i < ids.size(); i++) {
        vertices[i].vertex_id = ids[i];
        vertices[i].pagerank = 1 / static_cast<float>(ids.size());
        vertices[i].n_successors = static_cast<unsigned>(successors[i].size());
        vertices[i].successors = successors[i].data();
    }
}

void graph::normalize()
{
    double total = 0;
    for (const vertex &v : vertices)
        total += v.pagerank;
    for (vertex &v : vertices)
        v.pagerank = static_cast<float>(v.pagerank / total);
}

size_t graph::index_of(const vertex *v) const
{
    return static_cast<size_t>(v - vertices.data());
}

std::vector<double> graph::reference_ranks() const
{
    const size_t count = vertices.size();
    std::vector<double> ranks(count, 1 / static_cast<double>(count)), received;
    for (int round = 0; round < rounds; round++) {
        received.assign(count, 0);
        double for_all = 1 - damping;
        for (size_t i = 0; i < count; i++) {
            if (successors[i].empty())
                for_all += damping * ranks[i];
            for (const vertex *successor : successors[i])
                received[index_of(successor)] += ranks[i] / vertices[i].n_successors;
        }
        for (size_t i = 0; i < count; i++)
            ranks[i] = for_all / static_cast<double>(count) + damping * received[i];
    }
    return ranks;
}

bool graph::matches_reference() const
{
    const std::vector<double> reference = reference_ranks();
    double distance = 0, rounding = 16 * FLT_EPSILON;
    for (size_t i = 0; i < vertices.size(); i++) {
        distance += std::abs(vertices[i].pagerank - reference[i]);
        // Each link is one rounded addition to its target's rank.
        for (const vertex *successor : successors[i])
            rounding += FLT_EPSILON * reference[index_of(successor)];
    }
    return distance <= rounding / (1 - damping);
}

void graph::print_top(size_t count) const
{
    std::vector<vertex> top(std::min(count, vertices.size()));
    std::partial_sort_copy(vertices.begin(), vertices.end(), top.begin(), top.end(),
                           [](const vertex &a, const vertex &b) {
                               return a.pagerank != b.pagerank ? a.pagerank > b.pagerank
                                                               : a.vertex_id < b.vertex_id;
                           });
    std::printf("%10s  %s\n", "vertex", "rank");
    for (const vertex &v : top)
        std::printf("%10u  %.8f\n", v.vertex_id, v.pagerank);
}
