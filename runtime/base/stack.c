#include "base/stack.h"

#include "base/locks.h"

#include <pthread.h>
#include <stdint.h>
#include <sys/mman.h>
#include <ucontext.h>

/* As large as a thread's usual stack, since a user's allocator runs on it too. Only the pages that
 * get touched cost memory. */
enum { SPARE_STACK_BYTES = 8 << 20, STACK_GUARD_BYTES = 64 << 10 };

/* Present under AddressSanitizer, which must be told when a thread changes stacks. */
extern void __sanitizer_start_switch_fiber(void **saved, const void *bottom, size_t bytes)
    __attribute__((weak));
extern void __sanitizer_finish_switch_fiber(void *saved, const void **bottom, size_t *bytes)
    __attribute__((weak));

/* This lies at the top of its own mapping. The stack is below it, and the guard below that. */
typedef struct spare_stack {
    struct spare_stack *next;
    ucontext_t caller, callee;
    call_body *body;
    const void *arguments;
    cudagen_status status;
    volatile bool has_run;
} spare_stack;

static spare_stack *idle_stacks;

static _Thread_local struct {
    /* The part of the thread's own stack that has enough room below it. */
    uintptr_t roomy_begin, roomy_bytes;
    bool is_measured, is_too_small;
    /* makecontext cannot pass a pointer to the function that it starts. */
    spare_stack *entered;
} own_stack;

static void measure_own_stack(void)
{
    own_stack.is_measured = true;
    pthread_attr_t attributes;
    if (pthread_getattr_np(pthread_self(), &attributes) != 0)
        return;
    void *bottom;
    size_t bytes;
    if (pthread_attr_getstack(&attributes, &bottom, &bytes) == 0 && bytes > NEEDED_STACK_BYTES) {
        own_stack.roomy_begin = (uintptr_t)bottom + NEEDED_STACK_BYTES;
        own_stack.roomy_bytes = bytes - NEEDED_STACK_BYTES;
    }
    pthread_attr_destroy(&attributes);
}

static uint8_t *mapping_of(spare_stack *stack)
{
    return (uint8_t *)(stack + 1) - SPARE_STACK_BYTES;
}

static spare_stack *take_spare_stack(void)
{
    cudagen_lock(LOCK_STACKS);
    spare_stack *const idle = idle_stacks;
    if (idle != NULL)
        idle_stacks = idle->next;
    cudagen_unlock(LOCK_STACKS);
    if (idle != NULL)
        return idle;

    uint8_t *const mapped = mmap(NULL, SPARE_STACK_BYTES, PROT_READ | PROT_WRITE,
                                 MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE | MAP_STACK, -1, 0);
    if (mapped == MAP_FAILED)
        return NULL;
    mprotect(mapped, STACK_GUARD_BYTES, PROT_NONE);
    return (spare_stack *)(mapped + SPARE_STACK_BYTES) - 1;
}

static void return_spare_stack(spare_stack *stack)
{
    cudagen_lock(LOCK_STACKS);
    stack->next = idle_stacks;
    idle_stacks = stack;
    cudagen_unlock(LOCK_STACKS);
}

/*
 * AddressSanitizer drops this stack's state before the function returns, so it is not instrumented.
 */
__attribute__((no_sanitize_address)) static void start_on_spare_stack(void)
{
    spare_stack *const stack = own_stack.entered;
    const void *callers_bottom = NULL;
    size_t callers_bytes = 0;
    if (__sanitizer_finish_switch_fiber != NULL)
        __sanitizer_finish_switch_fiber(NULL, &callers_bottom, &callers_bytes);
    stack->status = stack->body(stack->arguments);
    stack->has_run = true;
    if (__sanitizer_start_switch_fiber != NULL)
        __sanitizer_start_switch_fiber(NULL, callers_bottom, callers_bytes);
}

/* Not swapcontext, on which AddressSanitizer prints a warning. */
static void switch_to_spare_stack(spare_stack *stack)
{
    uint8_t *const bottom = mapping_of(stack) + STACK_GUARD_BYTES;
    getcontext(&stack->callee);
    stack->callee.uc_stack = (stack_t){bottom, 0, (size_t)((uint8_t *)stack - bottom)};
    stack->callee.uc_link = &stack->caller;
    makecontext(&stack->callee, start_on_spare_stack, 0);
    own_stack.entered = stack;
    stack->has_run = false;

    void *sanitizer_state = NULL;
    if (__sanitizer_start_switch_fiber != NULL)
        __sanitizer_start_switch_fiber(&sanitizer_state, bottom, stack->callee.uc_stack.ss_size);
    /* This returns a second time when the body is done. */
    getcontext(&stack->caller);
    if (!stack->has_run)
        setcontext(&stack->callee);
    if (__sanitizer_finish_switch_fiber != NULL)
        __sanitizer_finish_switch_fiber(sanitizer_state, NULL, NULL);
}

static cudagen_status run_on_spare_stack(call_body *body, const void *arguments)
{
    spare_stack *const stack = take_spare_stack();
    if (stack == NULL) {
        own_stack.is_too_small = true;
        const cudagen_status failed = body(arguments);
        own_stack.is_too_small = false;
        return failed;
    }
    stack->body = body;
    stack->arguments = arguments;
    switch_to_spare_stack(stack);
    const cudagen_status status = stack->status;
    return_spare_stack(stack);
    return status;
}

cudagen_status cudagen_run_on_stack(call_body *body, const void *arguments)
{
    if (!own_stack.is_measured)
        measure_own_stack();
    /* A coroutine's stack lies elsewhere, and its size is unknown. */
    const uintptr_t here = (uintptr_t)__builtin_frame_address(0);
    return here - own_stack.roomy_begin < own_stack.roomy_bytes
               ? body(arguments)
               : run_on_spare_stack(body, arguments);
}

bool cudagen_lacks_stack(void)
{
    return own_stack.is_too_small;
}

void cudagen_release_spare_stacks(void)
{
    cudagen_lock(LOCK_STACKS);
    for (spare_stack *released; (released = idle_stacks) != NULL;) {
        idle_stacks = released->next;
        munmap(mapping_of(released), SPARE_STACK_BYTES);
    }
    cudagen_unlock(LOCK_STACKS);
}
