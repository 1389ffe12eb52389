#include "base/readable.h"

#include <errno.h>
#include <linux/futex.h>
#include <sys/syscall.h>
#include <sys/uio.h>
#include <unistd.h>

enum { MOST_SAMPLES = 32, LEAST_SAMPLE_DISTANCE = 64 << 10, SMALLEST_SYSTEM_PAGE = 4096 };

/*
 * Whether reading `address` would fault. This futex call loads the word as the program would, and
 * does nothing else.
 */
static bool load_faults(uintptr_t address)
{
    const uintptr_t word = address & ~(uintptr_t)3;
    uint32_t other = 0;
    return syscall(SYS_futex, word, FUTEX_CMP_REQUEUE_PRIVATE, 0, NULL, &other, 0) < 0 &&
           errno == EFAULT;
}

bool cudagen_seems_readable(uintptr_t begin, size_t bytes)
{
    struct iovec samples[MOST_SAMPLES + 1];
    size_t count = 0;
    const size_t step = larger(bytes / MOST_SAMPLES + 1, LEAST_SAMPLE_DISTANCE);
    for (size_t offset = 0; offset < bytes; offset += step)
        samples[count++] = (struct iovec){(void *)(begin + offset), 1};
    if (begin % SMALLEST_SYSTEM_PAGE + bytes > SMALLEST_SYSTEM_PAGE)
        samples[count++] = (struct iovec){(void *)(begin + bytes - 1), 1};

    /* This takes all samples at once, and valgrind lets it see uninitialised bytes. But a sandbox
     * may forbid it, and it refuses memory that a driver has mapped, so its "no" is not final. */
    uint8_t values[MOST_SAMPLES + 1];
    const ssize_t n_read =
        process_vm_readv(getpid(), &(struct iovec){values, count}, 1, samples, count, 0);
    for (size_t i = n_read > 0 ? (size_t)n_read : 0; i < count; i++)
        if (load_faults((uintptr_t)samples[i].iov_base))
            return false;
    return true;
}
