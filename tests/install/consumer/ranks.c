/* Each rank prints a number that the first has broadcast, or why it did not arrive. */
#include "path_cudagen.h"

#include <mpi.h>
#include <stdio.h>

cudagen_status broadcast_paths(path **paths, size_t *count);

int main(void)
{
    int rank;
    MPI_Init(NULL, NULL);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    point end = {0, 7};
    path own = {1, &end, NULL}, *paths = rank == 0 ? &own : NULL;
    size_t count = 1;
    if (broadcast_paths(&paths, &count) == CUDAGEN_OK)
        printf("%d\n", (int)paths->points->y);
    else
        puts(cudagen_last_error());
    return MPI_Finalize();
}
