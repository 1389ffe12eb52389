#include "mesh.h"

#include <stdlib.h>

void mesh_init(mesh *m, int n_points)
{
    m->n_points = n_points;
    m->normals = malloc(3 * (size_t)n_points * sizeof(real));
    m->weights = malloc((size_t)n_points * sizeof(float));
}
