/* Calls the runtime, with random threads and vectors, and with all else of the heap barred. */
#ifndef CALLS_H
#define CALLS_H

#include "trial.h"

typedef enum function { TO_DEVICE, UPDATE, PUSH, FROM_DEVICE, PULL, CLONE, RESEND, FREE } function;

typedef struct call {
    function function;
    /* The host bytes that it may touch. */
    const description *reach[2];
    /* The range to push or pull, or the copy to free. */
    void *address;
    size_t size;
    cudagen_allocator allocator;
    /* The host after a return that is to succeed. */
    const unsigned char *outcome;
    bool host_is_unchanged;
    cudagen_status expected;
    /* CUDAGEN_OK and CUDAGEN_ERROR_DEVICE_DATA are both right. */
    bool is_in_doubt;
} call;

typedef struct result {
    cudagen_status status;
    void *made;
} result;

/* Fails unless the status is as expected, and the host as it was or has to become. */
result perform(const trial *t, call wanted);

#endif
