/*
 * A digest is a sum of terms, one for each piece of a copy's shape: a pointer, a count or tag, or a
 * string. Each term mixes the piece's value with its position, under a random key. So the pieces
 * can be added in any order, and a swap or a pair of opposite changes still shows.
 */
#ifndef CUDAGEN_KERNEL_DIGEST_H
#define CUDAGEN_KERNEL_DIGEST_H

#include "base/bits.h"

typedef struct digest_key {
    uint64_t position, value;
} digest_key;

/* Counts and tags are digested in aligned units of this size, with whatever shares those. */
enum { UNIT_BYTES = 4 };

static ALWAYS_INLINE uint64_t digest_term(digest_key key, uint64_t position, uint64_t value)
{
    const uint64_t left = position ^ key.position, right = value ^ key.value;
    /* Two multiplications, since GCC passes the halves of a single one through memory. */
    return left * right ^ (uint64_t)(__extension__(unsigned __int128) left * right >> 64);
}

static ALWAYS_INLINE uint64_t unit_term(digest_key key, uint64_t position, uint32_t value)
{
    return digest_term(key, position + 1, value);
}

/*
 * For the characters from `begin` to `end`, none of which is NUL. The terms of a string's pieces
 * add up to that of the whole.
 */
static ALWAYS_INLINE uint64_t characters_term(digest_key key, uint64_t begin, uint64_t end)
{
    return digest_term(key, ~end, 0) - digest_term(key, ~begin, 0);
}

/* For the number of bytes in strings, NULs included. It makes an empty string count too. */
static ALWAYS_INLINE uint64_t text_size_term(digest_key key, uint64_t bytes)
{
    return bytes * (digest_term(key, 0, 0) | 1);
}

#endif
