/* The functions and classes that the program's files have registered. See cudagen_code.h. */
#ifndef CUDAGEN_WALK_CODE_H
#define CUDAGEN_WALK_CODE_H

#include "cudagen_code.h"

/*
 * Another file's record of `code`, or its own, that has the device's side; NULL if none has.
 * `rival` gets a second one, if the kernels of its file could not call the first's code. Otherwise
 * NULL.
 */
const cudagen_code *cudagen_find_device_side(const cudagen_code *code, const cudagen_code **rival);

#endif
