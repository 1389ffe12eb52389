#include "image/records.h"

#include "base/byte_mask.h"
#include "image/sweep.h"
#include "image/tables.h"
#include "image/words.h"
#include "mark/speculation.h"

typedef struct record_sweep {
    image_transfer *self;
    const word_steps *steps;
    /* Added up over the pages. */
    atomic_size_t bytes, text_bytes;
} record_sweep;

static bool find_role(word_mask *found, const record_sweep *state, const marked_page *page,
                      byte_flag which)
{
    if (!(page->some & 1u << which)) {
        memset(found, 0, sizeof *found);
        return false;
    }
    byte_mask bytes;
    cudagen_render(&bytes, page, which);
    state->steps->find(found, &bytes, 0xff);
    return true;
}

static void remove_words(word_mask *mask, const word_mask *other)
{
    for (size_t i = 0; i < MASK_PARTS; i++)
        mask->parts[i] &= ~other->parts[i];
}

/* Fills in the data words and the pointers. */
static void find_contents(word_mask roles[N_WORD_ROLES], const record_sweep *state,
                          const marked_page *page)
{
    find_role(&roles[DATA_WORD], state, page, FLAG_FIELD);
    if (find_role(&roles[POINTER_WORD], state, page, FLAG_POINTER))
        remove_words(&roles[DATA_WORD], &roles[POINTER_WORD]);
}

static void find_shape(word_mask roles[N_WORD_ROLES], record_sweep *state, const marked_page *page)
{
    byte_mask bytes;
    if (page->some & FLAG(EXACT)) {
        cudagen_render(&bytes, page, FLAG_EXACT);
        state->steps->find(&roles[LOW_COUNT_WORD], &bytes, 0x0f);
        state->steps->find(&roles[HIGH_COUNT_WORD], &bytes, 0xf0);
    }
    if (page->some & FLAG(TEXT)) {
        cudagen_render(&bytes, page, FLAG_TEXT);
        state->steps->find(&roles[TEXT_WORD], &bytes, 0xff);
        state->text_bytes += count_bits_in(bytes.words, PAGE_WORDS);
    }
    for (word_role role = LOW_COUNT_WORD; role < POINTER_WORD; role++)
        remove_words(&roles[role], &roles[POINTER_WORD]);
}

/* Writes the masks that the header cannot stand for. Returns where they end. */
static uint64_t *write_roles(uint64_t *next, record_header *header,
                             const word_mask roles[N_WORD_ROLES])
{
    for (word_role role = 0; role < N_WORD_ROLES; role++) {
        uint64_t some = 0, all = UINT64_MAX;
        for (size_t i = 0; i < MASK_PARTS; i++) {
            some |= roles[role].parts[i];
            all &= roles[role].parts[i];
        }
        if (all == UINT64_MAX) {
            header->all_roles |= (uint8_t)(1u << role);
        } else if (some != 0) {
            header->some_roles |= (uint8_t)(1u << role);
            memcpy(next, &roles[role], sizeof roles[role]);
            next += MASK_PARTS;
        }
    }
    return next;
}

/* Returns their size. Distances are counted so that the first pointer lies in the middle. */
static size_t write_pointers(uint64_t *to, record_header *header, const record_sweep *state,
                             const uint64_t *pointers, size_t count)
{
    size_t first = 0;
    while (first < count && pointers[first] == 0)
        first++;
    header->pointer_base = ((first < count ? pointers[first] : 0) - (UINT64_C(1) << 31)) | 1;
    if (state->steps->narrow((uint32_t *)to, pointers, count, header->pointer_base))
        return count * sizeof(uint32_t);
    header->pointer_base = 0;
    memcpy(to, pointers, count * sizeof *pointers);
    return count * sizeof *pointers;
}

static size_t write_data(uint64_t *to, const record_sweep *state, const marked_page *page,
                         const word_mask *words, const byte_mask *sent)
{
    if (page->all & FLAG(SEND) && !(page->some & FLAG(POINTER))) {
        memcpy(to, (const void *)page->address, PAGE_BYTES);
        return WORDS_IN_A_PAGE;
    }
    return state->steps->collect(to, page->address, words, sent);
}

static bool write_first_record(void *job, const page_at_hand *page, traffic needed)
{
    (void)needed;
    record_sweep *const state = job;
    const marked_page *const marked = &page->marked;
    if (!cudagen_confirm_page(&state->self->link->call.failure, page->marks, marked))
        return false;
    word_mask roles[N_WORD_ROLES] = {0};
    find_contents(roles, state, marked);
    find_shape(roles, state, marked);

    record_header header = {.has_idle_pointers = (marked->some & FLAG(IDLE)) != 0};
    uint64_t *next = write_roles((uint64_t *)(page->pair.image + sizeof header), &header, roles);
    byte_mask sent;
    cudagen_render(&sent, marked, FLAG_SEND);
    if (marked->some & FLAG(SEND))
        header.n_data = (uint16_t)write_data(next, state, marked, &roles[DATA_WORD], &sent);
    next += header.n_data;
    size_t bytes = (size_t)((uint8_t *)next - page->pair.image);
    if (marked->some & FLAG(POINTER)) {
        uint64_t pointers[WORDS_IN_A_PAGE];
        const size_t count =
            state->steps->collect(pointers, marked->address, &roles[POINTER_WORD], &sent);
        bytes += write_pointers(next, &header, state, pointers, count);
    }
    header.bytes = (uint16_t)bytes;
    memcpy(page->pair.image, &header, sizeof header);
    state->bytes += bytes;
    return true;
}

