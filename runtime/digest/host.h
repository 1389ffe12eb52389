/*
 * Tells whether the host's pointers, counts, tags and string lengths are as they were when a copy
 * was made, without marking. It adds up their digest (kernel/digest.h) in a walk that follows real
 * pointers, and so reads nothing that has been freed.
 *
 * The expected digest has one term for each of them. So the sums agree only if the walk met each
 * exactly once, and unchanged. A poor choice of links to follow can cost time, but never hide a
 * change.
 */
#ifndef CUDAGEN_DIGEST_HOST_H
#define CUDAGEN_DIGEST_HOST_H

#include "digest/plan.h"
#include "kernel/digest.h"

typedef struct host_digest {
    digest_key key;
    uint64_t expected;
    digest_plan plan;
} host_digest;

/* False if anything differs, or if the walk cannot tell. It never fails the call. */
bool cudagen_matches_digest(const context *call, host_digest *known, const digested_copy *copy);

#endif
