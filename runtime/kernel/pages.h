/*
 * The runtime's kernel, in C that nvcc and the host's compiler both take. A group of lanes handles
 * one page together: a block of threads on a GPU (pages.cu), and a single lane on the host device.
 */
#ifndef CUDAGEN_KERNEL_PAGES_H
#define CUDAGEN_KERNEL_PAGES_H

#include "base/stand_in.h"
#include "kernel/job.h"

#ifdef __CUDACC__
#define FOR_EACH_IN_LANES(i, count) for (unsigned i = threadIdx.x; i < (count); i += blockDim.x)
#define AWAIT_LANES() __syncthreads()
#else
#define FOR_EACH_IN_LANES(i, count) for (unsigned i = 0; i < (count); i++)
#define AWAIT_LANES() ((void)0)
#endif

/* Every lane calls this at the same time. */
static ALWAYS_INLINE void add_from_lanes(uint64_t *total, uint64_t value)
{
#ifdef __CUDACC__
    for (int distance = warpSize / 2; distance > 0; distance /= 2)
        value += __shfl_down_sync(~0u, value, distance);
    if (threadIdx.x % warpSize == 0 && value != 0)
        atomicAdd((unsigned long long *)total, value);
#else
    *total += value;
#endif
}

/* What a lane moves across the link at once. */
typedef struct __attribute__((aligned(GRANULE), may_alias)) word_pair {
    uint64_t words[2];
} word_pair;

/* A word mask, with the number of bits before each of its parts. */
typedef struct ranked_mask {
    word_mask bits;
    unsigned before[MASK_PARTS + 1];
} ranked_mask;

/* What the lanes of a group share. */
typedef struct page_workspace {
    union {
        word_pair pairs[(MOST_HEADER_BYTES + PAGE_BYTES) / GRANULE];
        uint64_t words[(MOST_HEADER_BYTES + PAGE_BYTES) / WORD_BYTES];
        uint32_t halves[(MOST_HEADER_BYTES + PAGE_BYTES) / UNIT_BYTES];
        record_header header;
    } record;
    ranked_mask roles[N_WORD_ROLES];
} page_workspace;

/* A word's code has a bit for each role but the last. A pointer has both counts' bits alone. */
enum {
    CODE_BITS = 4,
    CODE_MASK = (1 << CODE_BITS) - 1,
    POINTER_CODE = 1 << LOW_COUNT_WORD | 1 << HIGH_COUNT_WORD
};

static ALWAYS_INLINE void rank_mask(ranked_mask *mask)
{
    FOR_EACH_IN_LANES(i, MASK_PARTS + 1)
    {
        unsigned before = 0;
        for (unsigned part = 0; part < i; part++)
            before += count_bits(mask->bits.parts[part]);
        mask->before[i] = before;
    }
}

static ALWAYS_INLINE unsigned rank_in(const ranked_mask *mask, unsigned word)
{
    return mask->before[word / 64] +
           count_bits(mask->bits.parts[word / 64] & ((UINT64_C(1) << word % 64) - 1));
}

static ALWAYS_INLINE void copy_in_lanes(word_pair *to, const word_pair *from, size_t bytes)
{
    FOR_EACH_IN_LANES(i, (bytes + GRANULE - 1) / GRANULE)
    to[i] = from[i];
    AWAIT_LANES();
}

/* The terms of a data word that lies at `position`. */
static ALWAYS_INLINE uint64_t terms_of_data(digest_key key, uint64_t position, uint64_t word,
                                            unsigned code)
{
    uint64_t sum = 0;
    if (code & 1 << LOW_COUNT_WORD)
        sum += unit_term(key, position, (uint32_t)word);
    if (code & 1 << HIGH_COUNT_WORD)
        sum += unit_term(key, position + UNIT_BYTES, (uint32_t)(word >> 32));
    for (unsigned begin = 0, end = 0; code & 1 << TEXT_WORD && begin < WORD_BYTES; begin = ++end) {
        while (end < WORD_BYTES && (uint8_t)(word >> 8 * end) != 0)
            end++;
        if (end > begin)
            sum += characters_term(key, position + begin, position + end);
    }
    return sum;
}

