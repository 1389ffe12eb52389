#include "device.cuh"

#include <stdlib.h>

#ifndef CUDART_VERSION
int cudaMalloc(void **pointer, size_t size);
int cudaMallocManaged(void **pointer, size_t size);
#endif

__global__ void settle(Particles particles);

void prepare(Particles *p, int n)
{
    p->n = n;
    p->mass = (float *)malloc(n * sizeof(float));
    cudaMallocManaged((void **)&p->managed, 3 * n * sizeof(float));
    cudaMalloc((void **)&p->on_device, n * sizeof(float));

    Particles copy = *p;
    cudaMalloc((void **)&copy.mass, sizeof(float));
    settle<<<1, n>>>(copy);
}
