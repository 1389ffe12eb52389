#include "lookup.h"

#include "../launch.cuh"

static CUDAGEN_HOST_DEVICE void look_up(size_t index, material *materials, int point)
{
    const material *molten = materials[index].molten;
    double sum = 0;
    for (int i = 0; i < molten->n_parts; i++)
        sum += molten->fractions[i] * molten->parts[i]->values[point];
    materials[index].property = sum;
}

void lookup_start_device()
{
    start_device();
}

void lookup_properties(material *device, size_t count, int point)
{
    launch<look_up>(count, device, point);
}
