/*
 * Repeats trials of tests/property while the Nth request of one kind fails in each of the trial's
 * calls, for N = 1, 2, ... until no call gets that far. A call must succeed anyway, or say why not
 * and succeed when tried again. The oracle judges the results, and nothing may be left over.
 *
 * Usage: failing_requests FIRST_SEED HEAPS BUDGET STEP [grow], where N rises by 1 and STEP percent.
 * With `grow`, kernels and the host allocate.
 */
#include "injection.h"
#include "run.h"
#include "steps.h"

#include <err.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static const struct {
    const char *name;
    cudagen_status status;
    /* What the message must say. */
    const char *cause;
} requests[N_REQUESTS] = {
    [HOST_MEMORY] = {"host allocation", CUDAGEN_ERROR_NO_MEMORY, "memory"},
    [THREAD] = {"thread start", CUDAGEN_ERROR_NO_MEMORY, "thread"},
    [STAGING_MEMORY] = {"staging allocation", CUDAGEN_ERROR_NO_MEMORY, "memory"},
    [DEVICE_MEMORY] = {"device allocation", CUDAGEN_ERROR_NO_MEMORY, "to_device"},
    [DEVICE_COPY] = {"copy", CUDAGEN_ERROR_DEVICE, "injected"},
    [DEVICE_WAIT] = {"wait", CUDAGEN_ERROR_DEVICE, "injected"},
};

enum { ALWAYS_RESIDENT_BYTES = 16 << 20 };

static bool grows;
static fault planned;
static size_t n_struck[N_REQUESTS], n_survived[N_REQUESTS];

static void before_call(void)
{
    /* A cache would spare the call its requests. */
    cudagen_release_caches();
    arm(planned);
}

static bool after_call(const trial *t, cudagen_status status)
{
    const request kind = planned.request;
    if (!disarm())
        return false;
    n_struck[kind]++;
    note("  %s %zu fails: status %d", requests[kind].name, planned.ordinal, status);
    if (status == CUDAGEN_OK && requests[kind].status == CUDAGEN_ERROR_DEVICE)
        fail(t, NO_CELL, "%s %zu fails, and the call succeeds", requests[kind].name,
             planned.ordinal);
    if (status != requests[kind].status) {
        n_survived[kind]++;
        return false;
    }
    const char *const cause =
        kind == DEVICE_MEMORY && t->is_resending ? "resend" : requests[kind].cause;
    if (strstr(cudagen_last_error(), cause) == NULL)
        fail(t, NO_CELL, "%s %zu fails, and the message is: %s", requests[kind].name,
             planned.ordinal, cudagen_last_error());
    /* Only a link that breaks while a large copy's data is on its way can leave some stored. */
    if (status != CUDAGEN_ERROR_DEVICE || t->size <= ALWAYS_RESIDENT_BYTES) {
        restore_access(&t->heap.memory);
        check_host(t, t->host);
    }
    return true;
}

/* Returns whether any call made enough requests to meet the fault. */
static bool run_with_fault(uint64_t seed, size_t budget)
{
    static const saboteur injector = {before_call, after_call};
    const size_t struck_before = n_struck[planned.request];
    const holdings before = current_holdings();
    run_trial(seed, (settings){budget, .saboteur = &injector, .grows = grows});
    cudagen_release_caches();
    const holdings after = current_holdings();
    if (memcmp(&before, &after, sizeof before) != 0)
        errx(
            EXIT_FAILURE,
            "seed %zu leaks %ld blocks, %ld mapped bytes, %ld threads and %ld pins if %s %zu fails",
            (size_t)seed, after.blocks - before.blocks, after.mapped_bytes - before.mapped_bytes,
            after.threads - before.threads, after.pins - before.pins,
            requests[planned.request].name, planned.ordinal);
    return n_struck[planned.request] > struck_before;
}

int main(int argc, char **argv)
{
    grows = argc == 6 && strcmp(argv[5], "grow") == 0;
    if (argc != 5 && !grows)
        errx(2, "usage: failing_requests FIRST_SEED HEAPS BUDGET STEP [grow]");
    const size_t first = strtoul(argv[1], NULL, 10), count = strtoul(argv[2], NULL, 10);
    const size_t budget = strtoul(argv[3], NULL, 10), step = strtoul(argv[4], NULL, 10);
    is_verbose = getenv("VERBOSE") != NULL;
    setenv("CUDAGEN_DEVICE", "host", 1);
    install_failing_device();
    make_schemas();

    for (request kind = 0; kind < N_REQUESTS; kind++) {
        for (size_t seed = first; seed < first + count; seed++) {
            planned = (fault){kind, 1, .lasts = seed % 2 == 1};
            while (run_with_fault(seed, budget))
                planned.ordinal += 1 + planned.ordinal * step / 100;
        }
        printf("%s: %zu failed, of which %zu did not decide the call's result\n",
               requests[kind].name, n_struck[kind], n_survived[kind]);
        if (n_struck[kind] == 0)
            errx(EXIT_FAILURE, "no %s was ever made to fail", requests[kind].name);
    }
    if (grows && (tally[NEW_BLOCKS] == 0 || tally[RESENDS_ANEW] == 0))
        errx(EXIT_FAILURE, "one of the sides never grew");
    return EXIT_SUCCESS;
}
