// Kernels that allocate, and the callback for what they unlink.
#include "harness.hpp"

#include <map>

static cudagen_options with_reserve(size_t bytes)
{
    cudagen_options options = with_threads(3);
    options.reserve = bytes;
    return options;
}

// A copy with a reserve, whose heap is `pool`.
#define SEND_WITH(options, T, device, ...)                                                         \
    SEND(T, device, options, __VA_ARGS__);                                                         \
    const cudagen_heap pool = cudagen_heap_of(device)

template <class T> CUDAGEN_HOST_DEVICE T *allocate(cudagen_heap pool, size_t count = 1)
{
    return static_cast<T *>(cudagen_malloc(pool, count * sizeof(T)));
}

template <class Node> void free_after(Node &first)
{
    for (Node *each = first.next, *next; each != nullptr; each = next) {
        next = each->next;
        std::free(each);
    }
}

// Hands out blocks that touch, from one array, and counts them.
struct host_arena {
    alignas(16) unsigned char bytes[4096];
    size_t top = 0, live = 0, allowed = SIZE_MAX;

    cudagen_allocator allocator()
    {
        return {[](void *context, size_t size, size_t alignment, cudagen_stream) -> void * {
                    host_arena &self = *static_cast<host_arena *>(context);
                    if (self.live == self.allowed)
                        return nullptr;
                    void *const block = std::memset(self.bytes + self.top, 0xee, size);
                    self.top += (size + alignment - 1) / alignment * alignment;
                    self.live++;
                    return block;
                },
                [](void *context, void *, size_t, size_t, cudagen_stream) {
                    static_cast<host_arena *>(context)->live--;
                },
                this};
    }

    cudagen_options options()
    {
        cudagen_options made = with_reserve(4096);
        made.host_allocator = allocator();
        return made;
    }
};

// What `on_unlinked` was told: each block's "field bytes".
struct unlinked_blocks : std::multimap<const void *, std::string> {
    cudagen_options options(size_t reserve)
    {
        cudagen_options made = with_reserve(reserve);
        made.on_unlinked_context = this;
        made.on_unlinked = [](void *context, void *block, size_t bytes, const char *field) {
            static_cast<unlinked_blocks *>(context)->emplace(block, std::string(field) + " " +
                                                                        std::to_string(bytes));
        };
        return made;
    }

    std::string take(const void *block)
    {
        const auto found = find(block);
        return found == end() ? "not told" : std::move(extract(found).mapped());
    }
};

TEST(growth_blocks_are_zeroed_aligned_and_counted)
{
    chain host = {1, nullptr};
    SEND_WITH(with_reserve(128), chain, d, &host);
    assert_on_device(cudagen_malloc(pool, 128) == nullptr && cudagen_malloc(pool, 0) != nullptr);
    assert_on_device([=] {
        const unsigned char *const block = allocate<unsigned char>(pool, 100);
        bool is_right = reinterpret_cast<uintptr_t>(block) % 16 == 0;
        for (int i = 0; i < 100; i++)
            is_right &= block[i] == 0;
        return is_right;
    }());
    assert_on_device(cudagen_malloc(pool, 1) == nullptr);
    cudagen_usage usage;
    assert_ok(cudagen_heap_usage(d, &usage));
    assert_true(usage.reserve == 128 && usage.used == 128 && usage.wanted == 128 + 144 + 16);
    assert_on_device(cudagen_malloc(pool, SIZE_MAX) == nullptr);
    assert_ok(chain_from_device(&host, d));
}

TEST(growth_needs_a_reserve)
{
    chain host = {1, nullptr}, *huge;
    SEND_WITH(with_reserve(0), chain, d, &host);
    assert_on_device(cudagen_malloc(pool, 1) == nullptr);
    assert_int_equal(d_owner.heap_usage().reserve, 0);
    assert_null(cudagen_malloc(cudagen_heap_of(&host), 1));
    const cudagen_options options = with_reserve(SIZE_MAX);
    assert_fails(chain_to_device_with(&huge, &host, 1, &options), CUDAGEN_ERROR_NO_MEMORY,
                 "reserve");
    assert_fails(cudagen_heap_usage(d, nullptr), CUDAGEN_ERROR_ARGUMENT, "NULL");
}

