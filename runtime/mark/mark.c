#include "mark/mark.h"

#include "base/workers.h"
#include "mark/batches.h"
#include "mark/follow_cache.h"
#include "mark/objects.h"
#include "mark/speculation.h"
#include "marks/segments.h"

#include <stdlib.h>

enum {
    /* Tasks are taken in blocks, so that many cache misses are on their way at once. */
    BLOCK_TASKS = 128,
    /* About this many objects are walked before the rest of the work can be shared again. */
    TURN_OBJECTS = 2048,
    /* With fewer tasks, as in a list, it is quicker to follow each pointer at once. */
    FEWEST_IN_BATCHES = 8,
    PREFETCH_TASKS = 8,
    /* Other threads are called in once this many objects are walked, and this many tasks wait. */
    VISITS_ALONE = 2048,
    BACKLOG_ALONE = 16
};

static const char *name_of_kind(const object_kind *kind)
{
    return kind->key.type != NULL    ? kind->key.type->name
           : kind->key.shape != NULL ? kind->key.shape->type->name
                                     : "an array";
}

static void mark_segment(marker *self, const segment *piece, uintptr_t object, uintptr_t shift)
{
    const uintptr_t host = object + piece->begin;
    const size_t bytes = piece->end - piece->begin;
    if (piece->elements == NULL) {
        cudagen_mark_bytes(&self->base, host, bytes, piece->flags);
        return;
    }
    object_kind *const kind = cudagen_kind_of_elements(self->shared->request->kinds, piece, host);
    cudagen_need_memory(&self->base, kind != NULL);
    cudagen_mark_objects(self, &(task){kind, NULL, host, bytes, shift});
}

static void mark_segments(marker *self, const task *objects)
{
    const object_kind *const kind = objects->kind;
    self->base.walk.field = name_of_kind(kind);
    for (uintptr_t at = objects->host; at < objects->host + objects->bytes; at += kind->size)
        for (const segment *each = kind->segments; each < kind->segments + kind->n_segments; each++)
            mark_segment(self, each, at, objects->shift);
}

static ALWAYS_INLINE void visit_objects(marker *self, const task *objects)
{
    const object_kind *const kind = objects->kind;
    if (UNLIKELY(kind->size > PAGE_BYTES)) {
        mark_segments(self, objects);
        if (kind->key.type == NULL || kind->key.type->walker == NULL)
            return;
    }
    size_t count = 1;
    if (objects->bytes != kind->size)
        count = kind->size == POINTER_BYTES ? objects->bytes / POINTER_BYTES
                                            : objects->bytes / kind->size;
    walk_objects(self, objects, count);
}

static ALWAYS_INLINE void prefetch_objects(const task *objects)
{
    prefetch_extent(objects->host + objects->shift, objects->bytes);
}

static ALWAYS_INLINE bool is_batched(marker *self, object_kind *kind)
{
    /* Short tables go through their walker, which gathers evidence for a speculation. */
    return !kind->is_solid && suits_batches(self, kind);
}

/* Walks the tasks that suit a batch, and moves the others to the front. Returns their number. */
static size_t visit_in_batches(marker *self, task *block, size_t count)
{
    size_t n_left = 0;
    while (n_left < count) {
        object_kind *const kind = block[n_left].kind;
        const bool suits = is_batched(self, kind);
        object_batch batch;
        batch.count = 0;
        size_t end = n_left;
        for (size_t i = n_left; i < count; i++) {
            task each = block[i];
            if (each.kind != kind) {
                block[end++] = each;
            } else if (!suits) {
                block[end++] = block[n_left];
                block[n_left++] = each;
            } else {
                prefetch_objects(&each);
                for (fill_batch(&batch, &each); each.bytes > 0; fill_batch(&batch, &each)) {
                    cudagen_mark_batch(self, kind, &batch);
                    batch.count = 0;
                }
            }
        }
        if (suits)
            cudagen_mark_batch(self, kind, &batch);
        count = end;
    }
    return n_left;
}

static void visit_block(marker *self)
{
    task block[BLOCK_TASKS];
    size_t count = smaller(self->stack.count, BLOCK_TASKS);
    self->stack.count -= count;
    memcpy(block, self->stack.tasks + self->stack.count, count * sizeof *block);
    if (count >= FEWEST_IN_BATCHES && self->uses_batches && self->n_walked >= self->unbatched_until)
        count = visit_in_batches(self, block, count);
    for (size_t i = 0; i < smaller(count, PREFETCH_TASKS); i++)
        prefetch_objects(&block[i]);
    size_t done = 0;
    for (; done < count && self->n_walked < self->walk_limit; done++) {
        if (done + PREFETCH_TASKS < count)
            prefetch_objects(&block[done + PREFETCH_TASKS]);
        if (!block[done].kind->is_speculated)
            visit_objects(self, &block[done]);
    }
    for (; done < count; done++)
        queue_task(self, block[done]);
    if (self->stack.count < BLOCK_TASKS)
        cudagen_flush(self);
}

