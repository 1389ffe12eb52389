/* Waiting for another thread that is expected within microseconds. */
#ifndef CUDAGEN_BASE_SPIN_H
#define CUDAGEN_BASE_SPIN_H

#include <sched.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <time.h>

enum { SPINS_BEFORE_YIELD = 64, SPINS_BEFORE_SLEEP = 2048 };

/* One turn of a wait loop. `turns` starts at 0; the longer the wait, the more it gives way. */
static inline void wait_a_turn(unsigned *turns)
{
    if (*turns >= SPINS_BEFORE_SLEEP) {
        nanosleep(&(struct timespec){.tv_nsec = 20000}, NULL);
    } else if (++*turns > SPINS_BEFORE_YIELD) {
        sched_yield();
    } else {
#ifdef __x86_64__
        __builtin_ia32_pause();
#endif
    }
}

/*
 * A lock for a few instructions' worth of work, where a mutex would put contending workers to
 * sleep.
 */
typedef struct spin_lock {
    /* On a cache line of its own: waiters reading it would otherwise slow every store to what it
     * guards. */
    _Alignas(64) atomic_bool held;
} spin_lock;

static inline void spin_acquire(spin_lock *lock)
{
    unsigned turns = 0;
    while (atomic_load_explicit(&lock->held, memory_order_relaxed) ||
           atomic_exchange_explicit(&lock->held, true, memory_order_acquire))
        wait_a_turn(&turns);
}

static inline void spin_release(spin_lock *lock)
{
    atomic_store_explicit(&lock->held, false, memory_order_release);
}

#endif
