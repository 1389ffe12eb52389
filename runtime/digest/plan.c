#include "digest/plan.h"

#include "digest/copy_walk.h"
#include "walk/host_memory.h"

enum {
    SAMPLED_OBJECTS = 1024,
    MOST_TARGETS = 2048,
    TARGET_BITS = 12,
    /* Of a longer array only so many elements are walked, and it is remembered as a whole. */
    SAMPLED_ELEMENTS = 64,
    MOST_ARRAYS = 32,
    /* How far a long table is searched for objects that other links have reached too. */
    QUICK_SEARCH = 8192,
    THOROUGH_SEARCH = 1 << 20,
    /* A link is no dead end on the evidence of fewer objects. */
    FEWEST_FOR_DEAD_END = 32
};

typedef struct sampled_link {
    link_name name;
    size_t n_followed, n_repeats, n_walked;
    bool leads_on;
} sampled_link;

/* Adjacent objects, and the link that reached them. */
typedef struct sampled_objects {
    sampled_link *link;
    const void *arguments;
    uintptr_t host;
    size_t count;
} sampled_objects;

typedef struct sampled_target {
    sampled_link *link;
    uintptr_t host;
} sampled_target;

typedef struct sample {
    copy_walk walk;
    const digest_plan *plan;
    /* Set while long tables are searched: targets are only looked up. */
    bool is_searching;
    sampled_link *walked;
    size_t n_links, n_arrays, n_targets, n_waiting;
    sampled_link links[MOST_LINKS];
    sampled_objects arrays[MOST_ARRAYS], waiting[MOST_TARGETS];
    /* A hash table of the objects reached. */
    sampled_target targets[1 << TARGET_BITS];
} sample;

/* NULL if there are too many links. */
static sampled_link *link_in(sample *self, link_name name)
{
    for (size_t i = 0; i < self->n_links; i++)
        if (is_same_link(self->links[i].name, name))
            return &self->links[i];
    if (self->n_links == MOST_LINKS)
        return NULL;
    self->links[self->n_links].name = name;
    return &self->links[self->n_links++];
}

static sampled_target *target_at(sample *self, const cudagen_type *type, uintptr_t host)
{
    for (size_t i = scramble(host) >> (64 - TARGET_BITS);; i = (i + 1) % (1 << TARGET_BITS)) {
        sampled_target *const each = &self->targets[i];
        if (each->link == NULL || (each->host == host && each->link->name.element == type))
            return each;
    }
}

static bool holds_object(const sampled_objects *array, const cudagen_type *type, uintptr_t host)
{
    return array->link->name.element == type && host - array->host < array->count * type->size;
}

/* Where an array and a single pointer reach the same object, it is the pointer that repeats. */
static void remember_objects(sample *self, const sampled_objects *reached)
{
    const cudagen_type *const type = reached->link->name.element;
    if (reached->count > SAMPLED_ELEMENTS && self->n_arrays < MOST_ARRAYS) {
        self->arrays[self->n_arrays++] = *reached;
        for (const sampled_target *each = self->targets; each < self->targets + (1 << TARGET_BITS);
             each++)
            if (each->link != NULL && holds_object(reached, each->link->name.element, each->host))
                each->link->n_repeats++;
        return;
    }
    for (size_t i = 0; i < smaller(reached->count, SAMPLED_ELEMENTS); i++) {
        sampled_target *const target = target_at(self, type, reached->host + i * type->size);
        if (target->link != NULL) {
            target->link->n_repeats++;
        } else if (self->n_targets < MOST_TARGETS) {
            *target = (sampled_target){reached->link, reached->host + i * type->size};
            self->n_targets++;
        }
    }
}

static bool is_repeat(sample *self, const reference *found)
{
    for (size_t i = 0; i < self->n_arrays; i++)
        if (holds_object(&self->arrays[i], found->element, found->target.host))
            return true;
    return found->count == 1 && target_at(self, found->element, found->target.host)->link != NULL;
}

static void sample_elements(walk_state *base, const reference *found)
{
    sample *const self = (sample *)base;
    const cudagen_type *const element = found->element;
    const link_name name = {base->walk.field, element};
    const bool is_link = found->form == BY_POINTER;
    if (self->is_searching) {
        sampled_link *const other = target_at(self, element, found->target.host)->link;
        if (other != NULL && !is_same_link(other->name, name))
            other->n_repeats++;
        return;
    }
    if (found->count == 0 ||
        (is_link && (has_link(&self->plan->dropped, name) ||
                     leads_to_roots(&self->walk.copy->start, element, found->target.host))))
        return;
    if (self->walked != NULL && !self->walked->leads_on)
        self->walked->leads_on =
            found->end != NULL || has_shape(cudagen_plain_kind(&self->walk, element));
    sampled_link *const link = element->walker != NULL ? link_in(self, name) : NULL;
    if (link == NULL)
        return;
    link->n_followed++;
    if (is_link && is_repeat(self, found)) {
        link->n_repeats++;
        return;
    }
    const sampled_objects reached = {link,
                                     cudagen_keep_arguments(&self->walk, element, found->arguments),
                                     found->target.host, found->count};
    remember_objects(self, &reached);
    if (self->n_waiting < MOST_TARGETS)
        self->waiting[self->n_waiting++] = reached;
}

