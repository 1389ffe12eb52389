/*
 * Turns pointers into row numbers: by arithmetic if they lead into the roots or the largest array,
 * and otherwise through the table's address map.
 */
#include "columns/row_map.h"

static ALWAYS_INLINE bool find_in_stretch(const row_stretch *stretch, uintptr_t pointer,
                                          cudagen_row *row)
{
    const uint64_t number = element_number(&stretch->elements, pointer);
    *row = stretch->first_row + (cudagen_row)number;
    return number < stretch->elements.count;
}

static ALWAYS_INLINE bool find_row(const row_index *index, uintptr_t pointer, cudagen_row *row)
{
    if (LIKELY(find_in_stretch(&index->longest, pointer, row)) ||
        find_in_stretch(&index->roots, pointer, row))
        return true;
    *row = CUDAGEN_NO_ROW;
    if (pointer == 0 || index->others.regions == NULL)
        return pointer == 0;
    const mapped_page page = mapped_page_at(&index->others, pointer);
    if (page.cells == NULL)
        return false;
    const size_t unit = pointer % PAGE_BYTES >> index->grain;
    const cell holder = page.cells[unit / CELL_UNITS];
    *row = (cudagen_row)(page.first + number_in_page(holder, unit));
    return has_number(holder, unit) && unit << index->grain == pointer % PAGE_BYTES;
}

bool cudagen_find_row(const row_index *index, uintptr_t pointer, cudagen_row *row)
{
    return find_row(index, pointer, row);
}

typedef bool translator(cudagen_row *links, uintptr_t slots, size_t count, const row_index *index);

static ALWAYS_INLINE bool translate_each(cudagen_row *links, uintptr_t slots, size_t count,
                                         const row_index *index)
{
    bool found = true;
    for (size_t i = 0; i < count; i++)
        found &= find_row(index, load_pointer(slots + i * POINTER_BYTES), &links[i]);
    return found;
}

static ALWAYS_INLINE bool write_links(cudagen_row *links, run_cursor rows, size_t offset,
                                      size_t width, const row_index *shared, translator *adjacent)
{
    /* A copy that the stores cannot alias. */
    const row_index index = *shared;
    bool found = true;
    if (width * POINTER_BYTES == rows.element_size) {
        for (run each; next_run(&rows, &each); links += each.count * width)
            found &= adjacent(links, each.host, each.count * width, &index);
        return found;
    }
    for (run each; next_run(&rows, &each);)
        for (size_t i = 0; i < each.count; i++, links += width)
            found &=
                translate_each(links, each.host + i * rows.element_size + offset, width, &index);
    return found;
}

#ifdef __x86_64__
/* The rows of up to eight pointers in the stretch. Any other but NULL joins `misses`. */
AVX512 static ALWAYS_INLINE __m512i find_eight_rows(uintptr_t slots, __mmask8 lanes,
                                                    const row_stretch *stretch, __mmask8 *misses)
{
    prefetch_ahead(slots);
    const __m512i pointers = _mm512_maskz_loadu_epi64(lanes, (const void *)slots);
    const __mmask8 present = _mm512_test_epi64_mask(pointers, pointers);
    const __m512i numbers = number_eight(&stretch->elements, pointers, misses);
    return _mm512_mask_add_epi64(_mm512_set1_epi64(CUDAGEN_NO_ROW), present, numbers,
                                 _mm512_set1_epi64(stretch->first_row));
}

/* Out of line, to leave the registers to the loop that calls it. */
AVX512 __attribute__((noinline)) static bool translate_misses(cudagen_row *links, uintptr_t slots,
                                                              size_t count, row_index index)
{
    return translate_each(links, slots, count, &index);
}

AVX512 static ALWAYS_INLINE bool translate_sixteens(cudagen_row *links, uintptr_t slots,
                                                    size_t count, const row_index *index)
{
    const __m512i low_halves =
        _mm512_setr_epi32(0, 2, 4, 6, 8, 10, 12, 14, 16, 18, 20, 22, 24, 26, 28, 30);
    for (size_t done = 0; done < count; done += 16) {
        const unsigned lanes = _bzhi_u32(0xffff, (unsigned)smaller(count - done, 16));
        const uintptr_t from = slots + done * POINTER_BYTES;
        __mmask8 misses = 0;
        prefetch_ahead((uintptr_t)(links + done));
        const __m512i low = find_eight_rows(from, (__mmask8)lanes, &index->longest, &misses);
        const __m512i high =
            find_eight_rows(from + 64, (__mmask8)(lanes >> 8), &index->longest, &misses);
        if (UNLIKELY(misses != 0))
            return translate_misses(links + done, from, count - done, *index);
        _mm512_mask_storeu_epi32(links + done, (__mmask16)lanes,
                                 _mm512_permutex2var_epi32(low, low_halves, high));
    }
    return true;
}

AVX512 static bool write_links_avx512(cudagen_row *links, run_cursor rows, size_t offset,
                                      size_t width, const row_index *index)
{
    return write_links(links, rows, offset, width, index, translate_sixteens);
}

AVX2 static bool write_links_avx2(cudagen_row *links, run_cursor rows, size_t offset, size_t width,
                                  const row_index *index)
{
    return write_links(links, rows, offset, width, index, translate_each);
}
#endif

bool cudagen_write_links(const context *call, cudagen_row *links, run_cursor rows, size_t offset,
                         size_t width, const row_index *index)
{
#ifdef __x86_64__
    if (call->instructions == AVX512_SET)
        return write_links_avx512(links, rows, offset, width, index);
    if (call->instructions == AVX2_SET)
        return write_links_avx2(links, rows, offset, width, index);
#endif
    (void)call;
    return write_links(links, rows, offset, width, index, translate_each);
}
