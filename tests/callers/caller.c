/*
 * Makes every call on a tree, and prints each result. `layouts` compiles this twice with different
 * macros, as C or as C++, and links both into one program. CALLER names the function.
 */
#ifdef WHOLE_IN_HEADER
#include "tree_cudagen.hpp"
#else
#include "tree_cudagen.h"
#endif
#ifdef __cplusplus
#include "cudagen.hpp"
#endif

#include <stdio.h>

static void print_result(cudagen_status status)
{
    printf("%s\n", status == CUDAGEN_OK               ? "ok"
                   : status == CUDAGEN_ERROR_ARGUMENT ? cudagen_last_error()
                                                      : "another error");
}

#ifdef __cplusplus
extern "C"
#endif
    void
    CALLER(void)
{
    real values[WIDTH] = {1};
    struct leaf only;
    memset(&only, 0, sizeof only);
    only.values = values;
    only.n = 1;
    branch trunk = {NULL, &only};
    tree host = {&trunk, 1}, view, *device = &host, *clone = &host;
    print_result(tree_to_device(&device, &host, 1));
    print_result(tree_from_device(&host, device));
    print_result(tree_update_device(device, &host));
    print_result(tree_device_view(&view, device));
    print_result(tree_clone_from_device(&clone, device));

    tree_columns columns;
    columns.copy = &host;
    const cudagen_column height = tree_column_height;
    print_result(tree_to_columns(&columns, &host, 1));
    print_result(tree_from_columns(&host, &columns));
    print_result(tree_update_columns(&columns, &host));
    print_result(tree_pull_columns(&host, &columns, &height, 1));
    print_result(tree_push_columns(&columns, &host, &height, 1));
#ifdef __cplusplus
    try {
        cudagen::device_copy<tree> copy(&host);
        copy.from_device(&host);
        print_result(CUDAGEN_OK);
    } catch (const cudagen::error &failure) {
        print_result(failure.status());
    }
#endif
    /* A refused call must have cleared its result. */
    if (cudagen_free(device) || cudagen_free(clone) || cudagen_free(columns.copy))
        puts("a result was left behind");
}
