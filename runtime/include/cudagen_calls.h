/*
 * Defines the six transfers of a type, each also in a `_with` form that takes options. Every
 * function is private to the file that includes it, checks that file's layouts, and calls the
 * runtime. Users call the functions, and never these macros.
 *
 * The macros that end in _OF, here and for columns and messages, share their arguments. All but the
 * first and the last are in parentheses:
 *
 *     stem      the start of the functions' names            kdnode_
 *     T         the type                                     (kdnode)
 *     head      what makes a function a template             (template <int N>), or ()
 *     base      template parameters that find T in a root    (class cudagen_base = kdnode)
 *     declared  the type's parameters                        (, int dim)
 *     passed    their names                                  (, dim)
 *     bind      statements that fill the walker's arguments from them
 *     bound     the address of those arguments, or NULL
 */
#ifndef CUDAGEN_PUBLIC_CALLS_H
#define CUDAGEN_PUBLIC_CALLS_H

#include "cudagen_heap.h"
#include "cudagen_layout.h"

#ifdef __cplusplus
#include <type_traits>

namespace cudagen_detail
{
/* A template parameter of this type admits only classes that derive from Base. */
template <class Root, class Base>
using if_derived = typename std::enable_if<std::is_convertible<const Root *, const Base *>::value &&
                                               !std::is_same<Root, Base>::value,
                                           int>::type;
} /* namespace cudagen_detail */
#endif

/* clang-format off */

#define CUDAGEN_FUNCTION(head) CUDAGEN_ITEMS head static inline cudagen_status

/*
 * C++ would turn a pointer to derived objects into one to their base without a word, though the
 * objects lie further apart. An overload that starts with this tells the runtime how far.
 */
#define CUDAGEN_FOR_DERIVED(T, base)                                                               \
    template <class cudagen_root, CUDAGEN_ITEMS base, CUDAGEN_ITEMS T * = nullptr,                 \
              cudagen_detail::if_derived<cudagen_root, cudagen_base> = 0>                                 \
    static inline cudagen_status

/*
 * Defines `name` and `name`_with, which send roots by way of `sender`. `before` and `after` are the
 * parameters around the roots and their count, and `first` and `last` are their names.
 */
#define CUDAGEN_SENDING_AS(function, Root, Base, name, sender, before, first, after, last)         \
    function name##_with(CUDAGEN_ITEMS before const CUDAGEN_ITEMS Root *cudagen_host,              \
                         size_t cudagen_count CUDAGEN_ITEMS after,                                 \
                         const cudagen_options *cudagen_with)                                      \
    {                                                                                              \
        const CUDAGEN_ITEMS Base *const cudagen_roots = cudagen_host;                              \
        return sender(CUDAGEN_ITEMS first cudagen_roots, sizeof *cudagen_host,                     \
                      cudagen_count CUDAGEN_ITEMS last, cudagen_with);                             \
    }                                                                                              \
    function name(CUDAGEN_ITEMS before const CUDAGEN_ITEMS Root *cudagen_host,                     \
                  size_t cudagen_count CUDAGEN_ITEMS after)                                        \
    {                                                                                              \
        return name##_with(CUDAGEN_ITEMS first cudagen_host, cudagen_count CUDAGEN_ITEMS last,     \
                           NULL);                                                                  \
    }

#define CUDAGEN_SENDING(name, sender, T, head, base, before, first, after, last)                   \
    CUDAGEN_SENDING_AS(CUDAGEN_FUNCTION(head), T, T, name, sender, before, first, after, last)     \
    CUDAGEN_IN_CPP(CUDAGEN_SENDING_AS(CUDAGEN_FOR_DERIVED(T, base), (cudagen_root),                \
                                      (cudagen_base), name, sender, before, first, after, last))

/* Defines `name`_with, whose body follows `passed`, and `name`, which calls it without options. */
#define CUDAGEN_WITH_OPTIONS(name, head, declared, passed, ...)                                    \
    CUDAGEN_FUNCTION(head) name##_with(CUDAGEN_ITEMS declared, const cudagen_options *cudagen_with) \
    {                                                                                              \
        __VA_ARGS__                                                                                \
    }                                                                                              \
    CUDAGEN_FUNCTION(head) name(CUDAGEN_ITEMS declared)                                            \
    {                                                                                              \
        return name##_with(CUDAGEN_ITEMS passed, NULL);                                            \
    }

/* A transfer between a copy and its roots, in either direction. */
#define CUDAGEN_EXCHANGE(stem, T, head, verb, to, from)                                            \
    CUDAGEN_WITH_OPTIONS(stem##verb, head, (CUDAGEN_ITEMS T *to, const CUDAGEN_ITEMS T *from),     \
                         (to, from),                                                               \
        return cudagen_exchange(cudagen_##verb, #verb, CUDAGEN_OWN_LAYOUT(stem, T), to, from,      \
                                cudagen_with);)

