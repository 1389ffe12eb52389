/* A plugin may be built with another type here, and then has another tree. */
#ifndef WEIGHT
#define WEIGHT float
#endif
typedef WEIGHT weight;
