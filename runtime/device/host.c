/*
 * A "device" in host memory. Its copies happen on another thread, and as late as a real device may
 * make them: not before someone asks whether they are done.
 */
#include "device/device.h"

#include "base/sanitizer.h"
#include "base/workers.h"
#include "kernel/pages.h"

#include <pthread.h>
#include <stdlib.h>

enum { MOST_WAITING_COPIES = 256, UNWRITTEN_BYTE = 0xa5 };

typedef struct late_copy {
    void *to;
    /* NULL for zeros. */
    const void *from;
    size_t bytes;
    /* A launch in place of a copy, if it has pages. */
    kernel_job launch;
} late_copy;

typedef struct host_queue {
    pthread_mutex_t lock;
    pthread_cond_t changed;
    pthread_t thread;
    bool closing;
    /* Running counts of copies. An event is the count that was queued when it was recorded. */
    size_t queued, asked_for, completed, events[MOST_BUFFERS];
    late_copy copies[MOST_WAITING_COPIES];
} host_queue;

static void run_launch(const kernel_job *job)
{
    page_workspace shared;
    for (size_t i = 0; i < job->n_pages; i++)
        run_kernel_on_page(job, i, &shared);
}

static void *complete_copies(void *argument)
{
    host_queue *const queue = argument;
    pthread_mutex_lock(&queue->lock);
    while (!queue->closing) {
        if (queue->completed >= queue->asked_for) {
            pthread_cond_wait(&queue->changed, &queue->lock);
            continue;
        }
        const late_copy next = queue->copies[queue->completed % MOST_WAITING_COPIES];
        pthread_mutex_unlock(&queue->lock);
        if (next.launch.n_pages > 0)
            run_launch(&next.launch);
        else
            cudagen_copy_unchecked(next.to, next.from, next.bytes);
        pthread_mutex_lock(&queue->lock);
        queue->completed++;
        pthread_cond_broadcast(&queue->changed);
    }
    pthread_mutex_unlock(&queue->lock);
    return NULL;
}

static bool ask_for_copies(host_queue *queue, size_t count, bool wait)
{
    pthread_mutex_lock(&queue->lock);
    if (count > queue->asked_for) {
        queue->asked_for = count;
        pthread_cond_broadcast(&queue->changed);
    }
    while (wait && queue->completed < count)
        pthread_cond_wait(&queue->changed, &queue->lock);
    const bool done = queue->completed >= count;
    pthread_mutex_unlock(&queue->lock);
    return done;
}

static bool queue_copy(device_queue *handle, late_copy added)
{
    host_queue *const queue = (host_queue *)handle;
    if (queue->queued >= MOST_WAITING_COPIES)
        ask_for_copies(queue, queue->queued - MOST_WAITING_COPIES + 1, true);
    queue->copies[queue->queued++ % MOST_WAITING_COPIES] = added;
    return true;
}

static bool host_enter(device_scope *scope)
{
    scope->ordinal = 0;
    return true;
}

static void host_leave(device_scope *scope)
{
    (void)scope;
}

static bool host_synchronize(device_scope *scope)
{
    (void)scope;
    return true;
}

static bool host_allocate(device_scope *scope, uintptr_t *block, size_t bytes)
{
    void *const memory = aligned_alloc(DEVICE_ALIGNMENT, round_up(bytes, DEVICE_ALIGNMENT));
    if (memory == NULL)
        return cudagen_fail(scope->failure, CUDAGEN_ERROR_NO_MEMORY,
                            "out of device memory: the copy needs %zu bytes", bytes);
    /* A GPU's new memory is not zero either. */
    *block = (uintptr_t)memset(memory, UNWRITTEN_BYTE, bytes);
    return true;
}

static bool host_release(device_scope *scope, uintptr_t block)
{
    (void)scope;
    free((void *)block);
    return true;
}

static void host_pin(void *memory, size_t bytes)
{
    (void)memory;
    (void)bytes;
}

static void host_unpin(void *memory)
{
    (void)memory;
}

static bool host_open_queue(device_scope *scope, device_queue **handle)
{
    host_queue *const queue = malloc(sizeof *queue);
    if (queue == NULL)
        return cudagen_fail_for_memory(scope->failure);
    *queue = (host_queue){.lock = PTHREAD_MUTEX_INITIALIZER, .changed = PTHREAD_COND_INITIALIZER};
    if (!cudagen_start_thread(&queue->thread, complete_copies, queue)) {
        free(queue);
        return cudagen_fail(scope->failure, CUDAGEN_ERROR_NO_MEMORY,
                            "cannot start the host device's thread");
    }
    *handle = (device_queue *)queue;
    return true;
}

static void host_close_queue(device_queue *handle, bool alive)
{
    host_queue *const queue = (host_queue *)handle;
    if (alive) {
        pthread_mutex_lock(&queue->lock);
        queue->closing = true;
        pthread_cond_broadcast(&queue->changed);
        pthread_mutex_unlock(&queue->lock);
        pthread_join(queue->thread, NULL);
    }
    free(queue);
}

static bool host_upload(device_scope *scope, device_queue *queue, uintptr_t to, const void *from,
                        size_t bytes)
{
    (void)scope;
    return queue_copy(queue, (late_copy){(void *)to, from, .bytes = bytes});
}

static bool host_download(device_scope *scope, device_queue *queue, void *to, uintptr_t from,
                          size_t bytes)
{
    (void)scope;
    return queue_copy(queue, (late_copy){to, (const void *)from, .bytes = bytes});
}

static bool host_zero(device_scope *scope, device_queue *queue, uintptr_t to, size_t bytes)
{
    return host_upload(scope, queue, to, NULL, bytes);
}

static bool host_record(device_scope *scope, device_queue *handle, size_t buffer)
{
    (void)scope;
    host_queue *const queue = (host_queue *)handle;
    queue->events[buffer] = queue->queued;
    return true;
}

static bool host_query(device_scope *scope, device_queue *handle, size_t buffer, bool *done)
{
    (void)scope;
    host_queue *const queue = (host_queue *)handle;
    *done = ask_for_copies(queue, queue->events[buffer], false);
    return true;
}

static bool host_drain(device_scope *scope, device_queue *handle)
{
    (void)scope;
    host_queue *const queue = (host_queue *)handle;
    return ask_for_copies(queue, queue->queued, true);
}

static bool host_load_kernel(device_queue *queue)
{
    (void)queue;
    return true;
}

static bool host_launch(device_scope *scope, device_queue *queue, kernel_job job, size_t buffer)
{
    (void)scope;
    (void)buffer;
    return queue_copy(queue, (late_copy){.launch = job});
}

static void host_mark_phase(const char *name)
{
    (void)name;
}

const device_table cudagen_host_device = {
    .enter = host_enter,
    .leave = host_leave,
    .synchronize = host_synchronize,
    .allocate = host_allocate,
    .release = host_release,
    .pin = host_pin,
    .unpin = host_unpin,
    .open_queue = host_open_queue,
    .close_queue = host_close_queue,
    .upload = host_upload,
    .download = host_download,
    .zero = host_zero,
    .record = host_record,
    .query = host_query,
    .drain = host_drain,
    .load_kernel = host_load_kernel,
    .launch = host_launch,
    .mark_phase = host_mark_phase,
};
