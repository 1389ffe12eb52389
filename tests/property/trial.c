#include "trial.h"

#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

bool is_verbose;

void note(const char *pattern, ...)
{
    if (!is_verbose)
        return;
    va_list arguments;
    va_start(arguments, pattern);
    vfprintf(stderr, pattern, arguments);
    va_end(arguments);
    fputc('\n', stderr);
}

void fail(const trial *t, size_t cell, const char *pattern, ...)
{
    va_list arguments;
    va_start(arguments, pattern);
    fprintf(stderr, "seed %" PRIu64 " (%zu bytes) fails: ", t->seed, t->n_cells);
    vfprintf(stderr, pattern, arguments);
    va_end(arguments);
    fputc('\n', stderr);
    if (cell == NO_CELL && t->last_edited != 0) {
        fputs("The latest edit:\n", stderr);
        cell = t->last_edited;
    }
    if (cell != NO_CELL) {
        fprintf(stderr, "Cell %zu, at %#" PRIxPTR ", as the host reaches it:\n", cell,
                address_of_cell(&t->heap.memory, cell));
        explain(&t->heap, t->host, NULL, cell);
        fputs("As the device reaches it:\n", stderr);
        if (t->pointers.layout != NULL)
            explain(&t->heap, t->raw, &(device_side){.pointers = &t->pointers}, cell);
    }
    fprintf(stderr, "For the schema and the steps, add: --first %" PRIu64 " --count 1 --verbose\n",
            t->seed);
    /* The runtime's threads and the heap are still alive, so a leak check would only be noise. */
    _Exit(EXIT_FAILURE);
}

uintptr_t pointer_in(const unsigned char *plane, size_t cell)
{
    return get_bits(plane + cell, sizeof(uintptr_t));
}

void free_copy_records(trial *t)
{
    free(t->pointers.sent);
    free(t->raw);
    free(t->image);
    free(t->scratch_sizes);
    free(t->scratch_blocks.items);
    free_description(&t->sent);
    free_description(&t->current);
    free_layout(&t->layout);
}
