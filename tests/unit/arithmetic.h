/* Types and constants that sums.idl leaves to the C compiler. */
#ifndef ARITHMETIC_H
#define ARITHMETIC_H

#include <stdint.h>

typedef uint16_t small;
typedef uint32_t word;
typedef uint64_t wide;
typedef int signed_word;
typedef enum { red, green = 7 } colour;

#define LIMIT 4
#define LARGE (~0ULL)
#define NONE (-1)

#endif
