// The promises of tests/runtime with real kernels, and those that only CUDA can show.
#include "../runtime/promises.cpp"

#include "contexts.cuh"
#include "devices.cuh"
#include "streams.cuh"
