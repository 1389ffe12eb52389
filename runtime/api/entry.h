/*
 * The way into the library. A public function that does real work is defined by DEFINE_ENTRY, which
 * counts the calling thread, sees to it that there is enough stack, and calls the function's body.
 */
#ifndef CUDAGEN_API_ENTRY_H
#define CUDAGEN_API_ENTRY_H

#include "base/stack.h"
#include "cudagen_columns.h"

cudagen_status cudagen_enter_library(call_body *body, const void *arguments);

/* Each has the parameters of the public function that it is named after. */
__typeof__(cudagen_to_device) cudagen_to_device_body;
__typeof__(cudagen_from_device) cudagen_from_device_body;
__typeof__(cudagen_update_device) cudagen_update_device_body;
__typeof__(cudagen_clone_from_device) cudagen_clone_from_device_body;
__typeof__(cudagen_device_view) cudagen_device_view_body;
__typeof__(cudagen_free_with) cudagen_free_with_body;
__typeof__(cudagen_push_with) cudagen_push_with_body;
__typeof__(cudagen_pull_with) cudagen_pull_with_body;
__typeof__(cudagen_to_columns) cudagen_to_columns_body;
__typeof__(cudagen_from_columns) cudagen_from_columns_body;
__typeof__(cudagen_update_columns) cudagen_update_columns_body;
__typeof__(cudagen_pull_columns) cudagen_pull_columns_body;
__typeof__(cudagen_push_columns) cudagen_push_columns_body;

/* clang-format off */

/* Applies `first` to the first of 2 to 8 pairs, and `next` to each of the others. */
#define EACH_PAIR(first, next, pair, ...) first pair                                               \
    NINTH(0, __VA_ARGS__, PAIRS_7, PAIRS_6, PAIRS_5, PAIRS_4, PAIRS_3, PAIRS_2, PAIRS_1, 0)        \
    (next, __VA_ARGS__)
#define NINTH(a, b, c, d, e, f, g, h, chosen, ...) chosen
#define PAIRS_1(next, pair) next pair
#define PAIRS_2(next, pair, ...) next pair PAIRS_1(next, __VA_ARGS__)
#define PAIRS_3(next, pair, ...) next pair PAIRS_2(next, __VA_ARGS__)
#define PAIRS_4(next, pair, ...) next pair PAIRS_3(next, __VA_ARGS__)
#define PAIRS_5(next, pair, ...) next pair PAIRS_4(next, __VA_ARGS__)
#define PAIRS_6(next, pair, ...) next pair PAIRS_5(next, __VA_ARGS__)
#define PAIRS_7(next, pair, ...) next pair PAIRS_6(next, __VA_ARGS__)

#define AS_MEMBER(type, name) type name;
#define AS_INITIALIZER(type, name) name,
#define AS_PARAMETER(type, name) type name
#define AS_NEXT_PARAMETER(type, name) , type name
#define AS_ARGUMENT(type, name) packed->name
#define AS_NEXT_ARGUMENT(type, name) , packed->name

/* Defines `function` to call `function`_body. Each parameter is a pair: (type, name). */
#define DEFINE_ENTRY(function, ...)                                                                \
    struct function##_arguments { EACH_PAIR(AS_MEMBER, AS_MEMBER, __VA_ARGS__) };                  \
    static cudagen_status unpack_##function(const void *given)                                     \
    {                                                                                              \
        const struct function##_arguments *const packed = given;                                   \
        return function##_body(EACH_PAIR(AS_ARGUMENT, AS_NEXT_ARGUMENT, __VA_ARGS__));             \
    }                                                                                              \
    cudagen_status function(EACH_PAIR(AS_PARAMETER, AS_NEXT_PARAMETER, __VA_ARGS__))               \
    {                                                                                              \
        return cudagen_enter_library(unpack_##function, &(const struct function##_arguments){      \
            EACH_PAIR(AS_INITIALIZER, AS_INITIALIZER, __VA_ARGS__)});                              \
    }

/* clang-format on */

#endif
