// Directed graphs: vertices in one array, and vertices with a malloc each.
#pragma once

#include "shape.hpp"

#include <cmath>

// `send` and `fetch` translate a pointer to a vertex.
template <class Mover, class Send, class Fetch>
void move_vertex(Mover &mover, vertex &host, vertex &image, Send send, Fetch fetch)
{
    mover.value(host.id, image.id);
    mover.value(host.rank, image.rank);
    mover.value(host.next_rank, image.next_rank);
    mover.value(host.n_successors, image.n_successors);
    const size_t count = host.n_successors;
    vertex **successors = mover.follow(image.successors, count);
    if constexpr (Mover::sends)
        std::transform(host.successors, host.successors + count, successors, send);
    else
        std::transform(successors, successors + count, host.successors, fetch);
}

CUDAGEN_HOST_DEVICE inline void visit_vertex(Visitor &visitor, vertex &source)
{
    visitor.own(source.rank);
    visitor.own(source.next_rank);
    for (uint32_t j = 0; j < source.n_successors; j++)
        visitor.read(source.successors[j]->id);
}

// A million vertices in one array, each with 0 to 32 random successors.
struct Graph {
    static constexpr const char *name = "graph";
    BENCH_ROOT(vertex, vertex)

    static Built<Root> build(Builder &builder)
    {
        const size_t count = builder.scaled(1e6);
        auto *vertices = builder.allocate<vertex>(count);
        for (uint32_t i = 0; i < count; i++) {
            const uint32_t degree = builder.below(33);
            vertices[i] = {i, 1, 0, degree, builder.allocate<vertex *>(degree)};
            std::generate_n(vertices[i].successors, degree,
                            [&] { return &vertices[builder.below(count)]; });
        }
        return {vertices, count, count};
    }

    template <class Team>
    static void move(Team &team, Root *host, Root *image, Root *device, size_t count)
    {
        team.each(count, [=](auto &mover, size_t i) {
            move_vertex(
                mover, host[i], image[i], [=](vertex *target) { return device + (target - host); },
                [=](vertex *target) { return host + (target - device); });
        });
    }

    CUDAGEN_HOST_DEVICE static void visit(Visitor &visitor, Root *roots)
    {
        visit_vertex(visitor, roots[visitor.item]);
    }
};

// A million separately allocated vertices, whose degrees both ways follow power laws.
struct PowerLaw {
    static constexpr const char *name = "power-law";
    BENCH_ROOT(network, network)

    static Built<Root> build(Builder &builder)
    {
        const size_t count = builder.scaled(1e6);
        auto **vertices = builder.allocate<vertex *>(count);
        for (uint32_t i = 0; i < count; i++) {
            const auto degree =
                static_cast<uint32_t>(std::min(4 / std::pow(builder.fraction(), 0.75), 1e4));
            vertices[i] = builder.make(vertex{i, 1, 0, degree, nullptr});
            vertices[i]->successors = builder.allocate<vertex *>(degree);
        }
        const auto popular_vertex = [&] {
            const size_t place = builder.below(builder.below(builder.below(count) + 1) + 1);
            return vertices[place * 2654435761U % count];
        };
        for (size_t i = 0; i < count; i++)
            std::generate_n(vertices[i]->successors, vertices[i]->n_successors, popular_vertex);
        return {builder.make(network{count, vertices}), 1, count};
    }

    // The vertices become one array, where a vertex's id gives its place without a hash table.
    template <class Team> static void move(Team &team, Root *host, Root *image, Root *, size_t)
    {
        team.lead().value(host->n_vertices, image->n_vertices);
        vertex **table = team.lead().follow(image->vertices, host->n_vertices);
        vertex *packed = team.lead().follow(table[0], host->n_vertices);
        vertex *device = table[0], **vertices = host->vertices;
        team.each(host->n_vertices, [=](auto &mover, size_t i) {
            mover.link(table[i], device + i);
            move_vertex(
                mover, *vertices[i], packed[i], [=](vertex *target) { return device + target->id; },
                [=](vertex *target) { return vertices[target - device]; });
        });
    }

    CUDAGEN_HOST_DEVICE static void visit(Visitor &visitor, Root *roots)
    {
        visit_vertex(visitor, *roots->vertices[visitor.item]);
    }
};
