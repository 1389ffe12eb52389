/* Sends a ring of one path, checks a clone of the copy, and prints the size of an imported type. */
#include "path_cudagen.h"

#include <stdio.h>

int main(void)
{
    static point points[2];
    points[1].y = 7;
    path ring = {2, points, &ring};

    path *device = NULL, *clone = NULL;
    if (path_to_device(&device, &ring, 1) || path_clone_from_device(&clone, device)) {
        fprintf(stderr, "%s\n", cudagen_last_error());
        return 1;
    }
    const int is_right = clone->next == clone && clone->points != points && clone->points[1].y == 7;
    printf("%zu\n", sizeof(point));
    return cudagen_free(clone) || cudagen_free(device) || !is_right;
}
