#include "calls.h"

#include "growth.h"

#include <stdlib.h>

static const char *const names[] = {
    [TO_DEVICE] = "to_device",     [UPDATE] = "update_device", [PUSH] = "cudagen_push",
    [FROM_DEVICE] = "from_device", [PULL] = "cudagen_pull",    [CLONE] = "clone_from_device",
    [RESEND] = "resend",           [FREE] = "cudagen_free"};

static cudagen_options random_options(const trial *t, const call *wanted)
{
    static const char *const vectors[] = {"portable", "avx2", "avx512"};
    static const unsigned thread_counts[] = {1, 1, 2, 3, 4, 7};
    cudagen_options options = {.allocator = wanted->allocator, .threads = ANY_OF(thread_counts)};
    options.shape_unchanged = wanted->host_is_unchanged && one_in(3);
    if (t->settings.grows && wanted->function == TO_DEVICE)
        add_growth_options(t, &options);
    const char *const vector = ANY_OF(vectors);
    if (!t->settings.has_company)
        setenv("CUDAGEN_VECTOR", vector, 1);
    note("%s: %u threads, %s%s", names[wanted->function], options.threads, vector,
         options.shape_unchanged ? ", shape_unchanged" : "");
    return options;
}

static void expose_host(const trial *t, const call *wanted)
{
    const description *const a = wanted->reach[0], *const b = wanted->reach[1];
    unsigned char *const allowed = zeroed(t->n_cells, 1);
    for (size_t cell = 0; cell < t->n_cells && a != NULL; cell++) {
        const marks own = a->marks[cell] | (b != NULL ? b->marks[cell] : 0);
        const bool may_change =
            wanted->is_in_doubt ? own != 0
                                : wanted->outcome != NULL && t->host[cell] != wanted->outcome[cell];
        allowed[cell] = may_change ? WRITE_ACCESS : own != 0 ? READ_ACCESS : NO_ACCESS;
    }
    write_plane(&t->heap.memory, t->host);
    restrict_access(&t->heap.memory, allowed);
    free(allowed);
}

static cudagen_status dispatch(const trial *t, const call *wanted, const cudagen_options *options,
                               void **made)
{
    void *const roots = (void *)t->heap.roots;
    switch (wanted->function) {
    case TO_DEVICE:
        return t->calls->to_device(made, roots, t->heap.n_roots, t->heap.root_names.arguments,
                                   options);
    case UPDATE:
        return t->calls->update_device(t->device, roots, options);
    case PUSH:
        return cudagen_push_with(t->device, wanted->address, wanted->size, options);
    case FROM_DEVICE:
        return t->calls->from_device(roots, t->device, options);
    case PULL:
        return cudagen_pull_with(t->device, wanted->address, wanted->size, options);
    case CLONE:
        return t->calls->clone_from_device(made, t->device, options);
    case RESEND:
        *made = t->device;
        return t->calls->resend(made, roots, options);
    default:
        return cudagen_free_with(wanted->address, options);
    }
}

static result attempt(const trial *t, const call *wanted, const cudagen_options *options)
{
    static char stale;
    result got = {.made = &stale};
    got.status = dispatch(t, wanted, options, &got.made);
    const bool makes = wanted->function == TO_DEVICE || wanted->function == CLONE;
    if (makes && (got.made == NULL) != (got.status != CUDAGEN_OK))
        fail(t, NO_CELL, "%s gives status %d with the pointer %p", names[wanted->function],
             got.status, got.made);
    if (wanted->function == RESEND && got.status != CUDAGEN_OK && got.made != t->device)
        fail(t, NO_CELL, "a failed resend changes the device pointer");
    return got;
}

result perform(const trial *t, call wanted)
{
    const saboteur *const enemy = t->settings.saboteur;
    const cudagen_options options = random_options(t, &wanted);
    if (wanted.function != FREE)
        expose_host(t, &wanted);
    if (enemy != NULL)
        enemy->before_call();
    result got = attempt(t, &wanted, &options);
    if (enemy != NULL && enemy->after_call(t, got.status)) {
        /* A copy is gone even if cudagen_free reports a failure. */
        const bool is_gone = wanted.function == FREE && cudagen_size(wanted.address) == 0;
        got = is_gone ? (result){.status = CUDAGEN_OK} : attempt(t, &wanted, &options);
    }
    restore_access(&t->heap.memory);

    if (got.status != wanted.expected &&
        !(wanted.is_in_doubt && got.status == CUDAGEN_ERROR_DEVICE_DATA))
        fail(t, NO_CELL, "%s gives status %d, and should give %d. %s", names[wanted.function],
             got.status, wanted.expected, got.status != CUDAGEN_OK ? cudagen_last_error() : "");
    if (wanted.function != FREE && !(wanted.is_in_doubt && got.status == CUDAGEN_OK))
        check_host(t, wanted.outcome != NULL ? wanted.outcome : t->host);
    return got;
}
