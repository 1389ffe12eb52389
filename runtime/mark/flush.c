#include "mark/flush.h"

#include "mark/claims.h"
#include "walk/host_memory.h"

/*
 * Finds or makes the region's bitmap. One system call for each new region catches most wild
 * pointers before they are read through.
 */
static region_bitmap *look_up_bitmap(marker *self, const pending_bits *wanted)
{
    region_bitmap *const found = cudagen_bitmap_for(self->shared->marks, &self->kept, wanted->kind,
                                                    wanted->base >> REGION_BITS);
    if (found == NULL)
        cudagen_abandon_for_memory(&self->base);
    if (!found->is_checked) {
        const char *const field = self->base.walk.field;
        const uintptr_t host = wanted->base + (lowest_bit(wanted->bits) << wanted->kind->key.grain);
        self->base.walk.field = wanted->field;
        if (is_held(wanted->kind))
            cudagen_check_mapped(&self->base, host, wanted->kind->size);
        self->base.walk.field = field;
        found->is_checked = true;
    }
    return found;
}

static ALWAYS_INLINE _Atomic(uint64_t *) *page_link_for(marker *self, const pending_bits *wanted)
{
    const uintptr_t tag = (wanted->base >> REGION_BITS) + wanted->kind->bitmap_tag;
    cached_bitmap *const entry = &self->bitmaps[tag % CACHED_BITMAPS];
    if (UNLIKELY(entry->tag != tag))
        *entry = (cached_bitmap){tag, look_up_bitmap(self, wanted)};
    return &entry->found->pages[page_in_region(wanted->base)];
}

static ALWAYS_INLINE uint64_t *word_for(marker *self, const pending_bits *wanted)
{
    _Atomic(uint64_t *) *const link = page_link_for(self, wanted);
    uint64_t *page = *link;
    if (UNLIKELY(page == NULL)) {
        page = cudagen_add_page(link, &self->kept, wanted->kind);
        cudagen_need_memory(&self->base, page != NULL);
    }
    return page + (wanted->base % PAGE_BYTES >> wanted->kind->key.grain) / 64;
}

/* Returns the bits that were new. Two threads may both find one new, which does no harm. */
/* NOLINTNEXTLINE(readability-non-const-parameter): the check overlooks atomic builtins. */
static ALWAYS_INLINE uint64_t set_marks(bool alone, uint64_t *word, uint64_t bits)
{
    const uint64_t before = __atomic_load_n(word, __ATOMIC_RELAXED), fresh = bits & ~before;
    if (fresh != 0 && alone)
        __atomic_store_n(word, before | bits, __ATOMIC_RELAXED);
    else if (fresh != 0)
        __atomic_fetch_or(word, bits, __ATOMIC_RELAXED);
    return fresh;
}

/* The objects from the lowest of `bits` to the highest. */
static ALWAYS_INLINE task task_of_bits(const pending_visit *pending, uint64_t bits)
{
    object_kind *const kind = pending->marked.kind;
    const unsigned grain = kind->key.grain, first = lowest_bit(bits);
    return (task){kind, pending->arguments, pending->marked.base + ((uintptr_t)first << grain),
                  ((size_t)(highest_bit(bits) - first) << grain) + kind->size, pending->shift};
}

/* In a kind that mixes arguments, a set bit does not show that the object was walked with these. */
static void flush_mixed(marker *self, const pending_visit *pending, uint64_t fresh)
{
    const task objects = task_of_bits(pending, pending->marked.bits);
    if (fresh == 0) {
        cudagen_repeat_visit(self, &objects);
        return;
    }
    queue_task(self, objects);
    if (++self->uncounted_first_visits == PENDING_BATCH) {
        self->shared->first_visits += PENDING_BATCH;
        self->uncounted_first_visits = 0;
    }
}

