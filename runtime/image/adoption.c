#include "image/adoption.h"

#include "base/byte_mask.h"
#include "base/list.h"
#include "image/new_blocks.h"
#include "image/place.h"
#include "mark/targets.h"
#include "marks/compare.h"

/* cudagen_heap.hpp defines these, in every program that can call cudagen::make. */
extern void *cudagen_operator_new(size_t bytes, int is_array) __attribute__((weak));
extern void cudagen_operator_delete(void *block, int is_array) __attribute__((weak));

static void want_block(const reserve_state *reserve, const new_block *block)
{
    if (block->host == 0)
        __atomic_store_n(&reserve->wanted[block - reserve->blocks], true, __ATOMIC_RELAXED);
}

static uintptr_t want_reached_blocks(const void *reserve, const marked_page *page)
{
    if (!is_reserve_address(page->address))
        return 0;
    byte_mask reached;
    cudagen_render(&reached, page, FLAG_ROOM);
    FOR_EACH_BLOCK_PART(part, reserve, page->address)
    if (find_bit(&reached, true, part.begin, part.end) < part.end)
        want_block(reserve, part.block);
    return 0;
}

bool cudagen_begin_adoption(image_transfer *self, const mark_set *marks)
{
    reserve_state *const reserve = &self->record->placed.reserve;
    if (reserve->n_blocks == 0)
        return true;
    if ((reserve->wanted = calloc(reserve->n_blocks, sizeof *reserve->wanted)) == NULL)
        return cudagen_fail_for_memory(&self->link->call.failure);
    cudagen_search_pages(&self->link->call, marks, want_reached_blocks, reserve);
    return true;
}

void cudagen_end_adoption(layout *placed)
{
    free(placed->reserve.wanted);
    placed->reserve.wanted = NULL;
}

bool cudagen_want_target(const layout *placed, uintptr_t device)
{
    const uintptr_t address = reserve_address_of_device(placed, device);
    if (address == 0)
        return true;
    const new_block *const block = block_around(&placed->reserve, address);
    if (block == NULL || address > range_of_block(block).end)
        return false;
    want_block(&placed->reserve, block);
    return true;
}

typedef struct adoption {
    image_transfer *self;
    reserve_state *reserve;
    const cudagen_allocator *allocator;
    const mark_set *before, *after;
    /* Host blocks that would not do. They are held until the end, or they would be given again. */
    LIST_OF(struct rejected_block {
        const new_block *meant_for;
        uintptr_t host;
    })
    rejected;
} adoption;

static unsigned source_of(const new_block *block)
{
    return (unsigned)block->tag & ~(GRANULE - 1u);
}

static uintptr_t allocate_on_host(const adoption *state, const new_block *block)
{
    const cudagen_allocator *const own = state->allocator;
    if (own->allocate != NULL)
        return (uintptr_t)own->allocate(own->context, size_of_block(block), GRANULE,
                                        cudagen_stream_or_legacy(state->self->link));
    if (source_of(block) == CUDAGEN_BY_MALLOC)
        return (uintptr_t)malloc(size_of_block(block));
    return (uintptr_t)cudagen_operator_new(size_of_block(block),
                                           source_of(block) == CUDAGEN_BY_ARRAY_NEW);
}

static void release_on_host(const adoption *state, const new_block *block, uintptr_t host)
{
    const cudagen_allocator *const own = state->allocator;
    if (own->release != NULL)
        own->release(own->context, (void *)host, size_of_block(block), GRANULE,
                     cudagen_stream_or_legacy(state->self->link));
    else if (source_of(block) == CUDAGEN_BY_MALLOC)
        free((void *)host);
    else
        cudagen_operator_delete((void *)host, source_of(block) == CUDAGEN_BY_ARRAY_NEW);
}

static bool is_held_in(const adoption *state, const mark_set *marks, uintptr_t host)
{
    return offset_in_map(&state->self->record->placed.map, host) != NOT_PLACED &&
           cudagen_has_flag(marks, host, FLAG_HELD);
}

/* Where two blocks touch, a pointer to the end of one would reach the device as the other's. */
static bool touches_another(const adoption *state, range host)
{
    const new_block *const below = cudagen_adopted_block_at(state->reserve, host.begin - 1);
    const new_block *const above = cudagen_adopted_block_at(state->reserve, host.end);
    return (below != NULL && below->host + size_of_block(below) == host.begin) ||
           (above != NULL && above->host == host.end) ||
           is_held_in(state, state->before, host.begin - 1) ||
           is_held_in(state, state->after, host.begin - 1) ||
           is_held_in(state, state->before, host.end) || is_held_in(state, state->after, host.end);
}

