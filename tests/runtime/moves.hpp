// Promise 6: what a kernel moves or unlinks comes back whole, or nothing does.
#include "harness.hpp"

template <class T> CUDAGEN_HOST_DEVICE void reverse(T *records, size_t count)
{
    for (size_t i = 0; i < count / 2; i++) {
        const T first = records[i];
        records[i] = records[count - 1 - i];
        records[count - 1 - i] = first;
    }
}

TEST(empty_end_and_in_pointers_follow_their_records)
{
    heap memory;
    int *const pool = memory.array<int>(4000), *const sentinel = reinterpret_cast<int *>(-1);
    const entry sent[] = {{0, 0, memory.array<int>(4), nullptr, "empty"},
                          {1, 4, pool, pool + 4, "full"},
                          {2, 4, pool + 1000, pool + 1000, nullptr},
                          {3, 0, pool + 1004, pool + 3000, "past the end"},
                          {4, 0, sentinel, junk<int>(), "junk"},
                          {5, 0, nullptr, pool + 4, "none"}};
    entry host[6];
    std::copy_n(sent, 6, host);
    SEND(entry, d, host, 6);
    const int *const spare = host[0].items;
    assert_on_device(d[0].items != nullptr && d[0].items != spare && d[4].items == sentinel);
    KERNEL(reverse(d, 6));
    assert_ok(entry_from_device(host, d));
    for (const entry &each : host) {
        const entry &was = sent[each.key];
        assert_true(&each - host == 5 - each.key && each.n == was.n && each.items == was.items);
        assert_true(each.end == was.end && each.name == was.name);
    }
}

TEST(a_cleared_slice_and_a_consumed_one_are_told_apart_after_a_swap)
{
    heap memory;
    int *const pool = memory.array<int>(1000);
    slice host[] = {{4, pool}, {4, pool + 500}};
    SEND(slice, d, host, 2);
    KERNEL(d[0].values += 4, d[0].n = d[1].n = 0, reverse(d, 2));
    assert_ok(slice_from_device(host, d));
    assert_true(host[0].values == pool + 500 && host[1].values == pool + 4);
}

// The engine works in pages of 16 KiB, so this array's guard is all that the next page holds.
TEST(an_end_pointer_at_the_start_of_a_page_keeps_its_distance)
{
    const size_t page_bytes = 16384;
    std::vector<long> pool(3 * page_bytes / sizeof(long));
    const size_t lead = -reinterpret_cast<uintptr_t>(pool.data()) % page_bytes;
    long *const end = pool.data() + (lead + page_bytes) / sizeof(long);
    span host = {end - 4, end, end + 100};
    SEND(span, d, &host);
    assert_on_device(d->end == d->begin + 4 && d->end != d->other);
    KERNEL(d->begin = d->end);
    assert_ok(span_from_device(&host, d));
    assert_true(host.begin == end && host.end == end);
}

TEST(a_pointer_whose_condition_fails_follows_its_record)
{
    int a = 1, b = 2;
    optional host[] = {{1, &a}, {0, &b}};
    SEND(optional, d, host, 2);
    KERNEL(reverse(d, 2));
    assert_ok(optional_from_device(host, d));
    assert_true(!host[0].present && host[0].p == &b && host[1].present && host[1].p == &a);
}

TEST(junk_that_looks_like_a_stand_in_stays_or_is_refused)
{
    int value = 0, *const look_alike = reinterpret_cast<int *>(uintptr_t{0x7ff5000010000300});
    optional host[] = {{0, look_alike}, {0, nullptr}, {1, &value}};
    SEND(optional, d, host, 3);
    KERNEL(d[1] = d[2]);
    assert_ok(optional_from_device(host, d));
    assert_true(host[0].p == look_alike && host[1].p == &value);
    KERNEL(reverse(d, 2));
    assert_fails(optional_from_device(host, d), CUDAGEN_ERROR_DEVICE_DATA, "optional.p");
    assert_true(host[0].p == look_alike && host[1].p == &value);
}

TEST(records_whose_counts_do_not_return_cannot_be_sorted)
{
    int pool[8] = {};
    given host[] = {{2, pool}, {1, pool + 2}, {5, pool + 3}};
    SEND(given, d, host, 3);
    KERNEL(d[0].n = 0);
    assert_ok(given_from_device(host, d));
    KERNEL(d[0].n = 2, reverse(d, 2));
    assert_fails(given_from_device(host, d), CUDAGEN_ERROR_DEVICE_DATA, "does not return");
    assert_true(host[0].n == 2 && host[0].items == pool);
}

TEST(a_string_that_runs_over_a_pointer_is_refused)
{
    char text[] = "a";
    label host = {text};
    SEND(label, d, &host);
    KERNEL(d->s = reinterpret_cast<char *>(d));
    assert_fails(label_from_device(&host, d), CUDAGEN_ERROR_DEVICE_DATA, "runs over a pointer");
}

