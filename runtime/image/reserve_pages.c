#include "image/reserve_pages.h"

#include "base/byte_mask.h"
#include "image/new_blocks.h"

/* The real address that position 0 of the page would have, if it lay in the block. */
static uintptr_t origin_in(const new_block *block, uintptr_t page)
{
    return block->host + (page - range_of_block(block).begin);
}

/* A run that meets an end of the page may go on in a pointer beyond it. */
static void gather_run(const page_at_hand *page, const new_block *block, range run)
{
    const uintptr_t address = page->marked.address;
    range bytes = {address + run.begin, address + run.end};
    if (page->unaligned_pointers && run.begin == 0)
        bytes.begin = larger(bytes.begin - POINTER_BYTES, range_of_block(block).begin);
    if (page->unaligned_pointers && run.end == PAGE_BYTES)
        bytes.end = smaller(bytes.end + POINTER_BYTES, range_of_block(block).end);
    const uintptr_t position = bytes.begin - address;
    memcpy((void *)(page->pair.host + position),
           (const void *)(origin_in(block, address) + position), bytes.end - bytes.begin);
}

page_at_hand cudagen_with_host_bytes(const page_at_hand *page, page_buffer *buffer,
                                     const byte_mask *wanted)
{
    page_at_hand readable = *page;
    if (!is_reserve_address(page->marked.address))
        return readable;
    memset(buffer, 0, sizeof *buffer);
    readable.pair.host = (uintptr_t)buffer->bytes;
    const reserve_state *const reserve = &page->placed->reserve;
    FOR_EACH_BLOCK_PART(part, reserve, page->marked.address)
    {
        if (is_fresh_block(reserve, part.block))
            continue;
        FOR_EACH_RUN(run, wanted, part.begin, part.end)
        gather_run(&readable, part.block, run);
    }
    return readable;
}

page_at_hand cudagen_with_travelling_bytes(const page_at_hand *page, page_buffer *buffer,
                                           range window)
{
    if (!is_reserve_address(page->marked.address) || page->marked.some == 0)
        return *page;
    byte_mask travelling;
    cudagen_render(&travelling, &page->marked, FLAG_SEND);
    cudagen_render_onto(&travelling, &page->marked, FLAG_BACK);
    mask_clip(&travelling, page->marked.address, window);
    return cudagen_with_host_bytes(page, buffer, &travelling);
}

void cudagen_store_in_blocks(const page_at_hand *page, const byte_mask *written)
{
    if (!is_reserve_address(page->marked.address))
        return;
    const reserve_state *const reserve = &page->placed->reserve;
    const uint8_t *const stored = (const uint8_t *)page->pair.host;
    FOR_EACH_BLOCK_PART(part, reserve, page->marked.address)
    {
        const uintptr_t origin = origin_in(part.block, page->marked.address);
        if (!is_fresh_block(reserve, part.block)) {
            FOR_EACH_RUN(run, written, part.begin, part.end)
            if (memcmp((void *)(origin + run.begin), stored + run.begin, run.end - run.begin) != 0)
                memcpy((void *)(origin + run.begin), stored + run.begin, run.end - run.begin);
        } else if (part.block->host != 0) {
            memcpy((void *)(origin + part.begin), stored + part.begin, part.end - part.begin);
        }
    }
}
