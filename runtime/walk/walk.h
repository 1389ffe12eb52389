/*
 * A walk goes over objects by calling their generated walkers, and they report each pointer and
 * member through cudagen_walk.h. This folder checks what they report, and hands it to a visitor,
 * which decides what the walk is for: marking the host, checking a fetched image, finding the field
 * behind an error, or listing the arrays of columns.
 */
#ifndef CUDAGEN_WALK_WALK_H
#define CUDAGEN_WALK_WALK_H

#include "base/failure.h"
#include "base/intervals.h"
#include "marks/kinds.h"
#include <setjmp.h>

typedef struct walk_state walk_state;

/* Bytes that a pointer leads to. */
typedef struct location {
    uintptr_t host;
    /* What to add to a host address to read it: 0, except in a fetched image. */
    uintptr_t shift;
} location;

/*
 * Elements lie behind a pointer, or are a member of the object itself. A member under @used or @if
 * may be only partly in use.
 */
typedef enum reference_form { BY_POINTER, WHOLE_MEMBER, USED_MEMBER } reference_form;

/* Elements that a walker has reported, and that have passed the checks. */
typedef struct reference {
    /* The address of the pointer, or of the inline array, in the object being walked. */
    uintptr_t slot;
    location target;
    /* The capacity is not 0. It exceeds the count only under @used. */
    size_t count, capacity;
    const cudagen_type *element;
    const void *arguments;
    /* For a string or another terminated array, how its end was found. Otherwise NULL. */
    const cudagen_terminator *end;
    reference_form form;
} reference;

typedef struct visitor {
    /*
     * The calls that walkers make most arrive here by one jump, unchecked, so that a visitor can
     * deal with its usual case at once. It passes all else to the cudagen_check_ functions below.
     */
    __typeof__(cudagen_follow) *follow;
    __typeof__(cudagen_follow_each) *follow_each;
    __typeof__(cudagen_follow_until) *follow_until;

    /* Finds the `bytes`, which are not 0, that a pointer leads to, or refuses it. */
    location (*locate)(walk_state *self, uintptr_t pointer, size_t bytes);
    /* The host's value of a pointer to no elements, or a refusal. NULL in a walk of the host. */
    uintptr_t (*host_value)(walk_state *self, uintptr_t pointer);

    void (*elements)(walk_state *self, const reference *found);
    /* Told of other bytes that get flags, such as a count that an extent reads. May be NULL. */
    void (*bytes)(walk_state *self, uintptr_t host, size_t bytes, flag_set flags);
    /* Told of a @scratch field. The reference has no target, and its count may be 0. */
    void (*scratch)(walk_state *self, const reference *found);
} visitor;

enum { READABLE_REGIONS = 256, RECENT_TAIL_BITS = 5 };

/* One thread's state in a walk. A visitor's own state is a struct that starts with this one. */
struct walk_state {
    /* First, so that the cudagen_walk that a walker passes back can be cast to this struct. */
    cudagen_walk walk;
    const visitor *visitor;
    failure *failure;
    /* Shared by the walk's threads. The intervals remember long scans for a terminator. */
    kind_table *kinds;
    interval_set *intervals;
    /* The direction mask of the objects being walked, and the `shift` of their location. */
    direction_mask directions;
    uintptr_t shift;
    /* Whether the program runs under AddressSanitizer. */
    bool is_sanitized;
    /* Each is 0, or the number plus one of a region in which something was found readable. */
    uintptr_t readable_regions[READABLE_REGIONS];
    /* Where some long terminated arrays have ended, and whether two did so in one place. */
    uintptr_t recent_tails[1 << RECENT_TAIL_BITS];
    bool shares_tails;
    /* The last type whose bit-fields were read through a pointer, and its bytes. */
    const cudagen_type *bit_field_holder;
    const struct outline *bit_field_outline;
    /* Where cudagen_refuse jumps to. */
    jmp_buf escape;
};

/* `self` starts zeroed. */
void cudagen_start_walk(walk_state *self, const visitor *told, failure *first, kind_table *kinds,
                        interval_set *intervals);

static inline walk_state *state_of(cudagen_walk *walk)
{
    return (walk_state *)walk;
}

/* The attributes on the way to what the current field leads to. */
static ALWAYS_INLINE direction_mask directions_here(const walk_state *self)
{
    return extend_directions(self->directions, self->walk.direction);
}

static inline flag_set flags_of_text(const walk_state *self)
{
    return cudagen_flags_of_role(CUDAGEN_DATA, directions_here(self)) | TEXT_FLAGS;
}

/* Ends the walk with an error about the current field. */
_Noreturn void cudagen_refuse(cudagen_walk *walk, const char *format, ...)
    __attribute__((format(printf, 2, 3)));

/* Refuses a pointer in a fetched image, whose `bytes` were not all adjacent on the host. */
_Noreturn void cudagen_refuse_overrun(walk_state *self, uintptr_t pointer, size_t bytes);

_Noreturn void cudagen_abandon_for_memory(walk_state *self);

/* Ends the walk if `allocated` is false. */
static inline void cudagen_need_memory(walk_state *self, bool allocated)
{
    if (UNLIKELY(!allocated))
        cudagen_abandon_for_memory(self);
}

/* These check a report in full, and pass it to the visitor's `elements` or `bytes`. */
__typeof__(cudagen_follow) cudagen_check_follow;
__typeof__(cudagen_follow_each) cudagen_check_follow_each;
__typeof__(cudagen_follow_until) cudagen_check_follow_until;

static inline void visit_bytes(walk_state *self, uintptr_t host, size_t bytes, flag_set flags)
{
    if (self->visitor->bytes != NULL)
        self->visitor->bytes(self, host, bytes, flags);
}

/* `pointer` leads `offset` bytes into an element, as for container_of. Reports that element. */
void cudagen_reach_enclosing(walk_state *self, const void *slot, uintptr_t pointer, size_t offset,
                             const cudagen_type *element, const void *arguments);

/* The host address of a pointer or member in the objects being walked. */
static inline uintptr_t host_of_slot(const walk_state *self, uintptr_t slot)
{
    return slot - self->shift;
}

#endif