static void take_bite(marker *self)
{
    object_kind *const kind = self->piece.kind;
    task bite = cut_from(&self->piece, kind->needs_visit ? BITE_OBJECTS * kind->size : SIZE_MAX);
    self->base.walk.field = name_of_kind(kind);
    cudagen_mark_piece(self, &bite);
    if (kind->needs_visit && suits_batches(self, kind)) {
        object_batch batch;
        batch.count = 0;
        prefetch_next_bite(&bite);
        fill_batch(&batch, &bite);
        cudagen_mark_batch(self, kind, &batch);
    } else if (kind->needs_visit) {
        visit_objects(self, &bite);
    }
    object_kind *const listed = kind->targets;
    if (listed != NULL && !listed->is_listed)
        listed->is_listed = true;
}

static bool needs_help(const marker *self)
{
    return self->shared->call->threads > 1 && self->n_walked >= VISITS_ALONE &&
           (self->stack.count >= BACKLOG_ALONE || self->shared->pool.has_work);
}

/* Works until the walk is over, or until a marker that is alone needs help. */
static void work_through(marker *self)
{
    marking *const shared = self->shared;
    while (!has_failed(&shared->call->failure) && !(self->alone && needs_help(self))) {
        self->walk_limit = self->n_walked + TURN_OBJECTS;
        if (self->stack.count > 0) {
            share_if_wanted(&shared->pool, &self->stack);
            visit_block(self);
        } else if (self->piece.bytes > 0) {
            take_bite(self);
        } else if (self->n_visits > 0) {
            cudagen_flush(self);
        } else if (self->n_marks > 0 || self->has_open_words) {
            cudagen_close_follow_caches(self);
            cudagen_flush(self);
        } else if (!cudagen_find_more_work(&shared->pool, &self->stack, &self->piece,
                                           self->alone)) {
            return;
        }
    }
}

static marker *new_marker(marking *shared)
{
    arena temporary = {0};
    marker *const self = cudagen_allocate(&temporary, sizeof *self);
    if (self == NULL)
        return NULL;
    const walk_request *const request = shared->request;
    self->temporary = temporary;
    self->shared = shared;
    cudagen_start_walk(&self->base, request->visitor, &shared->call->failure, request->kinds,
                       &shared->intervals);
    self->steps = cudagen_bit_steps(shared->call->instructions);
    self->on_walk = request->on_walk;
    self->inspected_from = self->base.is_sanitized ? 0 : LONG_EXTENT_BYTES;
    self->uses_batches = request->visitor == &cudagen_host_visitor && request->on_walk == NULL &&
                         !self->base.is_sanitized;
    if (request->image != NULL) {
        self->base.walk.image = (uintptr_t)request->image;
        self->base.walk.image_size = request->placed->image_size;
        self->base.walk.device = request->placed->device;
    }
    return self;
}

static void visit_seed(marker *self, const object_list *seed)
{
    const walk_request *const request = self->shared->request;
    location target = {seed->host, 0};
    if (request->image != NULL)
        target.shift =
            self->base.walk.image + offset_of_host(request->placed, seed->host) - seed->host;
    else if (is_reserve_address(seed->host))
        target.shift = cudagen_real_address(&request->placed->reserve, seed->host) - seed->host;
    self->base.directions = seed->directions;
    cudagen_enter(&self->base.walk, seed->type->name, CUDAGEN_INHERIT);
    request->visitor->elements(&self->base, &(reference){seed->host + target.shift, target,
                                                         seed->count, seed->count, seed->type,
                                                         seed->arguments, NULL, WHOLE_MEMBER});
}

static void start_walk(marker *self)
{
    const walk_request *const request = self->shared->request;
    const roots *const start = &request->start;
    const uintptr_t pointer =
        request->image == NULL
            ? start->host
            : self->base.walk.device + offset_of_host(request->placed, start->host);
    cudagen_enter(&self->base.walk, "the root array", CUDAGEN_INHERIT);
    cudagen_follow(&self->base.walk, &pointer, 0, cudagen_signed(&self->base.walk, start->count),
                   start->type, start->arguments);
    for (const object_list *seed = request->seeds; seed != NULL; seed = seed->next)
        visit_seed(self, seed);
    work_through(self);
}

static void help_walk(marker *self)
{
    if (self == self->shared->markers[0] ||
        cudagen_await_work(&self->shared->pool, &self->stack, &self->piece))
        work_through(self);
}

/* Returns when `stage` does, or when the walk is refused. */
static void run_stage(marker *self, void (*stage)(marker *self))
{
    if (setjmp(self->base.escape) == 0)
        stage(self);
    /* Keep an image's pending marks: they may show an overrun that caused the error. */
    else if (self->base.walk.image != 0 && stage != cudagen_flush_remains)
        run_stage(self, cudagen_flush_remains);
}

static void join_walk(void *job, unsigned worker)
{
    marking *const shared = job;
    if (worker == 0 || (shared->markers[worker] = new_marker(shared)) != NULL)
        run_stage(shared->markers[worker], help_walk);
}

