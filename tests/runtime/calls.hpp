// Promises 10 and 11, the options, the settings and the C++ owner.
#include "harness.hpp"

TEST(impossible_host_data_is_refused_by_field)
{
    heap memory;
    const slice bad[] = {{-1, memory.array<int>(1)},
                         {1, reinterpret_cast<int *>(8)},
                         {1, reinterpret_cast<int *>(0xcdcdcdcdcdcdcdcc)},
                         {1, junk<int>()},
                         {1 << 30, junk<int>()}};
    for (const slice &each : bad) {
        slice *d = junk<slice>();
        assert_fails(slice_to_device(&d, &each, 1), CUDAGEN_ERROR_HOST_DATA,
                     "slice_to_device: slice.values: ");
        assert_null(d);
    }
    const label wild = {junk<char>()};
    label *d;
    assert_fails(label_to_device(&d, &wild, 1), CUDAGEN_ERROR_HOST_DATA, "label.s");
    assert_fails(label_to_device(&d, &wild, size_t(-1)), CUDAGEN_ERROR_HOST_DATA, "the root array");
}

#ifdef __SANITIZE_ADDRESS__
TEST(address_sanitizer_findings_name_the_field)
{
    heap memory;
    const slice overlong = {5, memory.array<int>(4)};
    slice *d;
    assert_fails(slice_to_device(&d, &overlong, 1), CUDAGEN_ERROR_HOST_DATA,
                 "slice.values: AddressSanitizer");
    chain dangling = {1, new chain{}}, *list;
    delete dangling.next;
    assert_fails(chain_to_device(&list, &dangling, 1), CUDAGEN_ERROR_HOST_DATA,
                 "chain.next: AddressSanitizer");
}
#endif

TEST(unknown_and_wrongly_typed_copies_are_refused)
{
    chain host[2] = {}, *d;
    assert_fails(chain_to_device(nullptr, host, 1), CUDAGEN_ERROR_ARGUMENT, "NULL");
    assert_fails(chain_to_device(&d, nullptr, 1), CUDAGEN_ERROR_ARGUMENT, "NULL");
    assert_ok(chain_to_device(&d, host, 2));
    assert_fails(chain_from_device(host, host), CUDAGEN_ERROR_ARGUMENT, "not a copy");
    assert_fails(chain_from_device(d, host), CUDAGEN_ERROR_ARGUMENT, "swapped");
    assert_fails(chain_from_device(host, d + 1), CUDAGEN_ERROR_ARGUMENT, "pass its first root");
    assert_fails(node_update_device(reinterpret_cast<node *>(d), nullptr), CUDAGEN_ERROR_ARGUMENT,
                 "a copy of chain, not of node");
    assert_fails(cudagen_free(d + 1), CUDAGEN_ERROR_ARGUMENT, "not a copy");
    assert_ok(cudagen_free(d));
    assert_fails(cudagen_free(d), CUDAGEN_ERROR_ARGUMENT, "has been freed");
    assert_int_equal(cudagen_size(d), 0);
    assert_ok(cudagen_free(nullptr));
}

TEST(an_empty_copy_is_a_copy)
{
    SEND(chain, d, nullptr, 0);
    assert_non_null(d);
    assert_ok(chain_from_device(nullptr, d));
    assert_ok(chain_update_device(d, nullptr));
    assert_non_null(d_owner.clone().get());
}

TEST(bad_settings_are_refused_by_name)
{
    const chain host = {};
    chain *d;
    for (const char *name : {"CUDAGEN_DEVICE", "CUDAGEN_THREADS", "CUDAGEN_VECTOR"}) {
        const setting bad(name, "0x");
        assert_fails(chain_to_device(&d, &host, 1), CUDAGEN_ERROR_ARGUMENT, name);
    }
    cudagen_options options = {};
    options.reserved[1] = 1;
    assert_fails(chain_to_device_with(&d, &host, 1, &options), CUDAGEN_ERROR_ARGUMENT, "reserved");
}

TEST(calls_on_different_copies_run_at_once)
{
    std::vector<std::thread> threads;
    bool right[4] = {};
    for (bool &result : right)
        threads.emplace_back([&result] {
            heap memory;
            const size_t count = 40000;
            vertex *const graph = ring_graph(memory, count);
            result = true;
            for (int round = 0; round < 3; round++) {
                const device_copy<vertex> copy(with_threads(3), graph, count);
                graph[count - 1].id = -1;
                cudagen_release_caches();
                copy.from_device(graph, with_threads(3));
                result = result && graph[count - 1].id == int(count - 1);
            }
        });
    for (std::thread &each : threads)
        each.join();
    assert_int_equal(std::count(right, right + 4, true), 4);
}

TEST(each_thread_has_its_own_last_error)
{
    int unknown;
    assert_fails(cudagen_free(&unknown), CUDAGEN_ERROR_ARGUMENT, "cudagen_free");
    std::thread([&] { cudagen_push(&unknown, &unknown, 1); }).join();
    assert_non_null(std::strstr(cudagen_last_error(), "cudagen_free"));
}

// A pool of one block, which is itself a copy's scratch memory, so that it lies on either device.
struct one_block {
    float *memory;
    size_t lent;
};

TEST(an_allocator_provides_and_takes_back_the_block)
{
    const directed space = {100000, nullptr, nullptr, nullptr, nullptr, nullptr};
    const device_copy<directed> owner(&space);
    directed view;
    owner.view(&view);
    one_block pool = {view.work, 0};
    cudagen_options options = {};
    options.allocator = {[](void *context, size_t bytes, size_t, cudagen_stream) -> void * {
                             auto *const from = static_cast<one_block *>(context);
                             return from->lent == 0 ? (from->lent = bytes, from->memory) : nullptr;
                         },
                         [](void *context, void *, size_t bytes, size_t, cudagen_stream) {
                             static_cast<one_block *>(context)->lent -= bytes;
                         },
                         &pool};
    alignas(16) const chain host = {5, nullptr};
    chain *d, *second;
    assert_ok(chain_to_device_with(&d, &host, 1, &options));
    assert_true(static_cast<void *>(d) == pool.memory);
    assert_true(kernel_is_forced() ? pool.lent > cudagen_size(d) : pool.lent == cudagen_size(d));
    assert_size(d, sizeof host, 1, 0);
    assert_on_device(d->value == 5);
    assert_fails(chain_to_device_with(&second, &host, 1, &options), CUDAGEN_ERROR_NO_MEMORY,
                 "allocator");
    assert_ok(cudagen_free(d));
    assert_int_equal(pool.lent, 0);
}

TEST(the_owner_moves_frees_and_throws)
{
    static_assert(!std::is_copy_constructible_v<device_copy<chain>>);
    static_assert(!std::is_convertible_v<device_copy<chain>, chain *>, "a temporary would dangle");
    chain host = {1, nullptr};
    const chain *address;
    {
        cudagen::device_copy first(&host);
        address = first;
        const device_copy<chain> second = std::move(first);
        assert_true(second == address && cudagen_size(address) > 0);
    }
    assert_int_equal(cudagen_size(address), 0);

    std::string message;
    host.next = reinterpret_cast<chain *>(8);
    try {
        const device_copy<chain> never(&host);
    } catch (const cudagen::error &error) {
        message = error.status() == CUDAGEN_ERROR_HOST_DATA ? error.what() : "";
    }
    assert_true(message.find("chain.next") != std::string::npos);
}
