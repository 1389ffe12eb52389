/*
 * The transfers that the runtime's kernel helps with. The host packs pages into records
 * (kernel/job.h) and looks up no pointer. Later, if digests show that neither side's shape has
 * changed, nothing is marked and only data moves.
 *
 * Each returns whether it did the transfer. If not, and the call has not failed, the general way
 * can still do it.
 */
#ifndef CUDAGEN_IMAGE_RECORDS_H
#define CUDAGEN_IMAGE_RECORDS_H

#include "image/copy.h"

bool cudagen_send_records(image_transfer *self);
/* Leaves out the pages with bytes that must keep their values on the device. */
bool cudagen_update_data(image_transfer *self);
bool cudagen_return_data(image_transfer *self);

/* Whether the image is known to have the shape that was first sent. */
bool cudagen_image_keeps_shape(image_transfer *self);

#endif
