/*
 * The three calls that walkers make most. Each remembers what it learnt about a type in a site, and
 * then handles the plain case in a few dozen instructions. All else goes to walk.c.
 */
#include "mark/pending.h"

#define NOT_INLINE __attribute__((noinline))

enum {
    /* What lies this near to the last target, or to its pointer, is probably in the cache or on its
     * way there. It is walked at once, where anything else waits in a queue to be prefetched. */
    NEARBY_BYTES = 2048,
    MOST_DEPTH = 32,
    LOOKAHEAD_BYTES = 1024,
    LOOKAHEAD_SLOTS = 16
};

static ALWAYS_INLINE uintptr_t key_of_site(const marker *self, const cudagen_type *type)
{
    /* The top byte tells the uses apart, and the rest moves them to other sites. */
    const uintptr_t step = (UINT64_C(1) << 56) + 11 * sizeof *type;
    return (uintptr_t)type + (self->way * 4 + self->walk.direction) * step;
}

static ALWAYS_INLINE site *site_for(marker *self, const cudagen_type *type)
{
    /* Descriptors that lie side by side get different sites. */
    return &self->sites[key_of_site(self, type) / sizeof *type % CACHED_SITES];
}

static ALWAYS_INLINE bool is_site_of(const marker *self, const site *known,
                                     const cudagen_type *type)
{
    return known->key == key_of_site(self, type);
}

static ALWAYS_INLINE bool is_plain_address(const site *known, uintptr_t host)
{
    return ((host - 4096) & known->bad_bits) == 0;
}

static ALWAYS_INLINE bool has_arguments(const site *known, const void *arguments)
{
    for (size_t at = 0; at < known->arguments_size; at += 4)
        if (memcmp((const char *)known->arguments + at, (const char *)arguments + at, 4) != 0)
            return false;
    return true;
}

static NOT_INLINE void open_word(marker *self, site *known, uintptr_t word, uint64_t bits)
{
    const pending_bits full = {known->word * 64 << known->grain, known->bits, known->kind,
                               known->field};
    known->word = word;
    known->bits = bits;
    known->field = self->walk.field;
    self->has_open_words = true;
    if (full.bits == 0)
        return;
    self->marks[self->n_marks] = full;
    if (++self->n_marks == PENDING_BATCH)
        cudagen_settle_marks(self);
}

void cudagen_close_sites(marker *self)
{
    for (site *each = self->sites; each < self->sites + CACHED_SITES; each++)
        if (each->word != 0)
            open_word(self, each, 0, 0);
    self->has_open_words = false;
}

/* Blocks that were allocated in turn often share a word of the shadow. */
static ALWAYS_INLINE void add_to_word(marker *self, site *known, uintptr_t word, uint64_t bits)
{
    if (word == known->word)
        known->bits |= bits;
    else
        open_word(self, known, word, bits);
}

static NOT_INLINE void add_to_words(marker *self, site *known, uintptr_t bit, size_t count)
{
    for (; bit % 64 + count > 64; count -= 64 - bit % 64, bit = (bit | 63) + 1)
        add_to_word(self, known, bit / 64, UINT64_MAX << bit % 64);
    open_word(self, known, bit / 64, low_bits(count));
}

static ALWAYS_INLINE void add_elements(marker *self, site *known, uintptr_t host, size_t count)
{
    const uintptr_t bit = host >> known->grain;
    const size_t grains = count * known->element_grains;
    if (bit % 64 + grains <= 64)
        add_to_word(self, known, bit / 64, low_bits(grains) << bit % 64);
    else
        add_to_words(self, known, bit, grains);
}

/* Leaves lead nowhere, as data does, but need a bit each: they have padding, say. */
static NOT_INLINE void add_leaves(marker *self, site *known, uintptr_t host, size_t count)
{
    for (const uintptr_t end = host + count * known->kind->size; host < end;) {
        const uintptr_t word = (host >> known->grain) / 64;
        add_to_word(self, known, word, take_starts(known->kind, &host, end));
    }
}

