#include "mark/batches.h"

#include "mark/follow_cache.h"
#include "mark/objects.h"
#include "walk/host_memory.h"

enum { WEIGHED_OBJECTS = 8, UNBATCHED_OBJECTS = 16384 };

/* Lists the pointers at `offset` that need marks. Returns the union of their distances from 4096.
 */
static ALWAYS_INLINE uintptr_t list_targets(object_batch *targets, const object_batch *batch,
                                            size_t offset, const element_test *marked)
{
    const element_test test = marked != NULL ? *marked : (element_test){0};
    uintptr_t bits = 0;
    size_t count = 0;
    for (size_t i = 0; i < batch->count; i++) {
        const uintptr_t pointer = load_pointer(batch->hosts[i] + offset);
        const bool is_wanted = (pointer != 0) & (marked == NULL || !is_element(&test, pointer));
        targets->hosts[count] = pointer;
        bits |= (pointer - LOWEST_ADDRESS) & -(uintptr_t)is_wanted;
        count += is_wanted;
    }
    targets->count = count;
    return bits;
}

/* Adds a run of a solid kind. Blocks that were allocated in turn often share a word of marks. */
static ALWAYS_INLINE void add_run(marker *self, pending_bits *open, uintptr_t host, size_t bytes)
{
    const unsigned grain = open->kind->key.grain;
    for (uintptr_t bit = host >> grain, end = bit + (bytes >> grain); bit < end;
         bit = (bit | 63) + 1) {
        const uintptr_t base = bit / 64 * 64 << grain;
        if (base != open->base) {
            if (open->bits != 0)
                add_marks(self, *open);
            open->base = base;
            open->bits = 0;
        }
        open->bits |= low_bits(smaller(end - bit, 64)) << bit % 64;
    }
}

static void mark_strings(marker *self, const fixed_link *link, const object_batch *strings)
{
    pending_bits open = {.kind = link->target, .field = self->base.walk.field};
    for (size_t i = 0; i < strings->count; i++)
        __builtin_prefetch((const void *)strings->hosts[i]);
    for (const uintptr_t *each = strings->hosts; each < strings->hosts + strings->count; each++) {
        const size_t length = is_in_readable_region(&self->base, *each)
                                  ? strnlen((const char *)*each, MOST_LINK_BYTES)
                                  : MOST_LINK_BYTES;
        if (LIKELY(length < MOST_LINK_BYTES))
            add_run(self, &open, *each, length + 1);
        else
            cudagen_check_follow_until(&self->base.walk, each, &cudagen_string, NULL, link->element,
                                       NULL);
    }
    if (open.bits != 0)
        add_marks(self, open);
}

static void mark_targets(marker *self, const fixed_link *link, const object_batch *targets)
{
    object_kind *const kind = link->target;
    task objects = {kind, kind->arguments, 0, link->bytes, 0};
    if (kind->is_solid && !kind->needs_visit) {
        pending_bits open = {.kind = kind, .field = self->base.walk.field};
        for (size_t i = 0; i < targets->count; i++)
            add_run(self, &open, targets->hosts[i], link->bytes);
        if (open.bits != 0)
            add_marks(self, open);
    } else if (link->bytes == kind->size && kind->needs_visit) {
        for (size_t i = 0; i < targets->count; i++) {
            objects.host = targets->hosts[i];
            add_start(self, &objects);
        }
    } else {
        for (size_t i = 0; i < targets->count; i++) {
            objects.host = targets->hosts[i];
            cudagen_mark_objects(self, &objects);
        }
    }
}

/* Returns false if some pointer needs the full checks. */
static bool mark_link(marker *self, const fixed_link *link, const object_batch *batch,
                      size_t offset)
{
    const object_kind *const kind = link->target;
    const uintptr_t bad_bits = bad_bits_for(kind, link->element);
    const element_test *const marked = link->bytes == kind->size ? kind->largest_array : NULL;
    object_batch targets;
    if (bad_bits & (marked != NULL ? list_targets(&targets, batch, offset, marked)
                                   : list_targets(&targets, batch, offset, NULL)))
        return false;
    if (link->bytes == 0)
        mark_strings(self, link, &targets);
    else
        mark_targets(self, link, &targets);
    return true;
}

/*
 * Whether the first few objects lead mostly to memory beside them, and not to strings. Walking
 * those at once keeps their marks in a register, which saves more than a batch does.
 */
static bool leads_nearby(const link_table *table, const object_batch *batch)
{
    size_t n_near = 0, n_others = 0;
    for (size_t i = 0; i < smaller(batch->count, WEIGHED_OBJECTS); i++) {
        for (const fixed_link *link = table->links; link < table->links + table->count; link++) {
            const uintptr_t pointer = load_pointer(batch->hosts[i] + link->offset);
            if (link->bytes == 0)
                return false;
            n_near += is_near(pointer, batch->hosts[i]);
            n_others += pointer != 0 && !is_near(pointer, batch->hosts[i]);
        }
    }
    return n_near > n_others;
}

void cudagen_mark_batch(marker *self, object_kind *kind, const object_batch *batch)
{
    const link_table *const table = kind->links;
    /* As cudagen_weigh_table does for a table that goes through its walker. */
    if (kind->is_solid && kind->targets == NULL && table->links->target->needs_visit)
        kind->targets = table->links->target;
    if (leads_nearby(table, batch))
        self->unbatched_until = self->n_walked + UNBATCHED_OBJECTS;
    bool is_plain = true;
    self->base.directions = kind->key.directions;
    for (const fixed_link *link = table->links; link < table->links + table->count; link++) {
        cudagen_enter(&self->base.walk, link->field != NULL ? link->field : kind->key.type->name,
                      link->direction);
        for (size_t slot = 0; is_plain && slot < link->n_slots; slot++)
            is_plain = mark_link(self, link, batch, link->offset + slot * POINTER_BYTES);
    }
    self->n_walked += batch->count;
    for (size_t i = 0; !is_plain && i < batch->count; i++)
        walk_objects(self, &(task){kind, kind->arguments, batch->hosts[i], kind->size, 0}, 1);
}
