/*
 * The loops of simd.h for AVX-512. Each handles a line, 64 bytes of the host, at a time. That is
 * one register of eight 8-byte lanes, one word of a byte mask, and four granules.
 */
#include "image/simd.h"

#include "base/avx512.h"
#include "base/byte_mask.h"

#ifdef __x86_64__

enum { CELL_LINES = CELL_BYTES / 64, OWNED_BYTES = 1024 };

/* The 8-byte lanes of a cell that have room: eight for each line. */
AVX512 static ALWAYS_INLINE uint64_t lanes_with_room(cell holder)
{
    return _pdep_u64(holder.room, UINT64_C(0x5555555555555555)) * 3;
}

AVX512 static size_t avx512_find_room(cell *cells, const byte_mask *room)
{
    const __m512i *const lines = (const __m512i *)room->words;
    uint32_t granules = 0;
    for (size_t i = 0; i < PAGE_CELLS; i++) {
        cells[i] = (cell){_mm512_test_epi16_mask(lines[i], lines[i]), granules};
        granules += count_bits(cells[i].room);
    }
    return (size_t)granules * GRANULE;
}

/* Gives each line its lanes with room, and moves the image past it. Skips cells without room. */
#define FOR_EACH_LINE(line, lanes, page)                                                           \
    for (size_t cell_index = 0; cell_index < PAGE_CELLS; cell_index++)                             \
        for (uint64_t rest = lanes_with_room((page).cells[cell_index]), lanes,                     \
                      line = cell_index * CELL_LINES;                                              \
             lanes = rest & 0xff, rest != 0;                                                       \
             rest >>= 8, line++, (page).image += 8 * count_bits(lanes))

AVX512 static ALWAYS_INLINE __m512i load_line(page_pair page, size_t line, uint64_t bytes)
{
    prefetch_ahead(page.host + line * 64);
    return _mm512_maskz_loadu_epi8(bytes, (const void *)(page.host + line * 64));
}

/* Writes all of a line's lanes with room. */
AVX512 static ALWAYS_INLINE void store_packed(page_pair page, uint64_t lanes, __m512i packed)
{
    prefetch_for_writing((const void *)((uintptr_t)page.image + OWNED_BYTES));
    _mm512_mask_storeu_epi64(page.image, first_lanes(count_bits(lanes)), packed);
}

/* The image's bytes for a line, in the host's positions. */
AVX512 static ALWAYS_INLINE __m512i load_image(page_pair page, uint64_t lanes)
{
    prefetch_ahead((uintptr_t)page.image);
    const __m512i packed = _mm512_maskz_loadu_epi64(first_lanes(count_bits(lanes)), page.image);
    return _mm512_maskz_expand_epi64((__mmask8)lanes, packed);
}

AVX512 static ALWAYS_INLINE void store_image(page_pair page, uint64_t lanes, __m512i bytes)
{
    store_packed(page, lanes, _mm512_maskz_compress_epi64((__mmask8)lanes, bytes));
}

AVX512 static void avx512_gather(page_pair page, const byte_mask *read)
{
    FOR_EACH_LINE(line, lanes, page)
    store_image(page, lanes, load_line(page, line, read->words[line]));
}

AVX512 static outcome avx512_merge(page_pair page, const byte_mask *written)
{
    outcome found = 0;
    FOR_EACH_LINE(line, lanes, page)
    {
        if (written->words[line] == 0)
            continue;
        const __m512i before = load_image(page, lanes);
        const __m512i host = load_line(page, line, written->words[line]);
        const __mmask64 differing =
            _mm512_mask_cmpneq_epi8_mask(written->words[line], before, host);
        if (differing != 0) {
            store_image(page, lanes, _mm512_mask_mov_epi8(before, differing, host));
            found = OUTCOME_CHANGED;
        }
    }
    return found;
}

/* A population count of each lane. Not every processor with AVX-512 has the instruction for it. */
AVX512 static ALWAYS_INLINE __m512i count_lane_bits(__m512i lanes)
{
    const __m512i counts = _mm512_set4_epi32(0x04030302, 0x03020201, 0x03020201, 0x02010100);
    const __m512i nibble = _mm512_set1_epi8(15);
    const __m512i low = _mm512_shuffle_epi8(counts, lanes & nibble);
    const __m512i high = _mm512_shuffle_epi8(counts, _mm512_srli_epi64(lanes, 4) & nibble);
    return _mm512_sad_epu8(low + high, _mm512_setzero_si512());
}

/* Translates eight pointers if they all have room in one page, as those to blocks that were
 * allocated in turn do. */
AVX512 static ALWAYS_INLINE bool
translate_neighbours(uintptr_t devices[8], const uintptr_t hosts[8], const layout *placed)
{
    _Static_assert(PAGE_CELLS == 32 && CELL_UNITS == 32, "a page's cells fill four vectors");
    const __m512i host = _mm512_loadu_si512(hosts);
    if (_mm512_cmpge_epu64_mask(host ^ in_every_lane(hosts[0]), in_every_lane(PAGE_BYTES)) != 0)
        return false;
    const mapped_page page = mapped_page_at(&placed->map, hosts[0]);
    if (page.cells == NULL)
        return false;
    const __m512i index = _mm512_srli_epi64(host, 9);
    const __m512i holder = _mm512_mask_blend_epi64(
        _mm512_test_epi64_mask(host, in_every_lane(PAGE_BYTES / 2)),
        _mm512_permutex2var_epi64(_mm512_loadu_si512(page.cells), index,
                                  _mm512_loadu_si512(page.cells + 8)),
        _mm512_permutex2var_epi64(_mm512_loadu_si512(page.cells + 16), index,
                                  _mm512_loadu_si512(page.cells + 24)));
    const __m512i own =
        _mm512_sllv_epi64(in_every_lane(1), _mm512_srli_epi64(host, 4) & in_every_lane(31));
    const __m512i granules =
        _mm512_srli_epi64(holder, 32) + count_lane_bits(holder & (own - in_every_lane(1)));
    _mm512_storeu_si512(devices, in_every_lane(placed->device + page.first) +
                                     _mm512_slli_epi64(granules, 4) +
                                     (host & in_every_lane(GRANULE - 1)));
    return _mm512_testn_epi64_mask(holder, own) == 0;
}

