// A million objects, each with a private pointer to an object of its own.
#include "../launch.cuh"
#include "classes_cudagen.hpp"

#include <cudagen.hpp>
#include <vector>

static CUDAGEN_HOST_DEVICE void accumulate(size_t i, A *objects)
{
    for (int which = 1; which < 4; which++)
        objects[i].sample(which) += objects[i].sample(which - 1);
}

static void accumulate_on_device(std::vector<A> &objects)
{
    cudagen::device_copy<A> device(objects.data(), objects.size());
    launch<accumulate>(objects.size(), device.get());
    device.from_device(objects.data());
    printf("%zu objects and their Bs made the trip in one block of %zu bytes\n", objects.size(),
           device.size());
}

int main()
try {
    start_device();
    std::vector<A> objects(1000000);
    long serial = 0;
    for (A &object : objects) {
        for (int which = 0; which < 4; which++)
            object.sample(which) = serial + which;
        serial++;
    }

    accumulate_on_device(objects);

    serial = 0;
    for (A &object : objects)
        require(object.sample(3) == 4 * serial++ + 6, "an object came back with a wrong sum");
    cudagen_release_caches();
    return 0;
} catch (const cudagen::error &error) {
    require(false, error.what());
}
