#include "scene.h"

#include <stdlib.h>
#include <string.h>

static void *allocated(void *block)
{
    if (block == NULL) {
        perror("scene");
        exit(EXIT_FAILURE);
    }
    return block;
}

struct node *scene_add(struct scene *scene, struct node *parent, const char *name)
{
    const size_t name_size = strlen(name) + 1;
    struct node *node = allocated(calloc(1, sizeof *node));
    node->name = memcpy(allocated(malloc(name_size)), name, name_size);
    node->offsets = allocated(calloc((size_t)scene->n_frames, sizeof *node->offsets));
    node->bounds = allocated(calloc((size_t)scene->n_frames, sizeof *node->bounds));
    node->parent = parent;
    if (parent != NULL) {
        node->next_sibling = parent->first_child;
        parent->first_child = node;
    }
    scene->nodes = allocated(realloc(scene->nodes, (scene->n_nodes + 1) * sizeof *scene->nodes));
    scene->nodes[scene->n_nodes++] = node;
    return node;
}

void scene_clear(struct scene *scene)
{
    for (size_t i = 0; i < scene->n_nodes; i++) {
        free(scene->nodes[i]->name);
        free(scene->nodes[i]->offsets);
        free(scene->nodes[i]->bounds);
        free(scene->nodes[i]);
    }
    free(scene->nodes);
    scene->nodes = NULL;
    scene->n_nodes = 0;
}
