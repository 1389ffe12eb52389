/* A whole image fetched from the device, and the walk that finds out what a kernel made of it. */
#ifndef CUDAGEN_IMAGE_H
#define CUDAGEN_IMAGE_H

#include "call.h"

/* An aligned block with the image in it, or NULL. The caller frees it. */
uint8_t *cudagen_fetch_image(transfer *self);

/* `host_marks` is NULL if the host must not be read. */
walk_request cudagen_walk_of_image(transfer *self, const uint8_t *image, const shadow *host_marks);

/* What the image's roots reach, all of it within what was copied; otherwise NULL. */
shadow *cudagen_mark_image(transfer *self, const walk_request *request);

/* Calls `work` for each page of the image, on several threads. */
void cudagen_for_each_image_page(const transfer *self, const shadow *marks, uint8_t *image,
                                 void (*work)(const void *job, const page_at_hand *page),
                                 const void *job);

/* Where pointers start, and pointers under an @if that does not hold. */
void cudagen_render_slots(byte_mask *slots, const marked_page *page);

#endif
