/*
 * A sweep passes a copy's pages over the link, and calls a function on each while it is in a
 * staging buffer. It is a pipeline (device/pipeline.h) whose parts are pages.
 */
#ifndef CUDAGEN_IMAGE_SWEEP_H
#define CUDAGEN_IMAGE_SWEEP_H

#include "device/pipeline.h"
#include "image/copy.h"

typedef struct sweep {
    image_transfer *self;
    /* The host addresses to cover: EVERYWHERE, or a range whose first and last bytes have room. */
    range window;
    const mark_set *marks;
    /* The rest mean what they do in a pipeline_plan, but are given pages. */
    traffic (*traffic_of)(void *job, const page_at_hand *page);
    traffic filler;
    bool (*work)(void *job, const page_at_hand *page, traffic needed);
    void *job;
    void (*afterwards)(void *job, const page_at_hand *page);
    /* If set, the window is EVERYWHERE, and a page's `image` is its record for this kernel. */
    const kernel_job *kernel;
} sweep;

/* `plan` must last until the pipeline is finished. */
pipeline *cudagen_start_sweep(sweep *plan);

static inline bool run_sweep(sweep plan)
{
    pipeline *const started = cudagen_start_sweep(&plan);
    return started != NULL && cudagen_finish_pipeline(started, true);
}

#endif
