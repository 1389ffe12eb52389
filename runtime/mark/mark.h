/* Walks a structure from its roots, on as many threads as pay, and returns what it reaches. */
#ifndef CUDAGEN_MARK_MARK_H
#define CUDAGEN_MARK_MARK_H

#include "base/context.h"
#include "marks/layout.h"
#include "walk/walk.h"

typedef struct roots {
    const cudagen_type *type;
    uintptr_t host;
    size_t count;
    const void *arguments;
} roots;

/* What a walk marks: the host, a fetched image, or only the members of its seeds. */
extern const visitor cudagen_host_visitor, cudagen_image_visitor, cudagen_member_visitor;

struct marker;
struct task;

typedef struct walk_request {
    const visitor *visitor;
    roots start;
    /* More objects to start from. */
    const object_list *seeds;
    kind_table *kinds;
    /* For the image visitor: the image's bytes, and its layout. */
    const uint8_t *image;
    const layout *placed;
    /* NULL, or told of all objects just before they are walked, with a job of its own. */
    void (*on_walk)(struct marker *self, const struct task *objects);
    const void *job;
    /* Whether the caller will check the marks' speculations. See speculation.h. */
    bool leaves_speculations;
} walk_request;

/*
 * Sealed marks, or NULL. After bad data in an image the call has failed, but there are still
 * marks, as far as the walk came.
 */
mark_set *cudagen_mark(context *call, const walk_request *request);

#endif
