#include "layout.h"

#include <stdlib.h>

static int compare_device_addresses(const void *left, const void *right)
{
    const run *const a = left, *const b = right;
    return (a->device > b->device) - (a->device < b->device);
}

void sort_by_device(layout *places)
{
    free(places->by_device);
    places->by_device = zeroed(places->runs.count, sizeof(run));
    for (size_t i = 0; i < places->runs.count; i++)
        places->by_device[i] = places->runs.items[i];
    qsort(places->by_device, places->runs.count, sizeof(run), compare_device_addresses);
}

void free_layout(layout *places)
{
    free(places->runs.items);
    free(places->by_device);
}

run *run_at_host(const layout *places, uintptr_t address)
{
    const size_t cell = cell_of(places->memory, address, 1);
    if (cell == NO_CELL || places->runs.count == 0)
        return NULL;
    size_t last;
    FIND_LAST(last, places->runs.count, places->runs.items[last].cell <= cell);
    run *const found = &places->runs.items[last];
    return cell - found->cell < found->size ? found : NULL;
}

const run *run_at_device(const layout *places, uintptr_t address)
{
    size_t last;
    FIND_LAST(last, places->runs.count, places->by_device[last].device <= address);
    const run *const found = &places->by_device[last];
    return address - found->device < found->size ? found : NULL;
}

uintptr_t device_address(const layout *places, uintptr_t host)
{
    const run *found = run_at_host(places, host);
    if (found == NULL)
        found = run_at_host(places, host - 1);
    return found != NULL ? found->device + (host - found->host) : 0;
}
