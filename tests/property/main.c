/*
 * Sends random heaps of random schemas to the device, changes them on both sides, moves them back
 * and forth, and checks every byte. With --callers, several threads do so at once.
 */
#include "run.h"
#include "steps.h"

#include <err.h>
#include <getopt.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>

static const char usage[] = "usage: random_heaps [--first SEED] [--count HEAPS] [--bytes BUDGET] "
                            "[--callers THREADS] [--growth] [--verbose]";

/* With fewer heaps than this, some kind of step may never come up. */
enum { ENOUGH_FOR_EVERY_STEP = 500 };

typedef struct batch {
    atomic_size_t next_seed, largest_copy;
    size_t end;
    settings settings;
} batch;

static void *run_batch(void *shared)
{
    batch *const work = shared;
    for (size_t seed; (seed = work->next_seed++) < work->end;) {
        const size_t size = run_trial(seed, work->settings);
        if (size > work->largest_copy)
            work->largest_copy = size;
        /* This must not disturb the other callers. */
        if (one_in(8))
            cudagen_release_caches();
    }
    return NULL;
}

static bool report(size_t n_heaps, size_t largest, bool grows)
{
    static const char *const names[N_EVENTS] = {
        [SENDS] = "heaps sent",
        [RETURNS] = "returns",
        [RESHAPED_RETURNS] = "returns after a kernel reshaped",
        [CONTRADICTED_RETURNS] = "returns over a host that was rearranged",
        [REFUSED_RETURNS] = "returns refused for what a kernel did",
        [CHANGED_HOSTS] = "returns refused for a changed host",
        [UPDATES] = "updates",
        [RESHAPED_UPDATES] = "updates after the host reshaped",
        [REFUSED_UPDATES] = "updates refused",
        [PUSHES] = "pushes",
        [PULLS] = "pulls",
        [RESHAPED_RANGES] = "pushes and pulls of a changed pointer or count",
        [CLONES] = "clones",
        [SORTS] = "sorts of records by a kernel",
        [DETACHMENTS] = "records detached by a kernel",
        [KERNEL_EDITS] = "edits of a kernel judged",
        [UNCLEAR_EDITS] = "of them on which the manual is silent",
        [NEW_BLOCKS] = "blocks that a kernel allocated and linked",
        [RESENDS_IN_PLACE] = "resends that fitted",
        [RESENDS_ANEW] = "resends that made a new copy"};
    bool has_every_step = true;
    for (size_t i = 0; i < (grows ? N_EVENTS : NEW_BLOCKS); i++) {
        printf("%9zu %s\n", tally[i], names[i]);
        has_every_step &= tally[i] != 0 || i == UNCLEAR_EDITS;
    }
    printf("%9zu bytes in the largest copy\n", largest);
    return has_every_step || n_heaps < ENOUGH_FOR_EVERY_STEP;
}

int main(int argc, char **argv)
{
    static const struct option options[] = {{"first", required_argument, NULL, 0},
                                            {"count", required_argument, NULL, 0},
                                            {"bytes", required_argument, NULL, 0},
                                            {"callers", required_argument, NULL, 0},
                                            {"verbose", no_argument, NULL, 'v'},
                                            {"growth", no_argument, NULL, 'g'},
                                            {NULL, 0, NULL, 0}};
    size_t first = 0, count = 1000, budget = 0, n_callers = 1;
    bool grows = false;
    size_t *const numbers[] = {&first, &count, &budget, &n_callers};
    for (int letter, index; (letter = getopt_long(argc, argv, "", options, &index)) != -1;) {
        if (letter == '?')
            errx(2, "%s", usage);
        if (letter == 'v')
            is_verbose = true;
        else if (letter == 'g')
            grows = true;
        else
            *numbers[index] = strtoul(optarg, NULL, 0);
    }
    if (n_callers > MOST_CALLERS)
        errx(2, "there can be %d callers at most", MOST_CALLERS);

    make_schemas();
    batch work = {first, 0, first + count, {budget, .has_company = n_callers > 1, .grows = grows}};
    pthread_t others[MOST_CALLERS];
    for (size_t i = 1; i < n_callers; i++)
        if (pthread_create(&others[i], NULL, run_batch, &work) != 0)
            errx(EXIT_FAILURE, "cannot start a caller");
    run_batch(&work);
    for (size_t i = 1; i < n_callers; i++)
        pthread_join(others[i], NULL);

    cudagen_release_caches();
    if (!report(count, work.largest_copy, grows))
        errx(EXIT_FAILURE, "some kind of step was never tried");
    /* The manual is silent on 0.9% of the edits, and on 1.1% in growing heaps. */
    const size_t rarity = grows ? 70 : 100;
    if (count >= ENOUGH_FOR_EVERY_STEP && rarity * tally[UNCLEAR_EDITS] >= tally[KERNEL_EDITS])
        errx(EXIT_FAILURE, "the oracle cannot judge one in %zu of the kernels' edits", rarity);
    if (work.largest_copy < budget / 2)
        errx(EXIT_FAILURE, "no copy came near the budget; try more heaps, or other seeds");
    return EXIT_SUCCESS;
}