/* cudagen::device_copy finds the sender as cudagen_send_roots, since it knows no names. */
#define CUDAGEN_TRANSFERS_OF(stem, T, head, base, declared, passed, bind, bound)                   \
    CUDAGEN_BEGIN CUDAGEN_LINKED(                                                                  \
    CUDAGEN_FUNCTION(head) stem##cudagen_send(CUDAGEN_ITEMS T **cudagen_device,                    \
        const CUDAGEN_ITEMS T *cudagen_host, size_t cudagen_stride,                                \
        size_t cudagen_count CUDAGEN_ITEMS declared, const cudagen_options *cudagen_with)          \
    {                                                                                              \
        CUDAGEN_ITEMS bind                                                                         \
        return cudagen_send(CUDAGEN_OWN_LAYOUT(stem, T), cudagen_device, cudagen_host,             \
                            cudagen_stride, cudagen_count, bound, cudagen_with);                   \
    }                                                                                              \
    CUDAGEN_SENDING(stem##to_device, stem##cudagen_send, T, head, base,                            \
                    (CUDAGEN_ITEMS T **cudagen_device,), (cudagen_device,), declared, passed)      \
    CUDAGEN_EXCHANGE(stem, T, head, from_device, cudagen_host, cudagen_device)                     \
    CUDAGEN_EXCHANGE(stem, T, head, update_device, cudagen_device, cudagen_host)                   \
    CUDAGEN_EXCHANGE(stem, T, head, device_view, cudagen_root, cudagen_device)                     \
    CUDAGEN_WITH_OPTIONS(stem##resend, head,                                                       \
        (CUDAGEN_ITEMS T **cudagen_device, const CUDAGEN_ITEMS T *cudagen_host),                   \
        (cudagen_device, cudagen_host),                                                            \
        return cudagen_exchange(cudagen_resend, "resend", CUDAGEN_OWN_LAYOUT(stem, T),             \
                                cudagen_device, cudagen_host, cudagen_with);)                      \
    CUDAGEN_WITH_OPTIONS(stem##clone_from_device, head,                                            \
        (CUDAGEN_ITEMS T **cudagen_host, const CUDAGEN_ITEMS T *cudagen_device),                   \
        (cudagen_host, cudagen_device),                                                            \
        return cudagen_clone(CUDAGEN_OWN_LAYOUT(stem, T), cudagen_host, cudagen_device,            \
                             cudagen_with);)                                                       \
    CUDAGEN_IN_CPP(                                                                                \
    CUDAGEN_FUNCTION(head) cudagen_send_roots(CUDAGEN_ITEMS T **cudagen_device,                    \
        const CUDAGEN_ITEMS T *cudagen_host, size_t cudagen_stride,                                \
        size_t cudagen_count CUDAGEN_ITEMS declared, const cudagen_options *cudagen_with)          \
    {                                                                                              \
        return stem##cudagen_send(cudagen_device, cudagen_host, cudagen_stride,                    \
                                  cudagen_count CUDAGEN_ITEMS passed, cudagen_with);               \
    })) CUDAGEN_END

/* The arguments of an _OF macro for a type that is no template and has no parameters. */
#define CUDAGEN_SIMPLY(macro, stem, T) macro(stem, (T), (), (class cudagen_base = T), (), (), (), NULL)

#define CUDAGEN_TRANSFERS(name, T) CUDAGEN_SIMPLY(CUDAGEN_TRANSFERS_OF, name##_, T)

/* clang-format on */

static inline cudagen_status cudagen_send(cudagen_layout *own, void *result, const void *host,
                                          size_t stride, size_t count, const void *arguments,
                                          const cudagen_options *options)
{
    if (!cudagen_accept_roots(own, "to_device", stride, count, result, sizeof(void *)))
        return CUDAGEN_ERROR_ARGUMENT;
    return cudagen_to_device(own->type, result, host, count, arguments, options);
}

static inline cudagen_status cudagen_clone(cudagen_layout *own, void *result, const void *device,
                                           const cudagen_options *options)
{
    if (!cudagen_accept_roots(own, "clone_from_device", 0, 0, result, sizeof(void *)))
        return CUDAGEN_ERROR_ARGUMENT;
    return cudagen_clone_from_device(own->type, result, device, options);
}

static inline cudagen_status cudagen_exchange(cudagen_status (*function)(const cudagen_type *,
                                                                         void *, const void *,
                                                                         const cudagen_options *),
                                              const char *name, cudagen_layout *own, void *to,
                                              const void *from, const cudagen_options *options)
{
    if (!cudagen_accept(own, name))
        return CUDAGEN_ERROR_ARGUMENT;
    return function(own->type, to, from, options);
}

#endif
