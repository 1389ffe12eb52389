#include "mark/mark.h"

#include "base/workers.h"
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
    PREFETCH_TASKS = 8,
    PREFETCHED_BYTES = 256,
    /* A thread takes a piece of a large array, and marks and walks that a bite at a time. */
    BITE_OBJECTS = 128,
    MOST_PIECE_OBJECTS = 16384,
    PIECE_BYTES = 4 << 20,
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
    const uintptr_t begin = objects->host + objects->shift;
    const size_t bytes = smaller(objects->bytes, PREFETCHED_BYTES);
    for (size_t offset = 0; offset < bytes; offset += 64)
        __builtin_prefetch((const void *)(begin + offset));
    __builtin_prefetch((const void *)(begin + bytes - 1));
}

static void visit_block(marker *self)
{
    task block[BLOCK_TASKS];
    const size_t count = smaller(self->stack.count, BLOCK_TASKS);
    self->stack.count -= count;
    for (size_t i = 0; i < count; i++) {
        block[i] = self->stack.tasks[self->stack.count + i];
        if (i < PREFETCH_TASKS)
            prefetch_objects(&block[i]);
    }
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

static bool move_tasks(task_stack *to, task_stack *from, size_t first, size_t count)
{
    while (to->count + count > to->capacity)
        if (!cudagen_grow_stack(to))
            return false;
    memcpy(to->tasks + to->count, from->tasks + first, count * sizeof(task));
    to->count += count;
    from->count -= count;
    memmove(from->tasks + first, from->tasks + first + count, (from->count - first) * sizeof(task));
    return true;
}

/* Gives up the older half of the stack, where the larger subtrees are. */
static void share_tasks(marker *self)
{
    marking *const shared = self->shared;
    spin_acquire(&shared->lock);
    const bool moved = move_tasks(&shared->offered, &self->stack, 0, self->stack.count / 2);
    shared->has_work = true;
    spin_release(&shared->lock);
    cudagen_need_memory(&self->base, moved);
}

static task cut_from(task *rest, size_t most_bytes)
{
    task piece = *rest;
    piece.bytes = smaller(rest->bytes, most_bytes);
    rest->host += piece.bytes;
    rest->bytes -= piece.bytes;
    return piece;
}

/* Pieces shrink towards an array's end, so that all threads finish together. */
static task cut_piece(task_stack *arrays, size_t threads, bool alone)
{
    task *const rest = &arrays->tasks[arrays->count - 1];
    const size_t size = rest->kind->size;
    const size_t share =
        alone ? 0 : smaller(rest->bytes / size / (2 * threads), MOST_PIECE_OBJECTS);
    /* Pieces of plain bytes end on a page, so that every page is full. */
    const bool is_plain = rest->kind->key.type == NULL && rest->kind->is_solid;
    const task piece = cut_from(rest, is_plain ? PIECE_BYTES - rest->host % PAGE_BYTES
                                               : larger(share, BITE_OBJECTS) * size);
    arrays->count -= rest->bytes == 0;
    return piece;
}

static void take_bite(marker *self)
{
    const object_kind *const kind = self->piece.kind;
    const task bite =
        cut_from(&self->piece, kind->needs_visit ? BITE_OBJECTS * kind->size : SIZE_MAX);
    self->base.walk.field = name_of_kind(kind);
    cudagen_mark_piece(self, &bite);
    if (kind->needs_visit)
        visit_objects(self, &bite);
    object_kind *const listed = kind->targets;
    if (listed != NULL && !listed->is_listed)
        listed->is_listed = true;
}

/* Called with no work left. Returns whether it found more; if not, the marker is no longer busy. */
static bool take_work(marker *self, bool was_busy)
{
    marking *const shared = self->shared;
    task_stack *const offered = &shared->offered;

    bool moved = true;

    spin_acquire(&shared->lock);
    const bool found = offered->count > 0 || shared->arrays.count > 0;
    if (offered->count > 0) {
        const size_t share = larger(offered->count / larger(shared->hungry, 1), 1);
        moved = move_tasks(&self->stack, offered, offered->count - share, share);
    } else if (found) {
        self->piece = cut_piece(&shared->arrays, shared->call->threads, self->alone);
    }
    if (offered->count == 0 && shared->arrays.count == 0)
        shared->has_work = false;
    shared->busy = shared->busy + found - was_busy;
    if (shared->busy == 0)
        shared->finished = true;
    spin_release(&shared->lock);

    cudagen_need_memory(&self->base, moved);
    if (found && !was_busy)
        shared->hungry--;
    return found;
}

static bool await_work(marker *self)
{
    marking *const shared = self->shared;
    shared->hungry++;
    for (unsigned turns = 0; !shared->finished && !has_failed(&shared->call->failure);
         wait_a_turn(&turns))
        if (shared->has_work && take_work(self, false))
            return true;
    return false;
}

static bool needs_help(const marker *self)
{
    return self->shared->call->threads > 1 && self->n_walked >= VISITS_ALONE &&
           (self->stack.count >= BACKLOG_ALONE || self->shared->has_work);
}

/* Works until the walk is over, or until a marker that is alone needs help. */
static void work_through(marker *self)
{
    marking *const shared = self->shared;
    while (!has_failed(&shared->call->failure) && !(self->alone && needs_help(self))) {
        self->walk_limit = self->n_walked + TURN_OBJECTS;
        if (self->stack.count > 0) {
            if (self->stack.count > 1 && shared->hungry > 0 && !shared->has_work)
                share_tasks(self);
            visit_block(self);
        } else if (self->piece.bytes > 0) {
            take_bite(self);
        } else if (self->n_visits > 0) {
            cudagen_flush(self);
        } else if (self->n_marks > 0 || self->has_open_words) {
            cudagen_close_follow_caches(self);
            cudagen_flush(self);
        } else if (!take_work(self, true) && !await_work(self)) {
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
    if (self == self->shared->markers[0] || await_work(self))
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
    free(shared->offered.tasks);
    free(shared->arrays.tasks);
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
                      .busy = 1};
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
    if (request->start.count > 0 && !shared.finished && !has_failed(&call->failure)) {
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
