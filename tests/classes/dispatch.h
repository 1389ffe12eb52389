/* C that dispatches through function pointers, links members, and sizes arrays by globals. */
#ifndef DISPATCH_H
#define DISPATCH_H

#include <cudagen.h>

static inline CUDAGEN_HOST_DEVICE float relu(float x)
{
    return x > 0 ? x : 0;
}

static inline CUDAGEN_HOST_DEVICE float twice(float x)
{
    return 2 * x;
}

static inline CUDAGEN_HOST_DEVICE float unlisted(float x)
{
    return x;
}

struct hook {
    struct hook *next;
};

struct task {
    int n;
    float *work;
    struct {
        int priority;
        struct hook queue;
    } links;
};

#ifdef __cplusplus
extern "C" {
#endif
extern int *width_of_kind;
extern const short depth_of_kind[3];
#ifdef __cplusplus
}
#endif

#endif
