/*
 * The quick paths of the host visitor, for the three calls that walkers make most. A pointer to a
 * few aligned elements is marked through its type's follow cache. Any other goes to the full checks
 * of walk/references.c.
 */
#include "mark/follow_cache.h"

#include "mark/objects.h"
#include "mark/speculation.h"
#include "walk/host_memory.h"

#define NOT_INLINE __attribute__((noinline))

enum { MOST_DEPTH = 32, LOOKAHEAD_BYTES = 1024, LOOKAHEAD_SLOTS = 16 };

static ALWAYS_INLINE uintptr_t key_of_cache(const marker *self, const cudagen_type *type)
{
    /* The direction mask and attribute go in the key's top byte. The rest of the step gives each
     * combination another follow cache. */
    const uintptr_t step = (UINT64_C(1) << 56) + 11 * sizeof *type;
    return (uintptr_t)type + (self->base.directions * 4 + self->base.walk.direction) * step;
}

static ALWAYS_INLINE follow_cache *cache_for(marker *self, const cudagen_type *type)
{
    /* Descriptors that lie side by side get different follow caches. */
    return &self->follow_caches[key_of_cache(self, type) / sizeof *type % FOLLOW_CACHES];
}

static ALWAYS_INLINE bool is_cache_of(const marker *self, const follow_cache *known,
                                      const cudagen_type *type)
{
    return known->key == key_of_cache(self, type);
}

static ALWAYS_INLINE bool is_plain_address(const follow_cache *known, uintptr_t host)
{
    return ((host - LOWEST_ADDRESS) & known->bad_bits) == 0;
}

static ALWAYS_INLINE bool has_arguments(const follow_cache *known, const void *arguments)
{
    return known->arguments_size == 0 ||
           same_arguments(known->arguments, arguments, known->arguments_size);
}

static NOT_INLINE void open_word(marker *self, follow_cache *known, uintptr_t word, uint64_t bits)
{
    const pending_bits full = {known->word * 64 << known->grain, known->bits, known->kind,
                               known->field};
    known->word = word;
    known->bits = bits;
    known->field = self->base.walk.field;
    self->has_open_words = true;
    if (full.bits != 0)
        add_marks(self, full);
}

void cudagen_close_follow_caches(marker *self)
{
    for (follow_cache *each = self->follow_caches; each < self->follow_caches + FOLLOW_CACHES;
         each++)
        if (each->word != 0)
            open_word(self, each, 0, 0);
    self->has_open_words = false;
}

/* Blocks that were allocated in turn often share a word of the mark set. */
static ALWAYS_INLINE void add_to_word(marker *self, follow_cache *known, uintptr_t word,
                                      uint64_t bits)
{
    if (word == known->word)
        known->bits |= bits;
    else
        open_word(self, known, word, bits);
}

static NOT_INLINE void add_to_words(marker *self, follow_cache *known, uintptr_t bit, size_t count)
{
    for (; bit % 64 + count > 64; count -= 64 - bit % 64, bit = (bit | 63) + 1)
        add_to_word(self, known, bit / 64, UINT64_MAX << bit % 64);
    open_word(self, known, bit / 64, low_bits(count));
}

static ALWAYS_INLINE void add_elements(marker *self, follow_cache *known, uintptr_t host,
                                       size_t count)
{
    const uintptr_t bit = host >> known->grain;
    const size_t grains = count * known->element_grains;
    if (bit % 64 + grains <= 64)
        add_to_word(self, known, bit / 64, low_bits(grains) << bit % 64);
    else
        add_to_words(self, known, bit, grains);
}

/*
 * A leaf has no pointers to follow, but unlike plain data needs a start bit: it has padding, say.
 */
static NOT_INLINE void add_leaves(marker *self, follow_cache *known, uintptr_t host, size_t count)
{
    for (const uintptr_t end = host + count * known->kind->size; host < end;) {
        const uintptr_t word = (host >> known->grain) / 64;
        add_to_word(self, known, word, take_starts(known->kind, &host, end));
    }
}