static ALWAYS_INLINE uint64_t terms_of_word(digest_key key, uint64_t position, uint64_t word,
                                            unsigned code)
{
    return code == POINTER_CODE ? digest_term(key, position, word)
                                : terms_of_data(key, position, word, code);
}

/* Fills in the masks from the record. Returns where its data starts, in words. */
static ALWAYS_INLINE unsigned unpack_roles(page_workspace *shared)
{
    const record_header header = shared->record.header;
    unsigned next = sizeof header / WORD_BYTES;
    for (unsigned role = 0; role < N_WORD_ROLES; role++) {
        const bool is_listed = header.some_roles >> role & 1;
        FOR_EACH_IN_LANES(i, MASK_PARTS)
        shared->roles[role].bits.parts[i] =
            is_listed ? shared->record.words[next + i] : -(uint64_t)(header.all_roles >> role & 1);
        next += is_listed ? MASK_PARTS : 0;
    }
    AWAIT_LANES();
    rank_mask(&shared->roles[DATA_WORD]);
    rank_mask(&shared->roles[POINTER_WORD]);
    AWAIT_LANES();
    return next;
}

static ALWAYS_INLINE unsigned code_of_word(const page_workspace *shared, unsigned word)
{
    if (test_bit(shared->roles[POINTER_WORD].bits.parts, word))
        return POINTER_CODE;
    unsigned code = 0;
    for (unsigned role = 0; role < POINTER_WORD; role++)
        code |= (unsigned)test_bit(shared->roles[role].bits.parts, word) << role;
    return code;
}

/* The host's value of a word of the page. */
static ALWAYS_INLINE uint64_t word_in_record(const page_workspace *shared, unsigned first_data,
                                             unsigned word, unsigned code)
{
    const record_header *const header = &shared->record.header;
    if (code != POINTER_CODE)
        return code != 0 && header->n_data != 0
                   ? shared->record.words[first_data + rank_in(&shared->roles[DATA_WORD], word)]
                   : 0;
    const unsigned first = first_data + header->n_data;
    const unsigned rank = rank_in(&shared->roles[POINTER_WORD], word);
    if (header->pointer_base == 0)
        return shared->record.words[first + rank];
    const uint32_t distance = shared->record.halves[2 * first + rank];
    return distance != 0 ? header->pointer_base + distance : 0;
}

static ALWAYS_INLINE void expand_record(const kernel_job *job, size_t page, const word_pair *record,
                                        page_workspace *shared)
{
    copy_in_lanes(shared->record.pairs, record, RECORD_ALIGNMENT);
    const record_header header = shared->record.header;
    const size_t done = RECORD_ALIGNMENT / GRANULE;
    copy_in_lanes(shared->record.pairs + done, record + done,
                  larger(header.bytes, RECORD_ALIGNMENT) - RECORD_ALIGNMENT);
    const unsigned first_data = unpack_roles(shared);

    const placed_page entry = job->pages[page];
    kernel_results sums = {0, 0, 0};
    FOR_EACH_IN_LANES(granule, PAGE_BYTES / GRANULE)
    {
        const cell holder = job->cells[page * PAGE_CELLS + granule / CELL_UNITS];
        if (!has_number(holder, granule))
            continue;
        const size_t target = entry.offset / GRANULE + number_in_page(holder, granule);
        word_pair pair;
        unsigned codes = 0;
        for (unsigned half = 0; half < 2; half++) {
            const unsigned word = 2 * granule + half, code = code_of_word(shared, word);
            uint64_t value = word_in_record(shared, first_data, word, code);
            sums.host_digest +=
                terms_of_word(job->key, entry.host + word * WORD_BYTES, value, code);
            if (code == POINTER_CODE && value != 0) {
                const size_t offset = offset_in_map(&job->map, value);
                sums.lost_pointers += offset == NOT_PLACED && !header.has_idle_pointers;
                value = offset != NOT_PLACED ? (uintptr_t)job->image + offset : stand_in_for(value);
            }
            sums.image_digest +=
                terms_of_word(job->key, target * GRANULE + half * WORD_BYTES, value, code);
            pair.words[half] = value;
            codes |= code << half * CODE_BITS;
        }
        ((word_pair *)job->image)[target] = pair;
        job->codes[target] = (uint8_t)codes;
    }
    add_from_lanes(&job->results[page % RESULT_COPIES].host_digest, sums.host_digest);
    add_from_lanes(&job->results[page % RESULT_COPIES].image_digest, sums.image_digest);
    add_from_lanes(&job->results[page % RESULT_COPIES].lost_pointers, sums.lost_pointers);
}

