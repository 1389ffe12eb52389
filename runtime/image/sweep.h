/* A pipeline whose parts are the pages of a copy. */
#ifndef CUDAGEN_IMAGE_SWEEP_H
#define CUDAGEN_IMAGE_SWEEP_H

#include "device/pipeline.h"
#include "image/copy.h"

typedef struct sweep {
    image_transfer *self;
    /* Host addresses. The first and the last have room, unless this is EVERYWHERE. */
    range window;
    const mark_set *marks;
    /* As in a pipeline_plan. */
    traffic (*traffic_of)(void *job, const page_at_hand *page);
    traffic filler;
    bool (*work)(void *job, const page_at_hand *page, traffic needed);
    void *job;
    void (*afterwards)(void *job, const page_at_hand *page);
} sweep;

/* `plan` must last until the pipeline is finished. */
pipeline *cudagen_start_sweep(sweep *plan);

static inline bool run_sweep(sweep plan)
{
    pipeline *const started = cudagen_start_sweep(&plan);
    return started != NULL && cudagen_finish_pipeline(started, true);
}

#endif
