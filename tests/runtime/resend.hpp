// T_resend, for a host that has reallocated, appended or removed.
#include "harness.hpp"

TEST(resend_is_an_update_while_the_host_fits)
{
    heap memory;
    slice host = {3, memory.of({1, 2, 3})};
    device_copy<slice> owner(&host);
    slice *const d = owner.get();
    host.n = 2, host.values[1] = 5;
    owner.resend(&host);
    assert_ptr_equal(owner.get(), d);
    assert_on_device(d->n == 2 && d->values[1] == 5);
}

TEST(resend_follows_a_host_that_has_reallocated_or_moved)
{
    heap memory;
    point host = {memory.of({1., 2.}), nullptr}, added = {memory.of({3., 4.}), nullptr};
    point *device;
    assert_ok(point_to_device(&device, &host, 1, 2));
    const point *const old = device;
    host.next = &added;
    assert_fails(point_update_device(device, &host), CUDAGEN_ERROR_HOST_CHANGED, "T_resend");
    assert_ok(point_resend(&device, &host));
    assert_true(device != old && cudagen_size(old) == 0);
    assert_on_device(device->next->position[1] == 4);

    point moved = host;
    assert_ok(point_resend(&device, &moved));
    KERNEL(device->position[1] = 9);
    assert_ok(point_from_device(&moved, device));
    assert_true(moved.position[1] == 9);
    assert_ok(cudagen_free(device));
}

TEST(resend_carries_over_results_and_scratch)
{
    // The first object's blocks are larger than the buffers that they pass through.
    const int many = 1200000;
    heap memory;
    directed host[3] = {};
    for (directed &each : host) {
        each.n = &each == host ? many : 3;
        each.output = memory.array<float>(size_t(each.n) + 1);
    }
    device_copy<directed> owner(host, 3);
    directed *d = owner.get();
    KERNEL(for (int i = 0; i < 3; i++) {
        d[i].output[0] = d[i].output[d[i].n - 1] = float(10 + i);
        d[i].work[0] = d[i].work[d[i].n - 1] = float(20 + i);
    });
    host[0].n++;
    host[1].n--;
    host[2].output = memory.of({1.f, 1.f, 1.f});
    owner.resend(host);
    d = owner.get();
    assert_on_device(d[0].output[0] == 10 && d[0].output[many - 1] == 10 &&
                     d[0].output[many] == 0 && d[1].output[0] == 11 && d[2].output[0] == 0);
    assert_on_device(d[0].work[0] == 20 && d[0].work[many - 1] == 20 && d[0].work[many] == 0 &&
                     d[1].work[0] == 21 && d[1].work[1] == 0 && d[2].work[2] == 22);
}

TEST(resend_keeps_the_options_and_takes_in_new_blocks)
{
    directed host = {};
    cudagen_options options = {};
    options.reserve = 1024;
    device_copy<directed> owner(options, &host);
    directed *d = owner.get();
    const cudagen_heap pool = owner.heap();
    KERNEL(d->n = 2; d->output = static_cast<float *>(cudagen_malloc(pool, 8));
           d->both = static_cast<float *>(cudagen_malloc(pool, 8)));
    owner.from_device(&host);
    KERNEL(d->output[1] = 6);
    host.both = static_cast<float *>(std::realloc(host.both, 1 << 20));
    host.both[1] = 7;
    owner.resend(&host);
    d = owner.get();
    assert_on_device(d->output[1] == 6 && d->both[1] == 7 && d->work[1] == 0);
    assert_true(owner.heap_usage().reserve == 1024 && owner.heap_usage().used == 0);

    options.reserve = 4096;
    owner.resend(&host, options);
    assert_int_equal(owner.heap_usage().reserve, 4096);
    std::free(host.output);
    std::free(host.both);
}

TEST(resend_leaves_the_old_copy_after_a_failure)
{
    heap memory;
    slice host = {1, memory.of({4})}, broken = {-1, host.values};
    SEND(slice, d, &host);
    slice *device = d;
    assert_fails(slice_resend(&device, &broken), CUDAGEN_ERROR_HOST_DATA,
                 "slice_resend: slice.values");
    assert_fails(slice_resend(&device, static_cast<slice *>(nullptr)), CUDAGEN_ERROR_ARGUMENT,
                 "NULL");
    assert_fails(slice_resend(nullptr, &host), CUDAGEN_ERROR_ARGUMENT, "NULL");
    assert_ptr_equal(device, d);
    KERNEL(d->values[0]++);
    assert_ok(slice_from_device(&host, d));
    assert_int_equal(host.values[0], 5);
}