AVX512 static outcome translate_batch(far_pointers *far, size_t count, const layout *placed)
{
    uintptr_t changed = 0;
    size_t n_left = 0;
    for (size_t first = 0; first < count; first += 8) {
        uintptr_t devices[8];
        if (first + 8 <= count && translate_neighbours(devices, far->values + first, placed)) {
            for (size_t i = 0; i < 8; i++) {
                changed |= load_pointer(far->slots[first + i]) ^ devices[i];
                store_pointer(far->slots[first + i], devices[i]);
            }
            continue;
        }
        _mm512_storeu_si512(far->values + n_left, _mm512_loadu_si512(far->values + first));
        _mm512_storeu_si512(far->slots + n_left, _mm512_loadu_si512(far->slots + first));
        n_left += smaller(8, count - first);
    }
    return translate_far(far, n_left, placed) | (changed != 0);
}

/*
 * The `translate` step; or with `read` the `pack` step, which writes the whole image and reads
 * none.
 */
AVX512 static ALWAYS_INLINE outcome translate_lines(page_pair page, const byte_mask *read,
                                                    const byte_mask *starts, const layout *placed)
{
    const __m512i begin = in_every_lane(placed->shortcut_begin);
    const __m512i size = in_every_lane(placed->shortcut_size);
    const __m512i delta = in_every_lane(placed->shortcut_delta);
    const __m512i lane_offsets = _mm512_setr_epi64(0, 8, 16, 24, 32, 40, 48, 56);
    far_pointers far;
    size_t n_far = 0;
    outcome found = 0;
    FOR_EACH_LINE(line, lanes, page)
    {
        const uint64_t bytes = read != NULL ? read->words[line] : starts->words[line] * 255;
        if (read == NULL && bytes == 0)
            continue;
        const __mmask8 pointers =
            (__mmask8)_pext_u64(_pext_u64(starts->words[line], ALIGNED_STARTS), lanes);
        const __m512i host =
            _mm512_maskz_compress_epi64((__mmask8)lanes, load_line(page, line, bytes));
        const __mmask8 near =
            _mm512_mask_cmplt_epu64_mask(pointers, _mm512_sub_epi64(host, begin), size);
        const __mmask8 others = _mm512_mask_test_epi64_mask(pointers ^ near, host, host);
        const __m512i device = _mm512_mask_add_epi64(host, near, host, delta);

        if (read != NULL) {
            store_packed(page, lanes, device);
        } else {
            prefetch_ahead((uintptr_t)page.image);
            /* Store only what differs: a store holds up the next line's load, whose bytes may
             * overlap it. */
            const __mmask8 resolved = pointers ^ others;
            const __mmask8 differing = _mm512_mask_cmpneq_epi64_mask(
                resolved, _mm512_maskz_loadu_epi64(resolved, page.image), device);
            if (differing != 0) {
                _mm512_mask_storeu_epi64(page.image, differing, device);
                found |= OUTCOME_CHANGED;
            }
        }
        if ((others | n_far) == 0)
            continue;
        _mm512_storeu_si512(far.values + n_far, _mm512_maskz_compress_epi64(others, host));
        _mm512_storeu_si512(far.slots + n_far,
                            _mm512_maskz_compress_epi64(
                                others, in_every_lane((uintptr_t)page.image) + lane_offsets));
        n_far += count_bits(others);
        if (n_far >= FAR_BATCH) {
            found |= translate_batch(&far, n_far, placed);
            n_far = 0;
        }
    }
    return found | translate_batch(&far, n_far, placed);
}

AVX512 __attribute__((nonnull)) static outcome
avx512_pack(page_pair page, const byte_mask *read, const byte_mask *starts, const layout *placed)
{
    return translate_lines(page, read, starts, placed) & OUTCOME_LOST_POINTER;
}

AVX512 static outcome avx512_translate(page_pair page, const byte_mask *starts,
                                       const layout *placed)
{
    return translate_lines(page, NULL, starts, placed);
}

AVX512 static bool avx512_same_zeros(page_pair page, const byte_mask *text)
{
    uint64_t differing = 0;
    FOR_EACH_LINE(line, lanes, page)
    {
        const __m512i host = load_line(page, line, text->words[line]),
                      image = load_image(page, lanes);
        differing |= (_mm512_test_epi8_mask(host, host) ^ _mm512_test_epi8_mask(image, image)) &
                     text->words[line];
    }
    return differing == 0;
}

AVX512 static void avx512_scatter(page_pair page, const byte_mask *written)
{
    FOR_EACH_LINE(line, lanes, page)
    {
        const uint64_t bytes = written->words[line];
        if (bytes == 0)
            continue;
        const __m512i image = load_image(page, lanes);
        const __mmask64 differing =
            _mm512_mask_cmpneq_epi8_mask(bytes, load_line(page, line, bytes), image);
        if (differing != 0)
            _mm512_mask_storeu_epi8((void *)(page.host + line * 64), differing, image);
    }
}

const simd_steps cudagen_avx512_steps = {avx512_find_room, avx512_gather,    avx512_pack,
                                         avx512_merge,     avx512_translate, avx512_same_zeros,
                                         avx512_scatter};
#endif
