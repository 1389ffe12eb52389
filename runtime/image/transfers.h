/*
 * The transfers of a copy with pointers, which api/ calls once it has checked the arguments.
 * send.c, update.c, receive.c and clone.c define them. They report a failure in the call's context.
 */
#ifndef CUDAGEN_IMAGE_TRANSFERS_H
#define CUDAGEN_IMAGE_TRANSFERS_H

#include "image/copy.h"

/*
 * A new copy is laid out, gets a block of `placed.size` bytes, and is sent there. If speculations
 * are left for the sending to check, that may end in cudagen_miss.
 */
bool cudagen_lay_out_image(image_transfer *self, bool leaves_speculations);
bool cudagen_send_image(image_transfer *self, uintptr_t device);

void cudagen_update_image(image_transfer *self);
void cudagen_return_image(image_transfer *self);

/* The window is a range of host addresses, and is not empty. */
void cudagen_push_window(image_transfer *self, range window);
void cudagen_pull_window(image_transfer *self, range window);

/* The image in a block from malloc, with its pointers moved there, or NULL. */
uint8_t *cudagen_clone_image(image_transfer *self, size_t *bytes);

/* Where the first root lies in the image. */
static inline size_t offset_of_roots(const image_copy *record)
{
    return record->start.count > 0 ? offset_of_host(&record->placed, record->start.host) : 0;
}

#endif
