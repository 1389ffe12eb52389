/* Extents that may be shared many times over, or are large enough to share out. */
#include "mark/pending.h"

enum {
    /* From either size on, an extent is remembered as an interval and marked in pieces. */
    LARGE_BYTES = 1 << 20,
    LARGE_COUNT = 4096,
    /* An object may be walked with this many other arguments, on average, beyond the allowance. */
    REPEATS_PER_VISIT = 16,
    REPEAT_ALLOWANCE = 1 << 20
};

typedef struct claim {
    marker *self;
    const task *objects;
    bool found_new;
} claim;

static task part_of(claim *claimed, range part)
{
    task objects = *claimed->objects;
    objects.host = part.begin;
    objects.bytes = part.end - part.begin;
    claimed->found_new = true;
    return objects;
}

static bool queue_part(void *job, range part)
{
    claim *const claimed = job;
    return push_task(&claimed->self->stack, part_of(claimed, part));
}

static bool offer_part(void *job, range part)
{
    claim *const claimed = job;
    marking *const shared = claimed->self->shared;
    spin_acquire(&shared->lock);
    const bool pushed = push_task(&shared->arrays, part_of(claimed, part));
    shared->has_work = true;
    spin_release(&shared->lock);
    return pushed;
}

static void count_repeat_visit(marker *self, const object_kind *kind)
{
    marking *const shared = self->shared;
    shared->first_visits += self->uncounted_first_visits;
    self->uncounted_first_visits = 0;
    if (++shared->repeat_visits > REPEAT_ALLOWANCE + REPEATS_PER_VISIT * shared->first_visits) {
        self->walk.field = kind->key.type->name;
        cudagen_refuse(&self->walk, "the same objects are reached with ever new arguments; does "
                                    "an argument change along a cycle?");
    }
}

/* Passes on the objects that no earlier claim had, and tells whether there were any. */
static bool claim_objects(marker *self, const task *objects, bool (*on_new)(void *job, range part))
{
    const object_kind *const kind = objects->kind;
    const interval_key key = {kind, objects->host % kind->size, objects->arguments,
                              kind->mixes_arguments ? kind->key.type->arguments_size : 0};
    const range wanted = {objects->host, objects->host + objects->bytes};
    claim claimed = {self, objects, false};
    cudagen_need_memory(
        self, cudagen_add_interval(&self->shared->intervals, key, wanted, on_new, &claimed));
    if (claimed.found_new && kind->mixes_arguments)
        count_repeat_visit(self, kind);
    return claimed.found_new;
}

void cudagen_repeat_visit(marker *self, const task *objects)
{
    claim_objects(self, objects, queue_part);
}

static void note_largest_array(marker *self, const task *objects)
{
    object_kind *const kind = objects->kind;
    const element_test *const known = kind->largest_array;
    const size_t count = objects->bytes / kind->size;
    if (kind->mixes_arguments || (known != NULL && known->count >= count))
        return;
    element_test *const noted = cudagen_allocate(&self->temporary, sizeof *noted);
    cudagen_need_memory(self, noted != NULL);
    const uintptr_t pointer = objects->host + objects->shift - self->walk.image + self->walk.device;
    *noted = test_for_elements(pointer, count, kind->size);
    kind->largest_array = noted;

    /* Pointer tables and plain arrays are large, but few pointers lead into them. */
    range *const likely = &self->shared->marks->likely_targets;
    spin_acquire(&self->shared->lock);
    if (!kind->is_solid && kind->key.type != NULL && objects->bytes > likely->end - likely->begin)
        *likely = (range){objects->host, objects->host + objects->bytes};
    spin_release(&self->shared->lock);
}

bool cudagen_mark_long_extent(marker *self, const task *objects)
{
    const object_kind *const kind = objects->kind;
    task *const recent = &self->extents[scramble(objects->host + kind->id) >> 60];
    if (recent->host == objects->host && recent->kind == kind && recent->bytes >= objects->bytes &&
        recent->arguments == objects->arguments)
        return true;
    *recent = *objects;

    const bool is_plain = kind->is_solid && !kind->needs_visit;
    /* Marking a shared array again and again would cost its length each time. */
    if (objects->bytes < LARGE_BYTES && (is_plain || (objects->bytes < LARGE_COUNT * kind->size &&
                                                      !cudagen_starts_marked(self, objects)))) {
        cudagen_check_not_poisoned(self, objects);
        if (is_plain)
            cudagen_mark_piece(self, objects);
        else
            note_largest_array(self, objects);
        return is_plain;
    }
    if (objects->bytes >= LARGE_BYTES)
        cudagen_check_mapped(self, objects);
    if (claim_objects(self, objects, offer_part)) {
        cudagen_check_not_poisoned(self, objects);
        note_largest_array(self, objects);
    }
    return true;
}