/* The follow caches skip the check of short extents, so they are off under AddressSanitizer. */
static bool may_use_caches(const marker *self)
{
    return self->inspected_from != 0;
}

/* Whether a pointer to a modest number of these needs none of the rarer steps. */
static bool is_ordinary(const cudagen_type *element)
{
    return !(element->traits & CUDAGEN_HAS_FLEXIBLE_MEMBER) && element->alignment <= GRANULE &&
           element->size < (size_t)1 << 24;
}

static void fill_cache(marker *self, follow_cache *known, const cudagen_type *element,
                       const void *arguments, flag_set flags)
{
    open_word(self, known, 0, 0);
    task model = {0};
    classify(self, &model, element, arguments, flags);
    object_kind *const kind = model.kind;
    *known = (follow_cache){.key = key_of_cache(self, element),
                            .kind = kind,
                            .arguments = model.arguments,
                            .grain = kind->key.grain,
                            .element_grains = element->size >> kind->key.grain,
                            .bad_bits = bad_bits_for(kind, element)};
    if (!is_ordinary(element) || kind->mixes_arguments)
        return;
    known->arguments_size = model.arguments != NULL ? element->arguments_size : 0;
    if (!kind->needs_visit) {
        known->role = kind->is_solid ? LEADS_TO_DATA : LEADS_TO_LEAVES;
        known->most_count = (LONG_EXTENT_BYTES - 1) / larger(element->size, 1);
    } else {
        known->role = kind->is_solid ? LEADS_TO_TABLES : LEADS_TO_OBJECTS;
        known->most_count = kind->is_solid ? 64 : kind->size < LONG_EXTENT_BYTES;
    }
}

static NOT_INLINE void follow_uncached(marker *self, const void *slot, int64_t first, int64_t count,
                                       const cudagen_type *element, const void *arguments)
{
    if (may_use_caches(self) && element->size > 0)
        fill_cache(self, cache_for(self, element), element, arguments, 0);
    cudagen_check_follow(&self->base.walk, slot, first, count, element, arguments);
}

static ALWAYS_INLINE bool may_walk_at_once(const marker *self)
{
    return self->depth < MOST_DEPTH && self->n_walked < self->walk_limit;
}

static ALWAYS_INLINE void walk_at_once(marker *self, const task *objects, size_t count)
{
    const char *const field = self->base.walk.field;
    const cudagen_direction direction = self->base.walk.direction;
    const direction_mask directions = self->base.directions;
    const task *const table = self->table;
    __builtin_prefetch((const void *)(objects->host + LOOKAHEAD_BYTES));
    self->depth++;
    walk_objects(self, objects, count);
    self->depth--;
    cudagen_enter(&self->base.walk, field, direction);
    self->base.directions = directions;
    self->table = table;
}

/* Sets bits in one word of the mark set, and returns those that were new. */
static ALWAYS_INLINE uint64_t claim_bits(marker *self, follow_cache *known, uintptr_t bit,
                                         uint64_t bits)
{
    if (bit / 64 != known->word)
        cudagen_move_follow_cache(self, known, bit << known->grain);
    const uint64_t fresh =
        bits & ~(__atomic_load_n(known->written, __ATOMIC_RELAXED) | known->bits);
    known->bits |= fresh;
    return fresh;
}

/* Sets a short table's bits, which lie in one word or two, and tells whether any was new. */
static ALWAYS_INLINE bool claim_slots(marker *self, follow_cache *known, const task *table)
{
    const uintptr_t bit = table->host >> known->grain;
    const size_t count = table->bytes >> known->grain, first = smaller(count, 64 - bit % 64);
    uint64_t fresh = claim_bits(self, known, bit, low_bits(first) << bit % 64);
    if (first < count)
        fresh |= claim_bits(self, known, bit + first, low_bits(count - first));
    return fresh != 0;
}

