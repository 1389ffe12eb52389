#include "support.h"

#include <err.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static _Thread_local uint64_t state;

/* Keeps lasting memory reachable, for the leak checker. */
static LIST(void *) kept;

void seed_random(uint64_t seed)
{
    state = seed;
    state = random_bits();
}

/* SplitMix64. */
uint64_t random_bits(void)
{
    uint64_t bits = state += 0x9e3779b97f4a7c15;
    bits = (bits ^ (bits >> 30)) * 0xbf58476d1ce4e5b9;
    bits = (bits ^ (bits >> 27)) * 0x94d049bb133111eb;
    return bits ^ (bits >> 31);
}

void random_bytes(unsigned char *bytes, size_t size)
{
    for (size_t i = 0; i < size; i += sizeof(uint64_t))
        put_bits(bytes + i, MIN(sizeof(uint64_t), size - i), random_bits());
}

size_t below(size_t limit)
{
    return limit == 0 ? 0 : random_bits() % limit;
}

bool one_in(size_t chances)
{
    return below(chances) == 0;
}

static void *required(void *memory)
{
    if (memory == NULL)
        err(EXIT_FAILURE, "the test itself has no memory");
    return memory;
}

void *zeroed(size_t count, size_t size)
{
    return required(calloc(MAX(count, 1), size));
}

void *with_room(void *items, size_t count, size_t size)
{
    const bool is_full = (count & (count - 1)) == 0;
    return is_full ? required(realloc(items, MAX(2 * count, 1) * size)) : items;
}

void *lasting(size_t size)
{
    void *const memory = zeroed(1, size);
    APPEND(kept, memory);
    return memory;
}

const char *format(const char *pattern, ...)
{
    char *text = NULL;
    va_list arguments;
    va_start(arguments, pattern);
    const int length = vasprintf(&text, pattern, arguments);
    va_end(arguments);
    APPEND(kept, required(length < 0 ? NULL : text));
    return text;
}

size_t round_up(size_t value, size_t multiple)
{
    return (value + multiple - 1) / multiple * multiple;
}

uint64_t get_bits(const unsigned char *bytes, size_t size)
{
    uint64_t bits = 0;
    memcpy(&bits, bytes, size);
    return bits;
}

void put_bits(unsigned char *bytes, size_t size, uint64_t bits)
{
    memcpy(bytes, &bits, size);
}
