/*
 * The operators that generated walkers use to compute extents. Each works in 64 bits, and ends the
 * walk with an error where C's result would be undefined.
 */
#include "walk/walk.h"

#include <inttypes.h>

static _Noreturn void refuse_result(cudagen_walk *walk, int64_t left, const char *symbol,
                                    int64_t right)
{
    cudagen_refuse(walk, "its extent overflows in %" PRId64 " %s %" PRId64, left, symbol, right);
}

/*
 * The image drops gaps, so two pointers into different arrays may be nearer there than on the host.
 */
static bool are_apart_on_host(cudagen_walk *walk, const void *end, const void *begin)
{
    walk_state *const self = state_of(walk);
    return self->visitor->host_value != NULL &&
           self->visitor->host_value(self, (uintptr_t)end) -
                   self->visitor->host_value(self, (uintptr_t)begin) !=
               (uintptr_t)end - (uintptr_t)begin;
}

int64_t cudagen_difference(cudagen_walk *walk, const void *end, const void *begin, size_t stride)
{
    if ((end == NULL) != (begin == NULL))
        cudagen_refuse(walk, "its extent subtracts %p from %p, and only one of them is NULL", begin,
                       end);
    const int64_t bytes = (int64_t)((uintptr_t)end - (uintptr_t)begin);
    if (bytes % (int64_t)stride != 0 || are_apart_on_host(walk, end, begin))
        cudagen_refuse(walk, "its extent subtracts %p from %p, which is not in the same array",
                       begin, end);
    return bytes / (int64_t)stride;
}

size_t cudagen_index(cudagen_walk *walk, int64_t index, size_t length)
{
    if ((uint64_t)index >= length)
        cudagen_refuse(walk, "its extent reads element %" PRId64 " of an array of %zu", index,
                       length);
    return (size_t)index;
}

int64_t cudagen_factor(cudagen_walk *walk, int64_t count)
{
    if (count < 0)
        cudagen_refuse(walk, "the count is negative (%" PRId64 ")", count);
    return count;
}

int64_t cudagen_signed(cudagen_walk *walk, uint64_t value)
{
    if (value > INT64_MAX)
        cudagen_refuse(walk, "%" PRIu64 " overflows a count; is it uninitialised or negative?",
                       value);
    return (int64_t)value;
}

int64_t cudagen_fit(cudagen_walk *walk, int64_t value, int64_t least, int64_t largest)
{
    if (value > largest)
        cudagen_refuse(walk,
                       "its extent reaches %" PRId64 " in a type that ends at %" PRId64
                       "; use a wider type, as in 1L * a * b, or wrap it with a mask",
                       value, largest);
    if (value < least)
        cudagen_refuse(walk,
                       "its extent compares a narrow unsigned number with %" PRId64
                       ", which it can never be; write the number that it holds",
                       value);
    return value;
}

int64_t cudagen_add(cudagen_walk *walk, int64_t left, int64_t right)
{
    int64_t sum;
    if (__builtin_add_overflow(left, right, &sum))
        refuse_result(walk, left, "+", right);
    return sum;
}

int64_t cudagen_subtract(cudagen_walk *walk, int64_t left, int64_t right)
{
    int64_t difference;
    if (__builtin_sub_overflow(left, right, &difference))
        refuse_result(walk, left, "-", right);
    return difference;
}

int64_t cudagen_multiply(cudagen_walk *walk, int64_t left, int64_t right)
{
    int64_t product;
    if (__builtin_mul_overflow(left, right, &product))
        refuse_result(walk, left, "*", right);
    return product;
}

static void check_division(cudagen_walk *walk, int64_t left, const char *symbol, int64_t right)
{
    if (right == 0)
        cudagen_refuse(walk, "its extent has a division by zero in %" PRId64 " %s 0", left, symbol);
    if (left == INT64_MIN && right == -1)
        refuse_result(walk, left, symbol, right);
}

int64_t cudagen_divide(cudagen_walk *walk, int64_t left, int64_t right)
{
    check_division(walk, left, "/", right);
    return left / right;
}

int64_t cudagen_remainder(cudagen_walk *walk, int64_t left, int64_t right)
{
    check_division(walk, left, "%", right);
    return left % right;
}

int64_t cudagen_shift_left(cudagen_walk *walk, int64_t left, int64_t right)
{
    if ((uint64_t)right > 63 || (int64_t)((uint64_t)left << right) >> right != left)
        refuse_result(walk, left, "<<", right);
    return (int64_t)((uint64_t)left << right);
}

int64_t cudagen_shift_right(cudagen_walk *walk, int64_t left, int64_t right)
{
    if ((uint64_t)right > 63)
        refuse_result(walk, left, ">>", right);
    return left >> right;
}
