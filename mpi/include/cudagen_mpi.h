/*
 * What code from `cudagen --mpi` calls. Users call T_mpi_bcast, T_mpi_send, T_mpi_recv and
 * cudagen_mpi_iprobe.
 */
#ifndef CUDAGEN_MPI_H
#define CUDAGEN_MPI_H

#ifdef __cplusplus
extern "C++" {
#endif

#include "cudagen_calls.h"
#include "cudagen_mpi_build.h"

#ifdef __cplusplus
}

extern "C" {
#endif

#pragma GCC visibility push(default)

/* As MPI_Iprobe, for messages from T_mpi_send, which that does not see. */
cudagen_status cudagen_mpi_iprobe(int source, int tag, MPI_Comm comm, int *is_waiting,
                                  MPI_Status *status);

/* What a message holds. All ranks must agree on it. */
typedef struct cudagen_mpi_contents {
    cudagen_layout *layout;
    const void *arguments;
} cudagen_mpi_contents;

/* `data` and `clone` are the addresses of the caller's pointers. */

cudagen_status cudagen_mpi_bcast(const cudagen_mpi_contents *contents, void *data, size_t *count,
                                 int root, MPI_Comm comm, const cudagen_options *options);
cudagen_status cudagen_mpi_send(const cudagen_mpi_contents *contents, const void *host,
                                size_t stride, size_t count, int destination, int tag,
                                MPI_Comm comm, const cudagen_options *options);
cudagen_status cudagen_mpi_recv(const cudagen_mpi_contents *contents, void *clone, size_t *count,
                                int source, int tag, MPI_Comm comm, MPI_Status *status,
                                const cudagen_options *options);

#pragma GCC visibility pop

#ifdef __cplusplus
}
#endif

/* clang-format off */

#define CUDAGEN_CONTENTS(stem, T, bind, bound)                                                     \
    CUDAGEN_ITEMS bind                                                                             \
    const cudagen_mpi_contents cudagen_contents = {CUDAGEN_OWN_LAYOUT(stem, T), bound};

/* Defines the three messages of a type. cudagen_calls.h explains the arguments. */
#define CUDAGEN_MESSAGES_OF(stem, T, head, base, declared, passed, bind, bound)                    \
    CUDAGEN_BEGIN CUDAGEN_LINKED(                                                                  \
    CUDAGEN_WITH_OPTIONS(stem##mpi_bcast, head,                                                    \
        (CUDAGEN_ITEMS T **cudagen_host, size_t *cudagen_count CUDAGEN_ITEMS declared,             \
         int cudagen_sender, MPI_Comm cudagen_comm),                                               \
        (cudagen_host, cudagen_count CUDAGEN_ITEMS passed, cudagen_sender, cudagen_comm),          \
        CUDAGEN_CONTENTS(stem, T, bind, bound)                                                     \
        return cudagen_mpi_bcast(&cudagen_contents, cudagen_host, cudagen_count, cudagen_sender,   \
                                 cudagen_comm, cudagen_with);)                                     \
    CUDAGEN_FUNCTION(head) stem##cudagen_send_message(const CUDAGEN_ITEMS T *cudagen_host,         \
        size_t cudagen_stride, size_t cudagen_count CUDAGEN_ITEMS declared, int cudagen_receiver,  \
        int cudagen_tag, MPI_Comm cudagen_comm, const cudagen_options *cudagen_with)               \
    {                                                                                              \
        CUDAGEN_CONTENTS(stem, T, bind, bound)                                                     \
        return cudagen_mpi_send(&cudagen_contents, cudagen_host, cudagen_stride, cudagen_count,    \
                                cudagen_receiver, cudagen_tag, cudagen_comm, cudagen_with);        \
    }                                                                                              \
    CUDAGEN_SENDING(stem##mpi_send, stem##cudagen_send_message, T, head, base, (), (),             \
        (CUDAGEN_ITEMS declared, int cudagen_receiver, int cudagen_tag, MPI_Comm cudagen_comm),    \
        (CUDAGEN_ITEMS passed, cudagen_receiver, cudagen_tag, cudagen_comm))                       \
    CUDAGEN_WITH_OPTIONS(stem##mpi_recv, head,                                                     \
        (CUDAGEN_ITEMS T **cudagen_host, size_t *cudagen_count CUDAGEN_ITEMS declared,             \
         int cudagen_sender, int cudagen_tag, MPI_Comm cudagen_comm, MPI_Status *cudagen_found),   \
        (cudagen_host, cudagen_count CUDAGEN_ITEMS passed, cudagen_sender, cudagen_tag,            \
         cudagen_comm, cudagen_found),                                                             \
        CUDAGEN_CONTENTS(stem, T, bind, bound)                                                     \
        return cudagen_mpi_recv(&cudagen_contents, cudagen_host, cudagen_count, cudagen_sender,    \
                                cudagen_tag, cudagen_comm, cudagen_found, cudagen_with);)          \
    ) CUDAGEN_END

#define CUDAGEN_MESSAGES(name, T) CUDAGEN_SIMPLY(CUDAGEN_MESSAGES_OF, name##_, T)

/* clang-format on */

#endif
