/*
 * Walks a host that has adopted blocks from the reserve. Their objects are read at their real
 * addresses, and marked at their reserve addresses (marks/reserve.h).
 */
#ifndef CUDAGEN_MARK_GROWN_HOST_H
#define CUDAGEN_MARK_GROWN_HOST_H

#include "mark/mark.h"

/* Both need the request's `placed`. */
extern const visitor cudagen_grown_host_visitor;
location cudagen_locate_on_grown_host(walk_state *self, uintptr_t pointer, size_t bytes);

#endif
