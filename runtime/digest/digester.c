#include "digest/digester.h"

#include "digest/terms.h"
#include "mark/kind_cache.h"
#include "walk/host_memory.h"

enum {
    /* Longer extents take the full checks, and the longest are shared among the threads. */
    SHORT_BYTES = 4096,
    SHARED_BYTES = 64 << 10,
    /* Memory this near to the last target is on its way to the cache already. */
    NEAR_BYTES = 1024
};

static __attribute__((noinline)) void fill_link(digester *self, cached_link *entry, link_name name)
{
    const digest_plan *const plan = &self->shared->known->plan;
    object_kind *const kind = cudagen_plain_kind(&self->walk, name.element);
    if (has_shape(kind) && (kind->size > PAGE_BYTES || kind->size % UNIT_BYTES != 0))
        cudagen_refuse(&self->walk.base.walk, "has no digest");
    const bool is_followed = has_shape(kind) && !has_link(&plan->dropped, name);
    const bool is_dead_end = name.element->walker == NULL ||
                             (has_link(&plan->dead_ends, name) && !self->walk.base.is_sanitized);
    *entry = (cached_link){name, is_followed ? kind : NULL, is_dead_end, .variant = kind};
}

static ALWAYS_INLINE cached_link *link_for(digester *self, const cudagen_type *element)
{
    const link_name name = {self->walk.base.walk.field, element};
    cached_link *const entry =
        &self->links[scramble((uintptr_t)name.field + 64 * (uintptr_t)element) >>
                     (64 - CACHED_LINK_BITS)];
    if (UNLIKELY(!is_same_link(entry->name, name)))
        fill_link(self, entry, name);
    return entry;
}

static ALWAYS_INLINE void add_task(digester *self, task added)
{
    self->bytes_met += added.bytes;
    prefetch_extent(added.host, added.bytes);
    cudagen_need_memory(&self->walk.base, push_task(&self->stack, added));
}

static ALWAYS_INLINE task task_for(digester *self, cached_link *link, uintptr_t host, size_t count,
                                   const void *arguments)
{
    const cudagen_type *const element = link->name.element;
    if (link->is_dead_end)
        return (task){link->kind, NULL, host, count * element->size, 0};
    if (arguments != NULL && element->arguments_size != 0 &&
        (link->arguments == NULL ||
         !same_arguments(link->arguments, arguments, element->arguments_size))) {
        link->arguments = cudagen_keep_arguments(&self->walk, element, arguments);
        link->variant = cudagen_variant_of(self->walk.copy->kinds, link->kind, arguments);
        cudagen_need_memory(&self->walk.base, link->variant != NULL);
    }
    return (task){link->variant, link->arguments, host, count * element->size,
                  (uintptr_t)link->name.field};
}

/* Whether a short extent may be read without the full checks. The copy's regions have been probed.
 */
static ALWAYS_INLINE bool is_in_copied_region(digester *self, uintptr_t host)
{
    walk_state *const base = &self->walk.base;
    if (LIKELY(is_in_readable_region(base, host)))
        return true;
    if (mapped_page_at(&self->walk.copy->placed->map, host).cells == NULL)
        return false;
    remember_region(base, host);
    return true;
}

static ALWAYS_INLINE void follow_link(digester *self, cached_link *link, const void *slot,
                                      size_t count, const void *arguments)
{
    const cudagen_type *const element = link->name.element;
    const uintptr_t host = load_pointer((uintptr_t)slot);
    if (UNLIKELY(count - 1 >= SHORT_BYTES || count * element->size > SHORT_BYTES ||
                 (host & (element->alignment - 1)) != 0 || !is_in_copied_region(self, host))) {
        cudagen_check_follow(&self->walk.base.walk, slot, 0, (int64_t)count, element, arguments);
        return;
    }
    if (leads_to_roots(&self->walk.copy->start, element, host))
        return;
    const task objects = task_for(self, link, host, count, arguments);
    if (link->is_dead_end && host - link->last_target < NEAR_BYTES) {
        for (size_t offset = 0; offset < PREFETCHED_BYTES; offset += 64)
            prefetch_ahead(host + offset);
        self->sum += terms_of_objects(self->key, &objects);
    } else {
        add_task(self, objects);
    }
    link->last_target = host + objects.bytes;
}

