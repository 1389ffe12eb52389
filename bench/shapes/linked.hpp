// Nodes that lead to nodes: two binary trees and a list.
#pragma once

#include "branches.hpp"
#include "shape.hpp"

template <class Node> struct Subtree {
    Node *host, **slot;
};

// Moves one node, whose other fields are left to `fields`, and passes its children to `next`.
template <class Mover, class Node, class Fields, class Next>
void move_node(Mover &mover, Subtree<Node> subtree, Fields fields, Next next)
{
    Node &host = *subtree.host, &image = *mover.follow(*subtree.slot, 1);
    __builtin_prefetch(host.left);
    __builtin_prefetch(host.right);
    fields(mover, host, image);
    const Subtree<Node> children[] = {{host.left, &image.left}, {host.right, &image.right}};
    for (const Subtree<Node> &child : children) {
        if (child.host != nullptr)
            next(child);
        else
            mover.link(*child.slot, child.host);
    }
}

template <class Team, class Node, class Fields>
void move_tree(Team &team, Node *host, Node *&slot, Fields fields)
{
    move_branches(team, Subtree<Node>{host, &slot},
                  [=](auto &mover, Subtree<Node> subtree, auto next) {
                      move_node(mover, subtree, fields, next);
                  });
}

// Items are the tree's top places, numbered as in a heap. Each also takes what hangs below it and
// has no number.
template <class Node, class Fields>
CUDAGEN_HOST_DEVICE void visit_tree(Visitor &visitor, Node *node, Fields fields)
{
    const size_t place = visitor.item + 1;
    int depth = 0;
    while (place >> depth > 1)
        depth++;
    while (node != nullptr && depth-- > 0)
        node = (place >> depth & 1) != 0 ? node->right : node->left;
    if (node == nullptr)
        return;

    fields(*node);
    Node *pending[128];
    int n_pending = 0;
    pending[n_pending++] = 2 * place > visitor.items ? node->left : nullptr;
    pending[n_pending++] = 2 * place + 1 > visitor.items ? node->right : nullptr;
    while (n_pending > 0) {
        node = pending[--n_pending];
        visitor.read(node != nullptr);
        if (node != nullptr) {
            fields(*node);
            pending[n_pending++] = node->left;
            pending[n_pending++] = node->right;
        }
    }
}

// A search tree of four million nodes, inserted in random order.
struct Tree {
    static constexpr const char *name = "tree";
    BENCH_ROOT(tree, tree)

    // Takes the keys in order and keeps the rightmost path, where each node is older than the next.
    // That gives the tree that insertion would, in linear time.
    static Built<Root> build(Builder &builder)
    {
        const size_t count = builder.scaled(4e6);
        const auto nodes = builder.shuffled<tree_node>(count, [](size_t time) {
            return tree_node{0, time, nullptr, nullptr};
        });
        std::vector<tree_node *> path;
        for (size_t key = 0; key < count; key++) {
            __builtin_prefetch(nodes[std::min(key + lookahead, count - 1)]);
            tree_node *node = nodes[key];
            node->key = key;
            for (; !path.empty() && path.back()->value > node->value; path.pop_back())
                node->left = path.back();
            if (!path.empty())
                path.back()->right = node;
            path.push_back(node);
        }
        return {builder.make(tree{path.front()}), 1, 1 + count / 16};
    }

    template <class Team> static void move(Team &team, Root *host, Root *image, Root *, size_t)
    {
        move_tree(team, host->root, image->root, [](auto &mover, tree_node &node, tree_node &copy) {
            mover.value(node.key, copy.key);
            mover.value(node.value, copy.value);
        });
    }

    CUDAGEN_HOST_DEVICE static void visit(Visitor &visitor, Root *roots)
    {
        visit_tree(visitor, roots->root, [&](tree_node &node) {
            visitor.read(node.key);
            visitor.own(node.value);
        });
    }
};

// A balanced tree of two million points, whose nodes learn their length from the root.
struct KdTree {
    static constexpr const char *name = "kd-tree";
    static constexpr int dimensions = 3;
    BENCH_ROOT(kd_tree, kd_tree)

    static kd_node *build_subtree(Builder &builder, size_t count)
    {
        if (count == 0)
            return nullptr;
        auto *node = builder.allocate<kd_node>();
        node->position = builder.allocate<double>(dimensions);
        std::generate_n(node->position, dimensions, [&] { return builder.random(); });
        node->left = build_subtree(builder, count / 2);
        node->right = build_subtree(builder, (count - 1) / 2);
        return node;
    }

    static Built<Root> build(Builder &builder)
    {
        const size_t count = builder.scaled(2e6);
        const kd_tree root{dimensions, build_subtree(builder, count)};
        return {builder.make(root), 1, 1 + count / 16};
    }

    template <class Team> static void move(Team &team, Root *host, Root *image, Root *, size_t)
    {
        team.lead().value(host->dimensions, image->dimensions);
        const auto length = static_cast<size_t>(host->dimensions);
        move_tree(team, host->root, image->root, [=](auto &mover, kd_node &node, kd_node &copy) {
            mover.array(node.position, copy.position, length);
        });
    }

    CUDAGEN_HOST_DEVICE static void visit(Visitor &visitor, Root *roots)
    {
        const auto length = static_cast<size_t>(roots->dimensions);
        visit_tree(visitor, roots->root,
                   [&](kd_node &node) { visitor.own(node.position, length); });
    }
};

// A million nodes linked in random order. Nobody can follow it on more than one thread.
struct List {
    static constexpr const char *name = "list";
    BENCH_ROOT(list, list)

    static Built<Root> build(Builder &builder)
    {
        const auto nodes = builder.shuffled<list_node>(builder.scaled(1e6), [](size_t i) {
            return list_node{{i, 1, 2}, nullptr};
        });
        for (size_t i = 1; i < nodes.size(); i++)
            nodes[i - 1]->next = nodes[i];
        return {builder.make(list{nodes.front()}), 1, 1};
    }

    template <class Team> static void move(Team &team, Root *host, Root *image, Root *, size_t)
    {
        auto &mover = team.lead();
        list_node *node = host->head, **slot = &image->head;
        for (; node != nullptr; node = node->next) {
            list_node *copy = mover.follow(*slot, 1);
            mover.values(node->values, copy->values, std::size(node->values));
            slot = &copy->next;
        }
        mover.link(*slot, node);
    }

    CUDAGEN_HOST_DEVICE static void visit(Visitor &visitor, Root *roots)
    {
        // One load for the whole node, since the kernel's time is all latency.
        for (list_node *node = roots->head; node != nullptr;) {
            list_node copy = *node;
            visitor.own(copy.values, 3);
            if (visitor.changes)
                *node = copy;
            node = copy.next;
        }
    }
};