/* Sites serve the host's walk alone, and only when no extent needs a closer look. */
static bool may_use_sites(const marker *self)
{
    return self->listener == NULL && self->walk.image == 0 && !self->stays_inline &&
           self->inspected_from != 0;
}

/* Whether a pointer to a modest number of these needs none of the rarer steps. */
static bool is_ordinary(const cudagen_type *element)
{
    return !(element->traits & CUDAGEN_HAS_FLEXIBLE_MEMBER) && element->alignment <= GRANULE &&
           element->size < (size_t)1 << 24;
}

static void learn_site(marker *self, site *known, const cudagen_type *element,
                       const void *arguments, plane_set planes)
{
    open_word(self, known, 0, 0);
    task model = {0};
    classify(self, &model, element, arguments, planes);
    mark_class *const kind = model.kind;
    *known = (site){.key = key_of_site(self, element),
                    .kind = kind,
                    .arguments = model.arguments,
                    .grain = kind->key.grain,
                    .element_grains = element->size >> kind->key.grain,
                    .bad_bits =
                        UINT64_MAX << 55 | (larger(1u << kind->key.grain, element->alignment) - 1)};
    if (!is_ordinary(element) || kind->mixes_arguments || element->arguments_size % 4 != 0)
        return;
    known->arguments_size = model.arguments != NULL ? element->arguments_size : 0;
    if (!kind->needs_visit) {
        known->role = kind->is_solid ? SITE_OF_DATA : SITE_OF_LEAVES;
        known->most_count = (LONG_EXTENT_BYTES - 1) / larger(element->size, 1);
    } else {
        known->role = kind->is_solid ? SITE_OF_TABLES : SITE_OF_OBJECTS;
        known->most_count = kind->is_solid ? 64 : kind->size < LONG_EXTENT_BYTES;
    }
}

static NOT_INLINE void follow_new_site(marker *self, const void *slot, int64_t first, int64_t count,
                                       const cudagen_type *element, const void *arguments)
{
    if (may_use_sites(self) && element->size > 0)
        learn_site(self, site_for(self, element), element, arguments, 0);
    cudagen_follow_in_general(self, slot, first, count, element, arguments);
}

static ALWAYS_INLINE bool is_near(uintptr_t a, uintptr_t b)
{
    return a - b + NEARBY_BYTES < 2 * NEARBY_BYTES;
}

static ALWAYS_INLINE bool may_walk_at_once(const marker *self)
{
    return self->depth < MOST_DEPTH && self->n_walked < self->walk_limit;
}

static ALWAYS_INLINE void walk_at_once(marker *self, const task *objects, size_t count)
{
    const char *const field = self->walk.field;
    const cudagen_direction direction = self->walk.direction;
    const route way = self->way;
    const task *const table = self->table;
    __builtin_prefetch((const void *)(objects->host + LOOKAHEAD_BYTES));
    self->depth++;
    walk_objects(self, objects, count);
    self->depth--;
    cudagen_enter(&self->walk, field, direction);
    self->way = way;
    self->table = table;
}

/* Sets bits in one word of the shadow, and returns those that were new. */
static ALWAYS_INLINE uint64_t claim_bits(marker *self, site *known, uintptr_t bit, uint64_t bits)
{
    if (bit / 64 != known->word)
        cudagen_move_site(self, known, bit << known->grain);
    const uint64_t fresh =
        bits & ~(__atomic_load_n(known->written, __ATOMIC_RELAXED) | known->bits);
    known->bits |= fresh;
    return fresh;
}

