/* AddressSanitizer's record of which bytes may be touched, in programs that run under it. */
#ifndef CUDAGEN_BASE_SANITIZER_H
#define CUDAGEN_BASE_SANITIZER_H

#include "base/bits.h"

bool cudagen_has_address_sanitizer(void);

/* The first of the bytes that is freed or outside its block, or 0. */
uintptr_t cudagen_first_poisoned(uintptr_t begin, size_t bytes);

/* Call these two only under the sanitizer. */
void cudagen_poison(uintptr_t begin, size_t bytes);
void cudagen_unpoison(uintptr_t begin, size_t bytes);

/* memcpy, or with no source memset to zero, that may touch poisoned bytes. */
void cudagen_copy_unchecked(uint8_t *to, const uint8_t *from, size_t bytes);

#endif
