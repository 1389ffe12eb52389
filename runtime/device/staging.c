#include "device/staging.h"

#include "base/bits.h"
#include "base/locks.h"
#include "base/workers.h"

#include <pthread.h>
#include <stdlib.h>
#include <sys/mman.h>

enum { HUGE_PAGE_BYTES = 2 << 20, TOUCHED_BYTES = 256 << 10 };

static staging_ring *idle_rings;

static void abandon_queue(staging_ring *stale)
{
    if (stale->queue != NULL)
        stale->device->close_queue(stale->queue, false);
    stale->queue = NULL;
}

static void abandon_queues_in_child(void)
{
    for (staging_ring *each = idle_rings; each != NULL; each = each->next)
        abandon_queue(each);
}

__attribute__((constructor)) static void watch_rings_across_fork(void)
{
    pthread_atfork(NULL, NULL, abandon_queues_in_child);
}

static uintptr_t witness_of_ring(const staging_ring *idle)
{
    const bool has_one = idle->queue != NULL && idle->device->witness_of != NULL;
    return has_one ? idle->device->witness_of(idle->queue) : 0;
}

static bool is_in_context(const staging_ring *idle, const device_scope *scope)
{
    return idle->ordinal == scope->ordinal && idle->generation == scope->generation;
}

static bool has_lost_context(const staging_ring *idle, const device_scope *scope)
{
    return idle->ordinal == scope->ordinal && witness_of_ring(idle) == 0;
}

static staging_ring *take_idle_ring(const device_table *device, const device_scope *scope,
                                    bool (*suits)(const staging_ring *idle,
                                                  const device_scope *scope))
{
    cudagen_lock(LOCK_RINGS);
    staging_ring **link = &idle_rings;
    while (*link != NULL && ((*link)->device != device || !suits(*link, scope)))
        link = &(*link)->next;
    staging_ring *const taken = *link;
    if (taken != NULL)
        *link = taken->next;
    cudagen_unlock(LOCK_RINGS);
    return taken;
}

staging_ring *cudagen_borrow_ring(const device_table *device, device_scope *scope)
{
    staging_ring *borrowed = take_idle_ring(device, scope, is_in_context);
    if (borrowed == NULL)
        borrowed = take_idle_ring(device, scope, has_lost_context);
    if (borrowed == NULL) {
        if ((borrowed = malloc(sizeof *borrowed)) == NULL) {
            cudagen_fail_for_memory(scope->failure);
            return NULL;
        }
        *borrowed = (staging_ring){.device = device, .ordinal = scope->ordinal};
    }
    /* The end of a context, as in a reset, destroys the queue and unpins the buffers, whose memory
     * stays ours. */
    if (borrowed->generation != scope->generation) {
        abandon_queue(borrowed);
        for (size_t i = 0; i < borrowed->n_buffers; i++)
            device->pin(borrowed->buffers[i], buffer_bytes(i));
        borrowed->generation = scope->generation;
    }
    if (borrowed->queue == NULL && !device->open_queue(scope, &borrowed->queue)) {
        cudagen_return_ring(borrowed);
        return NULL;
    }
    return borrowed;
}

void cudagen_return_ring(staging_ring *borrowed)
{
    cudagen_lock(LOCK_RINGS);
    borrowed->next = idle_rings;
    idle_rings = borrowed;
    cudagen_unlock(LOCK_RINGS);
}

static void touch_memory(void *buffer, size_t index)
{
    for (size_t offset = 0; offset < TOUCHED_BYTES; offset += 4096)
        ((volatile uint8_t *)buffer)[index * TOUCHED_BYTES + offset] = 0;
}

/* Pinning memory that is already touched costs a fraction of what cudaHostAlloc does. */
bool cudagen_add_buffer(staging_ring *borrowed, device_scope *scope, unsigned threads)
{
    const size_t bytes = buffer_bytes(borrowed->n_buffers);
    const size_t slack = bytes >= HUGE_PAGE_BYTES ? HUGE_PAGE_BYTES : 0;
    uint8_t *const mapped =
        mmap(NULL, bytes + slack, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (mapped == MAP_FAILED)
        return cudagen_fail_for_memory(scope->failure);
    const size_t lead = slack > 0 ? -(uintptr_t)mapped % slack : 0;
    uint8_t *const buffer = mapped + lead;
    if (slack > 0) {
        munmap(mapped, lead);
        munmap(buffer + bytes, slack - lead);
        madvise(buffer, bytes, MADV_HUGEPAGE);
    }
    cudagen_run_for_each(threads, bytes / TOUCHED_BYTES, 1, touch_memory, buffer);
    borrowed->device->pin(buffer, bytes);
    borrowed->buffers[borrowed->n_buffers++] = buffer;
    return true;
}

static void release_ring(staging_ring *released)
{
    failure ignored = {0};
    device_scope scope = {
        .ordinal = released->ordinal, .witness = witness_of_ring(released), .failure = &ignored};
    const device_table *const device = released->device;
    const bool entered = device->enter(&scope);
    const bool alive = entered && scope.generation == released->generation;
    if (released->queue != NULL)
        device->close_queue(released->queue, alive);
    /* Memory that may still be pinned must keep its address. */
    for (size_t i = 0; entered && i < released->n_buffers; i++) {
        device->unpin(released->buffers[i]);
        munmap(released->buffers[i], buffer_bytes(i));
    }
    if (entered)
        device->leave(&scope);
    free(released);
}

void cudagen_release_rings(const device_table *device)
{
    staging_ring *rest = NULL;
    cudagen_lock(LOCK_RINGS);
    for (staging_ring **link = &idle_rings, *each; (each = *link) != NULL;) {
        if (device != NULL && each->device != device) {
            link = &each->next;
            continue;
        }
        *link = each->next;
        each->next = rest;
        rest = each;
    }
    cudagen_unlock(LOCK_RINGS);
    for (staging_ring *next; rest != NULL; rest = next) {
        next = rest->next;
        release_ring(rest);
    }
}
