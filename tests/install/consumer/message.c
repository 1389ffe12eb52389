/* Needs the generated messages, their library and MPI to compile and link. */
#include "path_cudagen_mpi.h"

cudagen_status broadcast_paths(path **paths, size_t *count);

cudagen_status broadcast_paths(path **paths, size_t *count)
{
    return path_mpi_bcast(paths, count, 0, MPI_COMM_WORLD);
}
