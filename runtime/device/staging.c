#include "device/staging.h"

#include "base/bits.h"
#include "base/workers.h"

#include <pthread.h>
#include <stdlib.h>
#include <sys/mman.h>

enum { HUGE_PAGE_BYTES = 2 << 20, TOUCHED_BYTES = 256 << 10 };

static pthread_mutex_t lanes_lock = PTHREAD_MUTEX_INITIALIZER;
static lane *idle_lanes;

static void lock_lanes(void)
{
    pthread_mutex_lock(&lanes_lock);
}

static void unlock_lanes(void)
{
    pthread_mutex_unlock(&lanes_lock);
}

static void abandon_queue(lane *stale)
{
    if (stale->queue != NULL)
        stale->device->close_queue(stale->queue, false);
    stale->queue = NULL;
}

static void abandon_queues_in_child(void)
{
    for (lane *each = idle_lanes; each != NULL; each = each->next)
        abandon_queue(each);
    unlock_lanes();
}

static void watch_lanes_across_fork(void)
{
    pthread_atfork(lock_lanes, unlock_lanes, abandon_queues_in_child);
}

static uintptr_t witness_of_lane(const lane *idle)
{
    const bool has_one = idle->queue != NULL && idle->device->witness_of != NULL;
    return has_one ? idle->device->witness_of(idle->queue) : 0;
}

static bool is_in_context(const lane *idle, const device_visit *visit)
{
    return idle->ordinal == visit->ordinal && idle->generation == visit->generation;
}

static bool has_lost_context(const lane *idle, const device_visit *visit)
{
    return idle->ordinal == visit->ordinal && witness_of_lane(idle) == 0;
}

static lane *take_idle_lane(const device_table *device, const device_visit *visit,
                            bool (*suits)(const lane *idle, const device_visit *visit))
{
    lock_lanes();
    lane **link = &idle_lanes;
    while (*link != NULL && ((*link)->device != device || !suits(*link, visit)))
        link = &(*link)->next;
    lane *const taken = *link;
    if (taken != NULL)
        *link = taken->next;
    unlock_lanes();
    return taken;
}

lane *cudagen_borrow_lane(const device_table *device, device_visit *visit)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, watch_lanes_across_fork);

    lane *borrowed = take_idle_lane(device, visit, is_in_context);
    if (borrowed == NULL)
        borrowed = take_idle_lane(device, visit, has_lost_context);
    if (borrowed == NULL) {
        if ((borrowed = malloc(sizeof *borrowed)) == NULL) {
            cudagen_fail_for_memory(visit->failure);
            return NULL;
        }
        *borrowed = (lane){.device = device, .ordinal = visit->ordinal};
    }
    /* The end of a context, as in a reset, destroys the queue and unpins the slots, whose memory
     * stays ours. */
    if (borrowed->generation != visit->generation) {
        abandon_queue(borrowed);
        for (size_t i = 0; i < borrowed->n_slots; i++)
            device->pin(borrowed->slots[i], slot_bytes(i));
        borrowed->generation = visit->generation;
    }
    if (borrowed->queue == NULL && !device->open_queue(visit, &borrowed->queue)) {
        cudagen_return_lane(borrowed);
        return NULL;
    }
    return borrowed;
}

void cudagen_return_lane(lane *borrowed)
{
    lock_lanes();
    borrowed->next = idle_lanes;
    idle_lanes = borrowed;
    unlock_lanes();
}

static void touch_memory(void *slot, size_t index)
{
    for (size_t offset = 0; offset < TOUCHED_BYTES; offset += 4096)
        ((volatile uint8_t *)slot)[index * TOUCHED_BYTES + offset] = 0;
}

/* Pinning memory that is already touched costs a fraction of what cudaHostAlloc does. */
bool cudagen_add_slot(lane *borrowed, device_visit *visit, unsigned threads)
{
    const size_t bytes = slot_bytes(borrowed->n_slots);
    const size_t slack = bytes >= HUGE_PAGE_BYTES ? HUGE_PAGE_BYTES : 0;
    uint8_t *const mapped =
        mmap(NULL, bytes + slack, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (mapped == MAP_FAILED)
        return cudagen_fail_for_memory(visit->failure);
    const size_t lead = slack > 0 ? -(uintptr_t)mapped % slack : 0;
    uint8_t *const slot = mapped + lead;
    if (slack > 0) {
        munmap(mapped, lead);
        munmap(slot + bytes, slack - lead);
        madvise(slot, bytes, MADV_HUGEPAGE);
    }
    cudagen_run_for_each(threads, bytes / TOUCHED_BYTES, 1, touch_memory, slot);
    borrowed->device->pin(slot, bytes);
    borrowed->slots[borrowed->n_slots++] = slot;
    return true;
}

static void release_lane(lane *released)
{
    failure ignored = {0};
    device_visit visit = {
        .ordinal = released->ordinal, .witness = witness_of_lane(released), .failure = &ignored};
    const device_table *const device = released->device;
    const bool entered = device->enter(&visit);
    const bool alive = entered && visit.generation == released->generation;
    if (released->queue != NULL)
        device->close_queue(released->queue, alive);
    /* Memory that may still be pinned must keep its address. */
    for (size_t i = 0; entered && i < released->n_slots; i++) {
        device->unpin(released->slots[i]);
        munmap(released->slots[i], slot_bytes(i));
    }
    if (entered)
        device->leave(&visit);
    free(released);
}

void cudagen_release_lanes(void)
{
    lock_lanes();
    lane *rest = idle_lanes;
    idle_lanes = NULL;
    unlock_lanes();
    for (lane *next; rest != NULL; rest = next) {
        next = rest->next;
        release_lane(rest);
    }
}
