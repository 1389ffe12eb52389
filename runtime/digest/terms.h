/* The terms (kernel/digest.h) of the shape of objects on the host. */
#ifndef CUDAGEN_DIGEST_TERMS_H
#define CUDAGEN_DIGEST_TERMS_H

#include "kernel/digest.h"
#include "mark/tasks.h"

/* The terms of one pointer in each of the objects. */
static ALWAYS_INLINE uint64_t terms_of_pointers(digest_key key, range slots, size_t stride)
{
    uint64_t sum = 0;
    for (uintptr_t slot = slots.begin; slot < slots.end; slot += stride)
        sum += digest_term(key, slot, load_pointer(slot));
    return sum;
}

/* The same for a unit. Bytes without a bit in `sent` count as zero, as in the image. */
static ALWAYS_INLINE uint64_t terms_of_units(digest_key key, range units, size_t stride,
                                             uint64_t sent)
{
    const uint32_t kept = ((uint32_t)(sent & 15) * 0x00204081u & 0x01010101u) * 255;
    uint64_t sum = 0;
    for (uintptr_t unit = units.begin; unit < units.end; unit += stride) {
        uint32_t value;
        memcpy(&value, (const void *)unit, sizeof value);
        sum += unit_term(key, unit, value & kept);
    }
    return sum;
}

static ALWAYS_INLINE uint64_t terms_of_objects(digest_key key, const task *objects)
{
    const object_kind *const kind = objects->kind;
    const uint64_t *const exact = kind->patterns[FLAG_EXACT], *const pointers =
                                                                  kind->patterns[FLAG_POINTER];
    if (kind->size == POINTER_BYTES && pointers != NULL)
        return terms_of_pointers(key, (range){objects->host, objects->host + objects->bytes},
                                 POINTER_BYTES);
    uint64_t sum = 0;
    for (size_t word = 0; exact != NULL && word * 64 < kind->size; word++) {
        const uintptr_t begin = objects->host + word * 64, end = objects->host + objects->bytes;
        const uint64_t starts = pointers != NULL ? pointers[word] : 0;
        for (uint64_t rest = starts; rest != 0; rest &= rest - 1)
            sum += terms_of_pointers(key, (range){begin + lowest_bit(rest), end}, kind->size);
        for (uint64_t rest = exact[word] & ~(starts * 255); rest != 0;) {
            const unsigned first = lowest_bit(rest) / UNIT_BYTES * UNIT_BYTES;
            sum += terms_of_units(key, (range){begin + first, end}, kind->size,
                                  kind->patterns[FLAG_SEND][word] >> first);
            rest &= ~(UINT64_C(15) << first);
        }
    }
    return sum;
}

#endif
