/* cudagen's interface for users, beside the functions generated for each type. */
#ifndef CUDAGEN_H
#define CUDAGEN_H

#include <stddef.h>

#ifdef __cplusplus
namespace cudagen
{
/* Generated code specialises this for each described class. */
template <class T> struct description;
} /* namespace cudagen */

/* One line in a class lets generated code see its private fields. */
#define CUDAGEN_FRIEND template <class> friend struct ::cudagen::description

extern "C" {
#endif

#pragma GCC visibility push(default)

/* Marks a function that host code and kernels both call. */
#ifdef __CUDACC__
#define CUDAGEN_HOST_DEVICE __host__ __device__
#else
#define CUDAGEN_HOST_DEVICE
#endif

typedef enum cudagen_status {
    CUDAGEN_OK = 0,
    CUDAGEN_ERROR_ARGUMENT,     /* a NULL, unknown or wrongly typed argument, or a bad setting */
    CUDAGEN_ERROR_HOST_DATA,    /* an impossible count or pointer on the host */
    CUDAGEN_ERROR_HOST_CHANGED, /* the host no longer matches the copy */
    CUDAGEN_ERROR_DEVICE_DATA,  /* a kernel left a pointer or count that cannot come back */
    CUDAGEN_ERROR_NO_MEMORY,    /* on the host or on the device */
    CUDAGEN_ERROR_NO_DEVICE,    /* no GPU, no driver, or a build without CUDA */
    CUDAGEN_ERROR_DEVICE,       /* CUDA reported a failure */
    CUDAGEN_ERROR_MPI           /* MPI reported a failure, or is not running */
} cudagen_status;

/* The same type as cudaStream_t, without CUDA's headers. */
typedef struct CUstream_st *cudagen_stream;

/*
 * Device memory from a pool of your own. Both functions may work in the order of `stream`.
 * `allocate` returns NULL when it has no memory. A copy keeps the allocator that made it.
 */
typedef struct cudagen_allocator {
    void *(*allocate)(void *context, size_t bytes, size_t alignment, cudagen_stream stream);
    void (*release)(void *context, void *block, size_t bytes, size_t alignment,
                    cudagen_stream stream);
    void *context;
} cudagen_allocator;

/* A zeroed struct, or a NULL pointer to one, means the defaults. */
typedef struct cudagen_options {
    /* NULL is no stream: the call may wait for the whole device. See cudagen_in_stream. */
    cudagen_stream stream;
    cudagen_allocator allocator;
    /* 0 is one for each processor, up to 16. CUDAGEN_THREADS caps either. */
    unsigned threads;
    /* Nonzero promises that no host pointer, count or tag changed since the last transfer. */
    int shape_unchanged;
    /* For T_to_device: extra bytes in the copy, for cudagen_malloc. */
    size_t reserve;
    /* Host memory for the blocks that kernels allocate, in place of malloc and operator new. */
    cudagen_allocator host_allocator;
    /* After a return, called once for each block that the structure no longer reaches. `field` led
     * to it, as "type.field". It must make no call on the same copy. */
    void (*on_unlinked)(void *context, void *block, size_t bytes, const char *field);
    void *on_unlinked_context;
    /* Must be zero. */
    size_t reserved[2];
} cudagen_options;

/* Default options in `stream`, where 0 is the default stream of the file that calls this. */
static inline cudagen_options cudagen_in_stream(cudagen_stream stream)
{
#ifdef CUDA_API_PER_THREAD_DEFAULT_STREAM
    const size_t default_stream = 2; /* cudaStreamPerThread */
#else
    const size_t default_stream = 1; /* cudaStreamLegacy */
#endif
    cudagen_options options = {NULL, {NULL, NULL, NULL}, 0, 0, 0, {NULL, NULL, NULL}, NULL, NULL,
                               {0}};
    options.stream = stream != NULL ? stream : (cudagen_stream)default_stream;
    return options;
}

/* Why this thread's last failed call failed. Valid until its next failure; never NULL. */
const char *cudagen_last_error(void);

/* Releases a copy or a clone. NULL is fine. */
cudagen_status cudagen_free(void *copy_or_clone);
cudagen_status cudagen_free_with(void *copy_or_clone, const cudagen_options *options);

/*
 * Move `bytes` at `host_address` to or from the copy whose roots are at `device`. The cost follows
 * the range alone, unless a pointer, count or tag in it has changed.
 */
cudagen_status cudagen_push(void *device, const void *host_address, size_t bytes);
cudagen_status cudagen_push_with(void *device, const void *host_address, size_t bytes,
                                 const cudagen_options *options);
cudagen_status cudagen_pull(const void *device, void *host_address, size_t bytes);
cudagen_status cudagen_pull_with(const void *device, void *host_address, size_t bytes,
                                 const cudagen_options *options);

/* The matching address of a byte in the copy, or of one just past an object; otherwise NULL. */
void *cudagen_device_pointer(const void *device, const void *host_address);
void *cudagen_host_pointer(const void *device, const void *device_address);

/* The size in bytes of a copy or a clone; 0 if it is unknown. */
size_t cudagen_size(const void *device);

/* Releases the idle threads, pinned memory and caches. Copies stay valid, and later calls work. */
void cudagen_release_caches(void);

#pragma GCC visibility pop

#ifdef __cplusplus
}
#endif

#endif