TEST(growth_keeps_sharing_cycles_and_interior_pointers)
{
    node old = {1, nullptr, nullptr}, root = {0, &old, nullptr};
    SEND_WITH(with_reserve(1000), node, d, &root);
    KERNEL(allocate<node>(pool); node *const pair = allocate<node>(pool, 2);
           pair[0] = {2, d->left, d}; pair[1] = {3, pair, pair + 1}; d->right = pair + 1;
           d->left->left = pair);
    assert_ok(node_from_device(&root, d));
    node *const pair = old.left;
    assert_true(root.right == pair + 1 && pair[0].key == 2 && pair[1].key == 3);
    assert_true(pair[0].left == &old && pair[0].right == &root);
    assert_true(pair[1].left == pair && pair[1].right == pair + 1);
    std::free(pair);
}

TEST(growth_makes_blocks_part_of_the_copy_for_every_call)
{
    slice host = {0, nullptr};
    SEND_WITH(with_reserve(100000), slice, d, &host);
    KERNEL(d->n = 9000; d->values = allocate<int>(pool, 9001); d->values[8999] = 7;
           *allocate<int>(pool) = 99);
    assert_ok(slice_from_device(&host, d));
    int *const values = host.values, *const far = d_owner.device_pointer(values);
    assert_true(host.n == 9000 && values[8999] == 7 && values[0] == 0 && values[9000] == 0);
    assert_on_device(d->values == far);
    assert_true(d_owner.host_pointer(far + 9001) == values + 9001);
    assert_true(d_owner.device_pointer(values + 9001) == far + 9001);
    assert_null(d_owner.host_pointer(far + 9004));

    KERNEL(d->values[5000] = 1; d->values[5001] = 2);
    assert_ok(cudagen_pull(d, values + 5000, sizeof(int)));
    assert_true(values[5000] == 1 && values[5001] == 0);
    assert_ok(slice_from_device(&host, d));
    assert_true(host.values == values && values[5001] == 2);

    values[3] = 3, values[4] = 4;
    assert_ok(cudagen_push(d, values + 3, sizeof(int)));
    assert_on_device(d->values[3] == 3 && d->values[4] == 0);
    assert_fails(cudagen_push(d, values + 8999, 16), CUDAGEN_ERROR_ARGUMENT, "runs past the end");
    values[host.n++] = 5;
    assert_ok(slice_update_device(d, &host));
    assert_on_device(d->values == far && d->values[4] == 4 && d->values[9000] == 5 &&
                     far[9004] == 99);
    host.n++;
    assert_fails(slice_update_device(d, &host), CUDAGEN_ERROR_HOST_CHANGED, "slice.values");
    host.n -= 2;
    assert_fails(slice_from_device(&host, d), CUDAGEN_ERROR_HOST_CHANGED, "slice.values");
    std::free(values);
}

TEST(growth_goes_on_over_many_rounds)
{
    chain host = {-1, nullptr};
    SEND_WITH(with_reserve(1 << 20), chain, d, &host);
    const long each_round = 3001;
    for (long round = 0; round < 4; round++) {
        KERNEL(for (long i = 0; i < each_round; i++) {
            chain *const added = allocate<chain>(pool);
            *added = {round * each_round + i, d->next};
            d->next = added;
        });
        const cudagen::clone_ptr<chain> clone = d_owner.clone();
        chain *const earlier = host.next;
        assert_ok(chain_from_device(&host, d));
        long expected = (round + 1) * each_round;
        for (const chain *each = host.next, *twin = clone->next; each != nullptr;
             each = each->next, twin = twin->next) {
            assert_true(each->value == --expected && twin->value == expected && twin != each);
            assert_true(expected != round * each_round || each->next == earlier);
        }
        assert_int_equal(expected, 0);
        assert_ok(chain_update_device(d, &host));
    }
    free_after(host);
}

TEST(growth_from_many_threads_uses_all_of_the_reserve_and_no_more)
{
    constexpr size_t count = 4096;
    std::vector<chain> host(count);
    SEND_WITH(with_reserve(count / 2 * 32), chain, d, host.data(), count);
    in_parallel(count, [=] CUDAGEN_HOST_DEVICE(size_t i) {
        if ((d[i].next = allocate<chain>(pool)) != nullptr)
            d[i].next->value = long(i);
    });
    const cudagen_usage usage = d_owner.heap_usage();
    assert_true(usage.used == count / 2 * 32 && usage.wanted == count * 32);
    assert_ok(chain_from_device(host.data(), d));
    size_t n_made = 0;
    for (size_t i = 0; i < count; i++) {
        n_made += host[i].next != nullptr && host[i].next->value == long(i);
        free_after(host[i]);
    }
    assert_int_equal(n_made, count / 2);
}