static void flush_visits(marker *self)
{
    const size_t count = self->n_visits;
    const bool alone = self->alone, mostly_new = !self->mostly_revisits;
    uint64_t *words[PENDING_BATCH];
    self->n_visits = 0;
    for (size_t i = 0; i < count; i++) {
        words[i] = word_for(self, &self->visits[i].marked);
        /*
         * Prefetching for writing would take the line from other threads, though it is only read.
         */
        if (mostly_new)
            prefetch_for_writing(words[i]);
        else
            __builtin_prefetch(words[i]);
    }
    size_t n_new = 0;
    for (size_t i = 0; i < count; i++) {
        const pending_visit *const each = &self->visits[i];
        const uint64_t fresh = set_marks(alone, words[i], each->marked.bits);
        n_new += fresh != 0;
        if (UNLIKELY(each->marked.kind->mixes_arguments))
            flush_mixed(self, each, fresh);
        else if (fresh != 0)
            queue_task(self, task_of_bits(each, fresh));
    }
    self->mostly_revisits = 2 * n_new < count;
}

void cudagen_flush_marks(marker *self)
{
    const size_t count = self->n_marks;
    uint64_t *words[PENDING_BATCH];
    self->n_marks = 0;
    for (size_t i = 0; i < count; i++)
        prefetch_for_writing(words[i] = word_for(self, &self->marks[i]));
    for (size_t i = 0; i < count; i++)
        set_marks(self->alone, words[i], self->marks[i].bits);
}

void cudagen_flush(marker *self)
{
    if (self->n_visits > 0)
        flush_visits(self);
    if (self->n_marks > 0)
        cudagen_flush_marks(self);
}

void cudagen_flush_remains(marker *self)
{
    while (self->n_visits > 0)
        add_marks(self, self->visits[--self->n_visits].marked);
    cudagen_flush_marks(self);
}

static uint64_t *word_at(marker *self, object_kind *kind, uintptr_t host)
{
    const uint64_t bit = UINT64_C(1) << (host >> kind->key.grain) % 64;
    return word_for(self,
                    &(pending_bits){host & kind->word_mask, bit, kind, self->base.walk.field});
}

bool cudagen_starts_marked(marker *self, const task *objects)
{
    const uint64_t word =
        __atomic_load_n(word_at(self, objects->kind, objects->host), __ATOMIC_RELAXED);
    return word >> (objects->host >> objects->kind->key.grain) % 64 & 1;
}

void cudagen_move_follow_cache(marker *self, follow_cache *known, uintptr_t host)
{
    if (known->bits != 0)
        set_marks(self->alone, known->written, known->bits);
    known->written = word_at(self, known->kind, host);
    known->word = (host >> known->grain) / 64;
    known->bits = 0;
    self->has_open_words = true;
}

/* Whole words and pages need no atomic operation, since setting every bit loses no other. */
static void fill_words(marker *self, object_kind *kind, uintptr_t begin, uintptr_t end)
{
    const size_t word_bytes = -kind->word_mask;
    for (uintptr_t at = begin, stop; at < end; at = stop) {
        const pending_bits first = {at, 1, kind, self->base.walk.field};
        stop = smaller(end, page_of(at) + PAGE_BYTES);
        if (stop - at == PAGE_BYTES) {
            atomic_store_explicit(page_link_for(self, &first), cudagen_full_page,
                                  memory_order_release);
            continue;
        }
        for (uint64_t *word = word_for(self, &first); at < stop; at += word_bytes, word++)
            if (__atomic_load_n(word, __ATOMIC_RELAXED) != UINT64_MAX)
                __atomic_store_n(word, UINT64_MAX, __ATOMIC_RELAXED);
    }
}

void cudagen_mark_piece(marker *self, const task *piece)
{
    object_kind *const kind = piece->kind;
    if (!kind->is_solid) {
        add_starts(self, piece, false);
        return;
    }
    const uintptr_t end = piece->host + piece->bytes;
    const uintptr_t low = smaller(round_up(piece->host, -kind->word_mask), end);
    const uintptr_t high = larger(end & kind->word_mask, low);
    if (piece->host < low)
        add_solid(self, &(task){kind, NULL, piece->host, low - piece->host, 0}, false);
    fill_words(self, kind, low, high);
    if (high < end)
        add_solid(self, &(task){kind, NULL, high, end - high, 0}, false);
}
