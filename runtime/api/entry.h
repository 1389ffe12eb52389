/*
 * The way into the library. A public function that does real work is defined in entry.c, and
 * counts the calling thread, sees to it that there is enough stack, and calls the function's body.
 */
#ifndef CUDAGEN_API_ENTRY_H
#define CUDAGEN_API_ENTRY_H

#include "base/stack.h"
#include "cudagen_columns.h"
#include "cudagen_heap.h"

cudagen_status cudagen_enter_library(call_body *body, const void *arguments);

/* Each has the parameters of the public function that it is named after. */
__typeof__(cudagen_to_device) cudagen_to_device_body;
__typeof__(cudagen_from_device) cudagen_from_device_body;
__typeof__(cudagen_update_device) cudagen_update_device_body;
__typeof__(cudagen_clone_from_device) cudagen_clone_from_device_body;
__typeof__(cudagen_device_view) cudagen_device_view_body;
__typeof__(cudagen_resend) cudagen_resend_body;
__typeof__(cudagen_heap_usage_with) cudagen_heap_usage_with_body;
__typeof__(cudagen_free_with) cudagen_free_with_body;
__typeof__(cudagen_push_with) cudagen_push_with_body;
__typeof__(cudagen_pull_with) cudagen_pull_with_body;
__typeof__(cudagen_to_columns) cudagen_to_columns_body;
__typeof__(cudagen_from_columns) cudagen_from_columns_body;
__typeof__(cudagen_update_columns) cudagen_update_columns_body;
__typeof__(cudagen_pull_columns) cudagen_pull_columns_body;
__typeof__(cudagen_push_columns) cudagen_push_columns_body;

#endif
