/*
 * The function pointers and virtual-table pointers that a copy's walks have met. Each is marked as
 * a pointer to no elements, but gets its value on the device from this list, which only grows.
 */
#ifndef CUDAGEN_MARKS_CODE_WORDS_H
#define CUDAGEN_MARKS_CODE_WORDS_H

#include "cudagen_code.h"

#include <stdatomic.h>
#include <stdbool.h>

typedef struct code_word {
    /* The second is 0 until image/device_code.c has found it. */
    uintptr_t host, device;
    const cudagen_code *code;
    /* Of a function: the list that it came from, and whether the host has been seen to hold it. */
    const char *listed;
    atomic_bool is_in_use;
    /* Of a virtual table: where in the whole object its pointer lies. */
    size_t offset;
    struct code_word *next;
} code_word;

/* 0 if `host` is not in the list. */
static inline uintptr_t code_for_device(const code_word *words, uintptr_t host)
{
    while (words != NULL && words->host != host)
        words = words->next;
    return words != NULL ? words->device : 0;
}

/* The reverse. A static function has an address in each file, and the one in use is preferred. */
static inline uintptr_t code_for_host(const code_word *words, uintptr_t device)
{
    uintptr_t host = 0;
    for (; words != NULL; words = words->next)
        if (words->device == device && (host == 0 || words->is_in_use))
            host = words->host;
    return host;
}

#endif
