// The kernel sees the scene through the program's own header, and needs no generated code.
#include "../launch.cuh"
#include "bounds.h"

#include <math.h>

static CUDAGEN_HOST_DEVICE bool same_text(const char *a, const char *b)
{
    for (; *a != '\0' && *a == *b; a++)
        b++;
    return *a == *b;
}

static CUDAGEN_HOST_DEVICE void bound_node(size_t index, const scene *world)
{
    const node *self = world->nodes[index % world->n_nodes];
    const size_t frame = index / world->n_nodes;
    if (self->kind == SHAPE_NONE)
        return;

    float position[3] = {0, 0, 0};
    for (const node *above = self; above != nullptr; above = above->parent) {
        if (same_text(above->name, world->hidden))
            return;
        for (int axis = 0; axis < 3; axis++)
            position[axis] += above->offsets[frame][axis];
    }

    for (int axis = 0; axis < 3; axis++) {
        float low = INFINITY, high = -INFINITY;
        if (self->kind == SHAPE_SPHERE) {
            low = -self->shape.radius;
            high = self->shape.radius;
        } else {
            for (int corner = 0; corner < self->shape.mesh->n_corners; corner++) {
                low = fminf(low, self->shape.mesh->corners[corner][axis]);
                high = fmaxf(high, self->shape.mesh->corners[corner][axis]);
            }
        }
        self->bounds[frame].low[axis] = position[axis] + low;
        self->bounds[frame].high[axis] = position[axis] + high;
    }
}

void bounds_start_device(void)
{
    start_device();
}

void bounds_compute(const scene *device, size_t count)
{
    launch<bound_node>(count, device);
}
