/* The generated functions of every random record, behind one signature. write_schemas makes it. */
#ifndef BINDINGS_H
#define BINDINGS_H

#include "cudagen.h"

#include <assert.h>
#include <stdalign.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct binding {
    cudagen_status (*to_device)(void **device, const void *host, size_t count,
                                const int64_t *arguments, const cudagen_options *options);
    cudagen_status (*from_device)(void *host, const void *device, const cudagen_options *options);
    cudagen_status (*update_device)(void *device, const void *host, const cudagen_options *options);
    cudagen_status (*clone_from_device)(void **host, const void *device,
                                        const cudagen_options *options);
    cudagen_status (*resend)(void **device, const void *host, const cudagen_options *options);
} binding;

/* The schemas' seeds count from 0. Each has an array, in the order of its records. */
extern const binding *const bindings[];
extern const size_t n_schemas;

#ifdef __cplusplus
}
#define PAIR_OF(low, high) (pair{low, high})
#else
#define PAIR_OF(low, high) ((pair){low, high})
#endif

/* A `pair` travels as its four bytes. */
#define PAIR(bits) PAIR_OF((unsigned short)(bits), (unsigned short)((bits) >> 16))

/* The arguments after `T` are those that follow `host` in T_to_device. */
#define DEFINE_BINDING(T, ...)                                                                     \
    static cudagen_status send_##T(void **device, const void *host, size_t count,                  \
                                   const int64_t *arguments, const cudagen_options *options)       \
    {                                                                                              \
        struct T *typed = (struct T *)*device;                                                     \
        const cudagen_status status =                                                              \
            T##_to_device_with(&typed, (const struct T *)host, __VA_ARGS__, options);              \
        (void)arguments;                                                                           \
        *device = typed;                                                                           \
        return status;                                                                             \
    }                                                                                              \
    static cudagen_status return_##T(void *host, const void *device,                               \
                                     const cudagen_options *options)                               \
    {                                                                                              \
        return T##_from_device_with((struct T *)host, (const struct T *)device, options);          \
    }                                                                                              \
    static cudagen_status update_##T(void *device, const void *host,                               \
                                     const cudagen_options *options)                               \
    {                                                                                              \
        return T##_update_device_with((struct T *)device, (const struct T *)host, options);        \
    }                                                                                              \
    static cudagen_status resend_##T(void **device, const void *host,                              \
                                     const cudagen_options *options)                               \
    {                                                                                              \
        struct T *typed = (struct T *)*device;                                                     \
        const cudagen_status status = T##_resend_with(&typed, (const struct T *)host, options);    \
        *device = typed;                                                                           \
        return status;                                                                             \
    }                                                                                              \
    static cudagen_status clone_##T(void **host, const void *device,                               \
                                    const cudagen_options *options)                                \
    {                                                                                              \
        struct T *typed = (struct T *)*host;                                                       \
        const cudagen_status status =                                                              \
            T##_clone_from_device_with(&typed, (const struct T *)device, options);                 \
        *host = typed;                                                                             \
        return status;                                                                             \
    }

#define BINDING(T)                                                                                 \
    {                                                                                              \
        send_##T, return_##T, update_##T, clone_##T, resend_##T                                    \
    }

#endif
