/* Small helpers for the AVX-512 forms of the inner loops. A lane is 64 bits of a register. */
#ifndef CUDAGEN_BASE_AVX512_H
#define CUDAGEN_BASE_AVX512_H

#include "base/bits.h"
#include "base/instructions.h"

#ifdef __x86_64__
#include <immintrin.h>

AVX512 static ALWAYS_INLINE __mmask8 first_lanes(unsigned count)
{
    return (__mmask8)_bzhi_u32(0xff, count);
}

AVX512 static ALWAYS_INLINE __m512i in_every_lane(uint64_t value)
{
    return _mm512_set1_epi64((long long)value);
}

#endif

#endif
