/*
 * The device table for NVIDIA GPUs, over CUDA's runtime and a few functions of its driver. Stream 0
 * is never used here, since its meaning differs between files.
 */
#include "device/device.h"

#define HOST_DEVICE_HINT "set CUDAGEN_DEVICE=host to run without a GPU"

#ifndef CUDAGEN_HAVE_CUDA

static bool cuda_enter(device_scope *scope)
{
    return cudagen_fail(
        scope->failure, CUDAGEN_ERROR_NO_DEVICE,
        "no GPU: this cudagen was built without the CUDA Toolkit; " HOST_DEVICE_HINT);
}

const device_table cudagen_cuda_device = {.enter = cuda_enter};

#else

#include <cuda.h>
#include <cuda_runtime_api.h>
#include <pthread.h>
#include <stdlib.h>

#if __has_include(<nvtx3/nvToolsExt.h>)
#include <nvtx3/nvToolsExt.h>
#define HAVE_NVTX
#endif

/* The build writes this from kernel/pages.cu. Without it the host does the kernel's work. */
#ifdef CUDAGEN_HAVE_KERNEL
#include <kernel_image.h>
#else
static const unsigned char *const kernel_image = NULL;
#endif

enum { KERNEL_LANES = 512 };

typedef struct cuda_queue {
    /* One stream: copies that take turns in two are slower. */
    cudaStream_t stream;
    /* Launches do take turns with this one, so that the link is busy while each starts and ends. */
    cudaStream_t side_stream;
    /* Whether the latest work went there, and whether any has since the last drain. */
    bool is_at_side, has_used_side;
    CUmodule module;
    CUfunction kernel;
    bool has_tried_loading;
    cudaEvent_t events[MOST_BUFFERS];
    /* While one small block lives, cudaMalloc and cudaFree of others need no new mapping. */
    CUdeviceptr small_block;
    /* The driver's id of that block. No later block has the same id, even at the same address. */
    unsigned long long small_block_id;
} cuda_queue;

/*
 * Functions of CUDA's driver, looked up so that the program need not link it. Only the driver knows
 * of contexts. Its failures also leave the caller's last error alone, so it makes the calls that
 * may fail in ordinary use.
 */
static struct {
    __typeof__(cuCtxGetCurrent) *current_context;
    __typeof__(cuCtxPushCurrent) *push_context;
    __typeof__(cuCtxPopCurrent) *pop_context;
    __typeof__(cuPointerGetAttribute) *pointer_attribute;
    __typeof__(cuMemAlloc) *allocate;
    __typeof__(cuMemHostRegister) *pin;
    __typeof__(cuMemHostUnregister) *unpin;
    __typeof__(cuMemHostGetDevicePointer) *pinned_address;
    __typeof__(cuModuleLoadData) *load_module;
    __typeof__(cuModuleUnload) *unload_module;
    __typeof__(cuModuleGetFunction) *find_kernel;
    __typeof__(cuLaunchKernel) *launch;
    cudaError_t error;
} driver;

static void find_in_driver(const char *name, void **function)
{
#if CUDART_VERSION >= 12050
    const cudaError_t error =
        cudaGetDriverEntryPointByVersion(name, function, 12000, cudaEnableLegacyStream, NULL);
#else
    const cudaError_t error = cudaGetDriverEntryPoint(name, function, cudaEnableLegacyStream, NULL);
#endif
    if (*function == NULL)
        driver.error = error != cudaSuccess ? error : cudaErrorSymbolNotFound;
}

static void load_driver(void)
{
    find_in_driver("cuCtxGetCurrent", (void **)&driver.current_context);
    find_in_driver("cuCtxPushCurrent", (void **)&driver.push_context);
    find_in_driver("cuCtxPopCurrent", (void **)&driver.pop_context);
    find_in_driver("cuPointerGetAttribute", (void **)&driver.pointer_attribute);
    find_in_driver("cuMemAlloc", (void **)&driver.allocate);
    find_in_driver("cuMemHostRegister", (void **)&driver.pin);
    find_in_driver("cuMemHostUnregister", (void **)&driver.unpin);
    find_in_driver("cuMemHostGetDevicePointer", (void **)&driver.pinned_address);
    find_in_driver("cuModuleLoadData", (void **)&driver.load_module);
    find_in_driver("cuModuleUnload", (void **)&driver.unload_module);
    find_in_driver("cuModuleGetFunction", (void **)&driver.find_kernel);
    find_in_driver("cuLaunchKernel", (void **)&driver.launch);
}