TEST(tagged_values_are_sorted)
{
    std::vector<tagged> host(1000);
    char text[] = "a";
    for (size_t i = 0; i < host.size(); i++)
        host[i].as.number = double(i);
    host[300].tag = 1, host[300].as.text = text;
    SEND(tagged, d, host.data(), 1000);
    KERNEL(reverse(d, 1000));
    assert_ok(tagged_from_device(host.data(), d));
    assert_true(host[699].tag == 1 && host[699].as.text == text && host[300].as.number == 699);
}

TEST(a_detached_subtree_comes_back_whole)
{
    char text[] = "a";
    item first = {}, middle = {}, last = {}, child = {}, grandchild = {};
    first.next = last.previous = &middle, middle.previous = &first, middle.next = &last;
    middle.child = &child, child.child = &grandchild;
    first.value.tag = 1, first.value.as.text = text;
    SEND(item, d, &first);
    KERNEL(item *const m = d->next; d->next = m->next; d->next->previous = d;
           m->next = m->previous = nullptr; m->key = 7; m->child->child->key = 8;
           m->child->value = d->value; m->child->notes[m->child->used++] = 9);
    assert_ok(item_from_device(&first, d));
    assert_true(first.next == &last && last.previous == &first);
    assert_true(!middle.next && !middle.previous && middle.key == 7 && middle.child == &child);
    assert_true(child.value.tag == 1 && child.value.as.text == text && grandchild.key == 8);
    assert_true(child.used == 1 && child.notes[0] == 9);
}

TEST(a_node_is_detached_though_a_pointer_still_leads_to_its_field)
{
    item rest = {}, gone = {};
    gone.next = &rest;
    keyed host = {reinterpret_cast<long *>(&gone), &gone};
    SEND(keyed, d, &host);
    KERNEL(item *const old = d->first; d->first = old->next; old->next = nullptr;
           old->notes[old->used++] = 3);
    assert_ok(keyed_from_device(&host, d));
    assert_true(host.first == &rest && gone.next == nullptr && gone.notes[0] == 3);
}

TEST(what_a_lowered_count_drops_comes_back)
{
    vertex a = {1, 0, 0, nullptr}, b = {2, 0, 0, nullptr}, *table[] = {&a, &b};
    network host = {2, table};
    SEND(network, d, &host);
    KERNEL(reverse(d->vertices, 2), d->vertices[--d->n]->rank = 5);
    assert_ok(network_from_device(&host, d));
    assert_true(host.n == 1 && table[0] == &b && table[1] == &a && a.rank == 5);
}

TEST(a_deep_node_with_its_own_arguments_is_detached_whole)
{
    deepening nodes[10] = {};
    for (size_t i = 0; i < 9; i++)
        nodes[i].next = &nodes[i + 1];
    SEND(deepening, d, nodes, 1, 0);
    KERNEL(d[7].next = nullptr, d[8].next = nullptr, d[9].next = d + 8);
    assert_ok(deepening_from_device(nodes, d));
    assert_true(!nodes[7].next && !nodes[8].next && nodes[9].next == &nodes[8]);
}

TEST(a_pulled_link_brings_what_it_unlinks)
{
    chain last = {3, nullptr}, middle = {2, &last}, first = {1, &middle};
    SEND(chain, d, &first);
    KERNEL(chain *const m = d->next; d->next = m->next; *m = {7, nullptr}; d->next->value = 8);
    assert_ok(cudagen_pull(d, &first.next, sizeof first.next));
    assert_true(first.next == &last && middle.value == 7 && !middle.next && last.value == 3);
}

TEST(a_wild_pointer_in_an_unlinked_node_is_refused)
{
    chain second = {2, nullptr}, first = {1, &second};
    chain *const wild = &first;
    SEND(chain, d, &first);
    KERNEL(d->next->next = wild, d->next = nullptr);
    assert_fails(chain_from_device(&first, d), CUDAGEN_ERROR_DEVICE_DATA, "chain.next");
    assert_true(first.next == &second && second.next == nullptr);
}

TEST(scratch_pointers_that_moved_are_reset_by_an_update_and_null_in_a_clone)
{
    directed host[] = {{100, nullptr, nullptr, nullptr, nullptr, nullptr}, {}};
    SEND(directed, d, host, 2);
    KERNEL(d->work[99] = 5, reverse(d, 2));
    assert_null(d_owner.clone()[1].work);
    assert_ok(directed_update_device(d, host));
    assert_on_device(d->n == 100 && d->work[99] == 5);
}

