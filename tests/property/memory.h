/*
 * The host memory that a heap lives in: malloc'ed blocks, arenas where objects touch, the stack,
 * static storage, and pages between guard pages, some read-only.
 *
 * Once sealed, each byte has a number, its cell. Cells follow the order of allocation, so they do
 * not depend on the addresses that a run happens to get. A plane is an array with one byte a cell.
 */
#ifndef MEMORY_H
#define MEMORY_H

#include "support.h"

#define NO_CELL SIZE_MAX

enum { ARENA_SIZE = 4096, LARGEST_ALIGNMENT = 256, MOST_CALLERS = 32 };

typedef struct region {
    unsigned char *bytes;
    size_t size, cell;
    /* What to release: a mapping if it has a size, otherwise malloc's block or NULL. */
    unsigned char *allocation;
    size_t mapped;
    bool is_read_only;
} region;

typedef struct memory {
    LIST(region) regions;
    const region **by_address;
    size_t n_cells;
    /* Regions that are still being filled. */
    size_t arenas[4];
} memory;

/* `stack` has ARENA_SIZE bytes at the largest alignment. */
void open_memory(memory *host, unsigned char *stack);
unsigned char *allocate(memory *host, size_t size, size_t alignment);
void add_spare_region(memory *host, size_t size);
void seal_memory(memory *host);
void close_memory(memory *host);

/* NO_CELL unless all the bytes lie in one region. */
size_t cell_of(const memory *host, uintptr_t address, size_t size);
uintptr_t address_of_cell(const memory *host, size_t cell);

void read_plane(const memory *host, unsigned char *plane);
void write_plane(const memory *host, const unsigned char *plane);

typedef enum access { NO_ACCESS, READ_ACCESS, WRITE_ACCESS } access;

/* Makes an access beyond the plane `allowed` fatal, as far as pages and AddressSanitizer can. */
void restrict_access(const memory *host, const unsigned char *allowed);
void restore_access(const memory *host);

#endif