static bool succeeded(device_scope *scope, cudaError_t error, const char *action)
{
    if (error == cudaSuccess)
        return true;
    scope->unloading = error == cudaErrorCudartUnloading;
    return cudagen_fail(
        scope->failure,
        error == cudaErrorMemoryAllocation ? CUDAGEN_ERROR_NO_MEMORY : CUDAGEN_ERROR_DEVICE,
        "CUDA failed to %s: %s (%s)", action, cudaGetErrorString(error), cudaGetErrorName(error));
}

static bool find_current_device(device_scope *scope)
{
    const cudaError_t error = cudaGetDevice(&scope->previous_ordinal);
    if (error != cudaErrorInsufficientDriver && error != cudaErrorNoDevice &&
        error != cudaErrorStubLibrary && error != cudaErrorSystemDriverMismatch)
        return succeeded(scope, error, "start");
    int version = 0;
    cudaDriverGetVersion(&version);
    return cudagen_fail(scope->failure, CUDAGEN_ERROR_NO_DEVICE, "no GPU: %s; " HOST_DEVICE_HINT,
                        version == 0 ? "no NVIDIA driver is installed" : cudaGetErrorString(error));
}

static bool refuse_capture(device_scope *scope, cudaStream_t stream)
{
    enum cudaStreamCaptureStatus capture = cudaStreamCaptureStatusNone;
    const cudaError_t error = cudaStreamIsCapturing(stream, &capture);
    if (error == cudaErrorStreamCaptureImplicit || capture != cudaStreamCaptureStatusNone)
        return cudagen_fail(scope->failure, CUDAGEN_ERROR_ARGUMENT,
                            "a stream is capturing a graph, and a transfer cannot be captured");
    return succeeded(scope, error, "inspect the stream");
}

/*
 * Detects a device reset: the legacy stream's id changes with its context. Call it after
 * refuse_capture, since the query fails during a capture.
 */
static bool find_generation(device_scope *scope)
{
    unsigned long long id = 0;
    const bool found = succeeded(scope, cudaStreamGetId(cudaStreamLegacy, &id), "start");
    scope->generation = id;
    return found;
}

/*
 * Switches to the context that owns the witness. A saved context handle would not do: it may have
 * been destroyed, and then cannot even be tested.
 */
static bool push_context_of_witness(device_scope *scope)
{
    CUcontext owner = NULL, current = NULL;
    if (scope->witness == 0 || driver.pointer_attribute(&owner, CU_POINTER_ATTRIBUTE_CONTEXT,
                                                        scope->witness) != CUDA_SUCCESS)
        return false;
    driver.current_context(&current);
    scope->pushed_context =
        owner != NULL && owner != current && driver.push_context(owner) == CUDA_SUCCESS;
    return scope->pushed_context;
}

static void cuda_leave(device_scope *scope)
{
    enum cudaStreamCaptureMode mode = (enum cudaStreamCaptureMode)scope->previous_capture_mode;
    cudaThreadExchangeStreamCaptureMode(&mode);
    CUcontext popped;
    if (scope->pushed_context)
        driver.pop_context(&popped);
    else if (scope->ordinal != scope->previous_ordinal)
        cudaSetDevice(scope->previous_ordinal);
    if (!scope->had_error)
        cudaGetLastError();
}

static bool cuda_enter(device_scope *scope)
{
    scope->had_error = cudaPeekAtLastError() != cudaSuccess;
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    if (!find_current_device(scope))
        return false;
    pthread_once(&once, load_driver);
    if (!succeeded(scope, driver.error, "find the driver's functions"))
        return false;
    if (scope->ordinal == CURRENT_DEVICE)
        scope->ordinal = scope->previous_ordinal;

    /* Otherwise a capture in another thread would forbid cudaMalloc here. */
    enum cudaStreamCaptureMode mode = cudaStreamCaptureModeRelaxed;
    cudaThreadExchangeStreamCaptureMode(&mode);
    scope->previous_capture_mode = (int)mode;

    const bool entered =
        (push_context_of_witness(scope) || scope->ordinal == scope->previous_ordinal ||
         succeeded(scope, cudaSetDevice(scope->ordinal), "select the copy's GPU")) &&
        refuse_capture(scope, cudaStreamLegacy) &&
        (scope->stream == NULL || refuse_capture(scope, scope->stream)) && find_generation(scope);
    if (!entered)
        cuda_leave(scope);
    return entered;
}

