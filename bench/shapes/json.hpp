// A parsed document: an array of 500 pages, each an array of records. A value's children are a
// doubly linked list, in which the first leads back to the last.
#pragma once

#include "branches.hpp"
#include "shape.hpp"

#include <cmath>

struct Json {
    static constexpr const char *name = "json";
    BENCH_ROOT(json_value, json_value)

    enum Kind { number, text, array, object };

    static json_value *append(Builder &builder, json_value &parent, Kind kind)
    {
        json_value *added = builder.make(json_value{});
        added->kind = kind;
        if (parent.kind == object)
            added->key = builder.word(3, 14);
        if (kind == text)
            added->text = builder.word(4, 36);
        if (kind == number)
            added->number = added->integer = static_cast<int>(builder.below(1 << 20));

        if (parent.child == nullptr)
            parent.child = added;
        else
            (added->previous = parent.child->previous)->next = added;
        return parent.child->previous = added;
    }

    static void add_members(Builder &builder, json_value &parent, int depth)
    {
        for (size_t left = depth == 0 ? 6 + builder.below(7) : 1 + builder.below(6); left > 0;
             left--) {
            const bool nests = depth < 2 && builder.below(6) == 0;
            const auto kind = static_cast<Kind>((nests ? array : number) + builder.below(2));
            json_value *member = append(builder, parent, kind);
            if (nests)
                add_members(builder, *member, depth + 1);
        }
    }

    static Built<Root> build(Builder &builder)
    {
        const size_t n_records = builder.scaled(62e3);
        const auto n_pages = static_cast<size_t>(2 * std::sqrt(n_records));
        json_value *root = builder.make(json_value{});
        root->kind = array;
        for (size_t i = 0, done = 0; i < n_pages; i++) {
            json_value *page = append(builder, *root, array);
            for (; done < n_records * (i + 1) / n_pages; done++)
                add_members(builder, *append(builder, *page, object), 0);
        }
        return {root, 1, n_pages};
    }

    template <class Mover>
    static void move_fields(Mover &mover, json_value &host, json_value &image)
    {
        mover.value(host.kind, image.kind);
        mover.value(host.integer, image.integer);
        mover.value(host.number, image.number);
        move_text(mover, host.key, image.key);
        move_text(mover, host.text, image.text);
    }

    // The children of one value.
    struct Branch {
        json_value *first, **slot;
    };

    template <class Team> static void move(Team &team, Root *host, Root *image, Root *, size_t)
    {
        move_fields(team.lead(), *host, *image);
        team.lead().link(image->next, host->next);
        team.lead().link(image->previous, host->previous);
        const Branch top{host->child, &image->child};
        move_branches(team, top, [](auto &mover, Branch branch, auto next) {
            json_value *value = branch.first, **slot = branch.slot;
            json_value *first_copy = nullptr, *previous = nullptr;
            do {
                json_value &copy = *mover.follow(*slot, 1);
                move_fields(mover, *value, copy);
                mover.link(copy.previous, previous);
                if (value->child != nullptr)
                    next(Branch{value->child, &copy.child});
                else
                    mover.link(copy.child, value->child);
                first_copy = first_copy != nullptr ? first_copy : &copy;
                previous = *slot;
                slot = &copy.next;
            } while ((value = value->next) != nullptr);
            mover.link(*slot, value);
            mover.link(first_copy->previous, previous);
        });
    }

    CUDAGEN_HOST_DEVICE static void visit(Visitor &visitor, Root *roots)
    {
        json_value *page = roots->child;
        for (size_t i = 0; i < visitor.item; i++)
            page = page->next;
        json_value *pending[8];
        int n_pending = 0;
        for (json_value *next = page; next != nullptr;
             next = n_pending > 0 ? pending[--n_pending] : nullptr) {
            json_value &value = *next;
            visitor.read(static_cast<uint64_t>(value.kind));
            visitor.read_text(value.key);
            visitor.read_text(value.text);
            visitor.own(value.integer);
            visitor.own(value.number);
            visitor.read(value.previous->next == &value);
            if (value.next != nullptr && &value != page)
                pending[n_pending++] = value.next;
            if (value.child != nullptr)
                pending[n_pending++] = value.child;
        }
    }
};