/* Returns 0 if memory runs out, or after failing the call for another reason. */
static uintptr_t allocate_suitably(adoption *state, const new_block *block)
{
    failure *const first = &state->self->link->call.failure;
    if (source_of(block) != CUDAGEN_BY_MALLOC && cudagen_operator_new == NULL &&
        state->allocator->allocate == NULL) {
        cudagen_refuse_argument(first, "cudagen::make was used, but the runtime cannot see "
                                       "operator new; include cudagen.hpp beside it");
        return 0;
    }
    for (;;) {
        const uintptr_t host = allocate_on_host(state, block);
        const range bytes = {host, host + size_of_block(block)};
        /* Some mallocs align a tiny block to 8 bytes only. */
        const bool is_aligned = host % GRANULE == 0;
        if (host == 0 ||
            (is_aligned && !(state->reserve->keeps_blocks_apart && touches_another(state, bytes))))
            return host;
        if (!is_aligned && state->allocator->allocate != NULL)
            cudagen_fail(first, CUDAGEN_ERROR_ARGUMENT,
                         "the host allocator's block at %p is not aligned to %d", (void *)host,
                         GRANULE);
        if (has_failed(first) ||
            !APPEND_TO(state->rejected, (struct rejected_block){block, host})) {
            release_on_host(state, block, host);
            return 0;
        }
    }
}

/* Returns the first block that got none, or NULL. */
static const new_block *allocate_wanted(adoption *state)
{
    reserve_state *const reserve = state->reserve;
    size_t end = reserve->adopted_end;
    for (new_block *block = reserve->blocks; block < reserve->blocks + reserve->n_blocks; block++) {
        if (!is_wanted(reserve, block))
            continue;
        const uintptr_t host = allocate_suitably(state, block);
        if (host == 0)
            return block;
        if (!cudagen_adopt_block(reserve, block, host)) {
            release_on_host(state, block, host);
            return block;
        }
        if (is_held_in(state, state->self->record->first_marks, host))
            reserve->reuses_copied_memory = true;
        end = larger(end, (size_t)block[1].offset);
    }
    reserve->adopted_end = end;
    return NULL;
}

static void release_wanted(const adoption *state)
{
    reserve_state *const reserve = state->reserve;
    for (new_block *block = reserve->blocks; block < reserve->blocks + reserve->n_blocks; block++) {
        if (is_wanted(reserve, block) && block->host != 0) {
            release_on_host(state, block, block->host);
            block->host = 0;
        }
    }
}

/* The job is a field_target with a block's bytes, and gets a field that leads there. */
static bool search_for_owner(void *job, field_target found)
{
    field_target *const wanted = job;
    if (found.bytes.begin < wanted->bytes.begin || found.bytes.begin > wanted->bytes.end)
        return true;
    wanted->field = found.field;
    return false;
}

static bool refuse_for_memory(context *call, walk_request future, const new_block *block)
{
    /* The search needs some memory too, so it may find nothing. */
    field_target owner = {range_of_block(block), .field = "a field"};
    context quiet = {.threads = 1, .instructions = call->instructions};
    cudagen_visit_targets(&quiet, future, search_for_owner, &owner);
    return cudagen_fail(&call->failure, CUDAGEN_ERROR_NO_MEMORY,
                        "%s leads to a new block of %zu bytes, for which the host has no memory; "
                        "nothing was written",
                        owner.field, size_of_block(block));
}

bool cudagen_adopt_wanted(image_transfer *self, const mark_set *before, const mark_set *after,
                          walk_request future)
{
    reserve_state *const reserve = &self->record->placed.reserve;
    if (reserve->n_blocks == 0)
        return true;
    begin_phase(self->link, "adopt");
    reserve->keeps_blocks_apart |= cudagen_may_hold_end_pointers(after) ||
                                   cudagen_may_hold_end_pointers(self->record->first_marks);
    adoption state = {self, reserve, &self->options->host_allocator, before, after, {0}};
    const new_block *const unlucky = allocate_wanted(&state);
    for (size_t i = 0; i < state.rejected.count; i++)
        release_on_host(&state, state.rejected.items[i].meant_for, state.rejected.items[i].host);
    free(state.rejected.items);
    if (unlucky == NULL)
        return true;
    release_wanted(&state);
    return !has_failed(&self->link->call.failure) &&
           refuse_for_memory(&self->link->call, future, unlucky);
}