static ALWAYS_INLINE unsigned code_in_image(const kernel_job *job, size_t word)
{
    return job->codes[word / 2] >> word % 2 * CODE_BITS & CODE_MASK;
}

/* `words` are a page's, counted in the image. */
static ALWAYS_INLINE void digest_words(const kernel_job *job, size_t page, range words)
{
    uint64_t sum = 0;
    FOR_EACH_IN_LANES(i, words.end - words.begin)
    {
        const size_t word = words.begin + i;
        const unsigned code = code_in_image(job, word);
        if (code > 1 << DATA_WORD)
            sum += terms_of_word(job->key, word * WORD_BYTES, job->image[word], code);
    }
    add_from_lanes(&job->results[page % RESULT_COPIES].image_digest, sum);
}

static ALWAYS_INLINE void move_data(const kernel_job *job, range words, word_pair *record,
                                    page_workspace *shared)
{
    ranked_mask *const data = &shared->roles[DATA_WORD];
    const size_t count = words.end - words.begin;
    FOR_EACH_IN_LANES(eight, sizeof data->bits)
    {
        unsigned bits = 0;
        for (unsigned i = 8 * eight; i < smaller(8 * eight + 8, count); i++)
            bits |= (code_in_image(job, words.begin + i) >> DATA_WORD & 1) << i % 8;
        ((uint8_t *)&data->bits)[eight] = (uint8_t)bits;
    }
    AWAIT_LANES();
    rank_mask(data);
    AWAIT_LANES();

    const size_t bytes = (size_t)data->before[MASK_PARTS] * WORD_BYTES;
    if (job->step == SCATTER_DATA)
        copy_in_lanes(shared->record.pairs, record, bytes);
    FOR_EACH_IN_LANES(i, count)
    {
        if (!test_bit(data->bits.parts, i))
            continue;
        if (job->step == SCATTER_DATA)
            job->image[words.begin + i] = shared->record.words[rank_in(data, i)];
        else
            shared->record.words[rank_in(data, i)] = job->image[words.begin + i];
    }
    AWAIT_LANES();
    if (job->step == GATHER_DATA)
        copy_in_lanes(record, shared->record.pairs, bytes);
}

/* Does the job's step on the `nth` of its pages. */
static ALWAYS_INLINE void run_kernel_on_page(const kernel_job *job, size_t nth,
                                             page_workspace *shared)
{
    const size_t page = job->first_page + nth;
    const range words = {job->pages[page].offset / WORD_BYTES,
                         job->pages[page + 1].offset / WORD_BYTES};
    if (job->step == DIGEST_IMAGE) {
        digest_words(job, page, words);
        return;
    }
    word_pair *const record =
        (word_pair *)(job->records + record_offset(page, job->pages[page].offset) -
                      record_offset(job->first_page, job->pages[job->first_page].offset));
    if (job->step == EXPAND_RECORDS)
        expand_record(job, page, record, shared);
    else
        move_data(job, words, record, shared);
}

#endif
