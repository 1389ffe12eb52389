// Pushes, pulls, clones, views and look-ups.
#include "harness.hpp"

TEST(push_and_pull_move_only_their_range)
{
    heap memory;
    const int n = 3000000;
    slice host = {n, memory.array<int>(n)};
    SEND(slice, d, &host);
    for (const int count : {1, 2000000}) {
        std::fill_n(host.values, n, count);
        assert_ok(cudagen_push(d, host.values + 5001, size_t(count) * sizeof(int)));
        assert_on_device(d->values[5000] == 0 && d->values[5000 + count] == count &&
                         !d->values[5001 + count]);
        std::fill_n(host.values, n, -1);
        assert_ok(cudagen_pull(d, host.values + 5000, size_t(count + 1) * sizeof(int)));
        assert_true(host.values[4999] == -1 && host.values[5000] == 0);
        assert_true(host.values[5000 + count] == count && host.values[5001 + count] == -1);
    }
}

TEST(a_pushed_struct_has_device_pointers)
{
    node a = {1, nullptr, nullptr}, b = {2, nullptr, nullptr}, root = {0, &a, &b}, stranger = a;
    SEND(node, d, &root);
    root = {5, &b, &a}, a.key = 9;
    assert_ok(cudagen_push(d, &root, sizeof root));
    assert_on_device(d->key == 5 && d->left->key == 2 && d->right->key == 1);
    root.left = &stranger;
    assert_fails(cudagen_push(d, &root, sizeof root), CUDAGEN_ERROR_HOST_CHANGED, "node.left");
}

TEST(a_pulled_struct_has_host_pointers)
{
    node a = {1, nullptr, nullptr}, b = {2, nullptr, nullptr}, root = {0, &a, &b};
    SEND(node, d, &root);
    KERNEL(d->left->key = 7, d->right = d->left);
    assert_ok(cudagen_pull(d, &root, sizeof root));
    assert_true(root.right == &a && a.key == 1);
    assert_ok(node_from_device(&root, d));
    assert_int_equal(a.key, 7);
}

TEST(a_pulled_count_brings_what_it_newly_reaches)
{
    heap memory;
    int *const values = memory.of({1, 2});
    stack host = {2, 1, memory.of<slice>({{2, values}, {9, junk<int>()}})};
    SEND(stack, d, &host);
    KERNEL(d->items[1] = d->items[0], d->used = 2, d->items[0].values[0] = 8);
    assert_fails(cudagen_pull(d, &host.items[1], sizeof(slice)), CUDAGEN_ERROR_ARGUMENT,
                 "pull the count first");
    assert_ok(cudagen_pull(d, &host.used, sizeof host.used));
    assert_true(host.used == 2 && host.items[1].values == values && values[0] == 1);
}

TEST(the_host_appends_by_pushing)
{
    heap memory;
    int *const values = memory.of({1, 2});
    stack host = {2, 1, memory.of<slice>({{2, values}, {9, junk<int>()}})};
    SEND(stack, d, &host);
    host.items[host.used++] = {1, values + 1};
    assert_ok(cudagen_push(d, &host.items[1], sizeof(slice)));
    assert_ok(cudagen_push(d, &host.used, sizeof host.used));
    assert_on_device(d->used == 2 && d->items[1].values == d->items[0].values + 1);
    assert_ok(stack_from_device(&host, d));
}

TEST(push_and_pull_heed_attributes)
{
    heap memory;
    directed host = {1,      memory.of({1.f}), memory.of({2.f}), memory.of({3.f}), junk<float>(),
                     &memory};
    SEND(directed, d, &host);
    assert_ok(cudagen_push(d, &host, sizeof host));
    assert_on_device(d->handle == nullptr && d->work[0] == 0 && d->output[0] == 0);
    assert_ok(cudagen_push(d, host.output, sizeof(float)));
    assert_on_device(d->output[0] == 2);
    assert_fails(cudagen_pull(d, host.input, sizeof(float)), CUDAGEN_ERROR_ARGUMENT, "@in");
    assert_fails(cudagen_push(d, &host.handle, sizeof host.handle), CUDAGEN_ERROR_ARGUMENT,
                 "@host");
}

