#include "base/sanitizer.h"

/* Weak, so that they are found whether or not the library itself was built with the sanitizer. */
extern void *__asan_region_is_poisoned(void *begin, size_t bytes) __attribute__((weak));
extern void __asan_poison_memory_region(const volatile void *begin, size_t bytes)
    __attribute__((weak));
extern void __asan_unpoison_memory_region(const volatile void *begin, size_t bytes)
    __attribute__((weak));

bool cudagen_has_address_sanitizer(void)
{
    return __asan_region_is_poisoned != NULL;
}

uintptr_t cudagen_first_poisoned(uintptr_t begin, size_t bytes)
{
    return cudagen_has_address_sanitizer()
               ? (uintptr_t)__asan_region_is_poisoned((void *)begin, bytes)
               : 0;
}

void cudagen_poison(uintptr_t begin, size_t bytes)
{
    __asan_poison_memory_region((const void *)begin, bytes);
}

void cudagen_unpoison(uintptr_t begin, size_t bytes)
{
    __asan_unpoison_memory_region((const void *)begin, bytes);
}

/* The stores are volatile, or the compiler would call memcpy, which the sanitizer intercepts. */
__attribute__((no_sanitize_address)) static void copy_by_hand(uint8_t *to, const uint8_t *from,
                                                              size_t bytes)
{
    typedef uint64_t __attribute__((aligned(1), may_alias)) any_word;
    size_t done = 0;
    for (; done + sizeof(any_word) <= bytes; done += sizeof(any_word))
        *(volatile any_word *)(to + done) = from != NULL ? *(const any_word *)(from + done) : 0;
    for (; done < bytes; done++)
        *(volatile uint8_t *)(to + done) = from != NULL ? from[done] : 0;
}

void cudagen_copy_unchecked(uint8_t *to, const uint8_t *from, size_t bytes)
{
    if (cudagen_has_address_sanitizer())
        copy_by_hand(to, from, bytes);
    else if (from != NULL)
        memcpy(to, from, bytes);
    else
        memset(to, 0, bytes);
}
