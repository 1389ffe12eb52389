// Promises 1 to 5: the same structure, flat, and only the described bytes.
#include "harness.hpp"

#include <sys/mman.h>

TEST(sharing_cycles_and_self_pointers_survive)
{
    heap memory;
    node *const root = memory.array<node>(1), *const shared = memory.array<node>(1);
    *root = {1, shared, shared};
    *shared = {2, root, shared};
    SEND(node, d, root);
    assert_on_device(d->left == d->right && d->left->left == d && d->left->right == d->left);
    assert_on_device(d->left != shared && d->left->key == 2);
    assert_size(d, 64, 2, 0);
}

TEST(overlapping_slices_are_stored_once)
{
    heap memory;
    int *const pool = memory.of({0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11});
    const slice *const slices = memory.of<slice>({{8, pool}, {9, pool + 3}, {1, pool + 5}});
    SEND(slice, d, slices, 3);
    assert_on_device(d[1].values == d[0].values + 3 && d[2].values == d[0].values + 5);
    assert_on_device(d[1].values[8] == 11);
    assert_size(d, 3 * sizeof(slice) + 12 * sizeof(int), 2, 16);
}

TEST(a_pointer_to_a_first_field_does_not_hide_the_rest)
{
    heap memory;
    whole *const last = memory.of<whole>({{{7}, nullptr}});
    whole *const first = memory.of<whole>({{{6}, last}});
    const aliases both = {&first->first, first};
    SEND(aliases, d, &both);
    assert_on_device(d->as_head == &d->as_whole->first && d->as_whole->next->first.tag == 7);
}

TEST(an_object_reached_with_two_arguments_gets_both)
{
    heap memory;
    point *const tail =
        memory.of<point>({{memory.of({5., 6., 7., 8., 9., 10., 11., 12.}), nullptr}});
    point *const list = memory.of<point>({{memory.array<double>(8), tail}});
    const two_views views[] = {
        {1, 2, list, list}, {3, 4, list, list}, {5, 6, list, list}, {7, 8, list, list}};
    SEND(two_views, d, views, 4);
    assert_on_device(d[0].narrow == d[3].wide && d[0].narrow->next->position[7] == 12);
}

TEST(arguments_that_grow_along_a_cycle_are_refused)
{
    deepening ring = {nullptr, &ring}, *d;
    assert_fails(deepening_to_device(&d, &ring, 1, 0), CUDAGEN_ERROR_HOST_DATA,
                 "ever new arguments");
}

TEST(rows_cut_from_one_block_are_one_block)
{
    heap memory;
    double *const block = memory.array<double>(15);
    block[14] = 3;
    const matrix cut = {3, 5, memory.of({block, block + 5, block + 10})};
    SEND(matrix, d, &cut);
    assert_on_device(d->m[2] == d->m[0] + 10 && d->m[0][14] == 3);
}

TEST(arrays_keep_their_alignment)
{
    heap memory;
    unsigned char *const pool = memory.array<unsigned char>(64);
    const blob parts[] = {{3, pool + 5}, {7, pool + 41}};
    SEND(blob, d, parts, 2);
    assert_on_device(uintptr_t(d[0].data) % 16 == 5 && uintptr_t(d[1].data) % 16 == 9);
}

TEST(over_aligned_objects_are_aligned)
{
    static struct {
        char small[3];
        roomy first;
        char gap[200];
        roomy second, third;
    } host = {{1, 2, 3}, {4}, {}, {5}, {6}};
    roomy *table[] = {&host.third, &host.first, &host.second};
    const mixed root = {3, host.small, table};
    SEND(mixed, d, &root);
    assert_on_device((uintptr_t(d->big[0]) | uintptr_t(d->big[1]) | uintptr_t(d->big[2])) % 128 ==
                     0);
    assert_on_device(d->big[0]->value == 6 && d->big[1]->value == 4 && d->small[2] == 3);
}

TEST(biased_pointers_keep_their_distance)
{
    heap memory;
    double *const pool = memory.array<double>(64);
    pool[0] = 1, pool[40] = 2;
    const biased hosts[] = {{-3, 2, pool + 3}, {20, 2, pool + 20}};
    SEND(biased, d, hosts, 2);
    assert_on_device(d[0].v[-3] == 1 && d[1].v[20] == 2 && d[0].v != d[1].v);
    KERNEL(d[1].v[21] = 9);
    biased *const host = const_cast<biased *>(hosts);
    assert_ok(biased_from_device(host, d));
    assert_true(pool[41] == 9 && hosts[1].v == pool + 20);
}

TEST(an_end_pointer_is_not_the_start_of_the_next_array)
{
    heap memory;
    long *const pool = memory.array<long>(16);
    const cursor host = {2, pool, pool + 2, pool + 8};
    SEND(cursor, d, &host);
    assert_on_device(d->at == d->begin + 2 && d->at != d->other);
}

