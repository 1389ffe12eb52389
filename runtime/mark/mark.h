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

/* Stops a walk at the first field that puts `address` in a flag, to name it in an error. */
typedef struct field_search {
    uintptr_t address;
    byte_flag which;
    cudagen_status status;
    /* Follows the field's name. */
    const char *complaint;
} field_search;

typedef struct walk_request {
    roots start;
    kind_table *kinds;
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
    const mark_set *linked;
    const field_search *search;
    /* Whether the caller will check the marks' speculations. See assume.h. */
    bool leaves_speculations;
} walk_request;

/*
 * Sealed marks, or NULL. After bad data in an image the call has failed, but there are still
 * marks, as far as the walk came.
 */
mark_set *cudagen_mark(context *call, const walk_request *request);

/* Fails the call with the wire's complaint, or with an error that the walk meets before it. */
bool cudagen_locate_field(context *call, walk_request request, field_search search);

#endif
