// A torus of 920,000 triangles, as three arrays that point into each other.
#pragma once

#include "shape.hpp"

#include <cmath>

struct Mesh {
    static constexpr const char *name = "mesh";
    BENCH_ROOT(mesh, mesh)

    // Each square of the grid has one vertex, two faces and six half-edges.
    static Built<Root> build(Builder &builder)
    {
        const auto side = static_cast<size_t>(std::sqrt(builder.scaled(46e4)));
        const size_t count = side * side;
        const mesh whole{count,
                         6 * count,
                         2 * count,
                         builder.allocate<mesh_vertex>(count),
                         builder.allocate<half_edge>(6 * count),
                         builder.allocate<mesh_face>(2 * count)};
        for (size_t i = 0; i < count; i++) {
            const size_t x = i % side, y = i / side, back = side - 1;
            const auto square = [&](size_t right, size_t up) {
                return (y + up) % side * side + (x + right) % side;
            };
            const size_t origins[] = {i, square(1, 0), square(1, 1), i, square(1, 1), square(0, 1)};
            const size_t twins[] = {
                6 * square(0, back) + 4, 6 * square(1, 0) + 5,   6 * i + 3, 6 * i + 2,
                6 * square(0, 1),        6 * square(back, 0) + 1};
            half_edge *edges = &whole.edges[6 * i];
            for (size_t k = 0; k < 6; k++)
                edges[k] = {&whole.vertices[origins[k]], &whole.edges[twins[k]],
                            &edges[k / 3 * 3 + (k + 1) % 3], &whole.faces[2 * i + k / 3]};
            whole.vertices[i] = {
                {static_cast<float>(x), static_cast<float>(y), 0}, {0, 0, 1}, edges};
            for (size_t k = 0; k < 2; k++)
                whole.faces[2 * i + k] = {&edges[3 * k], builder.below(1000), 1};
        }
        return {builder.make(whole), 1, count};
    }

    // Translates the pointers into one of the arrays.
    template <class T> struct Pool {
        T *host, *image, *device;

        template <class Mover> void translate(Mover &, T *&on_host, T *&in_image) const
        {
            if constexpr (Mover::sends)
                in_image = device + (on_host - host);
            else
                on_host = host + (in_image - device);
        }
    };

    template <class Mover, class T>
    static Pool<T> place(Mover &mover, T *host, T *&slot, size_t count)
    {
        T *image = mover.follow(slot, count);
        return {host, image, slot};
    }

    template <class Team> static void move(Team &team, Root *host, Root *image, Root *, size_t)
    {
        auto &lead = team.lead();
        lead.value(host->n_vertices, image->n_vertices);
        lead.value(host->n_edges, image->n_edges);
        lead.value(host->n_faces, image->n_faces);
        const auto vertices = place(lead, host->vertices, image->vertices, host->n_vertices);
        const auto edges = place(lead, host->edges, image->edges, host->n_edges);
        const auto faces = place(lead, host->faces, image->faces, host->n_faces);
        team.each(host->n_vertices, [=](auto &mover, size_t i) {
            mesh_vertex &corner = vertices.host[i], &copy = vertices.image[i];
            mover.values(corner.position, copy.position, 3);
            mover.values(corner.normal, copy.normal, 3);
            edges.translate(mover, corner.edge, copy.edge);
        });
        team.each(host->n_edges, [=](auto &mover, size_t i) {
            half_edge &edge = edges.host[i], &copy = edges.image[i];
            vertices.translate(mover, edge.origin, copy.origin);
            edges.translate(mover, edge.twin, copy.twin);
            edges.translate(mover, edge.next, copy.next);
            faces.translate(mover, edge.face, copy.face);
        });
        team.each(host->n_faces, [=](auto &mover, size_t i) {
            mesh_face &face = faces.host[i], &copy = faces.image[i];
            edges.translate(mover, face.edge, copy.edge);
            mover.value(face.material, copy.material);
            mover.value(face.area, copy.area);
        });
    }

    CUDAGEN_HOST_DEVICE static void visit(Visitor &visitor, Root *roots)
    {
        mesh_vertex &corner = roots->vertices[visitor.item];
        visitor.own(corner.position, 3);
        visitor.own(corner.normal, 3);
        visitor.read(corner.edge->origin == &corner);
        for (size_t i = 0; i < 2; i++) {
            mesh_face &face = roots->faces[2 * visitor.item + i];
            visitor.read(face.material);
            visitor.own(face.area);
            const half_edge *edge = face.edge;
            for (int k = 0; k < 3; k++, edge = edge->next) {
                visitor.read(static_cast<uint64_t>(edge->origin - roots->vertices));
                visitor.read(edge->face == &face && edge->twin->twin == edge);
            }
            visitor.read(edge == face.edge);
        }
    }
};
