#include "walk/links.h"

enum { MOST_FIXED_LINKS = 32, LARGEST_PROBED = 1024 };

typedef struct link_probe {
    walk_state base;
    /* The made-up object, none of whose pointers is NULL. */
    alignas(64) uint8_t object[LARGEST_PROBED];
    size_t count, n_slots;
    fixed_link links[MOST_FIXED_LINKS];
} link_probe;

static _Noreturn void give_up(walk_state *base)
{
    longjmp(base->escape, 1);
}

static void add_link(link_probe *self, const void *slots, fixed_link added, flag_set flags,
                     const void *arguments)
{
    walk_state *const base = &self->base;
    const cudagen_type *const element = added.element;
    added.field = base->walk.field;
    added.direction = base->walk.direction;
    added.offset = (uintptr_t)slots - (uintptr_t)self->object;
    added.target = cudagen_kind_of(base->kinds, element, directions_here(base), flags, 0);
    if (added.target != NULL && arguments != NULL && element->arguments_size != 0 &&
        element->walker != NULL)
        added.target = cudagen_variant_of(base->kinds, added.target, arguments);
    if (added.target == NULL || added.target->mixes_arguments || self->count == MOST_FIXED_LINKS ||
        added.offset % POINTER_BYTES != 0 || added.bytes > MOST_LINK_BYTES || element->size == 0 ||
        element->alignment > GRANULE || element->traits & CUDAGEN_HAS_FLEXIBLE_MEMBER)
        give_up(base);
    self->links[self->count++] = added;
    self->n_slots += added.n_slots;
}

static void probe_follow(cudagen_walk *walk, const void *slot, int64_t first, int64_t count,
                         const cudagen_type *element, const void *arguments)
{
    if (first != 0 || count < 1 || count > MOST_LINK_BYTES)
        give_up(state_of(walk));
    add_link((link_probe *)walk, slot,
             (fixed_link){.n_slots = 1, .element = element, .bytes = (size_t)count * element->size},
             0, arguments);
}

static void probe_follow_each(cudagen_walk *walk, const void *slots, size_t count,
                              const cudagen_type *element, const void *arguments)
{
    add_link((link_probe *)walk, slots,
             (fixed_link){.n_slots = count, .element = element, .bytes = element->size}, 0,
             arguments);
}

static void probe_follow_until(cudagen_walk *walk, const void *slot, const cudagen_terminator *end,
                               const void *end_arguments, const cudagen_type *element,
                               const void *arguments)
{
    (void)end_arguments;
    (void)element;
    (void)arguments;
    if (end != &cudagen_string)
        give_up(state_of(walk));
    add_link((link_probe *)walk, slot, (fixed_link){.n_slots = 1, .element = &end->reads},
             flags_of_text(state_of(walk)), NULL);
}

/* A walker that makes any other call has more to it than links. */

static location probe_locate(walk_state *base, uintptr_t pointer, size_t bytes)
{
    (void)pointer;
    (void)bytes;
    give_up(base);
}

static void probe_reference(walk_state *base, const reference *found)
{
    (void)found;
    give_up(base);
}

static void probe_bytes(walk_state *base, uintptr_t host, size_t bytes, flag_set flags)
{
    (void)flags;
    probe_locate(base, host, bytes);
}

static size_t count_exact_bytes(const object_kind *kind)
{
    const uint64_t *const exact = kind->patterns[FLAG_EXACT];
    return exact != NULL ? count_bits_in(exact, round_up(kind->size, 64) / 64) : 0;
}

static bool run_probe(link_probe *self, const object_kind *kind)
{
    if (setjmp(self->base.escape) != 0)
        return false;
    memset(self->object, 0x10, kind->size);
    self->base.directions = kind->key.directions;
    kind->key.type->walker(&self->base.walk, self->object, 1, kind->arguments);
    return self->n_slots * POINTER_BYTES == count_exact_bytes(kind);
}

static bool may_have_fixed_links(const object_kind *kind)
{
    const cudagen_type *const type = kind->key.type;
    return type != NULL && type->walker != NULL && type->traits & CUDAGEN_HAS_FIXED_LINKS &&
           !kind->mixes_arguments && (type->arguments_size == 0 || kind->arguments != NULL) &&
           kind->size <= LARGEST_PROBED && type->alignment <= GRANULE;
}

static const link_table *remember(object_kind *kind, const link_table *links)
{
    kind->links = links;
    return links;
}

const link_table *cudagen_list_links(kind_table *table, object_kind *kind)
{
    static const link_table none;
    static const visitor prober = {probe_follow,
                                   probe_follow_each,
                                   probe_follow_until,
                                   probe_locate,
                                   .elements = probe_reference,
                                   .bytes = probe_bytes,
                                   .scratch = probe_reference};
    if (!may_have_fixed_links(kind))
        return remember(kind, &none);
    /* An extent that cannot be evaluated is no error as long as its pointers are NULL. */
    failure ignored = {0};
    link_probe probe = {0};
    cudagen_start_walk(&probe.base, &prober, &ignored, table, NULL);
    if (!run_probe(&probe, kind))
        return remember(kind, &none);

    spin_acquire(&table->lock);
    link_table *const made =
        cudagen_allocate(&table->memory, sizeof *made + probe.count * sizeof(fixed_link));
    spin_release(&table->lock);
    if (made == NULL)
        return &none;
    made->count = probe.count;
    memcpy(made->links, probe.links, probe.count * sizeof(fixed_link));
    return remember(kind, made);
}
