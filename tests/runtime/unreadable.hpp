// Pointers into memory that is mapped but cannot be read, as device memory is.
#ifndef UNREADABLE_HPP
#define UNREADABLE_HPP

#include "harness.hpp"

#include <sys/mman.h>

#define assert_suggests_raw(call, field)                                                           \
    do {                                                                                           \
        assert_fails(call, CUDAGEN_ERROR_HOST_DATA, field);                                        \
        assert_non_null(std::strstr(cudagen_last_error(), "@raw"));                                \
    } while (0)

inline void assert_refuses_pointers_into(void *memory, size_t bytes)
{
    for (const size_t length : {size_t{1}, std::min<size_t>(bytes, 5000), bytes}) {
        blob data = {int(length), static_cast<unsigned char *>(memory)}, *d;
        assert_suggests_raw(blob_to_device(&d, &data, 1), "blob.data");
    }
    chain link = {1, static_cast<chain *>(memory)}, *d_link;
    assert_suggests_raw(chain_to_device(&d_link, &link, 1), "chain.next");
    assert_suggests_raw(chain_to_device(&d_link, link.next, 1), "the root array");
    assert_suggests_raw(chain_to_device(&d_link, link.next, bytes / sizeof link), "the root array");
    label text = {static_cast<char *>(memory)}, *d_text;
    assert_suggests_raw(label_to_device(&d_text, &text, 1), "label.s");
    network table = {2, static_cast<vertex **>(memory)}, *d_table;
    assert_suggests_raw(network_to_device(&d_table, &table, 1), "network.vertices");
}

struct unreadable_memory {
    static constexpr size_t bytes = 16 << 20;
    unsigned char *const data = static_cast<unsigned char *>(
        mmap(nullptr, bytes, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0));
    ~unreadable_memory()
    {
        munmap(data, bytes);
    }
};

TEST(unreadable_memory_is_refused_by_field)
{
    const unreadable_memory memory;
    assert_refuses_pointers_into(memory.data, memory.bytes);
}

TEST(an_extent_that_runs_into_unreadable_memory_is_refused)
{
    const unreadable_memory memory;
    assert_int_equal(mprotect(memory.data, 2 << 20, PROT_READ), 0);
    blob host = {(2 << 20) + 1, memory.data}, *d;
    assert_suggests_raw(blob_to_device(&d, &host, 1), "blob.data");
}

TEST(many_threads_that_meet_unreadable_memory_all_stop)
{
    const unreadable_memory memory;
    std::vector<chain> links(400000);
    for (size_t i = 0; i < links.size(); i++)
        links[i].next = i < 10000 ? nullptr : reinterpret_cast<chain *>(memory.data) + i % 1000;
    const cudagen_options options = with_threads(8);
    chain *d;
    assert_suggests_raw(chain_to_device_with(&d, links.data(), links.size(), &options),
                        "chain.next");
}

TEST(pointers_to_no_elements_may_lead_to_unreadable_memory)
{
    const unreadable_memory memory;
    long *const far = reinterpret_cast<long *>(memory.data);
    cursor host = {0, far, far + 1, far + 2};
    device_copy<cursor>(&host).from_device(&host);
    assert_ptr_equal(host.at, far + 1);
}

#endif
