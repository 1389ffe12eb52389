// 200,000 sparse samples as LIBSVM keeps them: padded pairs, up to one whose index is -1.
#pragma once

#include "shape.hpp"

struct TrainingSet {
    static constexpr const char *name = "sparse";
    BENCH_ROOT(training_set, training_set)

    static Built<Root> build(Builder &builder)
    {
        const size_t count = builder.scaled(2e5);
        const training_set set{count, builder.allocate<double>(count),
                               builder.allocate<feature *>(count)};
        for (size_t i = 0; i < count; i++) {
            const size_t length = 4 + builder.below(1 + builder.below(128));
            set.labels[i] = builder.below(2);
            set.samples[i] = builder.allocate<feature>(length + 1);
            int index = 0;
            std::generate_n(set.samples[i], length, [&] {
                index += 1 + static_cast<int>(builder.below(1000));
                return feature{index, static_cast<double>(builder.random())};
            });
            set.samples[i][length] = {-1, 0};
        }
        return {builder.make(set), 1, count};
    }

    template <class Team> static void move(Team &team, Root *host, Root *image, Root *, size_t)
    {
        const size_t count = host->n_samples;
        team.lead().value(host->n_samples, image->n_samples);
        double *labels = host->labels, *label_copies = team.lead().follow(image->labels, count);
        feature **samples = host->samples, **slots = team.lead().follow(image->samples, count);
        team.each(count, [=](auto &mover, size_t i) {
            size_t length = 1;
            while (samples[i][length - 1].index != -1)
                length++;
            mover.value(labels[i], label_copies[i]);
            mover.array(samples[i], slots[i], length);
        });
    }

    CUDAGEN_HOST_DEVICE static void visit(Visitor &visitor, Root *roots)
    {
        visitor.own(roots->labels[visitor.item]);
        for (feature *each = roots->samples[visitor.item]; each->index != -1; each++) {
            visitor.read(static_cast<uint64_t>(each->index));
            visitor.own(each->value);
        }
    }
};
