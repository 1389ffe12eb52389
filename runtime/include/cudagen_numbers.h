/*
 * Gives the expressions in generated code the values that they have in C; not for users.
 *
 * Walkers compute exactly, in int64_t. Where C would have used an unsigned type or float, they pass
 * the result through one of these functions, with that type as a constant.
 */
#ifndef CUDAGEN_PUBLIC_NUMBERS_H
#define CUDAGEN_PUBLIC_NUMBERS_H

#include "cudagen_walk.h"

/* C's types after promotion. The type that two operands are converted to is their OR. */
#define CUDAGEN_AS_INT 0
#define CUDAGEN_AS_UNSIGNED 1
#define CUDAGEN_AS_LONG 3
#define CUDAGEN_AS_UNSIGNED_LONG 7
#define CUDAGEN_AS_FLOAT 15
#define CUDAGEN_AS_DOUBLE 31

#ifdef __cplusplus
#include <type_traits>

namespace cudagen_detail
{
/* A scoped enum has no arithmetic of its own, so it counts as its underlying type. */
template <class T> auto promote(int) -> decltype(+T());
template <class T> auto promote(...) -> decltype(+static_cast<__underlying_type(T)>(T()));

template <class T, bool = __is_enum(T)> struct number_of {
    using stored = T;
    using promoted = decltype(+T());
};
template <class T> struct number_of<T, true> {
    using stored = __underlying_type(T);
    using promoted = decltype(promote<T>(0));
};

template <class T, class Promoted = typename number_of<T>::promoted>
struct rank_of
    : std::integral_constant<
          int, std::is_floating_point<Promoted>::value
                   ? (sizeof(Promoted) > 4 ? CUDAGEN_AS_DOUBLE : CUDAGEN_AS_FLOAT)
               : std::is_unsigned<Promoted>::value
                   ? (sizeof(Promoted) > 4 ? CUDAGEN_AS_UNSIGNED_LONG : CUDAGEN_AS_UNSIGNED)
                   : (sizeof(Promoted) > 4 ? CUDAGEN_AS_LONG : CUDAGEN_AS_INT)> {
};
} /* namespace cudagen_detail */

#define CUDAGEN_AS(T) cudagen_detail::rank_of<T>::value
#define CUDAGEN_IS_UNSIGNED(T)                                                                     \
    std::is_unsigned<typename cudagen_detail::number_of<T>::stored>::value
#else
#define CUDAGEN_AS(T)                                                                              \
    _Generic(+(T)0, int                                                                            \
             : CUDAGEN_AS_INT, unsigned                                                            \
             : CUDAGEN_AS_UNSIGNED, long                                                           \
             : CUDAGEN_AS_LONG, long long                                                          \
             : CUDAGEN_AS_LONG, unsigned long                                                      \
             : CUDAGEN_AS_UNSIGNED_LONG, unsigned long long                                        \
             : CUDAGEN_AS_UNSIGNED_LONG, float                                                     \
             : CUDAGEN_AS_FLOAT, default                                                           \
             : CUDAGEN_AS_DOUBLE)
#define CUDAGEN_IS_UNSIGNED(T) ((long double)(T)(-1) > 0)
#endif

/* The least constant that a T can equal. An unsigned int can equal -1, but no narrower one can. */
#define CUDAGEN_LEAST_EQUAL(T) (sizeof(T) < sizeof(int) && CUDAGEN_IS_UNSIGNED(T) ? 0 : INT64_MIN)

/* `type`, if a value of it must be wrapped before it becomes a `wider`; else one that never is. */
static inline CUDAGEN_HOST_DEVICE int cudagen_if_widened(int type, int wider)
{
    return type == CUDAGEN_AS_UNSIGNED && wider != type ? type : CUDAGEN_AS_INT;
}

/* An unsigned long keeps its bits. */
static inline CUDAGEN_HOST_DEVICE int64_t cudagen_wrap(int64_t value, int type)
{
    return type == CUDAGEN_AS_UNSIGNED ? (int64_t)(uint32_t)value : value;
}

/* For a count or an index. `n - 1` is still -1 for n = 0, but two counters may have wrapped. */
static inline CUDAGEN_HOST_DEVICE int64_t cudagen_wrap_offset(int64_t value, int type)
{
    return value < INT32_MIN ? cudagen_wrap(value, type) : value;
}

/* For both sides of a comparison: numbers that are in the same order as C's. */
static inline CUDAGEN_HOST_DEVICE int64_t cudagen_wrap_order(int64_t value, int type)
{
    return type == CUDAGEN_AS_UNSIGNED_LONG ? value ^ INT64_MIN : cudagen_wrap(value, type);
}

/* Holds every 64-bit integer, except in a kernel, which has nothing wider than double. */
#ifdef __CUDA_ARCH__
typedef double cudagen_real;
#else
typedef long double cudagen_real;
#endif

/* For a number that may be a fraction. */
static inline CUDAGEN_HOST_DEVICE cudagen_real cudagen_wrap_real(cudagen_real value, int type)
{
    if (type >= CUDAGEN_AS_FLOAT)
        return type == CUDAGEN_AS_FLOAT ? (cudagen_real)(float)value : (cudagen_real)(double)value;
    if (type == CUDAGEN_AS_UNSIGNED_LONG)
        return value < 0 ? (cudagen_real)(uint64_t)(int64_t)value : value;
    return (cudagen_real)cudagen_wrap((int64_t)value, type);
}

/* A count or an index that outgrows an unsigned int is an error. */
static inline int64_t cudagen_fit_offset(cudagen_walk *walk, int64_t value, int type)
{
    return type == CUDAGEN_AS_UNSIGNED && value > UINT32_MAX
               ? cudagen_fit(walk, value, 0, UINT32_MAX)
               : value;
}

/* So is such an operand, and an unsigned long that signed division would take for negative. */
static inline int64_t cudagen_fit_operand(cudagen_walk *walk, int64_t value, int type)
{
    return type == CUDAGEN_AS_UNSIGNED_LONG ? cudagen_signed(walk, (uint64_t)value)
                                            : cudagen_fit_offset(walk, value, type);
}

#endif
