// 1.1 million bodies inserted in random order, one to a leaf. Each octant knows its parent.
#pragma once

#include "branches.hpp"
#include "shape.hpp"

struct Octree {
    static constexpr const char *name = "octree";
    BENCH_ROOT(octree, octree)

    static octant *&child_towards(octant &node, const float *position)
    {
        size_t index = 0;
        for (size_t axis = 0; axis < 3; axis++)
            index |= size_t{position[axis] >= node.centre[axis]} << axis;
        return node.children[index];
    }

    static void add_leaf(Builder &builder, octant &parent, const float *position)
    {
        octant leaf{{}, parent.half_width / 2, {}, 1, &parent, {}};
        for (size_t axis = 0; axis < 3; axis++) {
            const bool is_above = position[axis] >= parent.centre[axis];
            leaf.centre[axis] =
                parent.centre[axis] + (is_above ? leaf.half_width : -leaf.half_width);
            leaf.position[axis] = position[axis];
        }
        child_towards(parent, position) = builder.make(leaf);
    }

    // A mass of 1 is a leaf, whose body moves down when another arrives.
    static void insert(Builder &builder, octant *node, const float *position)
    {
        for (;; node = child_towards(*node, position)) {
            if (node->mass++ == 1)
                add_leaf(builder, *node, node->position);
            if (child_towards(*node, position) == nullptr)
                return add_leaf(builder, *node, position);
        }
    }

    static Built<Root> build(Builder &builder)
    {
        const auto coordinate = [&] { return static_cast<float>(builder.random() >> 10); };
        constexpr float half = 1 << 21;
        octant *root = builder.make(octant{
            {half, half, half}, half, {coordinate(), coordinate(), coordinate()}, 1, nullptr, {}});
        const size_t count = builder.scaled(1.1e6);
        for (size_t i = 1; i < count; i++) {
            const float position[] = {coordinate(), coordinate(), coordinate()};
            insert(builder, root, position);
        }
        size_t items = 1;
        while (items * 64 < count)
            items *= 8;
        return {builder.make(octree{root}), 1, items};
    }

    // `parent` is the device's.
    struct Branch {
        octant *host, **slot, *parent;
    };

    template <class Team> static void move(Team &team, Root *host, Root *image, Root *, size_t)
    {
        const Branch top{host->root, &image->root, nullptr};
        move_branches(team, top, [](auto &mover, Branch branch, auto next) {
            octant &node = *branch.host, &copy = *mover.follow(*branch.slot, 1);
            for (const octant *child : node.children) {
                if (child != nullptr) {
                    __builtin_prefetch(child);
                    __builtin_prefetch(&child->children[3]);
                    __builtin_prefetch(&child->children[7]);
                }
            }
            mover.values(node.centre, copy.centre, 3);
            mover.value(node.half_width, copy.half_width);
            mover.values(node.position, copy.position, 3);
            mover.value(node.mass, copy.mass);
            mover.link(copy.parent, branch.parent);
            for (size_t i = 0; i < 8; i++) {
                if (node.children[i] != nullptr)
                    next(Branch{node.children[i], &copy.children[i], *branch.slot});
                else
                    mover.link(copy.children[i], node.children[i]);
            }
        });
    }

    CUDAGEN_HOST_DEVICE static void visit_octant(Visitor &visitor, octant &node)
    {
        for (size_t axis = 0; axis < 3; axis++)
            visitor.read(static_cast<uint64_t>(node.centre[axis] + node.half_width));
        visitor.own(node.position, 3);
        visitor.own(node.mass);
        for (const octant *child : node.children)
            visitor.read(child != nullptr && child->parent == &node);
    }

    // An item's octal digits are a way down. It takes the subtree there, and each octant on the way
    // below which all its digits are 0.
    CUDAGEN_HOST_DEVICE static void visit(Visitor &visitor, Root *roots)
    {
        octant *top = roots->root;
        for (size_t below = visitor.items; below > 1 && top != nullptr; below /= 8) {
            if (visitor.item % below == 0)
                visit_octant(visitor, *top);
            top = top->children[visitor.item % below / (below / 8)];
        }
        octant *pending[8 * 24];
        int n_pending = 0;
        for (octant *node = top; node != nullptr;
             node = n_pending > 0 ? pending[--n_pending] : nullptr) {
            visit_octant(visitor, *node);
            for (octant *child : node->children)
                if (child != nullptr)
                    pending[n_pending++] = child;
        }
    }
};