TEST(growth_by_make_is_undone_by_delete)
{
    node root = {};
    slice numbers = {};
    SEND_WITH(with_reserve(1000), node, d, &root);
    SEND(slice, array, with_reserve(1000), &numbers);
    const cudagen_heap other = array_owner.heap();
    KERNEL(d->left = cudagen::make<node>(pool, 5L, nullptr, d);
           d->right = cudagen::make<node>(pool, *d->left); array->n = 3;
           array->values = cudagen::make_array<int>(other, 3); array->values[2] = 8);
    assert_on_device(cudagen::make_array<int>(other, SIZE_MAX / 4 + 2) == nullptr);
    d_owner.from_device(&root);
    array_owner.from_device(&numbers);
    assert_true(root.left->key == 5 && root.right->right == &root && numbers.values[2] == 8);
    delete root.left;
    delete root.right;
    delete[] numbers.values;
}

TEST(growth_returns_in_data_once_and_zeroes_what_does_not_travel)
{
    directed host = {};
    host_arena arena;
    SEND_WITH(arena.options(), directed, d, &host);
    KERNEL(d->n = 2; d->input = allocate<float>(pool, 3); d->input[1] = d->input[2] = 4;
           d->output = allocate<float>(pool, 2); d->output[1] = 5;
           d->work = allocate<float>(pool, 2));
    assert_ok(directed_from_device(&host, d));
    assert_true(host.input[1] == 4 && host.input[2] == 0 && host.output[1] == 5);
    assert_true(host.work == nullptr && arena.live == 2);
    KERNEL(d->input[1] = 6; d->output[1] = 7);
    assert_ok(directed_from_device(&host, d));
    assert_true(host.input[1] == 4 && host.output[1] == 7);
    KERNEL(d->both = d->input);
    assert_fails(directed_from_device(&host, d), CUDAGEN_ERROR_DEVICE_DATA, "directed.both");
}

TEST(growth_gives_a_block_to_a_pointer_to_no_elements)
{
    slice host = {};
    SEND_WITH(with_reserve(100), slice, d, &host);
    KERNEL(d->values = allocate<int>(pool, 4));
    assert_ok(slice_from_device(&host, d));
    host.values[3] = 9, host.n = 4;
    assert_ok(slice_update_device(d, &host));
    assert_on_device(d->values[3] == 9);
    std::free(host.values);
}

TEST(growth_keeps_an_end_pointer_with_its_own_block)
{
    host_arena arena;
    arena.top = 16;
    span host = {nullptr, nullptr, reinterpret_cast<long *>(std::memset(arena.bytes, 0, 16))};
    span pair[] = {host, host};
    SEND_WITH(arena.options(), span, d, pair, 2);
    KERNEL(for (int i = 0; i < 2; i++) d[i].end = (d[i].begin = allocate<long>(pool, 2)) + 2);
    assert_ok(span_from_device(pair, d));
    assert_true(pair[0].end == pair[0].begin + 2 && pair[1].end == pair[1].begin + 2);
    assert_true(pair[0].begin != host.other + 2 && pair[1].begin != pair[0].end);
    assert_int_equal(arena.live, 2);
    assert_ok(span_update_device(d, pair));
    assert_on_device(d[0].end - d[0].begin == 2 && d[1].end - d[1].begin == 2);
}

TEST(growth_returns_pointers_that_cross_pages)
{
    tight host = {};
    SEND_WITH(with_reserve(100000), tight, d, &host);
    const size_t count = 7000;
    KERNEL(tight *const all = d->next = allocate<tight>(pool, count);
           for (size_t i = 0; i + 1 < count; i++) all[i].next = all + i + 1);
    for (int round = 0; round < 2; round++) {
        assert_ok(tight_from_device(&host, d));
        for (size_t i = 0; i + 1 < count; i++)
            assert_true(host.next[i].next == host.next + i + 1);
        assert_ok(tight_update_device(d, &host));
        assert_on_device([=] {
            size_t length = 0;
            for (const tight *each = d->next; each == d->next + length; each = each->next)
                length++;
            return length == count;
        }());
        KERNEL(d->next[count - 1].next = d);
    }
    std::free(host.next);
}

