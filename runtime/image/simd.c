#include "image/simd.h"

#include "base/byte_mask.h"

_Static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "masks are read 16 bits at a time");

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

static ALWAYS_INLINE size_t find_granules(cell *cells, const byte_mask *room)
{
    const uint64_t low = UINT64_C(0x7fff7fff7fff7fff);
    uint32_t granules = 0;
    for (size_t i = 0; i < PAGE_CELLS; i++) {
        cells[i] = (cell){0, granules};
        for (size_t part = 0; part < CELL_BYTES / 64; part++) {
            const uint64_t word = room->words[i * (CELL_BYTES / 64) + part];
            const uint64_t tops = (((word & low) + low) | word) & ~low;
            cells[i].room |= (uint32_t)(tops * UINT64_C(0x0000200040008001) >> 60) << 4 * part;
        }
        granules += count_bits(cells[i].room);
    }
    return (size_t)granules * GRANULE;
}

static ALWAYS_INLINE unsigned bytes_of_granule(const byte_mask *mask, size_t granule)
{
    uint16_t bytes;
    memcpy(&bytes, (const uint8_t *)mask->words + granule * sizeof bytes, sizeof bytes);
    return bytes;
}

static ALWAYS_INLINE void copy_some(uint8_t *to, const uint8_t *from, unsigned bytes)
{
    if (bytes == 0xffff) {
        memcpy(to, from, GRANULE);
        return;
    }
#pragma GCC unroll 4
    for (size_t at = 0; at < GRANULE; at += 4, bytes >>= 4) {
        if ((bytes & 15) == 15)
            memcpy(to + at, from + at, 4);
        else
            for (unsigned rest = bytes & 15; rest != 0; rest &= rest - 1)
                to[at + lowest_bit(rest)] = from[at + lowest_bit(rest)];
    }
}

static ALWAYS_INLINE bool differ_in_some(const uint8_t *a, const uint8_t *b, unsigned bytes)
{
    if (bytes == 0xffff)
        return memcmp(a, b, GRANULE) != 0;
    bool differ = false;
#pragma GCC unroll 4
    for (size_t at = 0; at < GRANULE; at += 4, bytes >>= 4) {
        if ((bytes & 15) == 15)
            differ |= memcmp(a + at, b + at, 4) != 0;
        else
            for (unsigned rest = bytes & 15; rest != 0; rest &= rest - 1)
                differ |= a[at + lowest_bit(rest)] != b[at + lowest_bit(rest)];
    }
    return differ;
}

#define FOR_EACH_GRANULE(granule, page)                                                            \
    for (size_t cell_index = 0, granule; cell_index < PAGE_CELLS; cell_index++)                    \
        for (uint32_t rest = (page).cells[cell_index].room;                                        \
             rest != 0 && (granule = cell_index * CELL_GRANULES + lowest_bit(rest), true);         \
             rest &= rest - 1, (page).image += GRANULE)

static ALWAYS_INLINE void gather_granules(page_pair page, const byte_mask *read)
{
    FOR_EACH_GRANULE(granule, page)
    {
        const unsigned bytes = bytes_of_granule(read, granule);
        if (bytes != 0xffff)
            memset(page.image, 0, GRANULE);
        copy_some(page.image, (const uint8_t *)(page.host + granule * GRANULE), bytes);
    }
}

static ALWAYS_INLINE outcome merge_granules(page_pair page, const byte_mask *written)
{
    outcome found = 0;
    FOR_EACH_GRANULE(granule, page)
    {
        const unsigned all = bytes_of_granule(written, granule);
        if (all == 0)
            continue;
        uint8_t before[GRANULE];
        memcpy(before, page.image, GRANULE);
        copy_some(page.image, (const uint8_t *)(page.host + granule * GRANULE), all);
        found |= memcmp(before, page.image, GRANULE) != 0;
    }
    return found;
}

static ALWAYS_INLINE outcome translate_all(page_pair page, const byte_mask *starts,
                                           const layout *placed)
{
    const uintptr_t begin = placed->shortcut_begin, size = placed->shortcut_size,
                    delta = placed->shortcut_delta;
    far_pointers far;
    size_t n_far = 0;
    uintptr_t changed = 0;
    outcome found = 0;
    for (size_t i = 0; i < PAGE_CELLS; i++) {
        uint64_t pointers = 0;
        for (size_t part = 0; part < CELL_BYTES / 64; part++)
            pointers |=
                starts->words[i * (CELL_BYTES / 64) + part] * UINT64_C(0x0102040810204080) >>
                56 << 8 * part;
        for (; pointers != 0; pointers &= pointers - 1) {
            const size_t position = i * CELL_BYTES + lowest_bit(pointers) * POINTER_BYTES;
            const uintptr_t host = load_pointer(page.host + position);
            const uintptr_t slot =
                (uintptr_t)page.image + offset_from_cell(page.cells[i], position);
            /* Masks, since branches on NULL would be mispredicted. */
            const uintptr_t near = -(uintptr_t)(host - begin < size);
            const uintptr_t settled = near | -(uintptr_t)(host == 0);
            const uintptr_t before = load_pointer(slot),
                            change = (before ^ ((host + delta) & near)) & settled;
            store_pointer(slot, before ^ change);
            changed |= change;
            far.values[n_far] = host;
            far.slots[n_far] = slot;
            n_far += settled + 1;
        }
        if (n_far > FAR_BATCH || i + 1 == PAGE_CELLS) {
            found |= translate_far(&far, n_far, placed);
            n_far = 0;
        }
    }
    return found | (changed != 0);
}

