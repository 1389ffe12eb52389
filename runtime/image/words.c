#include "image/words.h"

#include "base/avx512.h"
#include "base/byte_mask.h"

static ALWAYS_INLINE unsigned bytes_of_word(const byte_mask *mask, size_t word)
{
    return ((const uint8_t *)mask->words)[word];
}

static void find_words(word_mask *found, const byte_mask *bytes, uint8_t chosen)
{
    const uint64_t low = ALIGNED_STARTS * 0x7f;
    for (size_t line = 0; line < PAGE_WORDS; line++) {
        const uint64_t bits = bytes->words[line] & ALIGNED_STARTS * chosen;
        const uint64_t tops = (((bits & low) + low) | bits) & ~low;
        ((uint8_t *)found)[line] = (uint8_t)(tops * UINT64_C(0x0002040810204081) >> 56);
    }
}

#define FOR_EACH_WORD(word, mask)                                                                  \
    for (size_t part = 0, word; part < MASK_PARTS; part++)                                         \
        for (uint64_t rest = (mask)->parts[part];                                                  \
             rest != 0 && (word = part * 64 + lowest_bit(rest), true); rest &= rest - 1)

/* Reads the bytes of a word that have a bit in `bytes`. The others are zero. */
static ALWAYS_INLINE uint64_t load_some(uintptr_t address, unsigned bytes)
{
    if (LIKELY(bytes == 0xff))
        return load_pointer(address);
    uint64_t value = 0;
    for (; bytes != 0; bytes &= bytes - 1)
        value |= (uint64_t)((const uint8_t *)address)[lowest_bit(bytes)] << 8 * lowest_bit(bytes);
    return value;
}

static size_t collect_words(uint64_t *to, uintptr_t page, const word_mask *words,
                            const byte_mask *read)
{
    size_t count = 0;
    FOR_EACH_WORD(word, words)
    to[count++] = load_some(page + word * WORD_BYTES, bytes_of_word(read, word));
    return count;
}

static void deal_words(uintptr_t page, const uint64_t *from, const word_mask *words,
                       const byte_mask *written)
{
    FOR_EACH_WORD(word, words)
    {
        const uint64_t value = *from++;
        uint8_t *const host = (uint8_t *)(page + word * WORD_BYTES);
        const unsigned bytes = bytes_of_word(written, word);
        if (bytes == 0xff && load_pointer((uintptr_t)host) != value)
            store_pointer((uintptr_t)host, value);
        for (unsigned left = bytes != 0xff ? bytes : 0; left != 0; left &= left - 1)
            if (host[lowest_bit(left)] != (uint8_t)(value >> 8 * lowest_bit(left)))
                host[lowest_bit(left)] = (uint8_t)(value >> 8 * lowest_bit(left));
    }
}

static bool narrow_pointers(uint32_t *to, const uint64_t *pointers, size_t count, uint64_t base)
{
    bool fits = true;
    for (size_t i = 0; i < count; i++) {
        fits &= pointers[i] == 0 || pointers[i] - base - 1 < UINT32_MAX;
        to[i] = pointers[i] != 0 ? (uint32_t)(pointers[i] - base) : 0;
    }
    return fits;
}

#ifdef __x86_64__

AVX512 static void avx512_find_words(word_mask *found, const byte_mask *bytes, uint8_t chosen)
{
    for (size_t part = 0; part < MASK_PARTS; part++)
        found->parts[part] = _mm512_test_epi8_mask(((const __m512i *)bytes->words)[part],
                                                   _mm512_set1_epi8((char)chosen));
}

/* A line is 64 bytes of the host, and `lanes` are its words in the mask. */
#define FOR_EACH_LINE_OF(line, lanes, mask)                                                        \
    for (size_t part = 0; part < MASK_PARTS; part++)                                               \
        for (uint64_t rest = (mask)->parts[part], lanes, line = part * 8;                          \
             lanes = rest & 0xff, rest != 0; rest >>= 8, line++)

AVX512 static size_t avx512_collect(uint64_t *to, uintptr_t page, const word_mask *words,
                                    const byte_mask *read)
{
    uint64_t *next = to;
    FOR_EACH_LINE_OF(line, lanes, words)
    {
        prefetch_ahead(page + line * 64);
        prefetch_for_writing((const void *)((uintptr_t)next + 512));
        const __m512i host =
            _mm512_maskz_loadu_epi8(read->words[line], (const void *)(page + line * 64));
        _mm512_mask_storeu_epi64(next, first_lanes(count_bits(lanes)),
                                 _mm512_maskz_compress_epi64((__mmask8)lanes, host));
        next += count_bits(lanes);
    }
    return (size_t)(next - to);
}

AVX512 static void avx512_deal(uintptr_t page, const uint64_t *from, const word_mask *words,
                               const byte_mask *written)
{
    FOR_EACH_LINE_OF(line, lanes, words)
    {
        prefetch_ahead(page + line * 64);
        __builtin_prefetch((const void *)((uintptr_t)from + 1024));
        const __m512i packed = _mm512_maskz_loadu_epi64(first_lanes(count_bits(lanes)), from);
        const __m512i values = _mm512_maskz_expand_epi64((__mmask8)lanes, packed);
        const uint64_t bytes = written->words[line] & _pdep_u64(lanes, ALIGNED_STARTS) * 255;
        void *const host = (void *)(page + line * 64);
        const __mmask64 differing =
            _mm512_mask_cmpneq_epi8_mask(bytes, _mm512_maskz_loadu_epi8(bytes, host), values);
        if (differing != 0)
            _mm512_mask_storeu_epi8(host, differing, values);
        from += count_bits(lanes);
    }
}

AVX512 static bool avx512_narrow(uint32_t *to, const uint64_t *pointers, size_t count,
                                 uint64_t base)
{
    unsigned misfits = 0;
    for (size_t i = 0; i < count; i += 8) {
        const __mmask8 lanes = first_lanes((unsigned)smaller(count - i, 8));
        const __m512i values = _mm512_maskz_loadu_epi64(lanes, pointers + i);
        const __mmask8 present = _mm512_test_epi64_mask(values, values);
        const __m512i distances = _mm512_maskz_sub_epi64(present, values, in_every_lane(base));
        misfits |= _mm512_mask_cmpge_epu64_mask(
            present, _mm512_sub_epi64(distances, in_every_lane(1)), in_every_lane(UINT32_MAX));
        prefetch_for_writing((const void *)((uintptr_t)(to + i) + 512));
        _mm512_mask_cvtepi64_storeu_epi32(to + i, lanes, distances);
    }
    return misfits == 0;
}

#endif

const word_steps *cudagen_word_steps(instruction_set instructions)
{
    static const word_steps portable = {find_words, collect_words, deal_words, narrow_pointers};
#ifdef __x86_64__
    static const word_steps avx512 = {avx512_find_words, avx512_collect, avx512_deal,
                                      avx512_narrow};
    if (instructions == AVX512_SET)
        return &avx512;
#endif
    (void)instructions;
    return &portable;
}