static void follow_for_digest(cudagen_walk *walk, const void *slot, int64_t first, int64_t count,
                              const cudagen_type *element, const void *arguments)
{
    digester *const self = (digester *)walk;
    cached_link *const link = link_for(self, element);
    if (link->kind != NULL && first == 0)
        follow_link(self, link, slot, (size_t)count, arguments);
    else if (link->kind != NULL)
        cudagen_check_follow(walk, slot, first, count, element, arguments);
}

static void follow_each_for_digest(cudagen_walk *walk, const void *slots, size_t count,
                                   const cudagen_type *element, const void *arguments)
{
    digester *const self = (digester *)walk;
    cached_link *const link = link_for(self, element);
    for (size_t i = 0; link->kind != NULL && i < count; i++)
        if (load_pointer((uintptr_t)slots + i * POINTER_BYTES) != 0)
            follow_link(self, link, (const char *)slots + i * POINTER_BYTES, 1, arguments);
}

static void follow_until_for_digest(cudagen_walk *walk, const void *slot,
                                    const cudagen_terminator *end, const void *end_arguments,
                                    const cudagen_type *element, const void *arguments)
{
    digester *const self = (digester *)walk;
    const uintptr_t host = load_pointer((uintptr_t)slot);
    if (end == &cudagen_string && is_in_copied_region(self, host))
        add_task(self, (task){.host = host, .bytes = 1});
    else
        cudagen_check_follow_until(walk, slot, end, end_arguments, element, arguments);
}

static void add_string(digester *self, uintptr_t host, size_t length)
{
    self->sum += characters_term(self->key, host, host + length);
    self->text_bytes += length + 1;
    self->bytes_met += length;
}

static ALWAYS_INLINE void digest_string(digester *self, const uintptr_t *pointer)
{
    const size_t length = is_in_copied_region(self, *pointer)
                              ? strnlen((const char *)*pointer, SHORT_BYTES)
                              : SHORT_BYTES;
    if (LIKELY(length < SHORT_BYTES))
        add_string(self, *pointer, length);
    else
        cudagen_check_follow_until(&self->walk.base.walk, pointer, &cudagen_string, NULL,
                                   &cudagen_string.reads, NULL);
}

static void digest_elements(walk_state *base, const reference *found)
{
    digester *const self = (digester *)base;
    const cudagen_type *const element = found->element;
    const uintptr_t host = found->target.host;
    if (base->is_sanitized)
        cudagen_check_not_poisoned(base, host, found->count * element->size);
    if (found->end == &cudagen_string) {
        add_string(self, host, found->count - 1);
        return;
    }
    /* An element without a walker has no shape but what its terminator reads. */
    cached_link *const link = link_for(
        self, found->end != NULL && element->walker == NULL ? &found->end->reads : element);
    if (link->kind == NULL || found->count == 0 ||
        (found->form == BY_POINTER && leads_to_roots(&self->walk.copy->start, element, host)))
        return;
    const task objects = task_for(self, link, host, found->count, found->arguments);
    if (objects.bytes < SHARED_BYTES) {
        add_task(self, objects);
    } else {
        self->bytes_met += objects.bytes;
        cudagen_add_array(&self->shared->pool, objects);
    }
}

/* A union's pointer, or a count that is read through a pointer. */
static void digest_bytes(walk_state *base, uintptr_t host, size_t bytes, flag_set flags)
{
    digester *const self = (digester *)base;
    if (flags & FLAG(POINTER))
        self->sum += terms_of_pointers(self->key, (range){host, host + bytes}, POINTER_BYTES);
    else if (flags & FLAG(EXACT) && bytes % UNIT_BYTES == 0)
        self->sum += terms_of_units(self->key, (range){host, host + bytes}, UNIT_BYTES, UINT64_MAX);
}

const visitor cudagen_digest_visitor = {follow_for_digest,
                                        follow_each_for_digest,
                                        follow_until_for_digest,
                                        cudagen_locate_in_copy,
                                        .elements = digest_elements,
                                        .bytes = digest_bytes,
                                        .scratch = cudagen_ignore_scratch};
const visitor cudagen_checked_digest_visitor = {cudagen_check_follow,
                                                cudagen_check_follow_each,
                                                cudagen_check_follow_until,
                                                cudagen_locate_in_copy,
                                                .elements = digest_elements,
                                                .bytes = digest_bytes,
                                                .scratch = cudagen_ignore_scratch};