TEST(junk_with_no_elements_is_no_host_address_there_and_stays_here)
{
    heap memory;
    int *const pool = memory.array<int>(4);
    slice host[] = {{0, junk<int>()}, {3, pool}, {0, pool + 3}, {0, pool + 4}};
    SEND(slice, d, host, 4);
    assert_on_device(d[0].values != nullptr && d[2].values == d[1].values + 3 &&
                     d[3].values != pool + 4);
    assert_ok(slice_from_device(host, d));
    KERNEL(d[1].n = 2);
    assert_ok(slice_from_device(host, d));
    assert_true(host[0].values == junk<int>() && host[2].values == pool + 3);
    assert_true(host[3].values == pool + 4 && host[1].n == 2);
}

TEST(packed_pointers_work_at_every_position)
{
    heap memory;
    const int count = 20000;
    tight *const list = memory.array<tight>(count);
    for (int i = 0; i < count; i++)
        list[i] = {'x', i > 0 ? &list[i - 1] : nullptr, short(i)};
    SEND(tight, d, list, count);
    assert_true(on_device([=] CUDAGEN_HOST_DEVICE {
        for (int i = 1; i < count; i++)
            if (d[i].next != &d[i - 1] || d[i].value != i || d[i].mark != 'x')
                return false;
        return true;
    }));
    KERNEL(for (int i = 0; i < count; i++) d[i].mark = 'y');
    assert_ok(tight_from_device(list, d));
    KERNEL(for (int i = 0; i < count; i++) d[i].next = &d[count - 1 - i]);
    assert_ok(tight_from_device(list, d));
    for (int i = 0; i < count; i++)
        assert_true(list[i].next == &list[count - 1 - i] && list[i].mark == 'y');
}

TEST(types_larger_than_a_page_work)
{
    heap memory;
    large *const host = memory.array<large>(2), *const third = memory.array<large>(1);
    host[1].next = third, third->n = 2, third->values = memory.of({3, 4});
    third->weights[8999] = 5, third->pad[0] = 6;
    SEND(large, d, host, 2);
    assert_on_device(d[1].next->values[1] == 4 && d[1].next->weights[8999] == 5 &&
                     !d[1].next->pad[0]);
    KERNEL(d[0].next = d[1].next, d[1].next = nullptr, d[0].next->weights[1] = 8);
    assert_ok(large_from_device(host, d));
    assert_true(host[0].next == third && !host[1].next && third->weights[1] == 8 &&
                third->pad[0] == 6);
}

TEST(host_fields_and_gaps_are_zero_on_the_device)
{
    heap memory;
    directed host = {1,      memory.of({1.f}), memory.of({2.f}), memory.of({3.f}), junk<float>(),
                     &memory};
    SEND(directed, d, &host);
    assert_on_device(d->handle == nullptr && d->output[0] == 0 && d->work[0] == 0);
    KERNEL(d->input[0] = 4, d->output[0] = 5, d->both[0] = 6, d->work[0] = 7, d->handle = d);
    assert_ok(directed_from_device(&host, d));
    assert_true(host.input[0] == 1 && host.output[0] == 5 && host.both[0] == 6);
    assert_true(host.work == junk<float>() && host.handle == &memory);
}

TEST(an_attribute_does_not_spread_to_other_fields)
{
    head target = {1}, *table = &target;
    float input = 0;
    table_then_input host = {&table, &input};
    SEND(table_then_input, d, &host);
    KERNEL(d->table[0]->tag = 2);
    assert_ok(table_then_input_from_device(&host, d));
    assert_int_equal(target.tag, 2);
}

TEST(read_only_memory_comes_back_untouched)
{
    static const label literals[] = {{const_cast<char *>("one")}, {const_cast<char *>("two")}};
    SEND(label, d, literals, 2);
    assert_on_device(d[1].s[2] == 'o' && d[1].s[3] == 0);
    assert_ok(label_from_device(const_cast<label *>(literals), d));
}

TEST(neighbours_are_neither_read_nor_written)
{
    const size_t page = 1 << 16;
    auto *const mapping = static_cast<unsigned char *>(
        mmap(nullptr, 3 * page, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0));
    unsigned char *const open = mapping + page;
    assert_int_equal(mprotect(open, page, PROT_READ | PROT_WRITE), 0);
    std::memset(open, 9, page);
    blob host[] = {{3, open}, {3, open + 101}, {3, open + page - 3}};
    SEND(blob, d, host, 3);
    if (has_poisoned_gaps)
        ASAN_UNPOISON_MEMORY_REGION(d[1].data - 1, 5);
    assert_on_device(d[1].data[-1] == 0 && d[1].data[3] == 0);
    KERNEL(for (int i = -1; i < 4; i++) d[1].data[i] = 1);
    assert_ok(blob_from_device(host, d));
    assert_memory_equal(open + 100, "\11\1\1\1\11", 5);
    munmap(mapping, 3 * page);
}

TEST(scratch_that_is_reached_twice_gets_the_larger_size)
{
    alignas(16) workspace shared = {nullptr};
    alignas(16) const two_workspaces host = {&shared, &shared};
    SEND(two_workspaces, d, &host);
    assert_size(d, 16 + sizeof host + 4000 * sizeof(float), 3, 0);
}
