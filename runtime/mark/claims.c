#include "mark/claims.h"

/*
 * A walk fails after REPEAT_ALLOWANCE repeat visits, plus REPEATS_PER_VISIT for each first visit.
 */
enum { REPEATS_PER_VISIT = 16, REPEAT_ALLOWANCE = 1 << 20 };

typedef struct claim {
    marker *self;
    const task *objects;
    bool found_new;
} claim;

static task objects_in(claim *claimed, range fresh)
{
    task objects = *claimed->objects;
    objects.host = fresh.begin;
    objects.bytes = fresh.end - fresh.begin;
    claimed->found_new = true;
    return objects;
}

static bool queue_range(void *job, range fresh)
{
    claim *const claimed = job;
    return push_task(&claimed->self->stack, objects_in(claimed, fresh));
}

static bool offer_range(void *job, range fresh)
{
    claim *const claimed = job;
    marking *const shared = claimed->self->shared;
    cudagen_add_array(&shared->pool, objects_in(claimed, fresh));
    return true;
}

static void count_repeat_visit(marker *self, const object_kind *kind)
{
    marking *const shared = self->shared;
    shared->first_visits += self->uncounted_first_visits;
    self->uncounted_first_visits = 0;
    if (++shared->repeat_visits > REPEAT_ALLOWANCE + REPEATS_PER_VISIT * shared->first_visits) {
        self->base.walk.field = kind->key.type->name;
        cudagen_refuse(&self->base.walk,
                       "the same objects are reached with ever new arguments; does "
                       "an argument change along a cycle?");
    }
}

/*
 * Adds the objects to the interval set, calls `on_new` for each range that was not in it yet, and
 * tells whether there was any.
 */
static bool claim_objects(marker *self, const task *objects, bool (*on_new)(void *job, range fresh))
{
    const object_kind *const kind = objects->kind;
    const interval_key key = {kind, objects->host % kind->size, objects->arguments,
                              kind->mixes_arguments ? kind->key.type->arguments_size : 0};
    const range wanted = {objects->host, objects->host + objects->bytes};
    claim claimed = {self, objects, false};
    cudagen_need_memory(
        &self->base, cudagen_add_interval(&self->shared->intervals, key, wanted, on_new, &claimed));
    if (claimed.found_new && kind->mixes_arguments)
        count_repeat_visit(self, kind);
    return claimed.found_new;
}

void cudagen_repeat_visit(marker *self, const task *objects)
{
    claim_objects(self, objects, queue_range);
}

bool cudagen_offer_array(marker *self, const task *objects)
{
    return claim_objects(self, objects, offer_range);
}