static NOT_INLINE void follow_table(marker *self, const void *slot, follow_cache *known,
                                    int64_t count, const cudagen_type *element,
                                    const void *arguments)
{
    if (UNLIKELY(!has_arguments(known, arguments))) {
        cudagen_check_follow(&self->base.walk, slot, 0, count, element, arguments);
        return;
    }
    const uintptr_t host = load_pointer((uintptr_t)slot);
    const task table = {known->kind, known->arguments, host, (size_t)count * element->size, 0};
    const bool is_at_hand = is_near(host, known->last_target) && may_walk_at_once(self);
    known->last_target = host;
    if (known->kind->is_speculated) {
        add_elements(self, known, host, (size_t)count);
        if (known->arguments_size == 0)
            known->role = LEADS_TO_DATA;
    } else if (!is_at_hand) {
        add_solid(self, &table, true);
    } else if (claim_slots(self, known, &table)) {
        walk_at_once(self, &table, (size_t)count);
    }
}

static NOT_INLINE void follow_nearby_object(marker *self, follow_cache *known, uintptr_t host)
{
    const uintptr_t bit = host >> known->grain;
    if (claim_bits(self, known, bit, UINT64_C(1) << bit % 64) != 0)
        walk_at_once(self, &(task){known->kind, known->arguments, host, known->kind->size, 0}, 1);
}

static ALWAYS_INLINE void follow_object(marker *self, follow_cache *known, uintptr_t slot,
                                        uintptr_t host)
{
    const bool is_at_hand = is_near(host, slot) || is_near(host, known->last_target);
    known->last_target = host;
    if (is_at_hand && may_walk_at_once(self))
        follow_nearby_object(self, known, host);
    else
        add_start(self, &(task){.kind = known->kind, .arguments = known->arguments, .host = host});
}

static NOT_INLINE void follow_one(marker *self, const void *slot, follow_cache *known,
                                  int64_t count, const cudagen_type *element, const void *arguments)
{
    const uintptr_t host = load_pointer((uintptr_t)slot);
    const element_test *const largest_array = known->kind->largest_array;
    __builtin_prefetch((const void *)host);
    if (UNLIKELY(!has_arguments(known, arguments)))
        cudagen_check_follow(&self->base.walk, slot, 0, count, element, arguments);
    else if (largest_array == NULL || !is_element(largest_array, host))
        follow_object(self, known, (uintptr_t)slot, host);
}

/* Every branch ends in a tail call, so that a pointer to plain data needs no stack frame. */
static void follow_on_host(cudagen_walk *walk, const void *slot, int64_t first, int64_t count,
                           const cudagen_type *element, const void *arguments)
{
    marker *const self = marker_of(walk);
    follow_cache *const known = cache_for(self, element);
    if (UNLIKELY(!is_cache_of(self, known, element)))
        follow_uncached(self, slot, first, count, element, arguments);
    else if (UNLIKELY(first != 0 || (uint64_t)count - 1 >= known->most_count ||
                      !is_plain_address(known, load_pointer((uintptr_t)slot))))
        cudagen_check_follow(&self->base.walk, slot, first, count, element, arguments);
    else if (known->role == LEADS_TO_DATA)
        add_elements(self, known, load_pointer((uintptr_t)slot), (size_t)count);
    else if (known->role == LEADS_TO_OBJECTS)
        follow_one(self, slot, known, count, element, arguments);
    else if (known->role == LEADS_TO_LEAVES)
        add_leaves(self, known, load_pointer((uintptr_t)slot), (size_t)count);
    else
        follow_table(self, slot, known, count, element, arguments);
}

