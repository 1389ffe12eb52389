#include "pack.h"

#include "mask.h"

/* Writes the part of a pointer at `slot` that lies in the page. */
static outcome put_pointer(const page_at_hand *page, uintptr_t slot, uintptr_t value)
{
    const uintptr_t begin = larger(slot, page->pair.host);
    const size_t bytes = smaller(slot + POINTER_BYTES, page->pair.host + PAGE_BYTES) - begin;
    uint8_t *const target = page->pair.image + offset_in_page(page->pair.cells, begin % PAGE_BYTES);
    const uint8_t *const source = (const uint8_t *)&value + (begin - slot);
    const outcome found = memcmp(target, source, bytes) != 0;
    memcpy(target, source, bytes);
    return found;
}

static outcome translate_exactly(const page_at_hand *page, uintptr_t slot, bool idle)
{
    const uintptr_t host = load_pointer(slot);
    const uintptr_t device = host != 0 ? cudagen_device_address(page->placed, host) : 0;
    const bool lost = device == 0 && host != 0 && !idle;
    return put_pointer(page, slot, device) | (lost ? OUTCOME_LOST_POINTER : 0);
}

static size_t overhang_into(const page_at_hand *page)
{
    return page->unaligned_pointers
               ? cudagen_pointer_overhang(page->marks, page->pair.host, PLANE_POINTER)
               : 0;
}

/* Idle and unaligned pointers take the exact way, and all others the quick one. */
static outcome translate_pointers(const page_at_hand *page, byte_mask *starts, size_t overhang)
{
    outcome found = 0;
    if (overhang != 0) {
        const uintptr_t slot = page->pair.host + overhang - POINTER_BYTES;
        found |= translate_exactly(page, slot, cudagen_is_in_plane(page->marks, slot, PLANE_IDLE));
    }
    if (page->marked.some & IN_PLANE(IDLE)) {
        byte_mask idle;
        cudagen_render(&idle, &page->marked, PLANE_IDLE);
        mask_keep(&idle, starts);
        mask_remove(starts, &idle);
        FOR_EACH_BYTE(position, &idle)
        found |= translate_exactly(page, page->pair.host + position, true);
    }
    for (size_t word = 0; page->unaligned_pointers && word < PAGE_WORDS; word++) {
        for (uint64_t odd = starts->words[word] & ~ALIGNED_STARTS; odd != 0; odd &= odd - 1)
            found |= translate_exactly(page, page->pair.host + word * 64 + lowest_bit(odd), false);
        starts->words[word] &= ALIGNED_STARTS;
    }
    return found | page->marked.vector->translate(page->pair, starts, page->placed);
}

static void point_at_scratch(const page_at_hand *page)
{
    const shadow *const marks = page->placed->marks;
    for (size_t i = cudagen_first_scratch_from(marks, page->pair.host - (POINTER_BYTES - 1));
         i < marks->n_scratch && marks->scratch[i].slot < page->pair.host + PAGE_BYTES; i++)
        put_pointer(page, marks->scratch[i].slot, page->placed->device + marks->scratch[i].offset);
}

outcome cudagen_pack_page(const page_at_hand *page)
{
    byte_mask mask;
    if (page->marked.all & IN_PLANE(SEND)) {
        memcpy(page->pair.image, (const void *)page->pair.host, PAGE_BYTES);
    } else {
        cudagen_render(&mask, &page->marked, PLANE_SEND);
        page->marked.vector->gather(page->pair, &mask);
    }
    point_at_scratch(page);
    if (!(page->marked.some & IN_PLANE(POINTER)))
        return 0;
    cudagen_render(&mask, &page->marked, PLANE_POINTER);
    return translate_pointers(page, &mask, overhang_into(page));
}

outcome cudagen_merge_page(const page_at_hand *page, byte_mask *written)
{
    outcome found = 0;
    if (page->marked.some & IN_PLANE(POINTER)) {
        const size_t overhang = written->words[0] & 1 ? overhang_into(page) : 0;
        byte_mask starts;
        cudagen_render(&starts, &page->marked, PLANE_POINTER);
        mask_keep(&starts, written);
        mask_remove_pointers(written, &starts, overhang);
        found = translate_pointers(page, &starts, overhang);
    }
    if (mask_is_empty(written))
        return found;
    if (!(page->marked.some & IN_PLANE(GUARDED)))
        return found | page->marked.vector->merge(page->pair, written, written);

    byte_mask inactive, read;
    cudagen_render(&inactive, &page->marked, PLANE_UPDATE);
    cudagen_render(&read, &page->marked, PLANE_SEND);
    mask_remove(&inactive, &read);
    read = *written;
    mask_remove(&read, &inactive);
    return found | page->marked.vector->merge(page->pair, &read, written);
}

bool cudagen_has_same_shape(const page_at_hand *page, byte_mask *bytes)
{
    byte_mask compared;
    if (page->marked.some & IN_PLANE(EXACT)) {
        cudagen_render(&compared, &page->marked, PLANE_EXACT);
        mask_keep(&compared, bytes);
        mask_remove(bytes, &compared);
        if (cudagen_merge_page(page, &compared) != 0)
            return false;
    }
    if (!page->marked.has_text)
        return true;
    cudagen_render(&compared, &page->marked, PLANE_SHAPE);
    mask_keep(&compared, bytes);
    return page->marked.vector->same_zeros(page->pair, &compared);
}

bool cudagen_unpack_page(const page_at_hand *page, range window)
{
    byte_mask data;
    cudagen_render(&data, &page->marked, PLANE_BACK);
    mask_clip(&data, page->pair.host, window);
    if (!cudagen_has_same_shape(page, &data))
        return false;
    if (!mask_is_empty(&data))
        page->marked.vector->scatter(page->pair, &data);
    return true;
}
