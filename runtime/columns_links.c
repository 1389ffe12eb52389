/* Turns pointers into rows. */
#include "columns_survey.h"

#ifdef __x86_64__
#include <immintrin.h>
#endif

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
    if (pointer == 0 || index->regions == NULL)
        return pointer == 0;
    const ranked_page *const pages = ranked_region_for(index, pointer)->pages;
    if (pages == NULL || pages[page_in_region(pointer)].cells == NULL)
        return false;
    const ranked_page page = pages[page_in_region(pointer)];
    const size_t place = pointer % PAGE_BYTES >> index->grain;
    const cell holder = page.cells[place / 32];
    const uint32_t bit = 1u << place % 32;
    *row = (cudagen_row)page.first_row + holder.before + count_bits(holder.room & (bit - 1));
    return holder.room & bit && place << index->grain == pointer % PAGE_BYTES;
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
    const bool is_table = width * POINTER_BYTES == rows.element_size;
    bool found = true;
    for (run each; next_run(&rows, &each); links += each.count * width) {
        if (is_table)
            found &= adjacent(links, each.host, each.count * width, &index);
        for (size_t i = 0; !is_table && i < each.count; i++)
            found &= translate_each(links + i * width, each.host + i * rows.element_size + offset,
                                    width, &index);
    }
    return found;
}

#ifdef __x86_64__
#define AVX512 __attribute__((target("avx512f,avx512bw,avx512dq,bmi,bmi2,popcnt")))

AVX512 static ALWAYS_INLINE bool translate_eights(cudagen_row *links, uintptr_t slots, size_t count,
                                                  const row_index *index)
{
    const element_test *const test = &index->longest.elements;
    bool found = true;
    for (size_t done = 0; done < count; done += 8) {
        const unsigned taken = (unsigned)smaller(count - done, 8);
        const __mmask8 lanes = (__mmask8)_bzhi_u32(0xff, taken);
        const uintptr_t from = slots + done * POINTER_BYTES;
        const __m512i pointers = _mm512_maskz_loadu_epi64(lanes, (const void *)from);
        const __m512i numbers = _mm512_rorv_epi64(
            _mm512_mullo_epi64(pointers - _mm512_set1_epi64((long long)test->first),
                               _mm512_set1_epi64((long long)test->inverse)),
            _mm512_set1_epi64(test->rotation));
        const __mmask8 present = _mm512_test_epi64_mask(pointers, pointers);
        if (_mm512_mask_cmpge_epu64_mask(present, numbers,
                                         _mm512_set1_epi64((long long)test->count)) != 0)
            found &= translate_each(links + done, from, taken, index);
        else
            _mm512_mask_cvtepi64_storeu_epi32(
                links + done, lanes,
                _mm512_mask_add_epi64(_mm512_set1_epi64(CUDAGEN_NO_ROW), present, numbers,
                                      _mm512_set1_epi64(index->longest.first_row)));
    }
    return found;
}

AVX512 static bool write_links_avx512(cudagen_row *links, run_cursor rows, size_t offset,
                                      size_t width, const row_index *index)
{
    return write_links(links, rows, offset, width, index, translate_eights);
}

__attribute__((target("bmi,bmi2,popcnt"))) static bool write_links_avx2(cudagen_row *links,
                                                                        run_cursor rows,
                                                                        size_t offset, size_t width,
                                                                        const row_index *index)
{
    return write_links(links, rows, offset, width, index, translate_each);
}
#endif

bool cudagen_write_links(const context *call, cudagen_row *links, run_cursor rows, size_t offset,
                         size_t width, const row_index *index)
{
#ifdef __x86_64__
    if (call->vector == &cudagen_avx512_steps)
        return write_links_avx512(links, rows, offset, width, index);
    if (strcmp(call->vector->name, "avx2") == 0)
        return write_links_avx2(links, rows, offset, width, index);
#endif
    (void)call;
    return write_links(links, rows, offset, width, index, translate_each);
}
