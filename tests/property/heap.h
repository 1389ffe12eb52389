/* A random heap of a schema's objects: valid as it stands, with sharing, cycles and overlaps. */
#ifndef HEAP_H
#define HEAP_H

#include "memory.h"
#include "schema.h"

/* Adjacent elements that more pointers may point into. */
typedef struct pool {
    uintptr_t address;
    size_t bytes;
    const shape *element;
    scope inner;
    /* The pointer whose terminator the last element is, if any. */
    const shape *terminated_for;
} pool;

typedef struct heap {
    memory memory;
    LIST(pool) pools[N_TYPES];
    shape root;
    uintptr_t roots;
    size_t n_roots;
    scope root_names;
} heap;

/* The heap takes no more than about `budget` bytes. Unless `spare` is 0, it has a last region of
 * that size that nothing leads to. For `stack`, see open_memory. */
void build_heap(heap *made, const record *root, size_t budget, size_t spare, unsigned char *stack);
void free_heap(heap *made);

#endif
