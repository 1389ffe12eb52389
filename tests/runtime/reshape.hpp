// Promise 6: kernels may reshape, within the copy.
#include "harness.hpp"

TEST(swapped_buffers_come_back_call_after_call)
{
    heap memory;
    float *const a = memory.of({1.f, 2.f}), *const b = memory.of({3.f, 4.f});
    buffers host = {2, a, b};
    SEND(buffers, d, &host);
    for (int step = 1; step <= 4; step++) {
        KERNEL(float *const old = d->front; d->front = d->back; d->back = old;
               d->front[1] = float(step));
        assert_ok(buffers_from_device(&host, d));
        assert_true(host.front == (step % 2 ? b : a) && host.back == (step % 2 ? a : b));
        assert_true(host.front[1] == float(step));
    }
}

TEST(a_reordered_pointer_array_comes_back)
{
    heap memory;
    const size_t count = 50000;
    vertex *const graph = ring_graph(memory, count);
    SEND(vertex, d, graph, count);
    KERNEL(for (size_t i = 4; i < count; i += 5) {
        vertex *const first = d[i].successors[0];
        d[i].successors[0] = d[i].successors[3];
        d[i].successors[3] = first;
    });
    const cudagen_options options = with_threads(4);
    assert_ok(vertex_from_device_with(graph, d, &options));
    for (size_t i = 4; i < count; i += 5)
        assert_true(graph[i].successors[0] == &graph[(i + 4) % count] &&
                    graph[i].successors[3] == &graph[(i + 1) % count]);
}

TEST(a_rotated_tree_comes_back)
{
    heap memory;
    node *const a = memory.of<node>({{1, nullptr, nullptr}}), *const b = memory.of<node>(
                                                                  {{3, nullptr, nullptr}});
    node *const low = memory.of<node>({{2, a, b}}), *const high =
                                                        memory.of<node>({{4, low, nullptr}});
    node top = {0, high, nullptr};
    SEND(node, d, &top);
    KERNEL(node *const old = d->left; d->left = old->left; old->left = d->left->right;
           d->left->right = old);
    assert_ok(node_from_device(&top, d));
    assert_true(top.left == low && low->left == a && low->right == high && high->left == b);
}

TEST(an_unlinked_node_may_be_freed)
{
    chain last = {3, nullptr};
    chain *const middle = new chain{2, &last};
    chain first = {1, middle};
    SEND(chain, d, &first);
    KERNEL(d->next = d->next->next);
    assert_ok(chain_from_device(&first, d));
    assert_ptr_equal(first.next, &last);
    delete middle;
    KERNEL(d->next->value = 9);
    assert_ok(chain_from_device(&first, d));
    assert_int_equal(last.value, 9);
    assert_ok(chain_update_device(d, &first));
}

TEST(a_count_shrinks_and_regrows)
{
    heap memory;
    slice host = {4, memory.of({1, 2, 3, 4})};
    SEND(slice, d, &host);
    KERNEL(d->n = 1);
    assert_ok(slice_from_device(&host, d));
    KERNEL(d->values[3] = 7);
    assert_ok(slice_from_device(&host, d));
    assert_true(host.n == 1 && host.values[3] == 4);
    KERNEL(d->n = 4);
    assert_ok(slice_from_device(&host, d));
    assert_true(host.n == 4 && host.values[3] == 7);
}

TEST(a_kernel_appends_under_used)
{
    heap memory;
    int *const values = memory.of({1, 2, 3});
    stack host = {
        4, 1,
        memory.of<slice>({{3, values}, {9, junk<int>()}, {9, junk<int>()}, {9, junk<int>()}})};
    SEND(stack, d, &host);
    KERNEL(d->items[1] = {2, d->items[0].values + 1}; d->used = 3);
    assert_ok(stack_from_device(&host, d));
    assert_true(host.used == 3 && host.items[1].n == 2 && host.items[1].values == values + 1);
    assert_true(host.items[2].values == nullptr && host.items[3].values == junk<int>());
    KERNEL(d->used = 5);
    assert_fails(stack_from_device(&host, d), CUDAGEN_ERROR_DEVICE_DATA, "stack.items");
    assert_int_equal(host.used, 3);
}

TEST(a_string_gets_shorter_but_not_longer)
{
    heap memory;
    label host = {memory.string("hello")};
    SEND(label, d, &host);
    KERNEL(d->s[0] = 'J', d->s[2] = 0);
    assert_ok(label_from_device(&host, d));
    assert_string_equal(host.s, "Je");
    KERNEL(d->s[2] = 'l', d->s[5] = '!');
    assert_fails(label_from_device(&host, d), CUDAGEN_ERROR_DEVICE_DATA, "label.s");
    assert_string_equal(host.s, "Je");
}