TEST(growth_returns_strings_unions_and_flexible_arrays)
{
    tagged text = {};
    packet first = {};
    SEND_WITH(with_reserve(100), tagged, d, &text);
    SEND(packet, packets, with_reserve(100), &first);
    const cudagen_heap other = packets_owner.heap();
    KERNEL(d->tag = 1; d->as.text = allocate<char>(pool, 3); d->as.text[0] = 'o';
           d->as.text[1] = 'k';
           packets->next = static_cast<packet *>(cudagen_malloc(other, sizeof(packet) + 5));
           packets->next->n = 5; packets->next->tail[4] = 'x');
    assert_ok(tagged_from_device(&text, d));
    assert_ok(packet_from_device(&first, packets));
    assert_string_equal(text.as.text, "ok");
    assert_int_equal(first.next->tail[4], 'x');
    first.next->n = 6;
    assert_fails(packet_update_device(packets, &first), CUDAGEN_ERROR_HOST_CHANGED, "packet.tail");
    std::free(text.as.text);
    std::free(first.next);
}

TEST(growth_pushes_over_spare_capacity_in_a_new_block)
{
    bucket host = {};
    SEND_WITH(with_reserve(100), bucket, d, &host);
    KERNEL(d->next = allocate<bucket>(pool); d->next->used = 1);
    assert_ok(cudagen_pull(d, &host.next, sizeof host.next));
    host.next->weight = 2, host.next->slots[0] = 3;
    assert_ok(cudagen_push(d, host.next, sizeof(bucket)));
    assert_on_device(d->next->weight == 2 && d->next->slots[0] == 3);
    free_after(host);
}

TEST(growth_past_a_block_names_the_field_and_changes_nothing)
{
    host_arena arena;
    slice host[2] = {};
    SEND_WITH(arena.options(), slice, d, host, 2);
    KERNEL(d[0] = {1, allocate<int>(pool)}; d[1].values = allocate<int>(pool, 5);
           allocate<int>(pool, 20));
    const struct {
        int shift, n;
    } faults[] = {{0, 6}, {0, 20}, {0, 100000}, {5, 1}, {6, 0}, {200, 1}, {200, 0}};
    for (const auto fault : faults) {
        const int shift = fault.shift, n = fault.n;
        KERNEL(d[1].values += shift; d[1].n = n);
        assert_fails(slice_from_device(host, d), CUDAGEN_ERROR_DEVICE_DATA, "slice.values");
        assert_true(host[0].values == nullptr && host[1].n == 0 && arena.live == 0);
        slice *clone;
        if (fault.n > 0)
            assert_fails(slice_clone_from_device(&clone, d), CUDAGEN_ERROR_DEVICE_DATA,
                         "slice.values");
        KERNEL(d[1].values -= shift);
    }
    assert_ok(slice_from_device(host, d));
    assert_int_equal(arena.live, 2);
}

TEST(growth_refuses_over_aligned_objects)
{
    mixed host = {};
    SEND_WITH(with_reserve(1000), mixed, d, &host);
    KERNEL(d->n = 1; d->big = allocate<roomy *>(pool);
           const uintptr_t block = uintptr_t(cudagen_malloc(pool, 256));
           d->big[0] = reinterpret_cast<roomy *>((block + 127) / 128 * 128));
    assert_fails(mixed_from_device(&host, d), CUDAGEN_ERROR_DEVICE_DATA, "alignment of 128");
}

TEST(growth_notices_a_kernel_that_wrote_over_the_heap)
{
    chain host = {};
    SEND_WITH(with_reserve(1000), chain, d, &host);
    KERNEL(d->next = allocate<chain>(pool); pool.counts->claimed += 4096);
    assert_fails(chain_from_device(&host, d), CUDAGEN_ERROR_DEVICE_DATA, "end of the reserve");
    KERNEL(pool.counts->claimed -= 4096; *reinterpret_cast<char *>(pool.counts + 1) = 1);
    assert_fails(chain_from_device(&host, d), CUDAGEN_ERROR_DEVICE_DATA, "end of the reserve");
}

TEST(growth_without_host_memory_names_the_field_and_changes_nothing)
{
    host_arena arena;
    node host = {};
    SEND_WITH(arena.options(), node, d, &host);
    KERNEL(d->key = 1; d->left = allocate<node>(pool); d->left->right = allocate<node>(pool));
    arena.allowed = 1;
    assert_fails(node_from_device(&host, d), CUDAGEN_ERROR_NO_MEMORY, "node.right");
    assert_true(host.key == 0 && host.left == nullptr && arena.live == 0);
    assert_null(d_owner.device_pointer(arena.bytes));
    arena.top += 8;
    assert_fails(node_from_device(&host, d), CUDAGEN_ERROR_ARGUMENT, "not aligned");
    arena.top = 0, arena.allowed = 2;
    assert_ok(node_from_device(&host, d));
    assert_true(host.key == 1 && host.left->right != nullptr && arena.live == 2);
}

