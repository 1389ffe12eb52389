/*
 * Fetches a copy's whole image into host memory, and walks it there with the generated walkers, to
 * find what it reaches after the kernels' changes. Clones and reshaped returns start from this.
 */
#ifndef CUDAGEN_IMAGE_FETCH_H
#define CUDAGEN_IMAGE_FETCH_H

#include "image/copy.h"

/* An aligned block with the image in it, or NULL. The caller frees it. */
uint8_t *cudagen_fetch_image(image_transfer *self);

walk_request cudagen_walk_of_image(image_transfer *self, const uint8_t *image);

/* Marks what the image's roots reach. Fails, with NULL, if any of it is outside what was copied. */
mark_set *cudagen_mark_image(image_transfer *self, const walk_request *request);

/* Calls `work` for each page of the image that the window touches, on several threads. */
void cudagen_for_each_image_page(const image_transfer *self, const mark_set *marks, range window,
                                 uint8_t *image,
                                 void (*work)(const void *job, const page_at_hand *page),
                                 const void *job);

#endif
