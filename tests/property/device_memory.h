/* All that the test itself does to the device: the host device's memory, or a GPU's. */
#ifndef DEVICE_MEMORY_H
#define DEVICE_MEMORY_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* Whether this is the host device under AddressSanitizer. */
bool has_poisoned_gaps(void);

/* The block is full of junk. NULL if there is no memory. */
void *allocate_on_device(size_t size, size_t alignment);
void release_on_device(void *block);

void read_device(unsigned char *bytes, uintptr_t address, size_t size);
void write_device(uintptr_t address, const unsigned char *bytes, size_t size);

#endif
