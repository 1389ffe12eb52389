#include "work.h"

tree *new_tree(size_t count)
{
    tree *const nodes = calloc(count, sizeof *nodes);
    CHECK(nodes != NULL);
    for (size_t i = 0; 2 * i + 2 < count; i++) {
        nodes[i].left = &nodes[2 * i + 1];
        nodes[i].right = &nodes[2 * i + 2];
    }
    return nodes;
}

static void use_pointers(tree *nodes, size_t count, const cudagen_options *options)
{
    tree *device, *clone, view;
    CHECK_OK(tree_to_device_with(&device, nodes, count, options));
    device->left = device->right;
    device->left->value = 1;
    CHECK_OK(tree_from_device_with(nodes, device, options));
    CHECK(nodes->left == &nodes[2] && nodes[2].value == 1);
    nodes->left = &nodes[1];
    CHECK_OK(tree_update_device_with(device, nodes, options));
    nodes[1].value = 2;
    CHECK_OK(cudagen_push_with(device, &nodes[1], sizeof *nodes, options));
    device->left->value++;
    CHECK_OK(cudagen_pull_with(device, &nodes[1], sizeof *nodes, options));
    CHECK_OK(tree_clone_from_device_with(&clone, device, options));
    CHECK_OK(tree_device_view(&view, device));
    CHECK(nodes[1].value == 3 && clone->left->value == 3 && view.left == device->left);
    CHECK_OK(cudagen_free(clone));
    CHECK_OK(cudagen_free(device));
}

static void use_columns(tree *nodes, size_t count, const cudagen_options *options)
{
    tree_columns columns;
    CHECK_OK(tree_to_columns_with(&columns, nodes, count, options));
    nodes->value = 4;
    CHECK_OK(tree_update_columns_with(&columns, nodes, options));
    nodes->value = 0;
    CHECK_OK(tree_from_columns_with(nodes, &columns, options));
    CHECK(nodes->value == 4);
    CHECK_OK(cudagen_free(columns.copy));
}

void use_every_call(size_t count, unsigned threads)
{
    const cudagen_options options = {.threads = threads};
    tree *const nodes = new_tree(count), *device;
    use_pointers(nodes, count, &options);
    use_columns(nodes, count, &options);

    weight one;
    nodes[count - 1] = (tree){.n = -1, .weights = &one};
    CHECK(tree_to_device_with(&device, nodes, count, &options) == CUDAGEN_ERROR_HOST_DATA);
    free(nodes);
}
