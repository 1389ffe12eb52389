#include "both_cudagen.h"

__attribute__((visibility("default"))) both *send_both(const both *host);

both *send_both(const both *host)
{
    both *device;
    both_to_device(&device, host, 1);
    return device;
}
