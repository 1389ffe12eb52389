/*
 * All entries are in one file, so that a program that links one call of the static library gets
 * them all. Otherwise a shared library in the same process would supply the rest, and those would
 * not know the program's copies.
 */
#include "api/entry.h"

#include "api/lifetime.h"

cudagen_status cudagen_enter_library(call_body *body, const void *arguments)
{
    cudagen_count_caller();
    return cudagen_run_on_stack(body, arguments);
}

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

#define TYPE_PAIR (const cudagen_type *, type)
#define SCHEMA_PAIR (const cudagen_schema *, schema)
#define OPTIONS_PAIR (const cudagen_options *, options)

DEFINE_ENTRY(cudagen_to_device, TYPE_PAIR, (void *, result), (const void *, host), (size_t, count),
             (const void *, arguments), OPTIONS_PAIR)
DEFINE_ENTRY(cudagen_from_device, TYPE_PAIR, (void *, host), (const void *, device), OPTIONS_PAIR)
DEFINE_ENTRY(cudagen_update_device, TYPE_PAIR, (void *, device), (const void *, host), OPTIONS_PAIR)
DEFINE_ENTRY(cudagen_clone_from_device, TYPE_PAIR, (void *, result), (const void *, device),
             OPTIONS_PAIR)
DEFINE_ENTRY(cudagen_device_view, TYPE_PAIR, (void *, view), (const void *, device), OPTIONS_PAIR)
DEFINE_ENTRY(cudagen_resend, TYPE_PAIR, (void *, result), (const void *, host), OPTIONS_PAIR)
DEFINE_ENTRY(cudagen_heap_usage_with, (const void *, device), (cudagen_usage *, usage), OPTIONS_PAIR)
DEFINE_ENTRY(cudagen_free_with, (void *, copy_or_clone), OPTIONS_PAIR)
DEFINE_ENTRY(cudagen_push_with, (void *, device), (const void *, host_address), (size_t, bytes),
             OPTIONS_PAIR)
DEFINE_ENTRY(cudagen_pull_with, (const void *, device), (void *, host_address), (size_t, bytes),
             OPTIONS_PAIR)

DEFINE_ENTRY(cudagen_to_columns, SCHEMA_PAIR, (void *, view), (const void *, host), (size_t, count),
             (const void *, arguments), OPTIONS_PAIR)
DEFINE_ENTRY(cudagen_from_columns, SCHEMA_PAIR, (void *, host), (const void *, view), OPTIONS_PAIR)
DEFINE_ENTRY(cudagen_update_columns, SCHEMA_PAIR, (const void *, view), (const void *, host),
             OPTIONS_PAIR)
DEFINE_ENTRY(cudagen_pull_columns, SCHEMA_PAIR, (void *, host), (const void *, view),
             (const cudagen_column *, chosen), (size_t, count), OPTIONS_PAIR)
DEFINE_ENTRY(cudagen_push_columns, SCHEMA_PAIR, (const void *, view), (const void *, host),
             (const cudagen_column *, chosen), (size_t, count), OPTIONS_PAIR)

cudagen_status cudagen_free(void *copy_or_clone)
{
    return cudagen_free_with(copy_or_clone, NULL);
}

/* clang-format on */

cudagen_status cudagen_push(void *device, const void *host_address, size_t bytes)
{
    return cudagen_push_with(device, host_address, bytes, NULL);
}

cudagen_status cudagen_pull(const void *device, void *host_address, size_t bytes)
{
    return cudagen_pull_with(device, host_address, bytes, NULL);
}

cudagen_status cudagen_heap_usage(const void *device, cudagen_usage *usage)
{
    return cudagen_heap_usage_with(device, usage, NULL);
}

static cudagen_status release_caches(const void *unused)
{
    (void)unused;
    cudagen_release_everything();
    return CUDAGEN_OK;
}

void cudagen_release_caches(void)
{
    cudagen_run_on_stack(release_caches, NULL);
    cudagen_release_spare_stacks();
}
