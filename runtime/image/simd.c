#include "image/simd.h"

#include "base/byte_mask.h"

_Static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "masks are read 16 bits at a time");

static ALWAYS_INLINE size_t find_granules(cell *cells, const byte_mask *room)
{
    const uint64_t low = UINT64_C(0x7fff7fff7fff7fff);
    uint32_t granules = 0;
    for (size_t i = 0; i < PAGE_CELLS; i++) {
        cells[i] = (cell){0, granules};
        for (size_t nth = 0; nth < CELL_BYTES / 64; nth++) {
            const uint64_t word = room->words[i * (CELL_BYTES / 64) + nth];
            const uint64_t tops = (((word & low) + low) | word) & ~low;
            cells[i].room |= (uint32_t)(tops * UINT64_C(0x0000200040008001) >> 60) << 4 * nth;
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
             rest != 0 && (granule = cell_index * CELL_UNITS + lowest_bit(rest), true);            \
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
        for (size_t nth = 0; nth < CELL_BYTES / 64; nth++)
            pointers |= starts->words[i * (CELL_BYTES / 64) + nth] * UINT64_C(0x0102040810204080) >>
                        56 << 8 * nth;
        for (; pointers != 0; pointers &= pointers - 1) {
            const size_t position = i * CELL_BYTES + lowest_bit(pointers) * POINTER_BYTES;
            const uintptr_t host = load_pointer(page.host + position);
            const uintptr_t slot =
                (uintptr_t)page.image + offset_from_cell(page.cells[i], position);
            /* Masks in place of branches, which NULL pointers would make unpredictable. */
            const uintptr_t near = -(uintptr_t)(host - begin < size);
            const uintptr_t resolved = near | -(uintptr_t)(host == 0);
            const uintptr_t before = load_pointer(slot),
                            change = (before ^ ((host + delta) & near)) & resolved;
            store_pointer(slot, before ^ change);
            changed |= change;
            far.values[n_far] = host;
            far.slots[n_far] = slot;
            n_far += resolved + 1;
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

/* Compiles the loops above once for any processor, and once for those with AVX2. */
#define DEFINE_STEPS(form, attributes)                                                             \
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
    static const simd_steps form##_steps = {form##_find_room, form##_gather,    form##_pack,       \
                                            form##_merge,     form##_translate, form##_same_zeros, \
                                            form##_scatter}

DEFINE_STEPS(portable, );
#ifdef __x86_64__
DEFINE_STEPS(avx2, AVX2);
#endif

const simd_steps *cudagen_simd_steps(instruction_set instructions)
{
#ifdef __x86_64__
    if (instructions != PORTABLE_SET)
        return instructions == AVX2_SET ? &avx2_steps : &cudagen_avx512_steps;
#endif
    (void)instructions;
    return &portable_steps;
}