// The sizes lie on both sides of what the staging buffers hold at once.
TEST(scale_a_failed_return_writes_nothing)
{
    for (const size_t count : {size_t(100000), size_t(4500000)}) {
        std::vector<chain> host(count, chain{1, nullptr});
        chain *const wild = host.data();
        SEND(chain, d, host.data(), count);
        KERNEL(for (size_t i = 0; i < count; i += 500) d[i].value = 2; d[count - 1].next = wild);
        assert_fails(chain_from_device(host.data(), d), CUDAGEN_ERROR_DEVICE_DATA, "chain.next");
        assert_true(std::all_of(host.begin(), host.end(),
                                [](const chain &each) { return each.value == 1 && !each.next; }));
        KERNEL(d[count - 1].next = nullptr);
        assert_ok(chain_from_device(host.data(), d));
        assert_true(host[0].value == 2 && host[count - 500].value == 2 && host[1].value == 1);
    }
}

TEST(a_unions_host_member_never_gets_a_stale_value)
{
    int old_file, new_file;
    handled host[2] = {};
    host[0].as.handle = &old_file;
    SEND(handled, d, host, 2);
    host[0].as.handle = &new_file;
    for (const double number : {1.5, 2.5}) {
        KERNEL(d[1].as.number = number);
        assert_ok(handled_from_device(host, d));
        assert_true(host[0].as.handle == &new_file && host[1].as.number == number);
    }
    KERNEL(d[0].as.number = 3.5, d[1].tag = 1);
    assert_fails(handled_from_device(host, d), CUDAGEN_ERROR_HOST_CHANGED, "both the host and");
    assert_true(host[0].as.handle == &new_file && host[1].tag == 0);
    assert_ok(handled_update_device(d, host));
    KERNEL(d[0].as.number = 4.5);
    assert_ok(handled_from_device(host, d));
    assert_true(host[0].as.number == 4.5);
}

TEST(a_tagged_pointer_is_refused_on_either_side)
{
    std::vector<node> nodes(300, node{});
    const auto tagged_as = [](node *p, size_t tag) {
        return reinterpret_cast<node *>(reinterpret_cast<uintptr_t>(p) | tag);
    };
    for (size_t i = 0; i + 2 < nodes.size(); i++)
        nodes[i].left = &nodes[i + 1];
    SEND(node, d, nodes.data());
    for (const size_t tag : {1u, 4u}) {
        nodes[200].right = tagged_as(&nodes[3], tag);
        node *refused;
        assert_fails(node_to_device(&refused, nodes.data(), 1), CUDAGEN_ERROR_HOST_DATA,
                     "node.right: the pointer");
    }
    nodes[200].right = nullptr;
    KERNEL(d->right = reinterpret_cast<node *>(reinterpret_cast<char *>(d->left) + 4));
    assert_fails(node_from_device(nodes.data(), d), CUDAGEN_ERROR_DEVICE_DATA, "not aligned to 8");
}

// A walk would meet the stranger, and refuse the push.
TEST(a_push_over_inline_capacity_walks_only_if_more_is_used)
{
    bucket stranger = {}, host[3] = {};
    SEND(bucket, d, host, 3);
    host[2].next = &stranger, host[1].weight = 2;
    assert_ok(cudagen_push(d, host, 2 * sizeof *host));
    assert_ok(cudagen_push(d, &host[1].used, sizeof(int) + sizeof host[1].slots));
    assert_on_device(d[1].weight == 2);
    host[2].next = nullptr, host[1].slots[host[1].used++] = 5;
    KERNEL(d[1].used = 1);
    assert_ok(cudagen_push(d, &host[1], sizeof *host));
    assert_on_device(d[1].slots[0] == 5);
}

#if defined(__SANITIZE_ADDRESS__) && !defined(__CUDACC__)
TEST(the_host_device_poisons_the_gaps_between_blocks)
{
    const setting kernel("CUDAGEN_KERNEL", "auto");
    heap memory;
    const directed host = {
        99, memory.array<float>(200), nullptr, memory.array<float>(99), nullptr, nullptr};
    SEND(directed, d, &host);
    for (float *const block : {d->input, d->both, d->work}) {
        assert_null(__asan_region_is_poisoned(block, 99 * sizeof(float)));
        assert_true(__asan_address_is_poisoned(block + 99));
    }
    assert_true(__asan_address_is_poisoned(d->input + 160));
    assert_ok(directed_update_device(d, &host));
    assert_true(__asan_address_is_poisoned(d->input + 99));
}

TEST(a_freed_node_that_a_kernel_relinks_is_refused)
{
    chain *const second = new chain{2, nullptr};
    chain first = {1, second};
    SEND(chain, d, &first);
    chain *const on_device = d->next;
    d->next = nullptr;
    assert_ok(chain_from_device(&first, d));
    delete second;
    d->next = on_device;
    assert_fails(chain_from_device(&first, d), CUDAGEN_ERROR_DEVICE_DATA, "chain.next leads");
    assert_null(first.next);
}
#endif
