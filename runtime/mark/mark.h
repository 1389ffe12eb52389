/*
 * Walks a structure from its roots, and returns the mark set of all that it reaches. The walk
 * starts on the calling thread, and calls in others once it has a backlog. Each has its own stack
 * of objects to visit, and gives half away when another runs out.
 */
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
    /* If set, `on_walk` is called with all objects just before they are walked. `job` is for its
     * use. */
    void (*on_walk)(struct marker *self, const struct task *objects);
    const void *job;
    /* Whether the caller will check the speculations itself. See speculation.h. */
    bool leaves_speculations;
} walk_request;

/*
 * Returns sealed marks, or NULL on failure. Bad data in an image fails the call too, but returns
 * the marks made so far, which may show an earlier cause.
 */
mark_set *cudagen_mark(context *call, const walk_request *request);

#endif
