/*
 * Checks on marks yield an address, but users need a field's name. So the walk is repeated, with a
 * visitor that watches for that address and otherwise does what the first one did.
 */
#ifndef CUDAGEN_MARK_FAULTY_FIELD_H
#define CUDAGEN_MARK_FAULTY_FIELD_H

#include "mark/mark.h"

/* Stops a walk at the first field that puts `address` in a flag, to name it in an error. */
typedef struct field_search {
    uintptr_t address;
    byte_flag which;
    cudagen_status status;
    /* Follows the field's name. */
    const char *complaint;
} field_search;

/* Fails the call with the search's complaint, or with an error that the walk meets before it. */
bool cudagen_locate_field(context *call, walk_request request, field_search search);

#endif
