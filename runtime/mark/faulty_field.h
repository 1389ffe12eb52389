/*
 * Checks on marks yield an address, but users need a field's name. So the walk is repeated, with a
 * visitor that watches for that address and otherwise does what the first one did.
 */
#ifndef CUDAGEN_MARK_FAULTY_FIELD_H
#define CUDAGEN_MARK_FAULTY_FIELD_H

#include "mark/mark.h"

/* Stops a walk at the first field that gives `address` the flag `which`, to name it in an error. */
typedef struct field_search {
    uintptr_t address;
    byte_flag which;
    cudagen_status status;
    /* The rest of the message, after the field's name. */
    const char *complaint;
} field_search;

/*
 * Walks again to find the field of the search, and fails the call with its name and the complaint.
 */
bool cudagen_locate_field(context *call, walk_request request, field_search search);

#endif
