#include "marks/bit_steps.h"

#include "base/byte_mask.h"

/* Bit i of `bits` moves to bit i << grain. */
static ALWAYS_INLINE uint64_t space_out(uint64_t bits, unsigned grain)
{
    if (grain == 3)
        return (((bits & 0xff) * ALIGNED_STARTS & UINT64_C(0x8040201008040201)) +
                UINT64_C(0x7f7f7f7f7f7f7f7f)) >>
                   7 &
               ALIGNED_STARTS;
    bits = ((bits & 0xffff) | (bits & 0xffff) << 24) & UINT64_C(0x000000ff000000ff);
    bits = (bits | bits << 12) & UINT64_C(0x000f000f000f000f);
    bits = (bits | bits << 6) & UINT64_C(0x0303030303030303);
    return (bits | bits << 3) & UINT64_C(0x1111111111111111);
}

static ALWAYS_INLINE void expand_bits(byte_mask *mask, const uint64_t *bits, unsigned grain,
                                      unsigned digit)
{
    if (grain == 0) {
        for (size_t i = 0; i < PAGE_WORDS; i++)
            mask->words[i] |= bits[i];
        return;
    }
    for (size_t word = 0; word < (size_t)PAGE_WORDS >> grain; word++) {
        uint64_t *target = &mask->words[word << grain];
        for (uint64_t rest = bits[word]; rest != 0; rest >>= 64 >> grain)
            *target++ |= space_out(rest, grain) * digit;
    }
}

static ALWAYS_INLINE void spread_bits(uint64_t *restrict result, const uint64_t *restrict bits,
                                      size_t n_words, uint64_t shifts)
{
    memset(result, 0, n_words * sizeof *result);
    for (; shifts != 0; shifts &= shifts - 1) {
        const unsigned shift = lowest_bit(shifts);
        for (size_t i = 0; i < n_words; i++)
            result[i] |= bits[i + 1] << shift | bits[i] >> 1 >> (63 - shift);
    }
}

static ALWAYS_INLINE size_t count_elements(uintptr_t slots, size_t count, const element_test *test)
{
    for (size_t i = 0; i < count; i++) {
        const uintptr_t pointer = load_pointer(slots + i * POINTER_BYTES);
        if (!is_element(test, pointer) && pointer != 0)
            return i;
    }
    return count;
}

static ALWAYS_INLINE size_t list_non_elements(uintptr_t *others, uintptr_t page,
                                              const uint64_t *slots, element_test test)
{
    size_t count = 0;
    for (size_t word = 0; word < PAGE_POINTERS / 64; word++) {
        for (uint64_t rest = slots[word]; rest != 0; rest &= rest - 1) {
            const uintptr_t pointer =
                load_pointer(page + (word * 64 + lowest_bit(rest)) * POINTER_BYTES);
            others[count] = pointer;
            count += !is_element(&test, pointer) & (pointer != 0);
        }
    }
    return count;
}

/* Compiles the loops above once for any processor, and once for those with AVX2. */
#define DEFINE_BIT_STEPS(form, attributes)                                                         \
    attributes static void form##_expand(byte_mask *mask, const uint64_t *bits, unsigned grain,    \
                                         unsigned digit)                                           \
    {                                                                                              \
        expand_bits(mask, bits, grain, digit);                                                     \
    }                                                                                              \
    attributes static void form##_spread(uint64_t *result, const uint64_t *bits, size_t n_words,   \
                                         uint64_t shifts)                                          \
    {                                                                                              \
        spread_bits(result, bits, n_words, shifts);                                                \
    }                                                                                              \
    attributes static size_t form##_skip(uintptr_t slots, size_t count, const element_test *test)  \
    {                                                                                              \
        return count_elements(slots, count, test);                                                 \
    }                                                                                              \
    attributes static size_t form##_list(uintptr_t others[PAGE_POINTERS], uintptr_t page,          \
                                         const uint64_t *slots, const element_test *test)          \
    {                                                                                              \
        return list_non_elements(others, page, slots, *test);                                      \
    }

DEFINE_BIT_STEPS(portable, )

#ifdef __x86_64__
DEFINE_BIT_STEPS(avx2, AVX2)

AVX512 static void avx512_expand(byte_mask *mask, const uint64_t *bits, unsigned grain,
                                 unsigned digit)
{
    __m512i *const lines = (__m512i *)mask->words;
    const __m512i low = _mm512_set1_epi8((char)digit), high = _mm512_set1_epi8((char)(digit << 4));
    const uint64_t even = UINT64_C(0x5555555555555555);
    for (size_t i = 0; i < PAGE_WORDS / 8; i++) {
        __m512i added;
        if (grain == 3) {
            added = _mm512_maskz_mov_epi8(bits[i], low);
        } else if (grain == 2) {
            const uint64_t first = bits[2 * i], second = bits[2 * i + 1];
            added =
                _mm512_maskz_mov_epi8(_pext_u64(first, even) | _pext_u64(second, even) << 32, low) |
                _mm512_maskz_mov_epi8(_pext_u64(first, ~even) | _pext_u64(second, ~even) << 32,
                                      high);
        } else {
            added = _mm512_loadu_si512(bits + 8 * i);
        }
        lines[i] |= added;
    }
}

AVX512 static void avx512_spread(uint64_t *result, const uint64_t *bits, size_t n_words,
                                 uint64_t shifts)
{
    spread_bits(result, bits, n_words, shifts);
}

AVX512 static size_t avx512_skip(uintptr_t slots, size_t count, const element_test *test)
{
    for (size_t done = 0; done < count; done += 8) {
        __mmask8 others = 0;
        number_eight(test,
                     _mm512_maskz_loadu_epi64(first_lanes((unsigned)smaller(count - done, 8)),
                                              (const void *)(slots + done * POINTER_BYTES)),
                     &others);
        if (others != 0)
            return done + lowest_bit(others);
    }
    return count;
}

AVX512 static size_t avx512_list(uintptr_t others[PAGE_POINTERS], uintptr_t page,
                                 const uint64_t *slots, const element_test *test)
{
    const element_test elements = *test;
    size_t count = 0;
    for (size_t line = 0; line < PAGE_WORDS; line++) {
        const __mmask8 lanes = ((const uint8_t *)slots)[line];
        /* Masked loads from memory that is not mapped are slow. */
        if (slots[line / 8] == 0)
            continue;
        prefetch_ahead(page + line * 64);
        const __m512i pointers = _mm512_maskz_loadu_epi64(lanes, (const void *)(page + line * 64));
        __mmask8 found = 0;
        number_eight(&elements, pointers, &found);
        if ((found | count) == 0)
            continue;
        _mm512_storeu_si512(others + count, _mm512_maskz_compress_epi64(found, pointers));
        count += count_bits(found);
    }
    return count;
}

#endif

const bit_steps *cudagen_bit_steps(instruction_set instructions)
{
    static const bit_steps forms[] = {
        [PORTABLE_SET] = {portable_expand, portable_spread, portable_skip, portable_list},
#ifdef __x86_64__
        [AVX2_SET] = {avx2_expand, avx2_spread, avx2_skip, avx2_list},
        [AVX512_SET] = {avx512_expand, avx512_spread, avx512_skip, avx512_list},
#endif
    };
    return &forms[instructions];
}
