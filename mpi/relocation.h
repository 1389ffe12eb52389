/* A small image with a list of its pointers, so that a receiver can move it to any address. */
#ifndef CUDAGEN_RELOCATION_H
#define CUDAGEN_RELOCATION_H

#include "api/message.h"

/* It starts zeroed. Its owner frees both arrays, also after a failure. */
typedef struct movable_image {
    uint8_t *bytes;
    /* The offsets of the pointers that are not NULL. */
    uint32_t *pointers;
    size_t n_pointers;
} movable_image;

/* For the sender, whose call has laid the image out. */
bool cudagen_mpi_pack_movable(const message_call *call, movable_image *image,
                              const image_outline *outline);

/* For a receiver: makes room, and once both arrays have arrived, points the image at itself. */
bool cudagen_mpi_reserve_image(failure *first, movable_image *image, const image_outline *outline,
                               size_t n_pointers);
void cudagen_mpi_relocate(const movable_image *image);

#endif