/* A short table lies in one word or two. */
static ALWAYS_INLINE bool claim_slots(marker *self, site *known, const task *table)
{
    const uintptr_t bit = table->host >> known->grain;
    const size_t count = table->bytes >> known->grain, first = smaller(count, 64 - bit % 64);
    uint64_t fresh = claim_bits(self, known, bit, low_bits(first) << bit % 64);
    if (first < count)
        fresh |= claim_bits(self, known, bit + first, low_bits(count - first));
    return fresh != 0;
}

static NOT_INLINE void follow_table(marker *self, const void *slot, site *known, int64_t count,
                                    const cudagen_type *element, const void *arguments)
{
    if (UNLIKELY(!has_arguments(known, arguments))) {
        cudagen_follow_in_general(self, slot, 0, count, element, arguments);
        return;
    }
    const uintptr_t host = load_pointer((uintptr_t)slot);
    const task table = {known->kind, known->arguments, host, (size_t)count * element->size, 0};
    const bool is_at_hand = is_near(host, known->last_target) && may_walk_at_once(self);
    known->last_target = host;
    if (known->kind->is_assumed) {
        add_elements(self, known, host, (size_t)count);
        if (known->arguments_size == 0)
            known->role = SITE_OF_DATA;
    } else if (!is_at_hand) {
        add_solid(self, &table, true);
    } else if (claim_slots(self, known, &table)) {
        walk_at_once(self, &table, (size_t)count);
    }
}

static NOT_INLINE void follow_nearby_object(marker *self, site *known, uintptr_t host)
{
    const uintptr_t bit = host >> known->grain;
    if (claim_bits(self, known, bit, UINT64_C(1) << bit % 64) != 0)
        walk_at_once(self, &(task){known->kind, known->arguments, host, known->kind->size, 0}, 1);
}

static ALWAYS_INLINE void follow_object(marker *self, site *known, uintptr_t slot, uintptr_t host)
{
    const bool is_at_hand = is_near(host, slot) || is_near(host, known->last_target);
    known->last_target = host;
    if (is_at_hand && may_walk_at_once(self))
        follow_nearby_object(self, known, host);
    else
        add_start(self, &(task){.kind = known->kind, .arguments = known->arguments, .host = host});
}

static NOT_INLINE void follow_one(marker *self, const void *slot, site *known, int64_t count,
                                  const cudagen_type *element, const void *arguments)
{
    const uintptr_t host = load_pointer((uintptr_t)slot);
    const element_test *const bulk = known->kind->bulk;
    __builtin_prefetch((const void *)host);
    if (UNLIKELY(!has_arguments(known, arguments)))
        cudagen_follow_in_general(self, slot, 0, count, element, arguments);
    else if (bulk == NULL || !is_element(bulk, host))
        follow_object(self, known, (uintptr_t)slot, host);
}

/* Each way on is a jump with the same registers, so that plain data needs no frame. */
void cudagen_follow(cudagen_walk *walk, const void *slot, int64_t first, int64_t count,
                    const cudagen_type *element, const void *arguments)
{
    marker *const self = marker_of(walk);
    site *const known = site_for(self, element);
    if (UNLIKELY(!is_site_of(self, known, element)))
        follow_new_site(self, slot, first, count, element, arguments);
    else if (UNLIKELY(first != 0 || (uint64_t)count - 1 >= known->most_count ||
                      !is_plain_address(known, load_pointer((uintptr_t)slot))))
        cudagen_follow_in_general(self, slot, first, count, element, arguments);
    else if (known->role == SITE_OF_DATA)
        add_elements(self, known, load_pointer((uintptr_t)slot), (size_t)count);
    else if (known->role == SITE_OF_OBJECTS)
        follow_one(self, slot, known, count, element, arguments);
    else if (known->role == SITE_OF_LEAVES)
        add_leaves(self, known, load_pointer((uintptr_t)slot), (size_t)count);
    else
        follow_table(self, slot, known, count, element, arguments);
}

