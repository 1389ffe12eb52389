/* Walks a structure, and tells of the bytes that each of its fields leads to. */
#ifndef CUDAGEN_MARK_TARGETS_H
#define CUDAGEN_MARK_TARGETS_H

#include "mark/mark.h"

typedef enum target_form {
    /* The elements of a pointer, with any spare capacity. */
    TARGET_ELEMENTS,
    /* A member of an object. A flexible array may lie past what any pointer says. */
    TARGET_MEMBER,
    /* Where a pointer to no elements leads. The range is empty. */
    TARGET_IDLE
} target_form;

typedef struct field_target {
    /* As marks know them, so in a new block by reserve addresses. */
    range bytes;
    target_form form;
    const char *field;
} field_target;

/* Any thread may be told, and of one target several times. False ends the walk for lack of memory.
 */
typedef bool target_listener(void *job, field_target found);

bool cudagen_visit_targets(context *call, walk_request request, target_listener *tell, void *job);

#endif
