/* What the calls on a copy with pointers share. */
#ifndef CUDAGEN_API_TRANSFERS_H
#define CUDAGEN_API_TRANSFERS_H

#include "api/call.h"

static inline image_transfer image_of(api_call *self, const device_copy *record)
{
    return (image_transfer){.link = &self->link,
                            .record = record->image,
                            .shape_unchanged = self->options.shape_unchanged != 0,
                            .options = &self->options};
}

/* The `fill` of cudagen_make_copy for a copy with pointers. */
bool cudagen_fill_image(api_call *self, device_copy *record, bool speculates);

#endif
