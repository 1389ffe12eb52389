/*
 * A program that knows the library only through its plugins.
 * Usage: loader PLUGIN, which holds the static library and is unloaded again and again
 *        loader MAKER TAKER STRANGER, which link the shared one; the last has another tree
 */
#include "plugin.h"

#include <dlfcn.h>
#include <pthread.h>

static const plugin_calls *in_use;

/* For CHECK. */
const char *cudagen_last_error(void)
{
    return in_use != NULL ? in_use->last_error() : dlerror();
}

static void *load(const char *path)
{
    in_use = NULL;
    void *const handle = dlopen(path, RTLD_NOW);
    CHECK(handle != NULL);
    in_use = dlsym(handle, "plugin");
    return handle;
}

static void unload(void *handle, const char *path)
{
    in_use = NULL;
    CHECK(dlclose(handle) == 0 && dlopen(path, RTLD_NOW | RTLD_NOLOAD) == NULL);
}

/* The thread outlives the plugin, whose code must not run at the thread's end. */
static void *load_use_and_unload(void *path)
{
    void *const handle = load(path);
    in_use->use_every_call(MANY_NODES, 3);
    CHECK(count_threads(1) >= 5);
    unload(handle, path);
    CHECK(settles_at_threads(2));
    return NULL;
}

static void pass_copies(char **paths)
{
    void *const making = load(paths[0]);
    const plugin_calls *const maker = in_use;
    tree leaf = {.value = 1}, *device;
    tree_columns columns;
    CHECK_OK(maker->to_device(&device, &leaf, 1));
    CHECK_OK(maker->to_columns(&columns, &leaf, 1));

    load(paths[1]);
    const plugin_calls *const taker = in_use;
    device->value = 2;
    CHECK_OK(taker->from_device(&leaf, device));
    CHECK(leaf.value == 2);
    CHECK_OK(taker->from_columns(&leaf, &columns));
    CHECK(leaf.value == 1);

    load(paths[2]);
    CHECK(in_use->from_device(&leaf, device) == CUDAGEN_ERROR_ARGUMENT);
    CHECK(strstr(cudagen_last_error(), "another tree: where it was made, tree has other sizes"));

    unload(making, paths[0]);
    in_use = taker;
    CHECK_OK(taker->free(device));
    CHECK_OK(taker->free(columns.copy));
}

int main(int argc, char **argv)
{
    if (argc == 4)
        pass_copies(argv + 1);
    for (int i = 0; argc == 2 && i < 4; i++) {
        pthread_t thread;
        CHECK(pthread_create(&thread, NULL, load_use_and_unload, argv[1]) == 0);
        pthread_join(thread, NULL);
    }
    return argc != 2 && argc != 4;
}
