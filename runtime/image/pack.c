#include "image/pack.h"

#include "base/byte_mask.h"
#include "image/reserve_pages.h"

/* Writes the part of a pointer at `slot` that lies in the page. */
static outcome put_pointer(const page_at_hand *page, uintptr_t slot, uintptr_t value)
{
    const uintptr_t begin = larger(slot, page->pair.host);
    const size_t bytes = smaller(slot + POINTER_BYTES, page->pair.host + PAGE_BYTES) - begin;
    uint8_t *const target =
        page->pair.image + offset_in_page(page->pair.cells, begin - page->pair.host);
    const uint8_t *const source = (const uint8_t *)&value + (begin - slot);
    const outcome found = memcmp(target, source, bytes) != 0;
    memcpy(target, source, bytes);
    return found;
}

static outcome translate_exactly(const page_at_hand *page, uintptr_t slot, bool idle)
{
    if (page->marked.some & FLAG(EXPIRED) &&
        cudagen_has_flag(page->marks, page->marked.address + (slot - page->pair.host),
                         FLAG_EXPIRED))
        return put_pointer(page, slot, 0);
    const uintptr_t host = load_pointer(slot);
    const size_t offset = offset_of_target(page->placed, host, idle);
    if (offset != NOT_PLACED)
        return put_pointer(page, slot, page->placed->device + offset);
    return put_pointer(page, slot, pointer_for_device(page->placed, host)) |
           (!idle && host != 0 ? OUTCOME_LOST_POINTER : 0);
}

size_t cudagen_overhang_into(const page_at_hand *page)
{
    return page->unaligned_pointers ? cudagen_pointer_overhang(page->marks, page->marked.address)
                                    : 0;
}

/*
 * Pointers that are translated one by one: idle ones, which may need a stand-in, unaligned ones,
 * and all of a copy that has grown. set_aside moves them out of `starts`, and the loops of simd.h
 * handle the rest.
 */
typedef struct rare_pointers {
    byte_mask idle, others;
} rare_pointers;

static bool has_other_rare_pointers(const page_at_hand *page)
{
    return page->unaligned_pointers || has_grown(&page->placed->reserve);
}

static void set_aside(rare_pointers *rare, const page_at_hand *page, byte_mask *starts)
{
    if (page->marked.some & FLAG(IDLE)) {
        cudagen_render(&rare->idle, &page->marked, FLAG_IDLE);
        mask_keep(&rare->idle, starts);
        mask_remove(starts, &rare->idle);
    }
    const uint64_t usual = has_grown(&page->placed->reserve) ? 0 : ALIGNED_STARTS;
    for (size_t word = 0; has_other_rare_pointers(page) && word < PAGE_WORDS; word++) {
        rare->others.words[word] = starts->words[word] & ~usual;
        starts->words[word] &= usual;
    }
}

static outcome translate_rare(const rare_pointers *rare, const page_at_hand *page, size_t overhang)
{
    outcome found = 0;
    if (overhang != 0) {
        const size_t back = POINTER_BYTES - overhang;
        found |= translate_exactly(
            page, page->pair.host - back,
            cudagen_has_flag(page->marks, page->marked.address - back, FLAG_IDLE));
    }
    if (page->marked.some & FLAG(IDLE)) {
        FOR_EACH_BYTE(position, &rare->idle)
        found |= translate_exactly(page, page->pair.host + position, true);
    }
    if (has_other_rare_pointers(page)) {
        FOR_EACH_BYTE(position, &rare->others)
        found |= translate_exactly(page, page->pair.host + position, false);
    }
    return found;
}

/* The scratch blocks whose pointers touch the page and lie in the window, by their indices. */
static range scratch_in(const page_at_hand *page, range window)
{
    const mark_set *const marks = page->placed->marks;
    const uintptr_t overlap = POINTER_BYTES - 1;
    return (range){
        cudagen_first_scratch_from(marks, larger(page->marked.address - overlap, window.begin)),
        cudagen_first_scratch_from(
            marks, smaller(page->marked.address + PAGE_BYTES, window.end - overlap))};
}

