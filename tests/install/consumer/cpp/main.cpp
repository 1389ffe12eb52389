// Sends a point, and prints the size of that imported type.
#include "path_cudagen.hpp"

#include <cstdio>

int main()
{
    point origin{}, *device = nullptr;
    if (point_to_device(&device, &origin, 1))
        return 1;
    std::printf("%zu\n", sizeof(point));
    return cudagen_free(device);
}
