/*
 * What code from `cudagen --mpi` calls. Users call T_mpi_bcast, T_mpi_send and T_mpi_recv.
 */
#ifndef CUDAGEN_MPI_H
#define CUDAGEN_MPI_H

#include "cudagen_walk.h"

#include <mpi.h>

#ifdef __cplusplus
extern "C" {
#endif

/* The structs that a type can reach, as this build knows them. */
typedef struct cudagen_mpi_signature cudagen_mpi_signature;

/*
 * Adds a struct: a hash of its description, and what only the C compiler knows about it. Returns
 * whether it is new, in which case the caller goes on to the structs that it mentions.
 */
int cudagen_mpi_sign(cudagen_mpi_signature *signature, const char *name, uint64_t description,
                     const uint64_t *layout, size_t layout_bytes);

/* What a message holds. All ranks must agree on it. */
typedef struct cudagen_mpi_contents {
    const cudagen_type *type;
    void (*sign)(cudagen_mpi_signature *signature);
    const void *arguments;
} cudagen_mpi_contents;

/* `data` and `clone` are the addresses of the caller's pointers. */

cudagen_status cudagen_mpi_bcast(const cudagen_mpi_contents *contents, void *data, size_t *count,
                                 int root, MPI_Comm comm, const cudagen_options *options);
cudagen_status cudagen_mpi_send(const cudagen_mpi_contents *contents, const void *host,
                                size_t count, int destination, int tag, MPI_Comm comm,
                                const cudagen_options *options);
cudagen_status cudagen_mpi_recv(const cudagen_mpi_contents *contents, void *clone, size_t *count,
                                int source, int tag, MPI_Comm comm, MPI_Status *status,
                                const cudagen_options *options);

#ifdef __cplusplus
}
#endif

#endif
