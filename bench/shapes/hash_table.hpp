// 1.3 million entries with string keys, chained in buckets, and allocated in the order of
// insertion.
#pragma once

#include "shape.hpp"

struct HashTable {
    static constexpr const char *name = "hash";
    BENCH_ROOT(hash_table, hash_table)

    static Built<Root> build(Builder &builder)
    {
        const size_t n_buckets = builder.scaled(1.2e6), n_entries = builder.scaled(1.3e6);
        auto **buckets = builder.allocate<hash_entry *>(n_buckets);
        std::fill_n(buckets, n_buckets, nullptr);
        for (size_t i = 0; i < n_entries; i++) {
            const uint64_t hash = builder.random();
            hash_entry *&bucket = buckets[hash % n_buckets];
            bucket = builder.make(hash_entry{nullptr, hash, i, 0, bucket});
            bucket->key = builder.word(8, 24);
        }
        return {builder.make(hash_table{n_buckets, buckets}), 1, n_buckets};
    }

    template <class Team> static void move(Team &team, Root *host, Root *image, Root *, size_t)
    {
        const size_t count = host->n_buckets;
        team.lead().value(host->n_buckets, image->n_buckets);
        hash_entry **buckets = host->buckets, **slots = team.lead().follow(image->buckets, count);
        team.each(count, [=](auto &mover, size_t i) {
            __builtin_prefetch(buckets[std::min(i + 2 * lookahead, count - 1)]);
            if (const hash_entry *soon = buckets[std::min(i + lookahead, count - 1)]) {
                __builtin_prefetch(soon->key);
                __builtin_prefetch(soon->next);
            }
            hash_entry *entry = buckets[i], **slot = &slots[i];
            for (; entry != nullptr; entry = entry->next) {
                hash_entry &copy = *mover.follow(*slot, 1);
                move_text(mover, entry->key, copy.key);
                mover.value(entry->hash, copy.hash);
                mover.value(entry->value, copy.value);
                mover.value(entry->expires, copy.expires);
                slot = &copy.next;
            }
            mover.link(*slot, entry);
        });
    }

    CUDAGEN_HOST_DEVICE static void visit(Visitor &visitor, Root *roots)
    {
        for (hash_entry *entry = roots->buckets[visitor.item]; entry != nullptr;
             entry = entry->next) {
            visitor.read_text(entry->key);
            visitor.read(entry->hash);
            visitor.own(entry->value);
            visitor.own(entry->expires);
        }
    }
};