static NOT_INLINE void follow_each_left(marker *self, site *known, const char *slots, size_t count,
                                        const cudagen_type *element, const void *arguments)
{
    if (may_use_sites(self) && !is_site_of(self, known, element))
        learn_site(self, known, element, arguments, 0);
    const bool is_plain_case = is_site_of(self, known, element) && known->most_count > 0 &&
                               known->role == SITE_OF_OBJECTS && has_arguments(known, arguments);
    const mark_class *const kind = is_plain_case ? known->kind : NULL;
    const element_test *const bulk = is_plain_case ? kind->bulk : NULL;
    for (const char *slot = slots; slot < slots + count * POINTER_BYTES; slot += POINTER_BYTES) {
        const uintptr_t host = load_pointer((uintptr_t)slot);
        if (host == 0 || (bulk != NULL && is_element(bulk, host)))
            continue;
        /* An object that was walked at once may have given the site to another type. There is no
         * prefetch, since many of these lead to objects that have been walked already. */
        if (LIKELY(is_plain_case && known->kind == kind && is_plain_address(known, host)))
            follow_object(self, known, (uintptr_t)slot, host);
        else
            cudagen_follow(&self->walk, slot, 0, 1, element, arguments);
    }
}

/* The largest array of the class, whose elements need no marks, or NULL. */
static NOT_INLINE const element_test *bulk_without_site(marker *self, const cudagen_type *element,
                                                        const void *arguments)
{
    if (self->listener != NULL)
        return NULL;
    task model = {0};
    classify(self, &model, element, arguments, 0);
    return model.kind->size == element->size ? model.kind->bulk : NULL;
}

void cudagen_follow_each(cudagen_walk *walk, const void *slots, size_t count,
                         const cudagen_type *element, const void *arguments)
{
    marker *const self = marker_of(walk);
    site *const known = site_for(self, element);
    const bool is_known = is_site_of(self, known, element) && known->role == SITE_OF_OBJECTS &&
                          has_arguments(known, arguments);
    const element_test *const bulk =
        LIKELY(is_known) ? known->kind->bulk : bulk_without_site(self, element, arguments);
    const size_t done =
        bulk != NULL ? self->vector->skip_elements((uintptr_t)slots, count, bulk) : 0;
    /* Only a table's own walker follows several of its objects in one call. */
    if (is_known && self->table != NULL && self->table->host == (uintptr_t)slots && count > 1 &&
        self->table->bytes == count * POINTER_BYTES && !self->table->kind->mixes_arguments)
        cudagen_weigh_table(self, known->kind, done == count);
    if (done < count || UNLIKELY(known->key == 0 && may_use_sites(self)))
        follow_each_left(self, known, (const char *)slots + done * POINTER_BYTES, count - done,
                         element, arguments);
}

void cudagen_follow_until(cudagen_walk *walk, const void *slot, const cudagen_terminator *end,
                          const void *end_arguments, const cudagen_type *element,
                          const void *arguments)
{
    marker *const self = marker_of(walk);
    const cudagen_type *const text = &cudagen_string.reads;
    site *const known = site_for(self, text);
    const uintptr_t host = load_pointer((uintptr_t)slot), region = host >> REGION_BITS;
    if (end == &cudagen_string && is_site_of(self, known, text)) {
        const uintptr_t later = (uintptr_t)slot + LOOKAHEAD_SLOTS * POINTER_BYTES;
        if (self->table != NULL && later - self->table->host < self->table->bytes)
            __builtin_prefetch((const void *)load_pointer(later));
        if (LIKELY(host >= 4096 && self->readable_regions[region % CACHED_SHEETS] == region + 1)) {
            const size_t length = strnlen((const char *)host, known->most_count);
            if (LIKELY(length < known->most_count)) {
                add_elements(self, known, host, length + 1);
                return;
            }
        }
    } else if (end == &cudagen_string && may_use_sites(self)) {
        learn_site(self, known, text, NULL, planes_of_text(self));
    }
    cudagen_follow_until_in_general(self, slot, end, end_arguments, element, arguments);
}
