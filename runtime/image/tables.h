/*
 * A large copy is helped by the runtime's kernel (kernel/pages.h), which needs tables on the
 * device: the layout, and a code for each word. They follow the image and its scratch in the same
 * block.
 */
#ifndef CUDAGEN_IMAGE_TABLES_H
#define CUDAGEN_IMAGE_TABLES_H

#include "image/copy.h"

/* How many bytes the tables need. 0 if the host is to do all the work for this copy. */
size_t cudagen_size_of_tables(const image_transfer *self);

/* Writes all but the codes, and fills in the copy's kernel_job. */
bool cudagen_send_tables(image_transfer *self);

/* Whether this call may launch the kernel. */
bool cudagen_may_launch(const image_transfer *self);

/* Waits for the launches so far, and brings back what they have added up. */
bool cudagen_fetch_results(image_transfer *self, kernel_results *results);

#endif
