/*
 * The one header that generated code of interface 2 includes; not for users. What is the same for
 * every type is a macro or a function in the headers below, so that the generated files hold only
 * what is particular to their types.
 */
#ifndef CUDAGEN_INTERFACE_2_H
#define CUDAGEN_INTERFACE_2_H

#ifdef __cplusplus
extern "C++" {
#endif

#include "cudagen_calls.h"
#include "cudagen_checks.h"
#include "cudagen_code.h"
#include "cudagen_columns.h"
#include "cudagen_numbers.h"

#ifdef __cplusplus
}
#endif

#if CUDAGEN_OLDEST_INTERFACE > 2
#error "This file is too old for this cudagen runtime: generate it again"
#endif

#endif
