/* Which SIMD instructions the inner loops may use. Each has a form for every set. */
#ifndef CUDAGEN_BASE_INSTRUCTIONS_H
#define CUDAGEN_BASE_INSTRUCTIONS_H

#include <stdbool.h>

typedef enum instruction_set { PORTABLE_SET, AVX2_SET, AVX512_SET } instruction_set;

/* The widest set that this processor has, up to the one named. False for an unknown name. */
bool cudagen_choose_instructions(const char *widest, instruction_set *chosen);

#ifdef __x86_64__
#define AVX2 __attribute__((target("avx2,bmi,bmi2,popcnt")))
#define AVX512 __attribute__((target("avx512f,avx512bw,avx512dq,bmi,bmi2,popcnt")))
#endif

#endif
