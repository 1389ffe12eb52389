#include "digest/host.h"

#include "base/readable.h"
#include "base/sanitizer.h"
#include "base/workers.h"
#include "digest/digester.h"

#include <stdlib.h>

enum {
    /* A walk that has met this many times the image's bytes is going round in circles. */
    MOST_IMAGES = 3,
    UNCOUNTED_BYTES = 32 << 10,
    /* The stack of a walk that meets each object once stays far below this share of the image. */
    IMAGE_BYTES_PER_TASK = 4096,
    TASKS_ALWAYS_ALLOWED = 64 << 10
};

/* The memory of the tasks that a block adds is fetched while the rest of it is digested. */
static void digest_block(digester *self)
{
    task block[BATCH_OBJECTS];
    const size_t count = smaller(self->stack.count, BATCH_OBJECTS);
    self->stack.count -= count;
    for (size_t i = 0; i < count; i++)
        block[i] = self->stack.tasks[self->stack.count + i];
    /* A list gives no other notice of where it goes next. */
    if (count == 1)
        prefetch_ahead(block->host);
    cudagen_digest_tasks(self, block, count);
}

static void digest_bite(digester *self)
{
    task bite = cut_from(&self->piece, BITE_OBJECTS * self->piece.kind->size);
    prefetch_next_bite(&bite);
    cudagen_digest_tasks(self, &bite, 1);
}

static void count_bytes_met(digester *self)
{
    const size_t image_size = self->walk.copy->placed->image_size;
    const size_t met_before = atomic_fetch_add(&self->shared->bytes_met, self->bytes_met);
    if (met_before + self->bytes_met > MOST_IMAGES * image_size ||
        self->stack.count > TASKS_ALWAYS_ALLOWED + image_size / IMAGE_BYTES_PER_TASK)
        cudagen_refuse(&self->walk.base.walk, "meets objects again");
    self->bytes_met = 0;
}

static void digest_until_done(digester *self, bool is_first)
{
    digest_walk *const shared = self->shared;
    if (setjmp(self->walk.base.escape) != 0)
        return;
    if (is_first)
        visit_roots(&self->walk);
    else if (!cudagen_await_work(&shared->pool, &self->stack, &self->piece))
        return;
    while (!has_failed(&shared->call.failure)) {
        if (self->bytes_met >= UNCOUNTED_BYTES)
            count_bytes_met(self);
        if (self->stack.count > 0) {
            /* Sharing costs more than a few small tasks do. */
            if (self->bytes_met == 0)
                share_if_wanted(&shared->pool, &self->stack);
            digest_block(self);
        } else if (self->piece.bytes > 0) {
            digest_bite(self);
        } else if (!cudagen_find_more_work(&shared->pool, &self->stack, &self->piece, false)) {
            return;
        }
    }
}

static void join_digest(void *job, unsigned worker)
{
    digest_walk *const shared = job;
    arena memory = {0};
    digester *const self = cudagen_allocate(&memory, sizeof *self);
    if (self == NULL) {
        cudagen_fail_for_memory(&shared->call.failure);
        return;
    }
    self->walk.copy = shared->copy;
    self->shared = shared;
    self->key = shared->known->key;
    cudagen_start_walk(&self->walk.base,
                       cudagen_has_address_sanitizer() ? &cudagen_checked_digest_visitor
                                                       : &cudagen_digest_visitor,
                       &shared->call.failure, shared->copy->kinds, &shared->intervals);
    digest_until_done(self, worker == 0);
    shared->sum += self->sum + text_size_term(self->key, self->text_bytes);
    free(self->stack.tasks);
    /* Other threads may still hold tasks with this one's arguments. */
    cudagen_adopt_arena(&memory, &self->walk.memory);
    spin_acquire(&shared->pool.lock);
    cudagen_adopt_arena(&shared->memory, &memory);
    spin_release(&shared->pool.lock);
}

/* Memory that was unmapped under a dangling pointer is an error for the walk that marks to name. */
static void probe_region(void *job, size_t index)
{
    digest_walk *const shared = job;
    const layout *const placed = shared->copy->placed;
    const size_t page =
        cudagen_first_page_from(placed, placed->marks->regions[index].number << REGION_BITS);
    if (page < placed->n_pages &&
        !cudagen_seems_readable(cudagen_host_at_offset(placed, placed->offsets[page]), 1))
        cudagen_miss(&shared->call.failure);
}

/* Returns whether the sum is the expected one. */
static bool walk_for_digest(const context *call, host_digest *known, const digested_copy *copy,
                            bool replans)
{
    digest_walk shared = {.call = {call->threads, call->instructions, {0}},
                          known,
                          copy,
                          EMPTY_INTERVAL_SET,
                          .pool = {&shared.call, .busy = 1}};
    cudagen_run_for_each(call->threads, copy->placed->marks->n_regions, 4, probe_region, &shared);
    if (replans && !has_failed(&shared.call.failure))
        cudagen_plan_digest(&known->plan, copy, &shared.call.failure);
    if (!has_failed(&shared.call.failure))
        cudagen_run_together(call->threads, join_digest, &shared);
    cudagen_close_pool(&shared.pool);
    cudagen_release_intervals(&shared.intervals);
    cudagen_release_arena(&shared.memory);
    return !has_failed(&shared.call.failure) && shared.sum == known->expected;
}

bool cudagen_matches_digest(const context *call, host_digest *known, const digested_copy *copy)
{
    /* A plan that has served before is not to blame for a difference. */
    const bool is_first = known->plan.effort == NO_PLAN;
    return walk_for_digest(call, known, copy, is_first) ||
           (is_first && walk_for_digest(call, known, copy, true));
}
