// CUDA's vector, half and complex types, whose headers the generated code includes by itself.
#include "cuda_types_cudagen.hpp"
#include "harness.h"

static void cuda_types_are_scalars(UNUSED_STATE)
{
    particles *host;
    NEW(host, 1);
    host->n = 3;
    host->size = {2, 5};
    NEW(host->velocities, 3);
    NEW(host->positions, 3);
    NEW(host->amplitudes, 3);
    NEW(host->charges, 3);
    NEW(host->weights, 3);
    NEW(host->image, 10);
    SEND(particles, 1);
    assert_int_equal(reinterpret_cast<uintptr_t>(&device->centre) % 16, 0);
    assert_int_equal(reinterpret_cast<uintptr_t>(device->velocities) % 16, 0);
    EXPECT_FIELD(BOTH_WAYS, centre);
    EXPECT_FIELD(BOTH_WAYS, colour);
    EXPECT_FIELD(BOTH_WAYS, phase);
    EXPECT_FIELD(BOTH_WAYS, mass);
    EXPECT(BOTH_WAYS, velocities, 3);
    EXPECT(BOTH_WAYS, positions, 3);
    EXPECT(BOTH_WAYS, amplitudes, 3);
    EXPECT(BOTH_WAYS, charges, 3);
    EXPECT(BOTH_WAYS, weights, 3);
    EXPECT(BOTH_WAYS, image, 10);
    COME_BACK(particles);
}

int main()
{
    const CMUnitTest cuda_types[] = {
        ROUND_TRIP(cuda_types_are_scalars),
    };
    return cmocka_run_group_tests(cuda_types, nullptr, nullptr) != 0;
}
