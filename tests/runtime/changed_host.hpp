// Promise 7, and T_update_device.
#include "harness.hpp"

TEST(a_reallocated_host_is_refused_and_nothing_is_written)
{
    heap memory;
    slice host[] = {{2, memory.of({1, 2})}, {2, memory.of({3, 4})}};
    SEND(slice, d, host, 2);
    KERNEL(d[0].values[0] = 9);
    int *const original = host[1].values;
    host[1].values = memory.of({3, 4});
    assert_fails(slice_from_device(host, d), CUDAGEN_ERROR_HOST_CHANGED, "slice.values");
    assert_fails(slice_update_device(d, host), CUDAGEN_ERROR_HOST_CHANGED, "slice.values");
    assert_int_equal(host[0].values[0], 1);
    host[1].values = original;
    assert_ok(slice_from_device(host, d));
    assert_int_equal(host[0].values[0], 9);
}

TEST(a_host_that_grew_by_one_byte_is_refused)
{
    heap memory;
    blob host = {3, memory.array<unsigned char>(4)};
    SEND(blob, d, &host);
    host.n = 4;
    assert_fails(blob_from_device(&host, d), CUDAGEN_ERROR_HOST_CHANGED, "blob.data");
    assert_fails(blob_update_device(d, &host), CUDAGEN_ERROR_HOST_CHANGED, "blob.data");
}

TEST(a_removed_node_is_noticed_until_the_copy_is_updated)
{
    chain last = {3, nullptr};
    chain first = {1, new chain{2, &last}};
    SEND(chain, d, &first);
    delete first.next;
    first.next = &last;
    assert_fails(chain_from_device(&first, d), CUDAGEN_ERROR_HOST_CHANGED, "chain.next");
    assert_ok(chain_update_device(d, &first));
    assert_on_device(d->next->value == 3);
    assert_ok(chain_from_device(&first, d));
}

TEST(a_relinked_host_loses_to_the_device)
{
    node a = {1, nullptr, nullptr}, b = {2, nullptr, nullptr}, root = {0, &a, &b};
    SEND(node, d, &root);
    root = {7, &b, &a};
    assert_ok(node_from_device(&root, d));
    assert_true(root.key == 0 && root.left == &a && root.right == &b);
}

TEST(other_roots_are_refused)
{
    chain first = {1, nullptr}, second = first;
    SEND(chain, d, &first);
    assert_fails(chain_from_device(&second, d), CUDAGEN_ERROR_HOST_CHANGED,
                 "made from the roots at");
    assert_fails(chain_update_device(d, &second), CUDAGEN_ERROR_HOST_CHANGED,
                 "made from the roots at");
}

TEST(an_update_sends_values_and_links)
{
    heap memory;
    const size_t count = 300000;
    vertex *const graph = ring_graph(memory, count);
    SEND(vertex, d, graph, count);
    graph[count - 1].rank = 2, graph[1].successors[0] = &graph[77], graph[4].n_successors = 1;
    const cudagen_options options = with_threads(3);
    assert_ok(vertex_update_device_with(d, graph, &options));
    assert_on_device(d[count - 1].rank == 2 && d[1].successors[0] == d + 77 &&
                     d[4].n_successors == 1);
    assert_on_device(d[9].successors[3] == d + 13);
}

TEST(an_update_leaves_out_scratch_and_host_bytes_alone)
{
    heap memory;
    for (const int n : {1, 100000}) {
        const size_t size = size_t(n);
        directed host = {n,
                         memory.array<float>(size),
                         memory.array<float>(size),
                         memory.array<float>(size),
                         nullptr,
                         nullptr};
        SEND(directed, d, &host);
        KERNEL(d->output[0] = d->output[n - 1] = 5, d->work[n - 1] = 6, d->handle = d);
        host.input[n - 1] = 1, host.output[0] = 2, host.both[0] = 3;
        assert_ok(directed_update_device(d, &host));
        assert_on_device(d->input[n - 1] == 1 && d->both[0] == 3 && d->handle == d);
        assert_on_device(d->output[0] == 5 && d->output[n - 1] == 5 && d->work[n - 1] == 6);
    }
}

TEST(an_update_cannot_grow_scratch_memory)
{
    directed host = {2, nullptr, nullptr, nullptr, nullptr, nullptr};
    SEND(directed, d, &host);
    host.n = 3;
    assert_fails(directed_update_device(d, &host), CUDAGEN_ERROR_HOST_CHANGED, "directed.work");
}

TEST(a_promised_shape_is_not_walked_but_a_stray_pointer_is_never_sent)
{
    heap memory;
    slice host = {2, memory.of({1, 2})};
    SEND(slice, d, &host);
    const cudagen_options options = same_shape();
    host.values[1] = 5;
    assert_ok(slice_update_device_with(d, &host, &options));
    KERNEL(d->values[0] = d->values[1], d->n = 1);
    assert_ok(slice_from_device_with(&host, d, &options));
    assert_true(host.n == 1 && host.values[0] == 5);
    host.values = junk<int>();
    assert_fails(slice_update_device_with(d, &host, &options), CUDAGEN_ERROR_HOST_CHANGED,
                 "pointer");
    const int *const stray = host.values;
    assert_on_device(d->values != stray);
}
