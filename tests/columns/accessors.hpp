// The same source over the host's pointers, and in a kernel over each kind of accessor.
#ifndef COLUMNS_ACCESSORS_HPP
#define COLUMNS_ACCESSORS_HPP

#include "random.hpp"

template <class Town> CUDAGEN_HOST_DEVICE static long sum_of_town(const Town &own)
{
    long sum = own.id + own.names[1].code;
    for (int i = 0; i < 2; i++)
        sum += own.near[i] ? own.near[i]->id : -1;
    return sum + (own.load ? own.load->bytes[2] : -1);
}

template <class World> CUDAGEN_HOST_DEVICE static long change_and_sum(World &&own, const world &has)
{
    long sum = own.tree && own.tree->left ? 1 : 0;
    for (size_t i = 0; has.towns != nullptr && i < own.n_towns; i++)
        sum += sum_of_town(own.towns[i]);
    for (size_t i = 0; i < own.n_villages; i++)
        sum += own.villages[i] ? sum_of_town(*own.villages[i]) : -1;
    for (int y = 0; has.cube != nullptr && y < own.height; y++)
        for (int x = 0; x < own.width; x++)
            for (int z = 0; z < own.depth; z++)
                sum += own.cube[y][x][z] ^= static_cast<short>(y + 8 * x + 32 * z);
    return sum;
}

TEST(accessors_work_in_kernels)
{
    for (unsigned seed = 1; seed <= 40; seed++) {
        random_worlds host(seed, 8), twin(seed, 8);
        world_columns view;
        assert_ok(world_to_columns(&view, host.roots, host.count));
        for (size_t i = 0; i < host.count; i++) {
            const world has = host.roots[i];
            const long sum = change_and_sum(twin.roots[i], has);
            assert_on_device(change_and_sum(view[i], has) == sum);
        }
        assert_ok(world_from_columns(host.roots, &view));
        for (size_t i = 0; i < host.count; i++)
            assert_int_equal(change_and_sum(host.roots[i], host.roots[i]),
                             change_and_sum(twin.roots[i], twin.roots[i]));
        assert_ok(cudagen_free(view.copy));
    }
}

#endif
