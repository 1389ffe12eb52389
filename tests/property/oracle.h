/*
 * Says what the manual promises for each byte of a heap, by interpreting the schema one byte and
 * one pointer at a time. It shares no code with the compiler or the runtime.
 */
#ifndef ORACLE_H
#define ORACLE_H

#include "heap.h"
#include "pointers.h"

typedef uint32_t marks;

enum {
    ROOM = 1 << 0,
    SENT = 1 << 1,
    RETURNED = 1 << 2,
    /* Either is right: for a number under @out that nothing happened to read. */
    MAYBE_SENT = 1 << 3,
    /* A number that is read for an object whose links return. */
    GOVERNS = 1 << 4,
    /* These three also cover the capacity beyond @used. */
    CONTENT = 1 << 5,
    RETURNABLE = 1 << 6,
    POINTER_ROOM = 1 << 7,
    /* The first byte of a pointer; all its bytes; its count is not 0. */
    SLOT_START = 1 << 8,
    IN_SLOT = 1 << 9,
    LEADS_ON = 1 << 11,
    /* An expression may read it; one did. */
    IN_NUMBER = 1 << 12,
    READ = 1 << 13,
    IN_UNION = 1 << 14,
    IN_SCRATCH_SLOT = 1 << 15,
    /* In some array's capacity beyond @used. */
    UNUSED = 1 << 16,
    /* Neither sent nor returned. An update may clear what a kernel left there. */
    PADDING = 1 << 17,
    /* In a field that an expression of its own record names, whether or not that is evaluated. */
    NAMED = 1 << 18,
    IN_STRING = 1 << 19,
    /* Only among the marks of what was sent: in a block that a kernel has allocated since. */
    IN_NEW_BLOCK = 1 << 20
};

typedef struct site {
    size_t cell, size;
} site;

typedef enum slot_kind { INACTIVE, NULL_POINTER, EMPTY, FOLLOWED, SCRATCH_BLOCK } slot_kind;

/* A pointer as one way to it sees it. Other ways may add other views. */
typedef struct slot {
    slot_kind kind;
    uintptr_t address, value, target;
    size_t cell, count;
    const shape *element;
    bool in_union;
    /* The last numbers that its condition and its count read. */
    site tag, counter;
} slot;

/* A record, as one way to it sees it. */
typedef struct visit {
    const record *record;
    scope names;
    /* SENT and RETURNED, as the fields on the way have left them. */
    unsigned way;
    /* The visit before this one at the same address, counting from 1. */
    uint32_t earlier;
} visit;

typedef struct description {
    outcome outcome;
    /* Some bytes are reached in ways that cannot both hold, as a pointer and as a count. */
    bool has_conflict;
    /* Some array is under @used, or some pointer has a count that is not a nonzero literal. */
    bool has_counts;
    marks *marks;
    /* Each comes after one that leads to it. */
    LIST(slot) slots;
    LIST(site) numbers;
    LIST(visit) visits;
} description;

/* How to read a plane that holds the device's bytes. */
typedef struct device_side {
    const pointer_map *pointers;
    /*
     * All NULL for the device as it is. Otherwise for the host as a return will leave it: what does
     * not return of the `current` shape has the `host`'s values, and the `linked` description says
     * which objects come back though no pointer leads to them.
     */
    const unsigned char *host;
    const description *sent, *current, *linked;
} device_side;

/* Describes the heap as `plane` holds it. `device` is NULL for the host's own state. */
description describe(const heap *objects, const unsigned char *plane, const device_side *device);
void free_description(description *old);

/* Prints each way in which the heap reaches a cell. */
void explain(const heap *objects, const unsigned char *plane, const device_side *device,
             size_t cell);

#endif
