/* Runs a call on a spare stack if the caller's is small, as a thread's or a coroutine's may be. */
#ifndef CUDAGEN_BASE_STACK_H
#define CUDAGEN_BASE_STACK_H

#include "cudagen.h"

#include <stdbool.h>

/* The most stack that a call or a worker uses, counting CUDA's and MPI's own needs. */
enum { NEEDED_STACK_BYTES = 256 << 10 };

typedef cudagen_status call_body(const void *arguments);

/* Runs `body` on this thread. If it needs a spare stack and none can be had, it runs in place. */
cudagen_status cudagen_run_on_stack(call_body *body, const void *arguments);

/* Whether the running body got no spare stack, and so must fail at once. */
bool cudagen_lacks_stack(void);

void cudagen_release_spare_stacks(void);

#endif
