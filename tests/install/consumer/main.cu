// Moves a path's points in a kernel, checks them, and prints the size of an imported type.
#include "path_cudagen.h"

#include <cstdio>
#include <cstdlib>

static __host__ __device__ void raise_points(path *ring)
{
    for (unsigned i = 0; i < ring->n_points; i++)
        ring->next->points[i].y += 1;
}

static __global__ void kernel(path *ring)
{
    raise_points(ring);
}

int main()
{
    static point points[2];
    points[1].y = 7;
    path ring = {2, points, &ring};

    path *device = nullptr;
    if (path_to_device(&device, &ring, 1) == CUDAGEN_OK) {
        if (std::getenv("CUDAGEN_DEVICE") != nullptr)
            raise_points(device);
        else
            kernel<<<1, 1>>>(device);
    }
    if (device == nullptr || path_from_device(&ring, device)) {
        std::fprintf(stderr, "%s\n", cudagen_last_error());
        return 1;
    }
    std::printf("%zu\n", sizeof(point));
    return cudagen_free(device) || points[1].y != 8;
}
