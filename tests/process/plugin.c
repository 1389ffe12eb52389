#include "plugin.h"

__attribute__((visibility("default")))
const plugin_calls plugin = {use_every_call,    tree_to_device, tree_from_device,  tree_to_columns,
                             tree_from_columns, cudagen_free,   cudagen_last_error};

static void use_at_unloading(void)
{
    use_every_call(3, 1);
}

/* As the destructor of a static C++ object does. */
__attribute__((constructor)) static void arrange_last_use(void)
{
    atexit(use_at_unloading);
}
