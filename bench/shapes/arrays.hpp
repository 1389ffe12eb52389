// Arrays of structs that each own one block, and structs that own a few arrays.
#pragma once

#include "piecewise_cudagen.hpp"
#include "shape.hpp"

#include <cstring>

// A million boxes, each pointing at 64 bytes of its own.
struct Boxes {
    static constexpr const char *name = "boxes";
    BENCH_ROOT(box, box)

    static Built<Root> build(Builder &builder)
    {
        const size_t count = builder.scaled(1e6);
        auto *boxes = builder.allocate<box>(count);
        for (size_t i = 0; i < count; i++)
            boxes[i] = {i, builder.make(contents{{builder.random(), 1, 2, 3, 4, 5, 6, i}})};
        return {boxes, count, count};
    }

    template <class Team>
    static void move(Team &team, Root *host, Root *image, Root *, size_t count)
    {
        team.each(count, [=](auto &mover, size_t i) {
            const contents *soon = host[std::min(i + lookahead, count - 1)].inside;
            __builtin_prefetch(&soon->words[0]);
            __builtin_prefetch(&soon->words[7]);
            mover.value(host[i].id, image[i].id);
            mover.array(host[i].inside, image[i].inside, 1);
        });
    }

    CUDAGEN_HOST_DEVICE static void visit(Visitor &visitor, Root *roots)
    {
        visitor.own(roots[visitor.item].id);
        visitor.own(roots[visitor.item].inside->words, 8);
    }
};

// The same with the pointers in random order.
struct ShuffledBoxes : Boxes {
    static constexpr const char *name = "shuffled";

    static Built<Root> build(Builder &builder)
    {
        const Built<Root> built = Boxes::build(builder);
        for (size_t i = 0; i < built.count; i++)
            std::swap(built.roots[i].inside, built.roots[builder.below(i + 1)].inside);
        return built;
    }
};

// 100,000 rows of 1 to 1,024 numbers.
struct Rows {
    static constexpr const char *name = "rows";
    BENCH_ROOT(row, row)

    static row random_row(Builder &builder, size_t length)
    {
        auto *values = builder.allocate<uint64_t>(length);
        std::generate_n(values, length, [&] { return builder.random(); });
        return {length, values};
    }

    static Built<Root> build(Builder &builder)
    {
        const size_t count = builder.scaled(1e5);
        auto *rows = builder.allocate<row>(count);
        std::generate_n(rows, count, [&] { return random_row(builder, 1 + builder.below(1024)); });
        return {rows, count, count};
    }

    template <class Team>
    static void move(Team &team, Root *host, Root *image, Root *, size_t count)
    {
        team.each(count, [=](auto &mover, size_t i) {
            mover.value(host[i].n_values, image[i].n_values);
            mover.array(host[i].values, image[i].values, host[i].n_values);
        });
    }

    CUDAGEN_HOST_DEVICE static void visit(Visitor &visitor, Root *roots)
    {
        visitor.own(roots[visitor.item].values, roots[visitor.item].n_values);
    }
};

// One row of four numbers: 48 bytes at any scale.
struct Tiny : Rows {
    static constexpr const char *name = "tiny";

    static Built<Root> build(Builder &builder)
    {
        return {builder.make(random_row(builder, 4)), 1, 1};
    }
};

// A million strings of 4 to 28 letters.
struct Strings {
    static constexpr const char *name = "strings";
    BENCH_ROOT(dictionary, dictionary)

    static Built<Root> build(Builder &builder)
    {
        const size_t count = builder.scaled(1e6);
        auto **words = builder.allocate<char *>(count);
        std::generate_n(words, count, [&] { return builder.word(4, 28); });
        return {builder.make(dictionary{count, words}), 1, count};
    }

    template <class Team> static void move(Team &team, Root *host, Root *image, Root *, size_t)
    {
        team.lead().value(host->n_words, image->n_words);
        char **words = host->words, **table = team.lead().follow(image->words, host->n_words);
        team.each(host->n_words, [=](auto &mover, size_t i) {
            mover.array(words[i], table[i], std::strlen(words[i]) + 1);
        });
    }

    CUDAGEN_HOST_DEVICE static void visit(Visitor &visitor, Root *roots)
    {
        for (char *letter = roots->words[visitor.item]; *letter != '\0'; letter++) {
            if (visitor.changes)
                *letter = static_cast<char>(*letter == 'z' ? 'a' : *letter + 1);
            visitor.read(static_cast<uint64_t>(*letter));
        }
    }
};

// Four arrays of 32 million floats.
struct Flat {
    static constexpr const char *name = "flat";
    BENCH_ROOT(particles, particles)

    static Built<Root> build(Builder &builder)
    {
        Root *root = builder.make(particles{builder.scaled(32e6), {}});
        for (float *&column : root->columns) {
            column = builder.allocate<float>(root->count);
            std::generate_n(column, root->count,
                            [&] { return static_cast<float>(builder.below(1000000)); });
        }
        return {root, 1, root->count};
    }

    template <class Team> static void move(Team &team, Root *host, Root *image, Root *, size_t)
    {
        team.lead().value(host->count, image->count);
        for (size_t i = 0; i < std::size(host->columns); i++)
            team.array(host->columns[i], image->columns[i], host->count);
    }

    CUDAGEN_HOST_DEVICE static void visit(Visitor &visitor, Root *roots)
    {
        for (float *column : roots->columns)
            visitor.own(column[visitor.item]);
    }
};

// 500,000 piecewise polynomials of 1 to 16 pieces, as C++ class templates.
struct Template {
    static constexpr const char *name = "template";
    static constexpr int degree = 4;
    BENCH_ROOT(Piecewise, Piecewise<degree>)

    static Built<Root> build(Builder &builder)
    {
        const size_t count = builder.scaled(5e5);
        auto *functions = builder.allocate<Root>(count);
        for (size_t i = 0; i < count; i++) {
            const size_t length = 1 + builder.below(16);
            functions[i] = {length, builder.allocate<Piece<degree>>(length)};
            std::generate_n(functions[i].pieces, length, [&] {
                return Piece<degree>{static_cast<float>(builder.below(1000000)), {1, 2, 3, 4, 5}};
            });
        }
        return {functions, count, count};
    }

    template <class Team>
    static void move(Team &team, Root *host, Root *image, Root *, size_t count)
    {
        team.each(count, [=](auto &mover, size_t i) {
            mover.value(host[i].n_pieces, image[i].n_pieces);
            mover.array(host[i].pieces, image[i].pieces, host[i].n_pieces);
        });
    }

    CUDAGEN_HOST_DEVICE static void visit(Visitor &visitor, Root *roots)
    {
        const Root &function = roots[visitor.item];
        for (size_t j = 0; j < function.n_pieces; j++) {
            visitor.own(function.pieces[j].start);
            visitor.own(function.pieces[j].coefficients, degree + 1);
        }
    }
};