TEST(bad_ranges_are_refused)
{
    heap memory;
    slice host = {3, memory.array<int>(4)};
    SEND(slice, d, &host);
    assert_fails(cudagen_push(d, host.values, 13), CUDAGEN_ERROR_ARGUMENT, "runs past the end");
    assert_fails(cudagen_pull(d, host.values, size_t(1) << 50), CUDAGEN_ERROR_ARGUMENT,
                 "runs past the end");
    assert_fails(cudagen_pull(d, &memory, 1), CUDAGEN_ERROR_ARGUMENT, "not in the copy");
    assert_fails(cudagen_pull(d, nullptr, 1), CUDAGEN_ERROR_ARGUMENT, "cannot be in the copy");
    assert_fails(cudagen_push(d, &host, 12), CUDAGEN_ERROR_ARGUMENT, "part of a pointer");
    assert_ok(cudagen_push(d, nullptr, 0));
}

TEST(an_unlinked_node_is_refused_as_such)
{
    chain last = {2, nullptr}, first = {1, &last};
    SEND(chain, d, &first);
    first.next = nullptr;
    assert_ok(cudagen_push(d, &first, sizeof first));
    assert_fails(cudagen_push(d, &last, sizeof last), CUDAGEN_ERROR_ARGUMENT, "has been unlinked");
}

TEST(a_clone_needs_no_original)
{
    const size_t count = 100000;
    device_copy<vertex> copy;
    {
        heap memory;
        copy = device_copy<vertex>(ring_graph(memory, count), count);
    }
    vertex *const d = copy;
    KERNEL(d[1].successors[0] = d + 9, d[9].rank = 4);
    const cudagen::clone_ptr<vertex> clone = copy.clone(with_threads(4));
    assert_int_equal(cudagen_size(clone.get()), copy.size());
    copy.reset();
    assert_true(clone[1].successors[0]->rank == 4);
    for (size_t i = 2; i < count; i++)
        for (size_t j = 0; j < i % 5; j++)
            assert_ptr_equal(clone[i].successors[j], &clone[(i + j + 1) % count]);
    SEND(vertex, again, clone.get(), count);
    assert_on_device(again[1].successors[0] == again + 9);
}

TEST(a_clone_has_no_device_pointers)
{
    heap memory;
    const directed host = {1, memory.of({1.f}), memory.of({2.f}), nullptr, nullptr, &memory};
    SEND(directed, d, &host);
    const cudagen::clone_ptr<directed> clone = d_owner.clone();
    assert_true(clone[0].input[0] == 1 && !clone[0].work && !clone[0].handle && !clone[0].both);
    directed *wild = junk<directed>();
    KERNEL(d->both = d->work);
    assert_fails(directed_clone_from_device(&wild, d), CUDAGEN_ERROR_DEVICE_DATA, "directed.both");
    assert_null(wild);
}

TEST(a_view_has_device_pointers)
{
    heap memory;
    slice host[] = {{1, memory.of({4})}, {2, memory.of({5, 6})}};
    SEND(slice, d, host, 2);
    slice view;
    assert_ok(slice_device_view(&view, d + 1));
    assert_on_device(view.n == 2 && view.values[1] == 6 && view.values == d[1].values);
    assert_fails(slice_device_view(host, d), CUDAGEN_ERROR_ARGUMENT, "separate struct");
    assert_fails(slice_device_view(&view, d + 2), CUDAGEN_ERROR_ARGUMENT, "not a copy");
}

TEST(addresses_are_looked_up_both_ways)
{
    heap memory;
    int *const pool = memory.array<int>(8);
    const slice host = {3, pool};
    SEND(slice, d, &host);
    int *const second = d_owner.device_pointer(pool + 1);
    assert_on_device(second == d->values + 1);
    assert_ptr_equal(d_owner.device_pointer(pool + 3), second + 2);
    assert_ptr_equal(d_owner.host_pointer(second), pool + 1);
    assert_ptr_equal(d_owner.host_pointer(second + 2), pool + 3);
    assert_null(cudagen_device_pointer(d, reinterpret_cast<char *>(pool + 3) + 1));
    assert_null(cudagen_host_pointer(d, reinterpret_cast<char *>(second + 2) + 1));
    assert_null(cudagen_device_pointer(d, nullptr));
    assert_null(cudagen_host_pointer(d, pool));
    assert_null(cudagen_device_pointer(pool, pool));
}