static NOT_INLINE void follow_each_left(marker *self, follow_cache *known, const char *slots,
                                        size_t count, const cudagen_type *element,
                                        const void *arguments)
{
    if (may_use_caches(self) && !is_cache_of(self, known, element))
        fill_cache(self, known, element, arguments, 0);
    const bool is_plain_case = is_cache_of(self, known, element) && known->most_count > 0 &&
                               known->role == LEADS_TO_OBJECTS && has_arguments(known, arguments);
    const object_kind *const kind = is_plain_case ? known->kind : NULL;
    const element_test *const largest_array = is_plain_case ? kind->largest_array : NULL;
    for (const char *slot = slots; slot < slots + count * POINTER_BYTES; slot += POINTER_BYTES) {
        const uintptr_t host = load_pointer((uintptr_t)slot);
        if (host == 0 || (largest_array != NULL && is_element(largest_array, host)))
            continue;
        /* An object that was walked at once may have given the follow cache to another type. There
         * is no prefetch, since many of these lead to objects that have been walked already. */
        if (LIKELY(is_plain_case && known->kind == kind && is_plain_address(known, host)))
            follow_object(self, known, (uintptr_t)slot, host);
        else
            cudagen_follow(&self->base.walk, slot, 0, 1, element, arguments);
    }
}

/* The largest array of the kind, whose elements need no marks, or NULL. */
static NOT_INLINE const element_test *largest_array_of(marker *self, const cudagen_type *element,
                                                       const void *arguments)
{
    const object_kind *const kind = kind_of_singles(self, 0, element, arguments);
    return kind != NULL ? kind->largest_array : NULL;
}

static void follow_each_on_host(cudagen_walk *walk, const void *slots, size_t count,
                                const cudagen_type *element, const void *arguments)
{
    marker *const self = marker_of(walk);
    follow_cache *const known = cache_for(self, element);
    const bool is_known = is_cache_of(self, known, element) && known->role == LEADS_TO_OBJECTS &&
                          has_arguments(known, arguments);
    const element_test *const largest_array =
        LIKELY(is_known) ? known->kind->largest_array : largest_array_of(self, element, arguments);
    const size_t done = largest_array != NULL
                            ? self->steps->skip_elements((uintptr_t)slots, count, largest_array)
                            : 0;
    /* Only a call that covers the whole table being walked is evidence for a speculation. */
    if (is_known && self->table != NULL && self->table->host == (uintptr_t)slots && count > 1 &&
        self->table->bytes == count * POINTER_BYTES && !self->table->kind->mixes_arguments)
        cudagen_weigh_table(self, known->kind, done == count);
    if (done < count || UNLIKELY(known->key == 0 && may_use_caches(self)))
        follow_each_left(self, known, (const char *)slots + done * POINTER_BYTES, count - done,
                         element, arguments);
}

static void follow_until_on_host(cudagen_walk *walk, const void *slot,
                                 const cudagen_terminator *end, const void *end_arguments,
                                 const cudagen_type *element, const void *arguments)
{
    marker *const self = marker_of(walk);
    const cudagen_type *const text = &cudagen_string.reads;
    follow_cache *const known = cache_for(self, text);
    const uintptr_t host = load_pointer((uintptr_t)slot);
    if (end == &cudagen_string && is_cache_of(self, known, text)) {
        const uintptr_t later = (uintptr_t)slot + LOOKAHEAD_SLOTS * POINTER_BYTES;
        if (self->table != NULL && later - self->table->host < self->table->bytes)
            __builtin_prefetch((const void *)load_pointer(later));
        if (LIKELY(host >= 4096 && is_in_readable_region(&self->base, host))) {
            const size_t length = strnlen((const char *)host, known->most_count);
            if (LIKELY(length < known->most_count)) {
                add_elements(self, known, host, length + 1);
                return;
            }
        }
    } else if (end == &cudagen_string && may_use_caches(self)) {
        fill_cache(self, known, text, NULL, flags_of_text(&self->base));
    }
    cudagen_check_follow_until(walk, slot, end, end_arguments, element, arguments);
}

const visitor cudagen_host_visitor = {
    follow_on_host, follow_each_on_host,   follow_until_on_host, cudagen_locate_on_host,
    NULL,           cudagen_mark_elements, cudagen_mark_bytes,   cudagen_note_scratch};
