#include "marks/flags.h"

#include "marks/bit_steps.h"

/* Objects of up to this many grains are drawn for all starts at once, others one by one. */
enum { MOST_GRAINS_TO_SPREAD = 32 };

const marked_region *cudagen_region_at(const mark_set *marks, uintptr_t address)
{
    static const marked_region unmarked;
    const uintptr_t number = address >> REGION_BITS;
    size_t low = 0, high = marks->n_regions;
    while (low < high) {
        const size_t middle = (low + high) / 2;
        if (marks->regions[middle].number < number)
            low = middle + 1;
        else
            high = middle;
    }
    return low < marks->n_regions && marks->regions[low].number == number ? &marks->regions[low]
                                                                          : &unmarked;
}

/* One kind's starts in a page, and in the page before if objects can cross. Either may be NULL. */
typedef struct layer {
    const object_kind *kind;
    const uint64_t *starts, *earlier;
} layer;

static layer layer_of(const region_bitmap *marks, uintptr_t address)
{
    const size_t index = page_in_region(address);
    layer found = {marks->kind, marks->pages[index], NULL};
    if (!marks->kind->is_solid) {
        if (index > 0)
            found.earlier = marks->pages[index - 1];
        else if (marks->before != NULL)
            found.earlier = marks->before->pages[REGION_PAGES - 1];
    }
    return found;
}

marked_page cudagen_marked_page(const context *call, const mark_set *marks, uintptr_t address)
{
    marked_page page = {.address = address,
                        .region = cudagen_region_at(marks, address),
                        .steps = cudagen_bit_steps(call->instructions)};
    for (size_t i = 0; i < page.region->n_bitmaps; i++) {
        const layer each = layer_of(page.region->bitmaps[i], address);
        if (each.starts == NULL && each.earlier == NULL)
            continue;
        page.some |= each.kind->pattern_flags;
        page.may_keep_bytes |= each.kind->has_kept_bytes;
        page.sends_data |= each.kind->sends_data;
        page.returns_data |= each.kind->returns_data;
        page.has_anchors |= each.kind->key.anchor_alignment != 0;
        if (each.starts == cudagen_full_page)
            page.all |= each.kind->uniform_flags;
    }
    return page;
}

/*
 * Draws a small kind's pattern at all its starts. The pattern is cut into digits of one grain each,
 * and all digits of one value are drawn in one pass.
 */
static void spread_layer(byte_mask *mask, const bit_steps *steps, layer drawn,
                         const uint64_t *pattern)
{
    const unsigned grain = drawn.kind->key.grain;
    const size_t n_digits = drawn.kind->size >> grain, n_words = words_in_page(drawn.kind);
    if (n_digits == 1) {
        if (drawn.starts != NULL)
            steps->expand(mask, drawn.starts, grain, (unsigned)*pattern);
        return;
    }

    uint64_t starts[1 + PAGE_WORDS], spread[PAGE_WORDS];
    starts[0] = drawn.earlier != NULL ? drawn.earlier[n_words - 1] : 0;
    if (drawn.starts != NULL)
        memcpy(starts + 1, drawn.starts, n_words * sizeof *starts);
    else if (starts[0] >> (64 - n_digits) != 0)
        memset(starts + 1, 0, n_words * sizeof *starts);
    else
        return;

    uint8_t digits[MOST_GRAINS_TO_SPREAD];
    for (size_t i = 0; i < n_digits; i++)
        digits[i] =
            (uint8_t)(pattern[(i << grain) / 64] >> (i << grain) % 64 & low_bits(1u << grain));
    for (size_t first = 0; first < n_digits; first++) {
        const unsigned digit = digits[first];
        uint64_t shifts = 0;
        for (size_t i = first; digit != 0 && i < n_digits; i++) {
            if (digits[i] == digit) {
                digits[i] = 0;
                shifts |= UINT64_C(1) << i;
            }
        }
        if (shifts != 0) {
            steps->spread(spread, starts, n_words, shifts);
            steps->expand(mask, spread, grain, digit);
        }
    }
}

/* Draws the objects that start from word `first` on, in a page `pages_back` before the mask's. */
static void stamp_objects(byte_mask *mask, const object_kind *kind, const uint64_t *pattern,
                          const uint64_t *starts, size_t first, size_t pages_back)
{
    const size_t pattern_words = round_up(kind->size, 64) / 64;
    for (size_t word = first; word < words_in_page(kind); word++) {
        for (uint64_t rest = starts[word]; rest != 0; rest &= rest - 1) {
            const size_t position = (word * 64 + lowest_bit(rest)) << kind->key.grain;
            /* The mask's word for the object. For a word before the page, it wraps beyond
             * PAGE_WORDS. */
            size_t target = position / 64 - pages_back * PAGE_WORDS;
            uint64_t carry = 0;
            for (size_t i = 0; i <= pattern_words; i++, target++) {
                const uint64_t bits = i < pattern_words ? pattern[i] : 0;
                if (target < PAGE_WORDS)
                    mask->words[target] |= bits << position % 64 | carry;
                carry = bits >> 1 >> (63 - position % 64);
            }
        }
    }
}

