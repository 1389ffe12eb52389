/*
 * Says what the manual promises for each byte of a heap, by interpreting the schema one byte and
 * one pointer at a time. It shares no code with the compiler or the runtime.
 */
#ifndef ORACLE_H
#define ORACLE_H

#include "heap.h"
#include "layout.h"

typedef uint32_t marks;

enum {
    ROOM = 1 << 0,
    SENT = 1 << 1,
    RETURNED = 1 << 2,
    /* Either is right: for a number under @out that nothing happened to read. */
    MAYBE_SENT = 1 << 3,
    MAYBE_RETURNED = 1 << 4,
    /* These three also cover the capacity beyond @used. */
    CONTENT = 1 << 5,
    RETURNABLE = 1 << 6,
    POINTER_ROOM = 1 << 7,
    /* The first byte of a pointer; all its bytes; its condition holds; its count is not 0. */
    SLOT_START = 1 << 8,
    IN_SLOT = 1 << 9,
    ACTIVE = 1 << 10,
    LEADS_ON = 1 << 11,
    /* An expression may read it; one did. */
    IN_NUMBER = 1 << 12,
    READ = 1 << 13,
    IN_UNION = 1 << 14,
    IN_SCRATCH_SLOT = 1 << 15,
    /* In some array's capacity beyond @used. */
    UNUSED = 1 << 16,
    /* Neither sent nor returned. An update may clear what a kernel left there. */
    PADDING = 1 << 24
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
    bool returns, in_union, is_cursor;
    /* The last numbers that its condition and its count read. */
    site tag, counter;
} slot;

typedef struct description {
    outcome outcome;
    /* A kernel gave elements to a pointer that is NULL on the device, and junk on the host. */
    bool uncovers_null;
    marks *marks;
    /* Each comes after one that leads to it. */
    LIST(slot) slots;
    LIST(site) numbers;
} description;

/* What a kernel sees, where `plane` is the device's state in host terms. */
typedef struct device_side {
    const layout *layout;
    const unsigned char *raw;
} device_side;

/* Describes the heap as `plane` holds it. `device` is NULL for the host's own state. */
description describe(const heap *objects, const unsigned char *plane, const device_side *device);
void free_description(description *old);

/* Prints each way in which the heap reaches a cell. */
void explain(const heap *objects, const unsigned char *plane, size_t cell);

/* Whether this view decides the pointer's value on the device. */
bool prevails(const description *whole, const slot *view);

#endif
