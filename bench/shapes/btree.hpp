// A B+ tree of 400,000 linked leaves. Nodes are half full or more, and lie in random order.
#pragma once

#include "shape.hpp"

struct BTree {
    static constexpr const char *name = "b-tree";
    static constexpr uint32_t order = 16;
    BENCH_ROOT(btree, btree)

    using Nodes = std::vector<btree_node *>;

    static Nodes add_level(Builder &builder, const Nodes &below)
    {
        std::vector<uint32_t> sizes;
        for (size_t left = below.size(); left > 0; left -= sizes.back())
            sizes.push_back(static_cast<uint32_t>(std::min<size_t>(left, 8 + builder.below(9))));
        Nodes level =
            builder.shuffled<btree_node>(sizes.size(), [](size_t) { return btree_node{}; });
        auto child = below.begin();
        for (size_t i = 0; i < level.size(); i++) {
            level[i]->height = below.front()->height + 1;
            level[i]->n_keys = sizes[i];
            for (size_t k = 0; k < sizes[i]; k++, ++child) {
                level[i]->keys[k] = (*child)->keys[0];
                level[i]->as.children[k] = *child;
            }
        }
        return level;
    }

    static Built<Root> build(Builder &builder)
    {
        Nodes level =
            builder.shuffled<btree_node>(builder.scaled(4e5), [](size_t) { return btree_node{}; });
        uint64_t key = 0;
        for (size_t i = 0; i < level.size(); i++) {
            btree_node &leaf = *level[i];
            leaf.n_keys = 8 + builder.below(9);
            for (size_t k = 0; k < leaf.n_keys; k++) {
                leaf.keys[k] = key += 1 + builder.below(100);
                leaf.as.values[k] = builder.random();
            }
            leaf.next_leaf = i + 1 < level.size() ? level[i + 1] : nullptr;
        }
        size_t items = 1;
        for (; level.size() > 1; level = add_level(builder, level))
            items *= level.front()->height > 1 ? order : 1;
        return {builder.make(btree{level.front()}), 1, items};
    }

    struct Branch {
        btree_node *host, **slot;
    };

    // The leaves of one branch: the device's first, and where the image's last leads on.
    struct Leaves {
        btree_node *first = nullptr, **last_link = &first;
    };

    template <class Mover, class Next>
    static btree_node &move_node(Mover &mover, Branch branch, Next next)
    {
        btree_node &node = *branch.host, &copy = *mover.follow(*branch.slot, 1);
        mover.value(node.height, copy.height);
        mover.value(node.n_keys, copy.n_keys);
        mover.values(node.keys, copy.keys, order);
        mover.link(copy.next_leaf, static_cast<btree_node *>(nullptr));
        if (node.height == 0) {
            mover.values(node.as.values, copy.as.values, order);
            return copy;
        }
        for (size_t k = 0; k < node.n_keys; k++)
            for (size_t offset = 0; offset < sizeof node; offset += 64)
                __builtin_prefetch(reinterpret_cast<char *>(node.as.children[k]) + offset);
        for (size_t k = 0; k < node.n_keys; k++)
            next(Branch{node.as.children[k], &copy.as.children[k]});
        return copy;
    }

    template <class Mover> static void move_subtree(Mover &mover, Branch branch, Leaves &leaves)
    {
        btree_node &copy =
            move_node(mover, branch, [&](Branch below) { move_subtree(mover, below, leaves); });
        if (branch.host->height == 0) {
            mover.link(*leaves.last_link, *branch.slot);
            leaves.last_link = &copy.next_leaf;
        }
    }

    // Goes down whole levels, so that the branches stay in order and their leaves can be joined.
    template <class Team> static void move(Team &team, Root *host, Root *image, Root *, size_t)
    {
        std::vector<Branch> level{{host->root, &image->root}};
        while (level.size() < 64 * (team.threads() - 1) && level.front().host->height > 0)
            for (const Branch &branch : std::exchange(level, {}))
                move_node(team.lead(), branch, [&](Branch below) { level.push_back(below); });
        std::vector<Leaves> leaves(level.size());
        team.each(level.size(),
                  [&](auto &mover, size_t i) { move_subtree(mover, level[i], leaves[i]); });
        for (size_t i = 1; i < leaves.size(); i++)
            team.lead().link(*leaves[i - 1].last_link, leaves[i].first);
    }

    CUDAGEN_HOST_DEVICE static void visit_node(Visitor &visitor, btree_node &node)
    {
        for (size_t k = 0; k < node.n_keys; k++)
            visitor.read(node.keys[k]);
        if (node.height == 0)
            visitor.own(node.as.values, node.n_keys);
        visitor.read(node.next_leaf != nullptr ? node.next_leaf->keys[0] : 0);
    }

    // An item's hexadecimal digits are a way down. It reads the nodes there, and takes the subtree.
    CUDAGEN_HOST_DEVICE static void visit(Visitor &visitor, Root *roots)
    {
        btree_node *pending[3 * order] = {roots->root};
        for (size_t below = visitor.items; below > 1; below /= order) {
            const size_t k = visitor.item % below / (below / order);
            if (k >= pending[0]->n_keys)
                return;
            visitor.read(pending[0]->keys[k]);
            pending[0] = pending[0]->as.children[k];
        }
        for (int n_pending = 1; n_pending > 0;) {
            btree_node &node = *pending[--n_pending];
            visit_node(visitor, node);
            for (size_t k = 0; node.height > 0 && k < node.n_keys; k++)
                pending[n_pending++] = node.as.children[k];
        }
    }
};
