/* The linker's --wrap sends references to `name` to `__wrap_name`, and `__real_name` to `name`. */
#include "injection.h"

#include "device/device.h"

#include <errno.h>
#include <pthread.h>
#include <search.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <sys/mman.h>

#define WRAPS(name) __typeof__(name) __wrap_##name, __real_##name

WRAPS(malloc);
WRAPS(calloc);
WRAPS(realloc);
WRAPS(aligned_alloc);
WRAPS(posix_memalign);
WRAPS(free);
WRAPS(tsearch);
WRAPS(mmap64);
WRAPS(munmap);
WRAPS(pthread_create);
WRAPS(pthread_join);

extern const device_table __real_cudagen_host_device;
device_table __wrap_cudagen_host_device;

static const device_table *const real_device = &__real_cudagen_host_device;

static fault plan;
static atomic_bool is_armed;
static atomic_size_t n_requests;
static atomic_long blocks, mapped_bytes, threads, pins;

void arm(fault planned)
{
    plan = planned;
    n_requests = 0;
    is_armed = true;
}

bool disarm(void)
{
    is_armed = false;
    return n_requests >= plan.ordinal;
}

holdings current_holdings(void)
{
    return (holdings){blocks, mapped_bytes, threads, pins};
}

static bool must_fail(request made)
{
    if (!is_armed || made != plan.request)
        return false;
    const size_t ordinal = ++n_requests;
    return plan.lasts ? ordinal >= plan.ordinal : ordinal == plan.ordinal;
}

/* The host */

static void *counted(void *block)
{
    blocks += block != NULL;
    return block;
}

void *__wrap_malloc(size_t size)
{
    return must_fail(HOST_MEMORY) ? NULL : counted(__real_malloc(size));
}

void *__wrap_calloc(size_t count, size_t size)
{
    return must_fail(HOST_MEMORY) ? NULL : counted(__real_calloc(count, size));
}

void *__wrap_realloc(void *block, size_t size)
{
    if (must_fail(HOST_MEMORY))
        return NULL;
    return block == NULL ? counted(__real_malloc(size)) : __real_realloc(block, size);
}

void *__wrap_aligned_alloc(size_t alignment, size_t size)
{
    return must_fail(HOST_MEMORY) ? NULL : counted(__real_aligned_alloc(alignment, size));
}

int __wrap_posix_memalign(void **block, size_t alignment, size_t size)
{
    const int error =
        must_fail(DEVICE_MEMORY) ? ENOMEM : __real_posix_memalign(block, alignment, size);
    blocks += error == 0;
    return error;
}

void __wrap_free(void *block)
{
    blocks -= block != NULL;
    __real_free(block);
}

/* Only a new key needs memory. */
void *__wrap_tsearch(const void *key, void **root, int (*compare)(const void *, const void *))
{
    if (tfind(key, root, compare) == NULL && must_fail(HOST_MEMORY))
        return NULL;
    return __real_tsearch(key, root, compare);
}

void *__wrap_mmap64(void *address, size_t size, int protection, int flags, int file, off64_t offset)
{
    if (must_fail(STAGING_MEMORY))
        return MAP_FAILED;
    void *const pages = __real_mmap64(address, size, protection, flags, file, offset);
    mapped_bytes += pages != MAP_FAILED ? (long)size : 0;
    return pages;
}

int __wrap_munmap(void *address, size_t size)
{
    mapped_bytes -= (long)size;
    return __real_munmap(address, size);
}

int __wrap_pthread_create(pthread_t *thread, const pthread_attr_t *attributes,
                          void *(*start)(void *), void *argument)
{
    const int error =
        must_fail(THREAD) ? EAGAIN : __real_pthread_create(thread, attributes, start, argument);
    threads += error == 0;
    return error;
}

int __wrap_pthread_join(pthread_t thread, void **result)
{
    threads--;
    return __real_pthread_join(thread, result);
}

/* The device */

static bool is_granted(device_scope *scope, request made)
{
    return !must_fail(made) ||
           cudagen_fail(scope->failure,
                        made == DEVICE_MEMORY ? CUDAGEN_ERROR_NO_MEMORY : CUDAGEN_ERROR_DEVICE,
                        "an injected fault");
}

static bool allocate(device_scope *scope, uintptr_t *block, size_t bytes)
{
    return is_granted(scope, DEVICE_MEMORY) && real_device->allocate(scope, block, bytes);
}

static void pin(void *memory, size_t bytes)
{
    pins++;
    real_device->pin(memory, bytes);
}

static void unpin(void *memory)
{
    pins--;
    real_device->unpin(memory);
}

static bool upload(device_scope *scope, device_queue *queue, uintptr_t to, const void *from,
                   size_t bytes)
{
    return is_granted(scope, DEVICE_COPY) && real_device->upload(scope, queue, to, from, bytes);
}

static bool download(device_scope *scope, device_queue *queue, void *to, uintptr_t from,
                     size_t bytes)
{
    return is_granted(scope, DEVICE_COPY) && real_device->download(scope, queue, to, from, bytes);
}

static bool zero(device_scope *scope, device_queue *queue, uintptr_t to, size_t bytes)
{
    return is_granted(scope, DEVICE_COPY) && real_device->zero(scope, queue, to, bytes);
}

static bool open_queue(device_scope *scope, device_queue **queue)
{
    return is_granted(scope, DEVICE_WAIT) && real_device->open_queue(scope, queue);
}

static bool synchronize(device_scope *scope)
{
    return real_device->synchronize(scope) && is_granted(scope, DEVICE_WAIT);
}

static bool record(device_scope *scope, device_queue *queue, size_t buffer)
{
    return is_granted(scope, DEVICE_WAIT) && real_device->record(scope, queue, buffer);
}

/* How often a copy is asked about depends on timing, so only the last time counts. */
static bool query(device_scope *scope, device_queue *queue, size_t buffer, bool *done)
{
    return real_device->query(scope, queue, buffer, done) &&
           (!*done || is_granted(scope, DEVICE_WAIT));
}

static bool drain(device_scope *scope, device_queue *queue)
{
    return real_device->drain(scope, queue) && is_granted(scope, DEVICE_WAIT);
}

void install_failing_device(void)
{
    device_table *const failing = &__wrap_cudagen_host_device;
    *failing = *real_device;
    failing->allocate = allocate;
    failing->pin = pin;
    failing->unpin = unpin;
    failing->upload = upload;
    failing->download = download;
    failing->zero = zero;
    failing->open_queue = open_queue;
    failing->synchronize = synchronize;
    failing->record = record;
    failing->query = query;
    failing->drain = drain;
}