static bool write_data_record(void *job, const page_at_hand *page, traffic needed)
{
    (void)needed;
    record_sweep *const state = job;
    word_mask roles[N_WORD_ROLES];
    byte_mask sent;
    find_contents(roles, state, &page->marked);
    cudagen_render(&sent, &page->marked, FLAG_SEND);
    state->bytes += WORD_BYTES * write_data((uint64_t *)page->pair.image, state, &page->marked,
                                            &roles[DATA_WORD], &sent);
    return true;
}

static bool store_data_record(void *job, const page_at_hand *page, traffic needed)
{
    (void)needed;
    record_sweep *const state = job;
    if (!page->marked.returns_data)
        return true;
    word_mask roles[N_WORD_ROLES];
    byte_mask back;
    find_contents(roles, state, &page->marked);
    cudagen_render(&back, &page->marked, FLAG_BACK);
    state->steps->deal(page->marked.address, (const uint64_t *)page->pair.image, &roles[DATA_WORD],
                       &back);
    state->bytes += WORD_BYTES * count_bits_in(roles[DATA_WORD].parts, MASK_PARTS);
    return true;
}

/*
 * Runs the kernel's step over the pages, with `plan`'s functions on the host's side. `meanwhile`
 * runs once the first launches are queued, and the work is done only if it returns true.
 */
static bool sweep_records(record_sweep *state, kernel_step step, sweep plan,
                          bool (*meanwhile)(image_transfer *self))
{
    image_transfer *const self = state->self;
    kernel_job job = self->record->help.job;
    job.step = step;
    state->steps = cudagen_word_steps(self->link->call.instructions);
    plan.self = self;
    plan.window = EVERYWHERE;
    plan.marks = self->record->first_marks;
    plan.job = state;
    plan.kernel = &job;
    pipeline *const started = cudagen_start_sweep(&plan);
    const bool done =
        started != NULL && cudagen_finish_pipeline(started, meanwhile == NULL || meanwhile(self));
    self->link->timing.bytes += state->bytes;
    return done;
}

static traffic send_every_page(void *job, const page_at_hand *page)
{
    (void)job;
    (void)page;
    return TRAFFIC_SEND;
}

bool cudagen_send_records(image_transfer *self)
{
    kernel_help *const help = &self->record->help;
    record_sweep state = {.self = self};
    kernel_results results;
    if (!help->has_room || !cudagen_send_tables(self) ||
        !sweep_records(&state, EXPAND_RECORDS,
                       (sweep){.traffic_of = send_every_page, .work = write_first_record}, NULL) ||
        !cudagen_fetch_results(self, &results) || results.lost_pointers != 0)
        return false;
    help->host.expected = results.host_digest + text_size_term(help->host.key, state.text_bytes);
    help->image_digest = results.image_digest;
    help->has_digests = help->host_has_matched = true;
    /* A global can change, and a std::weak_ptr can expire, with no change to the copy's own bytes.
     */
    const kind_table *const kinds = &self->record->kinds;
    help->host_may_match = !kinds->reads_globals && !(kinds->flags_in_use & FLAG(FIXED));
    return true;
}

bool cudagen_image_keeps_shape(image_transfer *self)
{
    const image_copy *const record = self->record;
    transfer *const link = self->link;
    if (!record->help.has_digests || record->last_marks != record->first_marks ||
        record->last_marks_are_in_doubt || !cudagen_may_launch(self))
        return false;
    begin_phase(link, "digest");
    kernel_job job = record->help.job;
    job.step = DIGEST_IMAGE;
    job.n_pages = record->placed.n_pages;
    kernel_results results;
    return link->device->zero(&link->scope, link->ring->queue, (uintptr_t)job.results,
                              RESULT_COPIES * sizeof results) &&
           link->device->launch(&link->scope, link->ring->queue, job, 0) &&
           cudagen_fetch_results(self, &results) &&
           results.image_digest == record->help.image_digest;
}

/* The caller's promise counts from the last transfer, and the digests from the first. */
static bool is_promised_first_shape(const image_transfer *self)
{
    return self->shape_unchanged && self->record->help.host_has_matched;
}

/* A host that has differed once is not tried again: it is unlikely to change back. */
static bool host_keeps_shape(image_transfer *self)
{
    image_copy *const record = self->record;
    kernel_help *const help = &record->help;
    if (!is_promised_first_shape(self)) {
        begin_phase(self->link, "walk");
        help->host_has_matched = help->host_may_match = cudagen_matches_digest(
            &self->link->call, &help->host,
            &(digested_copy){record->start, &record->kinds, &record->placed});
    }
    begin_phase(self->link, "data");
    return help->host_has_matched;
}

static bool may_move_data_alone(image_transfer *self)
{
    return (is_promised_first_shape(self) || self->record->help.host_may_match) &&
           cudagen_image_keeps_shape(self);
}

static traffic send_whole_pages(void *job, const page_at_hand *page)
{
    (void)job;
    return page->marked.sends_data && !page->marked.may_keep_bytes ? TRAFFIC_SEND : 0;
}

bool cudagen_update_data(image_transfer *self)
{
    record_sweep state = {.self = self};
    return may_move_data_alone(self) &&
           sweep_records(&state, SCATTER_DATA,
                         (sweep){.traffic_of = send_whole_pages, .work = write_data_record},
                         host_keeps_shape);
}

static traffic fetch_pages_with_data(void *job, const page_at_hand *page)
{
    (void)job;
    return page->marked.returns_data ? TRAFFIC_FETCH : 0;
}

bool cudagen_return_data(image_transfer *self)
{
    record_sweep state = {.self = self};
    return may_move_data_alone(self) && sweep_records(&state, GATHER_DATA,
                                                      (sweep){.traffic_of = fetch_pages_with_data,
                                                              .filler = TRAFFIC_FETCH,
                                                              .work = store_data_record},
                                                      host_keeps_shape);
}
