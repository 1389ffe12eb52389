/* Brings back a copy that a library made with descriptors of its own. */
#include "both_cudagen.h"

#include <stdio.h>

both *send_both(const both *host);

int main(void)
{
    flow fluid = {1};
    beam solid = {2};
    both host = {&fluid, &solid}, *const device = send_both(&host);
    if (device != NULL)
        device->solid->value += device->fluid->value;
    if (both_from_device(&host, device) != CUDAGEN_OK)
        puts(cudagen_last_error());
    return cudagen_free(device) || solid.value != 3;
}
