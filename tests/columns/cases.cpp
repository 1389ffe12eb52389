// What a transfer refuses, with its message, and the corners that random data does not reach.
#include "checks.hpp"
#include "classes_cudagen.hpp"
#include "worlds_cudagen.h"

#include <sys/mman.h>
#include <unistd.h>

#define assert_refused(T, words, ...)                                                              \
    do {                                                                                           \
        T##_columns refused;                                                                       \
        assert_fails(T##_to_columns(&refused, __VA_ARGS__), CUDAGEN_ERROR_HOST_DATA, words);       \
        assert_null(refused.copy);                                                                 \
    } while (0)

template <class View> struct owned : View {
    ~owned()
    {
        cudagen_free(this->copy);
    }
};

TEST(interior_pointers_are_refused)
{
    spot apart = {};
    inside host = {{}, &host.own, nullptr};
    assert_refused(inside, "inside.other: the data at", &host, 1);
    host = {{}, &apart, &host.own.y};
    assert_refused(inside, "inside.number: the data at", &host, 1);
    host.number = &apart.y;
    assert_refused(inside, "inside.number: the data at", &host, 1);

    spot adjacent[2] = {};
    inside pair[2] = {{{}, adjacent, nullptr},
                      {{}, reinterpret_cast<spot *>(&adjacent[0].y), nullptr}};
    assert_refused(inside, "inside.other: the data at", pair, 2);
}

TEST(shared_writable_arrays_are_refused)
{
    char pool[8];
    windows host[2] = {{4, 0, pool, nullptr}, {4, 0, pool + 3, nullptr}};
    assert_refused(windows, "windows.written: the data at", host, 2);
    host[1] = {0, 4, nullptr, pool + 3};
    assert_refused(windows, "windows.read: the data at", host, 2);
    int line[2], *lines[2] = {line, line};
    const sheet twice = {2, 2, lines};
    assert_refused(sheet, "cannot keep overlapping or interior pointers to writable data", &twice,
                   1);
}

TEST(a_rectangle_with_null_rows_is_refused)
{
    int line[2], *lines[3] = {nullptr, line, nullptr};
    for (int **first : {lines, lines + 1}) {
        const sheet host = {2, 2, first};
        assert_refused(sheet, "sheet.cells: some of its rows are NULL", &host, 1);
    }
}

TEST(an_array_around_the_roots_is_refused)
{
    family all[3] = {};
    all[1] = {0, 3, all};
    assert_refused(family, "family.children: the objects at", &all[1], 1);

    all[1] = {0, 2, &all[1]};
    owned<family_columns> view;
    assert_ok(family_to_columns(&view, &all[1], 1));
    assert_int_equal(cudagen::row_of(view[0].children[1]), 1);
}

TEST(objects_with_different_arguments_are_refused)
{
    branch leaves[2] = {};
    const grove host[2] = {{1, &leaves[0]}, {2, &leaves[1]}};
    assert_refused(grove, "branch: it is reached with different arguments", host, 2);
}

TEST(more_than_32_bits_can_number_is_refused)
{
    const char *const words = "elements are more than the 4294967295 that a column can number";
    const workshop one = {size_t{1} << 32, nullptr};
    assert_refused(workshop, words, &one, 1);
    assert_refused(workshop, "the root array: 4294967296 elements", &one, size_t{1} << 32);
    // In one thread's chunk, and in two.
    for (const size_t count : {size_t{2}, size_t{2000}}) {
        std::vector<workshop> many(count, workshop{});
        many.front().n = many.back().n = size_t{1} << 31;
        assert_refused(workshop, "workshop.work: 4294967296 elements", many.data(), count);
    }
}

TEST(bad_counts_and_pointers_name_the_field)
{
    page *link = nullptr, host = {0, -1, &link};
    assert_refused(page, "page.links: the count is negative", &host, 1);
    host = {0, 1, junk<page *>()};
    assert_refused(page, "page.links: ", &host, 1);
    host = {0, 1, &link};
    link = junk<page>();
    assert_refused(page, "page.links: ", &host, 1);
    char byte;
    const windows huge = {size_t{1} << 60, 0, &byte, nullptr};
    assert_refused(windows, "windows.written: 1152921504606846976 elements", &huge, 1);
    assert_refused(page, "the root array: ", junk<page>(), 1);
}

TEST(a_changed_host_names_the_field)
{
    page outside = {}, host[2] = {}, *links[2] = {&host[0], &host[1]},
         *moved[2] = {&host[0], &host[1]};
    host[0] = {0, 2, links};
    owned<page_columns> view;
    assert_ok(page_to_columns(&view, host, 2));
    view[0].rank = 5;
    const auto refuses = [&](const char *words) {
        assert_fails(page_from_columns(host, &view), CUDAGEN_ERROR_HOST_CHANGED, words);
        assert_true(host[0].rank == 0);
    };
    host[0].n_links = 1;
    refuses("page.links has changed on the host since the columns were made: an array has another "
            "length");
    host[0] = {0, 2, moved};
    refuses("an array has another address");
    host[0].links = links;
    links[1] = &outside;
    refuses(
        "page.links has changed on the host since the columns were made, and reaches a new page");
    const cudagen_options promise = same_shape();
    assert_fails(page_update_columns_with(&view, host, &promise), CUDAGEN_ERROR_HOST_CHANGED,
                 "page.links has changed on the host, and leads to an object that has no row");
    assert_fails(page_from_columns(host + 1, &view), CUDAGEN_ERROR_HOST_CHANGED,
                 "made from the roots at");

    owned<page_columns> with_outside;
    assert_ok(page_to_columns(&with_outside, host, 2));
    links[1] = &host[1];
    assert_fails(page_from_columns(host, &with_outside), CUDAGEN_ERROR_HOST_CHANGED,
                 "is no longer reached");
    view[0].rank = 5;
    assert_ok(page_from_columns(host, &view));
    assert_true(host[0].rank == 5);
}

TEST(wrong_arguments_are_refused)
{
    const auto wrong = CUDAGEN_ERROR_ARGUMENT;
    world host = {};
    owned<world_columns> view;
    assert_fails(world_to_columns(nullptr, &host, 1), wrong, "the view is NULL");
    assert_fails(world_to_columns(&view, nullptr, 1), wrong, "the host pointer is NULL");
    assert_fails(world_from_columns(&host, &view), wrong, "is not a copy on the device");
    assert_ok(world_to_columns(&view, &host, 1));
    assert_fails(world_from_columns(&host, nullptr), wrong, "the view is NULL");
    assert_fails(world_pull_columns(&host, &view, nullptr, 1), wrong,
                 "the list of columns is NULL");
    for (const cudagen_column column : {-1, 1000})
        assert_fails(world_pull_columns(&host, &view, &column, 1), wrong,
                     "is not one of world's columns");
    for (const cudagen_column column :
         {world_column_peer, world_column_used, world_column_input, world_column_work})
        assert_fails(world_pull_columns(&host, &view, &column, 1), wrong, "does not return");
    const cudagen_column total = world_column_total;
    assert_fails(world_push_columns(&view, &host, &total, 1), wrong, "world.total is not sent");
}

TEST(the_layouts_do_not_mix)
{
    const auto wrong = CUDAGEN_ERROR_ARGUMENT;
    page host = {};
    owned<page_columns> view;
    assert_ok(page_to_columns(&view, &host, 1));
    assert_fails(page_from_device(&host, static_cast<page *>(view.copy)), wrong,
                 "is a copy in columns");
    assert_fails(cudagen_pull(view.copy, &host, 4), wrong, "is a copy in columns");
    assert_null(cudagen_device_pointer(view.copy, &host));

    const device_copy<page> pointers(&host);
    page_columns forged = view;
    forged.copy = pointers.get();
    assert_fails(page_from_columns(&host, &forged), wrong, "is a copy with pointers");
    sheet_columns other = {};
    other.copy = view.copy;
    assert_fails(sheet_update_columns(&other, nullptr), wrong, "is a copy of page, not of sheet");
}

TEST(no_roots_make_an_empty_view)
{
    owned<world_columns> view;
    assert_ok(world_to_columns(&view, nullptr, 0));
    assert_int_equal(view.count.world + view.count.town + view.world.ragged.n_values, 0);
    assert_int_equal(view.world.ragged.offsets[0], 0);
    assert_ok(world_from_columns(nullptr, &view));
    assert_ok(world_update_columns(&view, nullptr));
}

TEST(a_root_takes_parameters)
{
    float samples[6] = {0, 1, 2, 3, 4, 5};
    sampled host[2] = {{samples + 3}, {samples}};
    owned<sampled_columns> view;
    assert_ok(sampled_to_columns(&view, host, 2, 3));
    assert_true(view.sampled.samples.values[0] == 3 && view[1].samples[2] == 2);
    view[1].samples[2] = 7;
    assert_ok(sampled_from_columns(host, &view));
    assert_true(samples[2] == 7);
}

TEST(a_class_keeps_its_private_fields)
{
    physics::body sun(100, nullptr), earth(2, &sun);
    owned<body_columns> view;
    assert_ok(body_to_columns(&view, &earth, 1));
    view[0].orbits_->mass_ += view[0].mass_;
    assert_ok(body_from_columns(&earth, &view));
    assert_true(sun.mass() == 102);
}

TEST(types_may_be_named_like_the_views_members)
{
    copy target = {7, nullptr};
    const copy host = {0, &target};
    owned<copy_columns> view;
    assert_ok(copy_to_columns(&view, &host, 1));
    assert_int_equal(view.count.copy_, 2);
    assert_int_equal(view.copy_.row[view.copy_.view[0]], 7);
}

TEST(a_rectangle_is_one_row_major_block)
{
    int first[3] = {1, 2, 3}, second[3] = {4, 5, 6}, *lines[2] = {second, first};
    const sheet host = {2, 3, lines};
    owned<sheet_columns> view;
    assert_ok(sheet_to_columns(&view, &host, 1));
    const int expected[6] = {4, 5, 6, 1, 2, 3};
    assert_memory_equal(view.sheet.cells.values, expected, sizeof expected);
    assert_int_equal(view.sheet.cells.levels[0].first_length, 2);
    assert_int_equal(view.sheet.cells.levels[1].first_length, 3);
}

TEST(a_field_may_be_larger_than_a_slab_part)
{
    std::vector<enormous> host(2, enormous{});
    host[1].numbers[19999] = 3;
    host[1].links[8999] = host.data();
    owned<enormous_columns> view;
    assert_ok(enormous_to_columns(&view, host.data(), 2));
    assert_int_equal(view[1].numbers[19999], 3);
    assert_false(bool(view[1].links[8998]));
    view[1].links[8999]->numbers[10000] = 4;
    assert_ok(enormous_from_columns(host.data(), &view));
    assert_int_equal(host[0].numbers[10000], 4);
}

TEST(unchanged_values_are_not_stored)
{
    void *const mapping = mmap(nullptr, 4096, PROT_READ, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    inside host = {{}, static_cast<spot *>(mapping), static_cast<float *>(mapping) + 2};
    owned<inside_columns> view;
    assert_ok(inside_to_columns(&view, &host, 1));
    view[0].own.x = 1;
    assert_ok(inside_from_columns(&host, &view));
    assert_true(host.own.x == 1);
    munmap(mapping, 4096);
}

TEST(an_unchanged_page_of_a_changed_array_is_not_stored)
{
    const size_t half = size_t(sysconf(_SC_PAGESIZE)), count = 2 * half / sizeof(float);
    void *const mapping =
        mmap(nullptr, 2 * half, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    mprotect(mapping, half, PROT_READ);
    sampled host = {static_cast<float *>(mapping)};
    owned<sampled_columns> view;
    assert_ok(sampled_to_columns(&view, &host, 1, int(count)));
    view[0].samples[count - 1] = 1;
    assert_ok(sampled_from_columns(&host, &view));
    assert_true(host.samples[count - 1] == 1);
    munmap(mapping, 2 * half);
}

TEST(the_one_block_comes_from_the_allocator)
{
    struct pool {
        alignas(128) char block[1024];
        int allocations, live;
    } own = {};
    cudagen_options options = {};
    options.allocator = {
        [](void *context, size_t bytes, size_t alignment, cudagen_stream) -> void * {
            auto *const from = static_cast<pool *>(context);
            from->allocations++;
            from->live += bytes <= sizeof from->block;
            return bytes <= sizeof from->block && alignment == 128 ? from->block : nullptr;
        },
        [](void *context, void *, size_t, size_t, cudagen_stream) {
            static_cast<pool *>(context)->live--;
        },
        &own};
    const std::vector<page> host(200, page{});
    page_columns view;
    assert_ok(page_to_columns_with(&view, host.data(), 1, &options));
    assert_ptr_equal(view.copy, own.block);
    assert_ok(cudagen_free(view.copy));
    assert_true(own.allocations == 1 && own.live == 0);
    assert_fails(page_to_columns_with(&view, host.data(), 200, &options), CUDAGEN_ERROR_NO_MEMORY,
                 "the allocator has no block");
}
