#include "mark/grown_host.h"

#include "mark/objects.h"
#include "walk/host_memory.h"

location cudagen_locate_on_grown_host(walk_state *self, uintptr_t pointer, size_t bytes)
{
    const reserve_state *const reserve = &marker_of(&self->walk)->shared->request->placed->reserve;
    const new_block *const block = cudagen_adopted_block_at(reserve, pointer);
    if (block == NULL)
        return cudagen_locate_on_host(self, pointer, bytes);
    if (bytes > size_of_block(block) - (pointer - block->host))
        cudagen_refuse_overrun(self, pointer, bytes);
    const uintptr_t shift = block->host - range_of_block(block).begin;
    return (location){pointer - shift, shift};
}

const visitor cudagen_grown_host_visitor = {.follow = cudagen_check_follow,
                                            .follow_each = cudagen_check_follow_each,
                                            .follow_until = cudagen_check_follow_until,
                                            .locate = cudagen_locate_on_grown_host,
                                            .elements = cudagen_mark_elements,
                                            .bytes = cudagen_mark_bytes,
                                            .scratch = cudagen_note_scratch};