static ALWAYS_INLINE bool compare_zeros(page_pair page, const byte_mask *text)
{
    bool differ = false;
    FOR_EACH_GRANULE(granule, page)
    {
        uint8_t host[GRANULE];
        memcpy(host, page.image, GRANULE);
        copy_some(host, (const uint8_t *)(page.host + granule * GRANULE),
                  bytes_of_granule(text, granule));
        for (size_t i = 0; i < GRANULE; i++)
            differ |= (host[i] == 0) != (page.image[i] == 0);
    }
    return !differ;
}

static ALWAYS_INLINE void scatter_granules(page_pair page, const byte_mask *written)
{
    FOR_EACH_GRANULE(granule, page)
    {
        const unsigned bytes = bytes_of_granule(written, granule);
        uint8_t *const host = (uint8_t *)(page.host + granule * GRANULE);
        if (bytes != 0 && differ_in_some(host, page.image, bytes))
            copy_some(host, page.image, bytes);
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

/* The same source serves any processor, and those with AVX2 and a population count. */
#define DEFINE_STEPS(form, constant, attributes)                                                   \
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
    attributes static size_t form##_find_room(cell *cells, const byte_mask *room)                  \
    {                                                                                              \
        return find_granules(cells, room);                                                         \
    }                                                                                              \
    attributes static void form##_gather(page_pair page, const byte_mask *read)                    \
    {                                                                                              \
        gather_granules(page, read);                                                               \
    }                                                                                              \
    attributes static outcome form##_pack(page_pair page, const byte_mask *read,                   \
                                          const byte_mask *starts, const layout *placed)           \
    {                                                                                              \
        gather_granules(page, read);                                                               \
        return translate_all(page, starts, placed) & OUTCOME_LOST_POINTER;                         \
    }                                                                                              \
    attributes static outcome form##_merge(page_pair page, const byte_mask *written)               \
    {                                                                                              \
        return merge_granules(page, written);                                                      \
    }                                                                                              \
    attributes static outcome form##_translate(page_pair page, const byte_mask *starts,            \
                                               const layout *placed)                               \
    {                                                                                              \
        return translate_all(page, starts, placed);                                                \
    }                                                                                              \
    attributes static bool form##_same_zeros(page_pair page, const byte_mask *text)                \
    {                                                                                              \
        return compare_zeros(page, text);                                                          \
    }                                                                                              \
    attributes static void form##_scatter(page_pair page, const byte_mask *written)                \
    {                                                                                              \
        scatter_granules(page, written);                                                           \
    }                                                                                              \
    attributes static size_t form##_skip(uintptr_t slots, size_t count, const element_test *test)  \
    {                                                                                              \
        return count_elements(slots, count, test);                                                 \
    }                                                                                              \
    attributes static size_t form##_list(uintptr_t others[PAGE_POINTERS], uintptr_t page,          \
                                         const uint64_t *slots, const element_test *test)          \
    {                                                                                              \
        return list_non_elements(others, page, slots, *test);                                      \
    }                                                                                              \
    static const simd_steps form##_steps = {constant,         form##_expand,    form##_spread,     \
                                            form##_find_room, form##_gather,    form##_pack,       \
                                            form##_merge,     form##_translate, form##_same_zeros, \
                                            form##_scatter,   form##_skip,      form##_list}

DEFINE_STEPS(portable, FORM_PORTABLE, );
#ifdef __x86_64__
DEFINE_STEPS(avx2, FORM_AVX2, AVX2);
#endif

const simd_steps *cudagen_choose_simd_steps(const char *widest)
{
    if (strcmp(widest, "portable") == 0)
        return &portable_steps;
    const bool allows_avx512 = strcmp(widest, "avx512") == 0;
    if (!allows_avx512 && strcmp(widest, "avx2") != 0)
        return NULL;
#ifdef __x86_64__
    __builtin_cpu_init();
    if (allows_avx512 && __builtin_cpu_supports("avx512bw") && __builtin_cpu_supports("avx512dq"))
        return &cudagen_avx512_steps;
    if (__builtin_cpu_supports("avx2") && __builtin_cpu_supports("bmi2"))
        return &avx2_steps;
#endif
    return &portable_steps;
}