static bool cuda_synchronize(device_scope *scope)
{
    const cudaError_t error =
        scope->stream != NULL ? cudaStreamSynchronize(scope->stream) : cudaDeviceSynchronize();
    if (error == cudaErrorStreamCaptureUnsupported)
        return cudagen_fail(scope->failure, CUDAGEN_ERROR_ARGUMENT,
                            "a stream was capturing a graph, which waiting for the whole device "
                            "has spoilt; give this call a stream");
    return succeeded(scope, error, "finish earlier work");
}

static bool cuda_allocate(device_scope *scope, uintptr_t *block, size_t bytes)
{
    CUdeviceptr memory = 0;
    /* The driver and the runtime number their errors alike. */
    const cudaError_t error = (cudaError_t)driver.allocate(&memory, bytes);
    if (error == cudaErrorMemoryAllocation)
        return cudagen_fail(scope->failure, CUDAGEN_ERROR_NO_MEMORY,
                            "out of device memory: the copy needs %zu bytes", bytes);
    *block = (uintptr_t)memory;
    return succeeded(scope, error, "allocate the copy");
}

static bool cuda_release(device_scope *scope, uintptr_t block)
{
    cudaError_t error = cudaErrorNotSupported;
    if (scope->stream != NULL)
        error = cudaFreeAsync((void *)block, scope->stream);
    /* A device without memory pools cannot free in a stream. */
    if (error == cudaErrorNotSupported && (scope->stream == NULL || cuda_synchronize(scope)))
        error = cudaFree((void *)block);
    return succeeded(scope, error, "free the copy");
}

static void cuda_pin(void *memory, size_t bytes)
{
    driver.pin(memory, bytes, CU_MEMHOSTREGISTER_DEVICEMAP);
}

static void cuda_unpin(void *memory)
{
    driver.unpin(memory);
}

static void cuda_close_queue(device_queue *handle, bool alive)
{
    cuda_queue *const queue = (cuda_queue *)handle;
    for (size_t i = 0; alive && i < MOST_BUFFERS; i++)
        if (queue->events[i] != NULL)
            cudaEventDestroy(queue->events[i]);
    if (alive)
        cudaStreamDestroy(queue->stream);
    if (alive && queue->side_stream != NULL)
        cudaStreamDestroy(queue->side_stream);
    if (alive && queue->module != NULL)
        driver.unload_module(queue->module);
    if (alive && queue->small_block != 0)
        cudaFree((void *)(uintptr_t)queue->small_block);
    free(queue);
}

/* The driver's id of the block, or 0 if there is no block there. */
static unsigned long long id_of_block(CUdeviceptr block)
{
    unsigned long long id = 0;
    return driver.pointer_attribute(&id, CU_POINTER_ATTRIBUTE_BUFFER_ID, block) == CUDA_SUCCESS ? id
                                                                                                : 0;
}

static uintptr_t cuda_witness_of(const device_queue *handle)
{
    const cuda_queue *const queue = (const cuda_queue *)handle;
    return id_of_block(queue->small_block) == queue->small_block_id ? queue->small_block : 0;
}

static bool cuda_open_queue(device_scope *scope, device_queue **handle)
{
    cuda_queue *const queue = calloc(1, sizeof *queue);
    if (queue == NULL)
        return cudagen_fail_for_memory(scope->failure);
    if (!succeeded(scope, cudaStreamCreateWithFlags(&queue->stream, cudaStreamNonBlocking),
                   "create a stream")) {
        free(queue);
        return false;
    }
    if (driver.allocate(&queue->small_block, 1) == CUDA_SUCCESS)
        queue->small_block_id = id_of_block(queue->small_block);
    else
        queue->small_block = 0;
    *handle = (device_queue *)queue;
    return true;
}

static cudaStream_t stream_of(const device_queue *handle)
{
    const cuda_queue *const queue = (const cuda_queue *)handle;
    return queue->is_at_side ? queue->side_stream : queue->stream;
}

static bool cuda_upload(device_scope *scope, device_queue *queue, uintptr_t to, const void *from,
                        size_t bytes)
{
    return succeeded(
        scope, cudaMemcpyAsync((void *)to, from, bytes, cudaMemcpyHostToDevice, stream_of(queue)),
        "copy to the device");
}