bool cudagen_has_scratch_pointers(const page_at_hand *page, range window)
{
    const range blocks = scratch_in(page, window);
    return blocks.begin < blocks.end;
}

void cudagen_point_at_scratch(const page_at_hand *page, range window)
{
    const range blocks = scratch_in(page, window);
    if (blocks.begin >= blocks.end)
        return;
    /* If the same bytes are also reached as a field that is sent, that field's value stays. */
    byte_mask sent;
    cudagen_render(&sent, &page->marked, FLAG_SEND);
    for (size_t i = blocks.begin; i < blocks.end; i++) {
        const scratch_block *const each = &page->placed->marks->scratch[i];
        if (!test_bit(sent.words, larger(each->slot, page->pair.host) - page->pair.host))
            put_pointer(page, each->slot, page->placed->device + each->offset);
    }
}

outcome cudagen_pack_page(const page_at_hand *page)
{
    const simd_steps *const simd = page->simd;
    byte_mask read, starts;
    if (page->marked.some & FLAG(POINTER)) {
        rare_pointers rare;
        cudagen_render(&read, &page->marked, FLAG_SEND);
        cudagen_render(&starts, &page->marked, FLAG_POINTER);
        set_aside(&rare, page, &starts);
        const outcome found = simd->pack(page->pair, &read, &starts, page->placed);
        cudagen_point_at_scratch(page, EVERYWHERE);
        return found | translate_rare(&rare, page, cudagen_overhang_into(page));
    }
    if (page->marked.all & FLAG(SEND)) {
        memcpy(page->pair.image, (const void *)page->pair.host, PAGE_BYTES);
    } else {
        cudagen_render(&read, &page->marked, FLAG_SEND);
        simd->gather(page->pair, &read);
    }
    cudagen_point_at_scratch(page, EVERYWHERE);
    return 0;
}

outcome cudagen_merge_page(const page_at_hand *page, byte_mask *written)
{
    outcome found = 0;
    if (page->marked.some & FLAG(POINTER)) {
        const size_t overhang = written->words[0] & 1 ? cudagen_overhang_into(page) : 0;
        byte_mask starts;
        cudagen_render(&starts, &page->marked, FLAG_POINTER);
        mask_keep(&starts, written);
        mask_remove_pointers(written, &starts, overhang);
        rare_pointers rare;
        set_aside(&rare, page, &starts);
        found = translate_rare(&rare, page, overhang);
        found |= page->simd->translate(page->pair, &starts, page->placed);
    }
    return mask_is_empty(written) ? found : found | page->simd->merge(page->pair, written);
}

bool cudagen_has_same_shape(const page_at_hand *page, byte_mask *bytes)
{
    byte_mask compared;
    if (page->marked.some & FLAG(EXACT)) {
        cudagen_render(&compared, &page->marked, FLAG_EXACT);
        mask_keep(&compared, bytes);
        mask_remove(bytes, &compared);
        if (cudagen_merge_page(page, &compared) != 0)
            return false;
    }
    if (!(page->marked.some & FLAG(TEXT)))
        return true;
    cudagen_render(&compared, &page->marked, FLAG_TEXT);
    mask_keep(&compared, bytes);
    return page->simd->same_zeros(page->pair, &compared);
}

void cudagen_store_data(const page_at_hand *page, range window)
{
    if (!page->marked.returns_data)
        return;
    byte_mask data, shape;
    cudagen_render(&data, &page->marked, FLAG_BACK);
    mask_clip(&data, page->marked.address, window);
    if (page->marked.some & FLAG(EXACT)) {
        cudagen_render(&shape, &page->marked, FLAG_EXACT);
        mask_remove(&data, &shape);
    }
    page->simd->scatter(page->pair, &data);
    cudagen_store_in_blocks(page, &data);
}
