#ifndef MPI_TESTS_H
#define MPI_TESTS_H

#include "harness.h"
#include "shapes_cudagen_mpi.h"

#ifdef __cplusplus
extern "C" {
#endif

void test_classes(void);
void test_deliveries(void);
void test_failures(void);
void test_threads(void);

void broadcast_blob(size_t size);

/* Sends a small blob from rank 0 to all, and checks it. */
void check_next_message_works(void);

#ifdef __cplusplus
}
#endif

#endif