TEST(a_cursor_moves_to_its_end)
{
    heap memory;
    long *const pool = memory.array<long>(16);
    cursor host = {2, pool, pool, pool + 8};
    SEND(cursor, d, &host);
    KERNEL(d->at = d->begin + 2);
    assert_ok(cursor_from_device(&host, d));
    assert_ptr_equal(host.at, pool + 2);
    KERNEL(d->at = d->other);
    assert_ok(cursor_from_device(&host, d));
    assert_ptr_equal(host.at, pool + 8);
}

TEST(a_consumed_slice_ends_where_it_did)
{
    heap memory;
    int *const pool = memory.array<int>(16);
    slice host[] = {{4, pool}, {4, pool + 8}};
    SEND(slice, d, host, 2);
    KERNEL(d->values += 4, d->n = 0);
    assert_ok(slice_from_device(host, d));
    assert_ptr_equal(host[0].values, pool + 4);
}

TEST(a_pointer_with_elements_in_one_view_is_no_end_pointer)
{
    heap memory;
    int *const pool = memory.array<int>(16);
    pane shared = {pool};
    two_windows host = {&shared, &shared, pool + 8};
    SEND(two_windows, d, &host);
    KERNEL(d->open->values = d->other);
    assert_ok(two_windows_from_device(&host, d));
    assert_ptr_equal(shared.values, pool + 8);
    assert_ok(two_windows_from_device(&host, d));
}

TEST(junk_that_gains_a_count_is_refused)
{
    slice host = {0, junk<int>()};
    SEND(slice, d, &host);
    KERNEL(d->n = 3);
    assert_fails(slice_from_device(&host, d), CUDAGEN_ERROR_DEVICE_DATA, "slice.values");
    assert_true(host.n == 0 && host.values == junk<int>());
    KERNEL(d->values = nullptr);
    assert_ok(slice_from_device(&host, d));
    assert_true(host.n == 3 && host.values == nullptr);
}

TEST(junk_that_gains_a_count_in_one_view_is_refused)
{
    pane shared = {junk<int>()};
    two_windows host = {&shared, nullptr, nullptr};
    SEND(two_windows, d, &host);
    KERNEL(d->open = d->closed);
    assert_fails(two_windows_from_device(&host, d), CUDAGEN_ERROR_DEVICE_DATA, "pane.values");
    assert_true(host.open == nullptr && shared.values == junk<int>());
}

TEST(an_overrun_count_is_refused)
{
    heap memory;
    slice host = {3, memory.of({1, 2, 3})};
    SEND(slice, d, &host);
    for (const int count : {4, 5, 1 << 30, -1}) {
        KERNEL(d->n = count);
        assert_fails(slice_from_device(&host, d), CUDAGEN_ERROR_DEVICE_DATA, "slice.values");
        assert_int_equal(host.n, 3);
    }
    KERNEL(d->n = 2);
    assert_ok(slice_from_device(&host, d));
    assert_int_equal(host.n, 2);
}

TEST(a_struct_that_overhangs_a_large_array_is_refused)
{
    heap memory;
    const int n = 1 << 20;
    overhang host = {n, memory.array<int>(n), nullptr};
    SEND(overhang, d, &host);
    KERNEL(d->within = reinterpret_cast<wide *>(&d->values[n - 1]));
    assert_fails(overhang_from_device(&host, d), CUDAGEN_ERROR_DEVICE_DATA, "overhang.within");
    assert_null(host.within);
}

TEST(an_end_pointer_in_another_array_is_refused)
{
    heap memory;
    long *const pool = memory.array<long>(32);
    span host = {pool, pool + 1, pool + 16};
    SEND(span, d, &host);
    KERNEL(d->end = d->other);
    assert_fails(span_from_device(&host, d), CUDAGEN_ERROR_DEVICE_DATA, "span.begin");
    assert_ptr_equal(host.end, pool + 1);
}

TEST(a_relinked_object_keeps_its_junk)
{
    heap memory;
    stack host = {1, 1, memory.of<slice>({{0, junk<int>()}})};
    SEND(stack, d, &host);
    for (const int used : {0, 1}) {
        KERNEL(d->used = used);
        assert_ok(stack_from_device(&host, d));
    }
    assert_ptr_equal(host.items[0].values, junk<int>());
}

TEST(a_relinked_object_keeps_junk_that_an_update_switched_on)
{
    switched last = {0, 0, junk<int>(), nullptr}, first = {0, 0, nullptr, &last};
    SEND(switched, d, &first);
    switched *const last_on_device = d_owner.device_pointer(&last);
    last.on = 1;
    assert_ok(switched_update_device(d, &first));
    KERNEL(d->next = nullptr);
    assert_ok(switched_from_device(&first, d));
    KERNEL(d->next = last_on_device);
    assert_ok(switched_from_device(&first, d));
    assert_ptr_equal(first.next, &last);
    assert_ptr_equal(last.values, junk<int>());
}

TEST(an_empty_tail_cannot_grow_into_the_next_run)
{
    heap memory;
    long *const pool = memory.array<long>(16);
    packet *const first = reinterpret_cast<packet *>(pool);
    first->next = reinterpret_cast<packet *>(pool + 8);
    SEND(packet, d, first);
    KERNEL(d->n = 1);
    assert_fails(packet_from_device(first, d), CUDAGEN_ERROR_DEVICE_DATA, "packet.tail");
    assert_int_equal(first->n, 0);
}

