// Promise 9. Each of these would overflow the stack, or not end, if cost did not follow the bytes.
#include "harness.hpp"

#include <sys/mman.h>

TEST(scale_a_long_list)
{
    heap memory;
    const long count = 2000000;
    chain *const list = memory.array<chain>(count);
    for (long i = 0; i < count; i++)
        list[i] = {i, i + 1 < count ? &list[i + 1] : nullptr};
    SEND(chain, d, list);
    assert_size(d, count * sizeof(chain), 1, 0);
    assert_on_device(d[count - 2].next->value == count - 1);
}

TEST(scale_one_table_shared_by_many)
{
    heap memory;
    const int count = 300000;
    chain *const table = memory.array<chain>(count);
    sharer *const sharers = memory.array<sharer>(count);
    for (int i = 0; i < count; i++)
        sharers[i] = {count - i / 2, table + i / 2};
    SEND(sharer, d, with_threads(4), sharers, count);
    assert_size(d, count * (sizeof(chain) + sizeof(sharer)), 2, 16);
    assert_on_device(d[count - 1].table == d[0].table + (count - 1) / 2);
}

TEST(scale_a_short_table_of_strings_shared_by_many)
{
    heap memory;
    const size_t count = 1000000, length = 1007;
    char **const names = memory.array<char *>(64);
    for (int i = 0; i < 64; i++)
        std::memset(names[i] = memory.array<char>(length + 1), 'a', length);
    const std::vector<namer> namers(count, namer{64, names});
    SEND(namer, d, namers.data(), count);
    assert_size(d, count * sizeof(namer) + 64 * (sizeof(char *) + length + 1), 66, 16);
}

TEST(scale_many_arrays_each_shared_by_many)
{
    heap memory;
    const int count = 1000000, length = 4000;
    sharer *const sharers = memory.array<sharer>(count);
    for (int i = 0; i < count; i++)
        sharers[i] = i < 100 ? sharer{length, memory.array<chain>(length)} : sharers[i % 100];
    SEND(sharer, d, sharers, count);
    assert_size(d, count * sizeof(sharer) + 100 * length * sizeof(chain), 101, 16);
    assert_on_device(d[count - 1].table == d[99].table);
}

TEST(scale_suffixes_of_one_string)
{
    heap memory;
    const size_t count = 100000, length = 8 << 20;
    char *const letters = memory.array<char>(length);
    std::memset(letters, 'a', length - 1);
    label *const suffixes = memory.array<label>(count);
    for (size_t i = 0; i < count; i++)
        suffixes[i].s = letters + i * 7919 % count;
    SEND(label, d, suffixes, count);
    assert_size(d, length + count * sizeof(label), 2, 0);
}

TEST(scale_a_thin_heap)
{
    const size_t count = 2000, distance = 16 << 20;
    char *const space =
        static_cast<char *>(mmap(nullptr, count * distance, PROT_READ | PROT_WRITE,
                                 MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0));
    assert_true(space != MAP_FAILED);
    madvise(space, count * distance, MADV_NOHUGEPAGE);
    chain *list = nullptr;
    for (size_t i = 0; i < count; i++)
        list = new (space + i * distance) chain{long(i), list};
    SEND(chain, d, list);
    assert_size(d, count * sizeof(chain), count, 0);
    KERNEL(for (chain *each = d; each != nullptr; each = each->next) each->value++);
    assert_ok(chain_from_device(list, d));
    assert_int_equal(reinterpret_cast<chain *>(space)->value, 1);
    munmap(space, count * distance);
}

TEST(scale_more_than_the_slots_hold)
{
    heap memory;
    const int rows = 2500, columns = 4001;
    matrix host = {rows, columns, memory.array<double *>(rows)};
    for (int y = 0; y < rows; y++)
        std::fill_n(host.m[y] = memory.array<double>(columns), columns, y + 1);
    SEND(matrix, d, with_threads(3), &host);
    KERNEL(for (int y = 0; y < rows; y++) d->m[y][y] += d->m[y][columns - 1]);
    for (int y = 0; y < rows; y++)
        std::fill_n(host.m[y], columns, 0);
    d_owner.from_device(&host, with_threads(3));
    for (int y = 0; y < rows; y++) {
        assert_true(host.m[y][y] == 2 * (y + 1));
        assert_int_equal(std::count(host.m[y], host.m[y] + columns, y + 1), columns - 1);
    }
}
