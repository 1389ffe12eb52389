// Random worlds. Each array is a heap block of its own, so AddressSanitizer sees any stray access.
#ifndef COLUMNS_RANDOM_HPP
#define COLUMNS_RANDOM_HPP

#include "checks.hpp"
#include "worlds_cudagen.h"

#include <random>

class dice
{
  public:
    explicit dice(unsigned seed) : engine_(seed)
    {
    }

    template <class Integer> Integer below(Integer limit)
    {
        return static_cast<Integer>(engine_() % static_cast<size_t>(limit));
    }

    bool one_in(unsigned chances)
    {
        return below(chances) == 0;
    }

    void scramble(void *bytes, size_t count)
    {
        std::generate_n(static_cast<uint8_t *>(bytes), count,
                        [&] { return uint8_t(engine_() >> 8); });
    }

  private:
    std::minstd_rand engine_;
};

class random_worlds : public dice
{
  public:
    // `scale` bounds the number of each world's towns, branches and rows.
    random_worlds(unsigned seed, int scale) : dice(seed), scale_(scale)
    {
        count = 1 + below(size_t{3});
        roots = filled<world>(count);
        dimensions_ = below(4);
        for (size_t i = 0; i < count; i++)
            make_world(roots[i]);
        for (town *each : towns)
            link_town(*each);
    }

    town *any_town()
    {
        return towns.empty() || one_in(6) ? nullptr : towns[below(towns.size())];
    }

    template <class T> T *filled(size_t length)
    {
        T *const block = memory_.array<T>(length);
        scramble(block, length * sizeof(T));
        return block;
    }

    world *roots;
    size_t count;
    std::vector<town *> towns;

  private:
    // An empty array's pointer is junk or NULL, and any other's may be NULL.
    template <class T, class Integer> T *maybe(Integer length)
    {
        if (one_in(8))
            return nullptr;
        return length == 0 ? junk<T>() : filled<T>(static_cast<size_t>(length));
    }

    template <class T> T *surely(int length)
    {
        return length == 0 && one_in(2) ? nullptr : filled<T>(static_cast<size_t>(length));
    }

    void link_town(town &made)
    {
        made.id = below(100);
        for (signpost &name : made.names)
            name.text = one_in(4)   ? nullptr
                        : one_in(2) ? shared_text_
                                    : memory_.string(&"own"[below(4)]);
        made.n_roads = below(5U);
        made.roads = maybe<road>(made.n_roads);
        for (unsigned i = 0; made.roads != nullptr && i < made.n_roads; i++)
            made.roads[i].to = any_town();
        made.near[0] = any_town();
        made.near[1] = any_town();
        made.partner = made.id % 2 == 0 ? any_town() : junk<town>();
        made.load = one_in(3) ? nullptr : one_in(2) ? &hold_[below(50)] : filled<cargo>(1);
    }

    branch *make_tree(int size)
    {
        if (size == 0)
            return nullptr;
        const int left = below(size);
        branch *const root = filled<branch>(1);
        *root = {maybe<double>(dimensions_), make_tree(left), make_tree(size - 1 - left)};
        return root;
    }

    void make_bush(bush &made, int depth)
    {
        made.n = below(depth + 1);
        made.twigs = maybe<bush>(made.n);
        for (int i = 0; made.twigs != nullptr && i < made.n; i++)
            make_bush(made.twigs[i], depth - 1);
    }

    parcel *any_parcel()
    {
        if (parcels_.empty() || one_in(2)) {
            parcel *const made = parcels_.emplace_back(filled<parcel>(1));
            made->n = below(4);
            made->items = maybe<int>(made->n);
        }
        return one_in(5) ? nullptr : parcels_[below(parcels_.size())];
    }

    void make_towns(world &made)
    {
        made.n_towns = size_t(below(scale_));
        made.towns = maybe<town>(made.n_towns);
        for (size_t i = 0; made.towns != nullptr && i < made.n_towns; i++)
            towns.push_back(&made.towns[i]);
        made.n_villages = size_t(below(scale_));
        made.villages = filled<town *>(made.n_villages);
        for (size_t i = 0; i < made.n_villages; i++)
            made.villages[i] = one_in(4) ? any_town() : towns.emplace_back(filled<town>(1));
        made.used = below(5);
        std::generate_n(made.queue, made.used, [&] { return any_town(); });
    }

    void make_grids(world &made)
    {
        made.height = below(scale_);
        made.width = below(4);
        made.depth = below(4);
        made.cube = maybe<short **>(made.height);
        made.lengths = surely<int>(made.height);
        made.ragged = maybe<int *>(made.height);
        for (int y = 0; y < made.height; y++) {
            made.lengths[y] = below(6);
            if (made.ragged != nullptr)
                made.ragged[y] = maybe<int>(made.lengths[y]);
            if (made.cube == nullptr)
                continue;
            made.cube[y] = surely<short *>(made.width);
            std::generate_n(made.cube[y], made.width, [&] { return surely<short>(made.depth); });
        }
        made.triples = maybe<double[3]>(made.height);
        for (float **each : {&made.pair[0], &made.pair[1], &made.output})
            *each = maybe<float>(made.width);
        made.input = maybe<float>(made.width);
        made.constants = one_in(2) ? made.input : maybe<float>(made.width);
    }

    void make_world(world &made)
    {
        make_towns(made);
        make_grids(made);
        made.dimensions = dimensions_;
        made.tree = make_tree(below(scale_));
        if ((made.hedge = maybe<bush>(1)) != nullptr)
            make_bush(*made.hedge, 4);
        made.vector = maybe<float>(4);

        const int n_terms = 1 + below(4);
        made.terms = maybe<term>(n_terms);
        for (int i = 0; made.terms != nullptr && i < n_terms; i++)
            made.terms[i].index = n_terms - 2 - i;
        const auto n_tail = below(uint16_t{5});
        made.message =
            reinterpret_cast<packet *>(maybe<char>(sizeof(packet) + n_tail * sizeof(int)));
        if (made.message != nullptr)
            made.message->n = n_tail;
        for (parcel **each : {&made.source, &made.result, &made.either})
            *each = any_parcel();
        made.peer = one_in(2) ? nullptr : &roots[below(count)];
    }

    heap memory_;
    int scale_, dimensions_;
    char *const shared_text_ = memory_.string("shared");
    cargo *const hold_ = filled<cargo>(50);
    std::vector<parcel *> parcels_;
};

#endif