void cudagen_render_onto(byte_mask *mask, const marked_page *page, byte_flag which)
{
    if (page->all & 1u << which) {
        memset(mask, 0xff, sizeof *mask);
        return;
    }
    for (size_t i = 0; page->some & 1u << which && i < page->region->n_bitmaps; i++) {
        const layer each = layer_of(page->region->bitmaps[i], page->address);
        const object_kind *const kind = each.kind;
        const uint64_t *const pattern = kind->patterns[which];
        if (pattern == NULL || (each.starts == NULL && each.earlier == NULL))
            continue;
        if (kind->size > 0 && kind->size >> kind->key.grain <= MOST_GRAINS_TO_SPREAD) {
            spread_layer(mask, page->steps, each, pattern);
            continue;
        }
        if (each.earlier != NULL)
            stamp_objects(mask, kind, pattern, each.earlier,
                          ((PAGE_BYTES - kind->size) >> kind->key.grain) / 64, 1);
        if (each.starts != NULL)
            stamp_objects(mask, kind, pattern, each.starts, 0, 0);
    }
}

void cudagen_render(byte_mask *mask, const marked_page *page, byte_flag which)
{
    memset(mask, 0, sizeof *mask);
    cudagen_render_onto(mask, page, which);
}

/* Whether an object that starts in `starts` has `pattern` at `position`, counted from that page. */
static bool pattern_covers(const object_kind *kind, const uint64_t *pattern, const uint64_t *starts,
                           size_t position)
{
    const unsigned grain = kind->key.grain;
    const size_t lowest = position < kind->size ? 0 : ((position - kind->size) >> grain) + 1;
    const size_t highest = smaller(position, PAGE_BYTES - 1) >> grain;
    for (size_t bit = lowest; starts != NULL && bit <= highest; bit++) {
        const uint64_t rest = starts[bit / 64] >> bit % 64;
        bit = rest != 0 ? bit + lowest_bit(rest) : bit | 63;
        if (rest != 0 && bit <= highest && test_bit(pattern, position - (bit << grain)))
            return true;
    }
    return false;
}

bool cudagen_has_flag(const mark_set *marks, uintptr_t address, byte_flag which)
{
    const marked_region *const region = cudagen_region_at(marks, address);
    const size_t position = address % PAGE_BYTES;
    for (size_t i = 0; i < region->n_bitmaps; i++) {
        const uint64_t *const pattern = region->bitmaps[i]->kind->patterns[which];
        if (pattern == NULL)
            continue;
        const layer each = layer_of(region->bitmaps[i], address);
        if (pattern_covers(each.kind, pattern, each.starts, position) ||
            pattern_covers(each.kind, pattern, each.earlier, position + PAGE_BYTES))
            return true;
    }
    return false;
}

bool cudagen_is_marked(const mark_set *marks, const object_kind *kind, uintptr_t address)
{
    const marked_region *const region = cudagen_region_at(marks, address);
    for (size_t i = 0; i < region->n_bitmaps; i++) {
        const uint64_t *const starts = region->bitmaps[i]->pages[page_in_region(address)];
        if (region->bitmaps[i]->kind == kind)
            return starts != NULL && test_bit(starts, address % PAGE_BYTES >> kind->key.grain);
    }
    return false;
}

size_t cudagen_pointer_overhang(const mark_set *marks, uintptr_t address)
{
    for (size_t before = 1; before < POINTER_BYTES; before++)
        if (cudagen_has_flag(marks, address - before, FLAG_POINTER))
            return POINTER_BYTES - before;
    return 0;
}

void cudagen_list_anchors(uint8_t alignments[PAGE_BYTES / GRANULE], const marked_page *page)
{
    memset(alignments, 0, PAGE_BYTES / GRANULE);
    for (size_t i = 0; i < page->region->n_bitmaps; i++) {
        const layer each = layer_of(page->region->bitmaps[i], page->address);
        if (each.kind->key.anchor_alignment == 0 || each.starts == NULL)
            continue;
        const unsigned alignment = lowest_bit(each.kind->key.anchor_alignment);
        for (size_t granule = 0; granule < PAGE_BYTES / GRANULE; granule++)
            if (test_bit(each.starts, granule * GRANULE))
                alignments[granule] = (uint8_t)larger(alignments[granule], alignment);
    }
}

bool cudagen_same_marks(const marked_page *a, const marked_page *b)
{
    if (a->region->n_bitmaps != b->region->n_bitmaps)
        return false;
    const size_t index = page_in_region(a->address);
    for (size_t i = 0; i < a->region->n_bitmaps; i++) {
        const region_bitmap *const left = a->region->bitmaps[i], *const right =
                                                                     b->region->bitmaps[i];
        const uint64_t *const these = left->pages[index], *const those = right->pages[index];
        if (left->kind != right->kind)
            return false;
        if (these != those && (these == NULL || those == NULL ||
                               memcmp(these, those, words_in_page(left->kind) * 8) != 0))
            return false;
    }
    return true;
}
