// Qualifiers that only nvcc knows, and pointers that only the device can follow.
#pragma once

struct Particles {
    int n;
    float *mass, *managed, *on_device;

    __host__ __device__ float total() const;
};
