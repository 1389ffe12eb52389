/* Seeded random numbers, growing lists and allocation that cannot fail. */
#ifndef SUPPORT_H
#define SUPPORT_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define LENGTH(array) (sizeof(array) / sizeof *(array))
#define MIN(a, b) ((a) < (b) ? (a) : (b))
#define MAX(a, b) ((a) > (b) ? (a) : (b))

#define LIST(T)                                                                                    \
    struct {                                                                                       \
        T *items;                                                                                  \
        size_t count;                                                                              \
    }
#define APPEND(list, ...)                                                                          \
    ((list).items = with_room((list).items, (list).count, sizeof *(list).items),                   \
     (list).items[(list).count] = (__VA_ARGS__), (list).count++)
#define EACH(T, item, list)                                                                        \
    for (T *item = (list).items; item != NULL && item < (list).items + (list).count; item++)

/* Bisects for the last `index` below `count` at which `holds`, or 0. It holds up to some point. */
#define FIND_LAST(index, count, holds)                                                             \
    do {                                                                                           \
        size_t low = 0;                                                                            \
        for (size_t high = (count); high - low > 1;) {                                             \
            (index) = low + (high - low) / 2;                                                      \
            *((holds) ? &low : &high) = (index);                                                   \
        }                                                                                          \
        (index) = low;                                                                             \
    } while (0)

#define ANY_OF(array) ((array)[below(LENGTH(array))])
#define ANY_IN(list) ((list).items[below((list).count)])

/* Each thread has one stream. So that a seed means the same under every compiler, no
 * expression draws from it twice in an unspecified order. */
void seed_random(uint64_t seed);
uint64_t random_bits(void);
void random_bytes(unsigned char *bytes, size_t size);
size_t below(size_t limit);
bool one_in(size_t chances);

void *zeroed(size_t count, size_t size);
void *with_room(void *items, size_t count, size_t size);

/* Both results last as long as the program. */
void *lasting(size_t size);
__attribute__((format(printf, 1, 2))) const char *format(const char *pattern, ...);

size_t round_up(size_t value, size_t multiple);

/* Little-endian integers of up to eight bytes, aligned or not. */
uint64_t get_bits(const unsigned char *bytes, size_t size);
void put_bits(unsigned char *bytes, size_t size, uint64_t bits);

#endif