TEST(a_misaligned_pointer_is_refused)
{
    roomy objects[2] = {}, *table[2] = {&objects[0], &objects[1]};
    mixed host = {2, nullptr, table};
    SEND(mixed, d, &host);
    KERNEL(d->big[0] = reinterpret_cast<roomy *>(reinterpret_cast<char *>(d->big[0]) + 16));
    assert_fails(mixed_from_device(&host, d), CUDAGEN_ERROR_DEVICE_DATA, "not aligned to 128");
    assert_ptr_equal(table[0], &objects[0]);
}

TEST(a_wild_pointer_is_refused)
{
    node leaf = {2, nullptr, nullptr}, root = {1, &leaf, nullptr};
    node *const wild = &leaf;
    SEND(node, d, &root);
    KERNEL(d->left->right = wild, d->right = d->left);
    assert_fails(node_from_device(&root, d), CUDAGEN_ERROR_DEVICE_DATA, "node.right");
    assert_true(root.left == &leaf && root.right == nullptr && leaf.right == nullptr);
}

TEST(a_pointer_into_bytes_that_cannot_return_is_refused)
{
    heap memory;
    float *const both = memory.of({3.f});
    directed host = {1, memory.of({1.f}), memory.of({2.f}), both, nullptr, nullptr};
    SEND(directed, d, &host);
    KERNEL(d->both = d->input);
    assert_fails(directed_from_device(&host, d), CUDAGEN_ERROR_DEVICE_DATA, "directed.both");
    KERNEL(d->both = d->work);
    assert_fails(directed_from_device(&host, d), CUDAGEN_ERROR_DEVICE_DATA, "directed.both");
    assert_ptr_equal(host.both, both);
}

TEST(a_pointer_into_scratch_is_refused_as_such)
{
    float both[4] = {};
    directed host = {4, nullptr, nullptr, both, nullptr, nullptr};
    SEND(directed, d, &host);
    KERNEL(d->both = d->work);
    assert_fails(directed_from_device(&host, d), CUDAGEN_ERROR_DEVICE_DATA, "to @scratch memory");
    assert_ptr_equal(host.both, both);
}

TEST(an_in_pointer_returns_and_its_data_does_not)
{
    heap memory;
    float *const input = memory.of({1.f, 1.f});
    directed host = {2, input, memory.of({2.f, 2.f}), memory.of({3.f, 3.f}), nullptr, nullptr};
    SEND(directed, d, &host);
    KERNEL(*++d->input = 9, d->n = 1);
    assert_ok(directed_from_device(&host, d));
    assert_true(host.input == input + 1 && host.n == 1 && input[1] == 1);
    KERNEL(d->input += 1000);
    assert_fails(directed_from_device(&host, d), CUDAGEN_ERROR_DEVICE_DATA, "directed.input");
}

TEST(a_table_that_does_not_return_may_change_freely)
{
    heap memory;
    head target = {1}, **const table = memory.of({&target});
    input_table host = {1, table, nullptr};
    SEND(input_table, d, &host);
    KERNEL(d->table[0] += 1000, d->next = d);
    assert_ok(input_table_from_device(&host, d));
    assert_true(table[0] == &target && host.next == &host);
}

TEST(a_union_turns_into_data_or_into_a_valid_pointer)
{
    heap memory;
    tagged host[2] = {};
    host[0].as.number = 1.5, host[1].tag = 1, host[1].as.text = memory.string("a");
    SEND(tagged, d, host, 2);
    KERNEL(d[0].tag = 1);
    assert_fails(tagged_from_device(host, d), CUDAGEN_ERROR_DEVICE_DATA, "text");
    assert_true(host[0].tag == 0 && host[0].as.number == 1.5);
    KERNEL(d[0] = d[1]);
    assert_ok(tagged_from_device(host, d));
    assert_true(host[0].tag == 1 && host[0].as.text == host[1].as.text);
    KERNEL(d[0].tag = d[1].tag = 0, d[0].as.number = d[1].as.number = 2.5);
    assert_ok(tagged_from_device(host, d));
    assert_true(host[1].tag == 0 && host[1].as.number == 2.5);
}

TEST(a_guarded_pointer_is_switched_on_and_off)
{
    int target = 5;
    optional host[] = {{1, &target}, {0, junk<int>()}, {0, junk<int>()}};
    SEND(optional, d, host, 3);
    KERNEL(d[1] = d[0], d[0] = {0, nullptr});
    assert_ok(optional_from_device(host, d));
    assert_true(host[0].p == nullptr && host[1].p == &target && host[2].p == junk<int>());
    KERNEL(d[2].present = 1);
    assert_fails(optional_from_device(host, d), CUDAGEN_ERROR_DEVICE_DATA, "optional.p");
    assert_true(!host[2].present && host[2].p == junk<int>());
}
