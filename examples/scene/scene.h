/* An animated scene graph. This header knows nothing of CUDA or cudagen. */
#ifndef SCENE_H
#define SCENE_H

#include <stddef.h>
#include <stdio.h>

struct box {
    float low[3], high[3];
};

/* Any number of nodes may show the same mesh. */
struct mesh {
    int n_corners;
    float (*corners)[3];
};

enum shape_kind { SHAPE_NONE, SHAPE_SPHERE, SHAPE_MESH };

struct node {
    char *name;
    struct node *parent, *first_child, *next_sibling;
    enum shape_kind kind;
    union {
        float radius;
        const struct mesh *mesh;
    } shape;
    /* These two have an element for each of the scene's frames. */
    float (*offsets)[3]; /* from the parent */
    struct box *bounds;  /* of the shape, in world space; all zero if there is none to see */
};

struct scene {
    int n_frames;
    size_t n_nodes;
    struct node **nodes; /* the root comes first */
    const char *hidden;  /* nodes of this name are not seen, nor is anything below them */
    FILE *log;
};

/* Adds a node that has no shape and does not move. The root's parent is NULL. */
struct node *scene_add(struct scene *scene, struct node *parent, const char *name);

void scene_clear(struct scene *scene);

#endif