static bool cuda_download(device_scope *scope, device_queue *queue, void *to, uintptr_t from,
                          size_t bytes)
{
    return succeeded(
        scope,
        cudaMemcpyAsync(to, (const void *)from, bytes, cudaMemcpyDeviceToHost, stream_of(queue)),
        "copy from the device");
}

static bool cuda_zero(device_scope *scope, device_queue *queue, uintptr_t to, size_t bytes)
{
    return succeeded(scope, cudaMemsetAsync((void *)to, 0, bytes, stream_of(queue)),
                     "clear device memory");
}

static bool cuda_record(device_scope *scope, device_queue *handle, size_t buffer)
{
    cuda_queue *const queue = (cuda_queue *)handle;
    cudaEvent_t *const event = &queue->events[buffer];
    cudaError_t error =
        *event != NULL ? cudaSuccess : cudaEventCreateWithFlags(event, cudaEventDisableTiming);
    if (error == cudaSuccess)
        error = cudaEventRecord(*event, stream_of(handle));

    return succeeded(scope, error, "record an event");
}

static bool cuda_query(device_scope *scope, device_queue *queue, size_t buffer, bool *done)
{
    const cudaError_t error = cudaEventQuery(((cuda_queue *)queue)->events[buffer]);
    *done = error == cudaSuccess;
    return error == cudaErrorNotReady || succeeded(scope, error, "finish a copy");
}

static bool cuda_drain(device_scope *scope, device_queue *handle)
{
    cuda_queue *const queue = (cuda_queue *)handle;
    const bool has_used_side = queue->has_used_side;
    queue->is_at_side = queue->has_used_side = false;
    return (!has_used_side ||
            succeeded(scope, cudaStreamSynchronize(queue->side_stream), "finish a copy")) &&
           succeeded(scope, cudaStreamSynchronize(queue->stream), "finish a copy");
}

static bool cuda_load_kernel(device_queue *handle)
{
    cuda_queue *const queue = (cuda_queue *)handle;
    const void *const image = kernel_image;
    if (!queue->has_tried_loading && image != NULL &&
        driver.load_module(&queue->module, image) == CUDA_SUCCESS &&
        cudaStreamCreateWithFlags(&queue->side_stream, cudaStreamNonBlocking) == cudaSuccess)
        driver.find_kernel(&queue->kernel, queue->module, "cudagen_pages");
    queue->has_tried_loading = true;
    return queue->kernel != NULL;
}

static bool cuda_launch(device_scope *scope, device_queue *handle, kernel_job job, size_t buffer)
{
    cuda_queue *const queue = (cuda_queue *)handle;
    CUdeviceptr records = 0;
    if (job.records != NULL && driver.pinned_address(&records, job.records, 0) != CUDA_SUCCESS)
        return false;
    job.records = (uint8_t *)(uintptr_t)records;
    queue->is_at_side = job.step != DIGEST_IMAGE && buffer % 2 == 1;
    queue->has_used_side |= queue->is_at_side;
    void *arguments[] = {&job};
    const CUresult error = driver.launch(queue->kernel, (unsigned)job.n_pages, 1, 1, KERNEL_LANES,
                                         1, 1, 0, stream_of(handle), arguments, NULL);
    return succeeded(scope, (cudaError_t)error, "launch the runtime's kernel");
}

static bool cuda_find_symbol(device_scope *scope, const void *symbol, uintptr_t *address)
{
    void *found = NULL;
    const bool is_found = succeeded(scope, cudaGetSymbolAddress(&found, symbol), "find a function");
    *address = (uintptr_t)found;
    return is_found;
}

static void cuda_mark_phase(const char *name)
{
#ifdef HAVE_NVTX
    if (name != NULL)
        nvtxRangePushA(name);
    else
        nvtxRangePop();
#else
    (void)name;
#endif
}

const device_table cudagen_cuda_device = {
    .enter = cuda_enter,
    .leave = cuda_leave,
    .synchronize = cuda_synchronize,
    .allocate = cuda_allocate,
    .release = cuda_release,
    .pin = cuda_pin,
    .unpin = cuda_unpin,
    .open_queue = cuda_open_queue,
    .close_queue = cuda_close_queue,
    .witness_of = cuda_witness_of,
    .upload = cuda_upload,
    .download = cuda_download,
    .zero = cuda_zero,
    .record = cuda_record,
    .query = cuda_query,
    .drain = cuda_drain,
    .find_symbol = cuda_find_symbol,
    .load_kernel = cuda_load_kernel,
    .launch = cuda_launch,
    .mark_phase = cuda_mark_phase,
};

#endif
