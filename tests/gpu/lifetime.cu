/* What needs a process of its own: a fork before first use, a fault, and a free after main. */
#include "shapes_cudagen.h"

#include <stdio.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

enum { SKIPPED = 77 };

static chain *freed_at_exit;

static void require(bool holds, const char *what)
{
    if (!holds) {
        printf("failed: %s (%s)\n", what, cudagen_last_error());
        fflush(stdout);
        _exit(1);
    }
}

__attribute__((destructor)) static void free_after_main(void)
{
    require(cudagen_free(freed_at_exit) == CUDAGEN_OK, "a free from a destructor succeeds");
}

__global__ void fault(volatile int *nowhere)
{
    *nowhere = 1;
}

static int survive_a_fault(void)
{
    chain host = {1, NULL}, *d, *next;
    const cudagen_status status = chain_to_device(&d, &host, 1);
    if (status == CUDAGEN_ERROR_NO_DEVICE)
        return SKIPPED;
    require(status == CUDAGEN_OK, "a child that was forked before first use can transfer");
    fault<<<1, 1>>>(NULL);
    host.value = 2;
    require(chain_from_device(&host, d) == CUDAGEN_ERROR_DEVICE && host.value == 2 &&
                strstr(cudagen_last_error(), "cudaErrorIllegalAddress") != NULL,
            "a kernel's fault is reported, and the host is left alone");
    require(chain_to_device(&next, &host, 1) == CUDAGEN_ERROR_DEVICE && next == NULL,
            "a later transfer fails cleanly");
    cudagen_free(d);
    require(cudagen_size(d) == 0, "the copy is forgotten");
    cudagen_release_caches();
    return 0;
}

int main(void)
{
    if (fork() == 0)
        return survive_a_fault();
    int status;
    wait(&status);
    if (status != 0)
        return WIFEXITED(status) ? WEXITSTATUS(status) : 1;
    const chain host = {1, NULL};
    require(chain_to_device(&freed_at_exit, &host, 1) == CUDAGEN_OK, "the parent can transfer");
    return 0;
}
