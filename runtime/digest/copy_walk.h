/* What the sample and the digest walk share: both read the host only where the copy has pages. */
#ifndef CUDAGEN_DIGEST_COPY_WALK_H
#define CUDAGEN_DIGEST_COPY_WALK_H

#include "digest/plan.h"

typedef struct copy_walk {
    walk_state base;
    const digested_copy *copy;
    /* Holds copies of walkers' arguments until the walk ends. */
    arena memory;
} copy_walk;

/* A visitor's `locate`, and a `scratch` that does nothing. */
location cudagen_locate_in_copy(walk_state *base, uintptr_t pointer, size_t bytes);
void cudagen_ignore_scratch(walk_state *base, const reference *found);

/* The kind that gives the type's shape. */
object_kind *cudagen_plain_kind(copy_walk *self, const cudagen_type *type);

/* A copy that lasts for the walk, or NULL if the type has no arguments. */
const void *cudagen_keep_arguments(copy_walk *self, const cudagen_type *type,
                                   const void *arguments);

/* Reports the roots to the visitor, as if they were members of something. */
static inline void visit_roots(copy_walk *self)
{
    const roots *const start = &self->copy->start;
    cudagen_enter(&self->base.walk, "the root array", CUDAGEN_INHERIT);
    cudagen_embed(&self->base.walk, (const void *)start->host, (int64_t)start->count, start->type,
                  start->arguments);
}

static inline bool has_shape(const object_kind *kind)
{
    return kind->key.type != NULL &&
           (kind->key.type->walker != NULL || kind->pattern_flags & FLAG(EXACT));
}

/* A pointer back to the roots is never followed, so that a ring comes to an end. */
static ALWAYS_INLINE bool leads_to_roots(const roots *start, const cudagen_type *type,
                                         uintptr_t host)
{
    return type == start->type && host - start->host < start->count * type->size;
}

#endif