static int compare_scratch(const void *left, const void *right)
{
    return compare_numbers(((const scratch_block *)left)->slot,
                           ((const scratch_block *)right)->slot);
}

/*
 * Gathers the threads' @scratch blocks, in address order. An object that was walked more than once
 * gets the largest block that it asked for.
 */
static bool list_scratch(mark_set *marks, marker *const *markers, size_t n_markers)
{
    size_t count = 0;
    for (size_t i = 0; i < n_markers; i++)
        for (const scratch_note *note = markers[i] ? markers[i]->scratch : NULL; note;
             note = note->next)
            count++;
    if (count == 0)
        return true;
    scratch_block *const blocks = cudagen_allocate(&marks->memory, count * sizeof *blocks);
    if (blocks == NULL)
        return false;
    scratch_block *next = blocks + count;
    for (size_t i = 0; i < n_markers; i++)
        for (const scratch_note *note = markers[i] ? markers[i]->scratch : NULL; note;
             note = note->next)
            *--next = note->block;
    qsort(blocks, count, sizeof *blocks, compare_scratch);

    scratch_block *last = blocks;
    for (size_t i = 1; i < count; i++) {
        if (blocks[i].slot != last->slot)
            *++last = blocks[i];
        last->bytes = larger(last->bytes, blocks[i].bytes);
        last->alignment = larger(last->alignment, blocks[i].alignment);
    }
    marks->scratch = blocks;
    marks->n_scratch = (size_t)(last - blocks) + 1;
    return true;
}

/* Seals the marks and frees the markers. Returns whether there are marks to hand over. */
static bool end_walk(marking *shared)
{
    mark_set *const marks = shared->marks;
    for (size_t i = 0; i < shared->call->threads; i++) {
        marker *const each = shared->markers[i];
        if (each != NULL) {
            if (each->listed != NULL) {
                each->last_listed->next = marks->listed;
                marks->listed = each->listed;
            }
            cudagen_adopt_arena(&marks->memory, &each->kept);
        }
    }
    failure *const first = &shared->call->failure;
    const bool is_wanted = !has_failed(first) || first->status == CUDAGEN_ERROR_DEVICE_DATA;
    const bool sealed = is_wanted && list_scratch(marks, shared->markers, shared->call->threads) &&
                        cudagen_seal_mark_set(marks) && cudagen_index_speculations(marks);
    if (is_wanted && !sealed)
        cudagen_fail_for_memory(first);
    for (size_t i = 0; i < shared->call->threads; i++) {
        marker *const each = shared->markers[i];
        if (each == NULL)
            continue;
        free(each->stack.tasks);
        arena temporary = each->temporary;
        cudagen_release_arena(&temporary);
    }
    cudagen_close_pool(&shared->pool);
    cudagen_release_intervals(&shared->intervals);
    cudagen_forget_walk(shared->request->kinds);
    return sealed;
}

static mark_set *walk_once(context *call, const walk_request *request)
{
    marker *markers[MOST_THREADS];
    memset(markers, 0, call->threads * sizeof *markers);
    marking shared = {.call = call,
                      .request = request,
                      .marks = cudagen_new_mark_set(),
                      .intervals = EMPTY_INTERVAL_SET,
                      .markers = markers,
                      .pool = {call, .busy = 1}};
    if (shared.marks == NULL || (markers[0] = new_marker(&shared)) == NULL) {
        cudagen_free_mark_set(shared.marks);
        cudagen_fail_for_memory(&call->failure);
        return NULL;
    }

    /* The first marker goes on in the mark set's own arena, so a small structure needs only one
     * chunk. */
    cudagen_adopt_arena(&markers[0]->kept, &shared.marks->memory);
    markers[0]->alone = true;
    if (request->start.count > 0)
        run_stage(markers[0], start_walk);
    if (request->start.count > 0 && !shared.pool.finished && !has_failed(&call->failure)) {
        markers[0]->alone = false;
        cudagen_run_together(call->threads, join_walk, &shared);
    }

    if (end_walk(&shared))
        return shared.marks;
    cudagen_free_mark_set(shared.marks);
    return NULL;
}

typedef struct marking_attempt {
    context *call;
    const walk_request *request;
    mark_set *marks;
} marking_attempt;

static bool try_marking(void *job, bool speculates)
{
    marking_attempt *const attempt = job;
    attempt->request->kinds->has_missed |= !speculates;
    attempt->marks = walk_once(attempt->call, attempt->request);
    if (attempt->marks == NULL || attempt->request->leaves_speculations ||
        cudagen_confirm_speculations(attempt->call, attempt->marks))
        return true;
    cudagen_free_mark_set(attempt->marks);
    attempt->marks = NULL;
    return cudagen_miss(&attempt->call->failure);
}

mark_set *cudagen_mark(context *call, const walk_request *request)
{
    marking_attempt attempt = {call, request, NULL};
    cudagen_speculate(&call->failure, true, try_marking, &attempt);
    return attempt.marks;
}
