/* What a plugin offers, under the name `plugin`. Each has its own copy of the generated code. */
#ifndef PROCESS_PLUGIN_H
#define PROCESS_PLUGIN_H

#include "work.h"

typedef struct plugin_calls {
    __typeof__(use_every_call) *use_every_call;
    __typeof__(tree_to_device) *to_device;
    __typeof__(tree_from_device) *from_device;
    __typeof__(tree_to_columns) *to_columns;
    __typeof__(tree_from_columns) *from_columns;
    __typeof__(cudagen_free) *free;
    __typeof__(cudagen_last_error) *last_error;
} plugin_calls;

#endif
