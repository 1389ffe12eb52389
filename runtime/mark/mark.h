/* Walks a structure from its roots, on as many threads as pay, and returns what it reaches. */
#ifndef CUDAGEN_MARK_MARK_H
#define CUDAGEN_MARK_MARK_H

#include "base/context.h"
#include "marks/layout.h"

typedef struct roots {
    const cudagen_type *type;
    uintptr_t host;
    size_t count;
    const void *arguments;
} roots;

/* Stops a walk at the first field that puts `address` in a plane, to name it in an error. */
typedef struct tripwire {
    uintptr_t address;
    plane which;
    cudagen_status status;
    /* Follows the field's name. */
    const char *complaint;
} tripwire;

typedef struct walk_request {
    roots start;
    class_table *classes;
    /*
     * Both NULL to walk the host. Otherwise the walk is over `image`, fetched from the device, and
     * checks each pointer against `placed`. Its marks are still at host addresses.
     */
    const uint8_t *image;
    const layout *placed;
    /* More objects to start from. */
    const object_list *seeds;
    /* Whether to follow no pointer, and so to mark only the seeds and their members. */
    bool stays_inline;
    /* If this is set, the walk lists the objects that it meets and these marks lack. */
    const shadow *linked;
    const tripwire *wire;
    /* Whether the caller will check the marks' assumptions. See assume.h. */
    bool takes_assumptions;
} walk_request;

/*
 * Sealed marks, or NULL. After bad data in an image the call has failed, but there are still
 * marks, as far as the walk came.
 */
shadow *cudagen_mark(context *call, const walk_request *request);

/* Fails the call with the wire's complaint, or with an error that the walk meets before it. */
bool cudagen_blame(context *call, walk_request request, tripwire wire);

#endif
