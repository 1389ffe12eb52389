/* One rank for builds.sh, as C or as C++. Prints what a broadcast brought, or why it failed. */
#ifdef __cplusplus
#include "library_cudagen_mpi.hpp"
#else
#ifndef LINKS_DESCRIPTORS
#include "library_cudagen.c"
#endif
#include "library_cudagen_mpi.h"
#endif

#include <stdio.h>

int main(void)
{
    int rank;
    MPI_Init(NULL, NULL);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);

    float values[] = {1, 2, 3, 4, 5, 6};
    struct page only_page = {3, values};
    static struct book only_book;
    only_book.pages = &only_page;
    shelf own = {&only_book}, *data = rank == 0 ? &own : NULL;
    size_t count = 1;
    if (shelf_mpi_bcast(&data, &count, 0, MPI_COMM_WORLD) == CUDAGEN_OK)
        printf("last value: %g\n", (double)data->first->pages->values[5]);
    else
        puts(cudagen_last_error());
    MPI_Finalize();
    return 0;
}