/* Returns how many objects it has walked. */
static size_t walk_some(sample *self, sampled_objects objects, size_t first, size_t most)
{
    const cudagen_type *const type = objects.link->name.element;
    const size_t count = smaller(objects.count - first, most);
    const uintptr_t host = objects.host + first * type->size;
    objects.link->n_walked += count;
    self->walked = objects.link;
    cudagen_enter(&self->walk.base.walk, objects.link->name.field, CUDAGEN_INHERIT);
    cudagen_check_not_poisoned(&self->walk.base, host, count * type->size);
    type->walker(&self->walk.base.walk, (const void *)host, count, objects.arguments);
    return count;
}

static void reverse_waiting(sample *self, size_t first)
{
    for (size_t end = self->n_waiting; first + 1 < end; first++, end--) {
        const sampled_objects early = self->waiting[first];
        self->waiting[first] = self->waiting[end - 1];
        self->waiting[end - 1] = early;
    }
}

/*
 * Goes depth first and then breadth first, to see both the bottom and the top of a tree. Of two
 * links that undo each other, the one taken first is kept. A quick plan takes the earlier field
 * first, and a thorough one the later.
 */
static void walk_sample(sample *self)
{
    visit_roots(&self->walk);
    size_t n_walked = 0;
    while (n_walked < SAMPLED_OBJECTS * 3 / 4 && self->n_waiting > 0) {
        const size_t top = --self->n_waiting;
        n_walked += walk_some(self, self->waiting[top], 0, SAMPLED_ELEMENTS);
        if (self->plan->effort == QUICK_PLAN)
            reverse_waiting(self, top);
    }
    for (size_t i = 0; n_walked < SAMPLED_OBJECTS && i < self->n_waiting; i++)
        n_walked += walk_some(self, self->waiting[i], 0, SAMPLED_ELEMENTS);

    self->is_searching = true;
    size_t allowance = self->plan->effort == QUICK_PLAN ? QUICK_SEARCH : THOROUGH_SEARCH;
    for (size_t i = 0; i < self->n_arrays && allowance > 0; i++)
        if (self->arrays[i].link->name.element->size == POINTER_BYTES)
            allowance -= walk_some(self, self->arrays[i], SAMPLED_ELEMENTS, allowance);
}

static double share_of_repeats(const sampled_link *link)
{
    return (double)smaller(link->n_repeats, link->n_followed) / (double)link->n_followed;
}

/* Returns false if no link repeats. The others may stop repeating once the worst are gone. */
static bool drop_worst_links(digest_plan *plan, const sample *self)
{
    double worst = 0;
    for (size_t i = 0; i < self->n_links; i++)
        if (share_of_repeats(&self->links[i]) > worst)
            worst = share_of_repeats(&self->links[i]);
    for (size_t i = 0; i < self->n_links && worst > 0 && plan->dropped.count < MOST_LINKS; i++)
        if (share_of_repeats(&self->links[i]) >= worst)
            plan->dropped.names[plan->dropped.count++] = self->links[i].name;
    return worst > 0 && plan->dropped.count < MOST_LINKS;
}

/* Returns whether the plan needs another sample. */
static bool improve_plan(digest_plan *plan, sample *self)
{
    if (setjmp(self->walk.base.escape) != 0)
        return false;
    walk_sample(self);
    if (drop_worst_links(plan, self))
        return true;
    for (size_t i = 0; plan->effort == QUICK_PLAN && i < self->n_links; i++)
        if (!self->links[i].leads_on && self->links[i].n_walked >= FEWEST_FOR_DEAD_END)
            plan->dead_ends.names[plan->dead_ends.count++] = self->links[i].name;
    return false;
}

void cudagen_plan_digest(digest_plan *plan, const digested_copy *copy, failure *first)
{
    static const visitor sampler = {cudagen_check_follow,        cudagen_check_follow_each,
                                    cudagen_check_follow_until,  cudagen_locate_in_copy,
                                    .elements = sample_elements, .scratch = cudagen_ignore_scratch};
    *plan = (digest_plan){.effort = plan->effort == NO_PLAN ? QUICK_PLAN : THOROUGH_PLAN};
    interval_set intervals = EMPTY_INTERVAL_SET;
    for (bool goes_on = true; goes_on;) {
        arena memory = {0};
        sample *const self = cudagen_allocate(&memory, sizeof *self);
        if (self == NULL) {
            cudagen_fail_for_memory(first);
            break;
        }
        self->walk.copy = copy;
        self->plan = plan;
        cudagen_start_walk(&self->walk.base, &sampler, first, copy->kinds, &intervals);
        goes_on = improve_plan(plan, self);
        cudagen_release_arena(&self->walk.memory);
        cudagen_release_arena(&memory);
    }
    cudagen_release_intervals(&intervals);
}
