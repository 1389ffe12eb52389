#include "mark/unlinked.h"

#include "mark/marker.h"
#include "marks/flags.h"

/*
 * An object is unlinked if one of its fields no longer returns, even if a pointer still leads to
 * another. But if its pointers or counts now return as plain data, a kernel has reused it as
 * another type.
 */
static bool is_unlinked(const mark_set *linked, const object_kind *kind, uintptr_t host)
{
    if (cudagen_is_marked(linked, kind, host))
        return false;
    bool has_lost_field = false;
    for (const segment *each = kind->segments; each < kind->segments + kind->n_segments; each++) {
        const uintptr_t begin = host + each->begin, end = host + each->end;
        for (uintptr_t at = begin; each->flags & FLAG(SHAPE) && at < end; at += POINTER_BYTES) {
            if (cudagen_has_flag(linked, at, FLAG_BACK) &&
                !cudagen_has_flag(linked, at, FLAG_SHAPE))
                return false;
        }
        if (each->flags & FLAG(BACK) && each->elements == NULL && !has_lost_field)
            has_lost_field = !cudagen_has_flag(linked, begin, FLAG_BACK) ||
                             !cudagen_has_flag(linked, end - 1, FLAG_BACK);
    }
    return has_lost_field;
}

static void list_object(marker *self, const task *objects, uintptr_t host)
{
    const kind_key *const key = &objects->kind->key;
    object_list *const latest = self->listed;
    if (host != objects->host && latest != NULL && latest->type == key->type &&
        latest->directions == key->directions &&
        latest->host + latest->count * key->type->size == host) {
        latest->count++;
        return;
    }
    /* The arguments of a kind that mixes them last only as long as the walk. */
    const size_t bytes = objects->kind->mixes_arguments ? key->type->arguments_size : 0;
    object_list *const added = cudagen_allocate(&self->kept, sizeof *added + bytes);
    cudagen_need_memory(&self->base, added != NULL);
    *added =
        (object_list){key->type,
                      key->directions,
                      bytes > 0 ? memcpy(added + 1, objects->arguments, bytes) : objects->arguments,
                      host,
                      1,
                      latest};
    self->listed = added;
    if (latest == NULL)
        self->last_listed = added;
}

static void list_unlinked(marker *self, const task *objects)
{
    const object_kind *const kind = objects->kind;
    /* An inner array of a field, such as a row of a T ***, got its counts from the field's owner,
     * and they may have changed. So it is not walked again: its pointers return one by one. */
    if (kind->key.type->traits & CUDAGEN_IS_PART_OF_FIELD)
        return;
    for (uintptr_t host = objects->host; host < objects->host + objects->bytes; host += kind->size)
        if (is_unlinked(self->shared->request->job, kind, host))
            list_object(self, objects, host);
}

mark_set *cudagen_find_unlinked(context *call, walk_request of_host, const mark_set *linked)
{
    of_host.on_walk = list_unlinked;
    of_host.job = linked;
    return cudagen_mark(call, &of_host);
}
