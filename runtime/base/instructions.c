#include "base/instructions.h"

#include <string.h>

bool cudagen_choose_instructions(const char *widest, instruction_set *chosen)
{
    *chosen = PORTABLE_SET;
    if (strcmp(widest, "portable") == 0)
        return true;
    const bool allows_avx512 = strcmp(widest, "avx512") == 0;
#ifdef __x86_64__
    __builtin_cpu_init();
    if (allows_avx512 && __builtin_cpu_supports("avx512bw") && __builtin_cpu_supports("avx512dq"))
        *chosen = AVX512_SET;
    else if (__builtin_cpu_supports("avx2") && __builtin_cpu_supports("bmi2"))
        *chosen = AVX2_SET;
#endif
    return allows_avx512 || strcmp(widest, "avx2") == 0;
}