TEST(growth_may_reuse_the_memory_of_freed_blocks)
{
    host_arena arena;
    slice host = {8, static_cast<int *>(std::memset(arena.bytes, 0, 32))};
    SEND_WITH(arena.options(), slice, d, &host);
    for (int round = 1; round <= 6; round++) {
        // Every other array takes the place of the one before last.
        arena.top = round % 2 ? 1024 : 16;
        KERNEL(*d = {round, allocate<int>(pool, size_t(round))}; d->values[0] = round);
        assert_ok(slice_from_device(&host, d));
        assert_true(host.n == round && host.values[0] == round);
        host.values[round - 1] = 77;
        assert_ok(slice_update_device(d, &host));
        assert_on_device(d->values[round - 1] == 77);
    }
    host = {8, reinterpret_cast<int *>(arena.bytes)};
    assert_fails(slice_update_device(d, &host), CUDAGEN_ERROR_HOST_CHANGED, "slice.values");
}

TEST(growth_tells_once_of_each_replaced_array)
{
    unlinked_blocks told;
    slice host = {2, static_cast<int *>(std::calloc(2, sizeof(int)))};
    SEND_WITH(told.options(1000), slice, d, &host);
    for (int n = 2; n <= 8; n *= 2) {
        int *const replaced = host.values;
        KERNEL(allocate<int>(pool); *d = {2 * n, allocate<int>(pool, size_t(2 * n))});
        assert_ok(slice_from_device(&host, d));
        assert_true(told.take(replaced) == "slice.values " + std::to_string(4 * n));
        std::free(replaced);
        KERNEL(d->values[0]++);
        assert_ok(slice_from_device(&host, d));
        assert_true(told.empty());
    }
    std::free(host.values);
}

TEST(growth_tells_of_no_block_that_is_still_pointed_at)
{
    unlinked_blocks told;
    heap memory;
    int *const shared = memory.array<int>(10), *const emptied = memory.array<int>(3);
    slice host[] = {{10, shared}, {2, shared + 4}, {1, shared + 9}, {3, emptied}};
    SEND(slice, d, host, 4);
    const cudagen_options options = told.options(0);
    KERNEL(d[0] = d[1] = {}; d[3].n = 0);
    assert_ok(slice_from_device_with(host, d, &options));
    assert_true(told.empty());
    KERNEL(d[3].values = nullptr);
    assert_ok(slice_from_device_with(host, d, &options));
    assert_true(told.take(emptied) == "slice.values 12" && told.empty());
}

TEST(growth_tells_of_neighbours_apart_and_of_what_only_they_reach)
{
    unlinked_blocks told;
    chain nodes[] = {{0, nodes + 1}, {1, nodes + 2}, {2, nullptr}};
    SEND_WITH(told.options(100), chain, d, nodes);
    KERNEL(d->next->next->next = allocate<chain>(pool); d->next = nullptr);
    assert_ok(chain_from_device(nodes, d));
    for (const chain *each = nodes + 1; each != nullptr; each = each->next)
        assert_true(told.take(each) == "chain.next 16");
    assert_true(nodes[2].next != nullptr && told.empty());
    free_after(nodes[2]);
}

TEST(growth_tells_of_an_object_with_its_flexible_array)
{
    unlinked_blocks told;
    heap memory;
    packet *const last = memory.array<packet>(2), first = {};
    last->n = 7, first.next = last;
    SEND(packet, d, told.options(0), &first);
    KERNEL(d->next->n = 3);
    assert_ok(packet_from_device(&first, d));
    KERNEL(d->next = nullptr);
    assert_ok(packet_from_device(&first, d));
    assert_true(told.take(last) == "packet.next 19" && told.empty());
}

#if defined(__SANITIZE_ADDRESS__) && !defined(__CUDACC__)
TEST(growth_is_watched_by_address_sanitizer)
{
    const setting kernel("CUDAGEN_KERNEL", "auto");
    chain host = {};
    SEND_WITH(with_reserve(100), chain, d, &host);
    chain *const added = d->next = allocate<chain>(pool);
    assert_true(__asan_address_is_poisoned(added + 1));
    assert_ok(chain_from_device(&host, d));
    chain *const returned = host.next;
    const chain dangling = host;
    d->next = nullptr;
    assert_ok(chain_from_device(&host, d));
    std::free(returned);
    d->next = added;
    assert_fails(chain_from_device(&host, d), CUDAGEN_ERROR_DEVICE_DATA, "freed");
    host = dangling;
    assert_fails(chain_update_device(d, &host), CUDAGEN_ERROR_HOST_DATA, "dangles");
}
#endif
