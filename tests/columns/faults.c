/* Each of the runtime's requests fails in turn. A call must say so, leak nothing, and work next
 * time. */
#include "injection.h"
#include "worlds_cudagen.h"

#include <err.h>
#include <stdlib.h>

enum { N_TOWNS = 3000 };

static town towns[N_TOWNS];
static road roads[N_TOWNS];
static world host = {.n_towns = N_TOWNS, .towns = towns};
static world_columns view;

static cudagen_status send(void)
{
    return world_to_columns(&view, &host, 1);
}

static cudagen_status update(void)
{
    return world_update_columns(&view, &host);
}

static cudagen_status fetch(void)
{
    return world_from_columns(&host, &view);
}

/* Returns whether the call met the fault. */
static bool call_despite(cudagen_status (*call)(void), fault planned)
{
    cudagen_release_caches();
    arm(planned);
    const cudagen_status status = call();
    const bool struck = disarm();
    const bool is_device = planned.request == DEVICE_COPY || planned.request == DEVICE_WAIT;
    const cudagen_status expected = !struck     ? CUDAGEN_OK
                                    : is_device ? CUDAGEN_ERROR_DEVICE
                                                : CUDAGEN_ERROR_NO_MEMORY;
    if (status != expected && (status != CUDAGEN_OK || is_device))
        errx(EXIT_FAILURE, "request %zu of kind %d fails, and the status is %d: %s",
             planned.ordinal, planned.request, status, cudagen_last_error());
    if (status != CUDAGEN_OK && call() != CUDAGEN_OK)
        errx(EXIT_FAILURE, "the next call fails too: %s", cudagen_last_error());
    return struck;
}

static bool run_with(fault planned)
{
    const holdings before = current_holdings();
    roads[N_TOWNS - 1].length = 1;
    bool struck = call_despite(send, planned);
    roads[N_TOWNS - 1].length = 2;
    struck |= call_despite(update, planned);
    view.town.roads.values.length[N_TOWNS - 1] += 1;
    struck |= call_despite(fetch, planned);
    if (roads[N_TOWNS - 1].length != 3 || cudagen_free(view.copy) != CUDAGEN_OK)
        errx(EXIT_FAILURE, "the value did not come back");
    cudagen_release_caches();
    const holdings after = current_holdings();
    if (memcmp(&before, &after, sizeof before) != 0)
        errx(EXIT_FAILURE, "request %zu of kind %d fails, and something leaks", planned.ordinal,
             planned.request);
    return struck;
}

int main(void)
{
    install_failing_device();
    for (size_t i = 0; i < N_TOWNS; i++) {
        roads[i].to = &towns[i / 2];
        towns[i] = (town){.n_roads = 1, .roads = &roads[i]};
    }
    for (request kind = 0; kind < N_REQUESTS; kind++) {
        size_t ordinal = 1;
        while (run_with((fault){kind, ordinal, false}))
            ordinal++;
        if (ordinal == 1)
            errx(EXIT_FAILURE, "no call makes a request of kind %d", kind);
    }
    return EXIT_SUCCESS;
}