/* Adds the terms of the pointers at `offset`, and lists those that are not NULL. */
static ALWAYS_INLINE void read_pointers(digester *self, object_batch *targets,
                                        const object_batch *batch, size_t offset)
{
    const digest_key key = self->key;
    uint64_t sum = 0;
    size_t count = 0;
    for (size_t i = 0; i < batch->count; i++) {
        const uintptr_t slot = batch->hosts[i] + offset, pointer = load_pointer(slot);
        sum += digest_term(key, slot, pointer);
        targets->hosts[count] = pointer;
        count += pointer != 0;
    }
    targets->count = count;
    self->sum += sum;
}

static void follow_targets(digester *self, const fixed_link *link, const object_batch *targets)
{
    const uintptr_t *const end = targets->hosts + targets->count;
    if (link->bytes == 0) {
        for (const uintptr_t *each = targets->hosts; each < end; each++)
            __builtin_prefetch((const void *)*each);
        for (const uintptr_t *each = targets->hosts; each < end; each++)
            digest_string(self, each);
        return;
    }
    cached_link *const planned = link_for(self, link->element);
    if (planned->kind == NULL)
        return;
    task objects =
        task_for(self, planned, 0, link->bytes / link->element->size, link->target->arguments);
    const roots start = self->walk.copy->start;
    for (const uintptr_t *each = targets->hosts; each < end; each++) {
        objects.host = *each;
        if (UNLIKELY((*each & (link->element->alignment - 1)) != 0 ||
                     !is_in_copied_region(self, *each)))
            cudagen_refuse(&self->walk.base.walk, "leads outside the copy");
        if (!leads_to_roots(&start, link->element, *each))
            add_task(self, objects);
    }
}

static void digest_batch(digester *self, const link_table *table, const object_batch *batch,
                         const char *field)
{
    for (const fixed_link *link = table->links; link < table->links + table->count; link++) {
        self->walk.base.walk.field = link->field != NULL ? link->field : field;
        for (size_t slot = 0; slot < link->n_slots; slot++) {
            object_batch targets;
            read_pointers(self, &targets, batch, link->offset + slot * POINTER_BYTES);
            follow_targets(self, link, &targets);
        }
    }
}

/* Digests the tasks that are like the first, and moves the rest to the front. Returns their number.
 */
static size_t digest_alike(digester *self, const link_table *table, task *tasks, size_t count)
{
    const task first = *tasks;
    const bool is_table = table->links->field == NULL;
    object_batch batch;
    batch.count = 0;
    size_t n_left = 0;
    for (size_t i = 0; i < count; i++) {
        task each = tasks[i];
        if (each.kind != first.kind || (is_table && each.shift != first.shift)) {
            tasks[n_left++] = each;
            continue;
        }
        for (fill_batch(&batch, &each); each.bytes > 0; fill_batch(&batch, &each)) {
            digest_batch(self, table, &batch, (const char *)first.shift);
            batch.count = 0;
        }
    }
    digest_batch(self, table, &batch, (const char *)first.shift);
    return n_left;
}

static ALWAYS_INLINE void digest_task(digester *self, const task *objects)
{
    const object_kind *const kind = objects->kind;
    if (kind == NULL) {
        digest_string(self, &objects->host);
        return;
    }
    self->sum += terms_of_objects(self->key, objects);
    if (objects->shift == 0)
        return;
    self->walk.base.walk.field = (const char *)objects->shift;
    kind->key.type->walker(&self->walk.base.walk, (const void *)objects->host,
                           objects->bytes == kind->size ? 1 : objects->bytes / kind->size,
                           objects->arguments);
}

void cudagen_digest_tasks(digester *self, task *tasks, size_t count)
{
    while (count > 0) {
        const bool may_batch = tasks->shift != 0 && !self->walk.base.is_sanitized &&
                               (count > 1 || tasks->bytes > tasks->kind->size);
        const link_table *const table =
            may_batch ? links_of(self->walk.copy->kinds, tasks->kind) : NULL;
        if (table != NULL && table->count > 0) {
            count = digest_alike(self, table, tasks, count);
        } else {
            digest_task(self, tasks++);
            count--;
        }
    }
}
