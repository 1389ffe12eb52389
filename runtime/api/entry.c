/*
 * All entries are in one file, so that a program that links one call of the static library gets
 * them all. Otherwise a shared library in the same process would supply the rest, and those would
 * not know the program's copies.
 */
#include "api/entry.h"

#include "api/lifetime.h"

cudagen_status cudagen_enter_library(call_body *body, const void *arguments)
{
    cudagen_count_caller();
    return cudagen_run_on_stack(body, arguments);
}

/* clang-format off */

#define TYPE_PAIR (const cudagen_type *, type)
#define SCHEMA_PAIR (const cudagen_schema *, schema)
#define OPTIONS_PAIR (const cudagen_options *, options)

DEFINE_ENTRY(cudagen_to_device, TYPE_PAIR, (void *, result), (const void *, host), (size_t, count),
             (const void *, arguments), OPTIONS_PAIR)
DEFINE_ENTRY(cudagen_from_device, TYPE_PAIR, (void *, host), (const void *, device), OPTIONS_PAIR)
DEFINE_ENTRY(cudagen_update_device, TYPE_PAIR, (void *, device), (const void *, host), OPTIONS_PAIR)
DEFINE_ENTRY(cudagen_clone_from_device, TYPE_PAIR, (void *, result), (const void *, device),
             OPTIONS_PAIR)
DEFINE_ENTRY(cudagen_device_view, TYPE_PAIR, (void *, view), (const void *, device), OPTIONS_PAIR)
DEFINE_ENTRY(cudagen_free_with, (void *, copy_or_clone), OPTIONS_PAIR)
DEFINE_ENTRY(cudagen_push_with, (void *, device), (const void *, host_address), (size_t, bytes),
             OPTIONS_PAIR)
DEFINE_ENTRY(cudagen_pull_with, (const void *, device), (void *, host_address), (size_t, bytes),
             OPTIONS_PAIR)

DEFINE_ENTRY(cudagen_to_columns, SCHEMA_PAIR, (void *, view), (const void *, host), (size_t, count),
             (const void *, arguments), OPTIONS_PAIR)
DEFINE_ENTRY(cudagen_from_columns, SCHEMA_PAIR, (void *, host), (const void *, view), OPTIONS_PAIR)
DEFINE_ENTRY(cudagen_update_columns, SCHEMA_PAIR, (const void *, view), (const void *, host),
             OPTIONS_PAIR)
DEFINE_ENTRY(cudagen_pull_columns, SCHEMA_PAIR, (void *, host), (const void *, view),
             (const cudagen_column *, chosen), (size_t, count), OPTIONS_PAIR)
DEFINE_ENTRY(cudagen_push_columns, SCHEMA_PAIR, (const void *, view), (const void *, host),
             (const cudagen_column *, chosen), (size_t, count), OPTIONS_PAIR)

cudagen_status cudagen_free(void *copy_or_clone)
{
    return cudagen_free_with(copy_or_clone, NULL);
}

/* clang-format on */

cudagen_status cudagen_push(void *device, const void *host_address, size_t bytes)
{
    return cudagen_push_with(device, host_address, bytes, NULL);
}

cudagen_status cudagen_pull(const void *device, void *host_address, size_t bytes)
{
    return cudagen_pull_with(device, host_address, bytes, NULL);
}

static cudagen_status release_caches(const void *unused)
{
    (void)unused;
    cudagen_release_everything();
    return CUDAGEN_OK;
}

void cudagen_release_caches(void)
{
    cudagen_run_on_stack(release_caches, NULL);
    cudagen_release_spare_stacks();
}
