/* Each wider form of each step gives what the portable one does, on random pages. */
#include "base/byte_mask.h"
#include "image/simd.h"
#include "marks/bit_steps.h"

#include <setjmp.h>
#include <stdarg.h>
#include <stdlib.h>

#include <cmocka.h>

enum { ROUNDS = 400, DEVICE = 1 << 30 };

typedef struct sample {
    _Alignas(PAGE_BYTES) uint8_t host[PAGE_BYTES];
    uint8_t image[PAGE_BYTES];
    byte_mask mask;
    cell cells[PAGE_CELLS];
    uint64_t words[PAGE_WORDS];
    size_t results[5];
} sample;

static uint64_t next_random(uint64_t *seed)
{
    *seed = scramble(*seed + 1);
    return *seed ^ *seed >> 29;
}

/* Runs of random length, from single bytes to whole pages. */
static void random_mask(byte_mask *mask, uint64_t *seed)
{
    memset(mask, 0, sizeof *mask);
    const size_t longest = (size_t)2 << next_random(seed) % PAGE_BITS;
    for (size_t at = 0, end; at < PAGE_BYTES; at = end + next_random(seed) % longest) {
        end = smaller(at + next_random(seed) % longest, PAGE_BYTES);
        set_bits(mask->words, at, end);
    }
}

static void test_translation(const simd_steps *steps, sample *out, const byte_mask *room,
                             uint64_t *seed)
{
    const uintptr_t host = (uintptr_t)out->host;
    static mapped_page pages[REGION_PAGES];
    pages[page_in_region(host)] = (mapped_page){out->cells, 0};
    mapped_region directory[2] = {{0}};
    const layout placed = {.map = {directory, 63},
                           .device = DEVICE,
                           .shortcut_begin = 64,
                           .shortcut_size = 4096,
                           .shortcut_delta = DEVICE};
    *mapped_region_for(&placed.map, host) = (mapped_region){host >> REGION_BITS, pages};

    byte_mask starts = *room;
    for (size_t i = 0; i < PAGE_WORDS; i++)
        starts.words[i] &= ALIGNED_STARTS;
    byte_mask read = *room;
    for (size_t i = 0; i < PAGE_WORDS; i++)
        read.words[i] |= starts.words[i] * 255;
    const uint64_t far_one_in = UINT64_C(1) << next_random(seed) % 14;
    /* Far pointers all have room, or lead anywhere in this page and the next, which has none. */
    const bool has_room = next_random(seed) % 2 == 0;
    size_t earlier = 0;
    FOR_EACH_BYTE(position, &starts)
    {
        const uint64_t choice = next_random(seed);
        const uintptr_t near = choice % 5 == 0 ? 0 : 64 + choice % 4096;
        const size_t far = has_room && earlier != 0 ? earlier + choice % 8
                                                    : choice % (PAGE_BYTES + PAGE_BYTES / 16);
        store_pointer(host + position, next_random(seed) % far_one_in ? near : host + far);
        earlier = choice % 3 == 0 ? position : earlier;
    }
    const page_pair pair = {host, out->cells, out->image};
    out->results[2] = next_random(seed) % 2 == 0 ? steps->translate(pair, &starts, &placed)
                                                 : steps->pack(pair, &read, &starts, &placed);
    out->results[3] = steps->translate(pair, &starts, &placed);
    assert_false(out->results[3] & OUTCOME_CHANGED);
}

static void test_scatter(const simd_steps *steps, sample *out, const byte_mask *written)
{
    const page_pair pair = {(uintptr_t)out->host, out->cells, out->image};
    out->results[4] = steps->same_zeros(pair, written);
    steps->scatter(pair, written);
    assert_true(steps->same_zeros(pair, written));
}

static instruction_set set_named(const char *name)
{
    instruction_set chosen;
    assert_true(cudagen_choose_instructions(name, &chosen));
    return chosen;
}

static void run_steps(instruction_set instructions, sample *out, uint64_t seed, unsigned last_step)
{
    const simd_steps *const steps = cudagen_simd_steps(instructions);
    byte_mask room, written, read;
    random_mask(&room, &seed);
    random_mask(&written, &seed);
    random_mask(&read, &seed);
    mask_keep(&written, &room);
    mask_keep(&read, &written);
    memset(out, 0, sizeof *out);
    for (size_t i = 0; i < PAGE_BYTES; i++) {
        out->host[i] = (uint8_t)next_random(&seed);
        out->image[i] = (uint8_t)next_random(&seed);
    }
    for (unsigned grain = 0; grain < 4; grain += grain == 0 ? 2 : 1)
        cudagen_bit_steps(instructions)
            ->expand(&out->mask, &read.words[grain], grain,
                     grain == 0 ? 1 : (unsigned)(next_random(&seed) & low_bits(1u << grain)));
    cudagen_bit_steps(instructions)
        ->spread(out->words, room.words, PAGE_WORDS - 1, next_random(&seed) % 0x10000);
    out->results[0] = steps->find_room(out->cells, &room);

    const page_pair pair = {(uintptr_t)out->host, out->cells, out->image};
    if (last_step == 0)
        steps->gather(pair, &read);
    else if (last_step == 1)
        out->results[1] = steps->merge(pair, &written);
    else if (last_step == 2)
        test_scatter(steps, out, &written);
    else
        test_translation(steps, out, &room, &seed);
}

static void steps_agree(void **state)
{
    static sample expected, actual;
    for (unsigned round = 0; round < ROUNDS; round++) {
        run_steps(set_named("portable"), &actual, round, round % 4);
        expected = actual;
        run_steps(set_named(*state), &actual, round, round % 4);
        assert_memory_equal(&actual, &expected, offsetof(sample, results) + sizeof actual.results);
    }
}

static void elements_are_told_from_other_addresses(void **state)
{
    /* 100 elements of 24 bytes: 24 is 3 << 3, and this is the inverse of 3. */
    const element_test test = {4800, UINT64_C(0xaaaaaaaaaaaaaaab), 100, 3};
    const uintptr_t others[] = {4800 - 24, 4800 + 2400, 4800 + 8, 4800 + 12, 4800 + 25};
    uintptr_t slots[21];
    for (size_t stop = 0; stop <= 21; stop++) {
        for (size_t i = 0; i < 21; i++)
            slots[i] = i == stop    ? others[stop % 5]
                       : i % 4 == 3 ? 0
                                    : 4800 + 24 * (i * 33 % 132 % 100);
        assert_int_equal(
            cudagen_bit_steps(set_named(*state))->skip_elements((uintptr_t)slots, 21, &test), stop);
    }
}

static void other_addresses_are_listed(void **state)
{
    const element_test test = test_for_elements(4800, 100, 24);
    static uintptr_t page[PAGE_POINTERS], expected[PAGE_POINTERS], others[PAGE_POINTERS];
    uint64_t seed = 1;
    for (unsigned round = 0; round < 20; round++) {
        byte_mask slots;
        random_mask(&slots, &seed);
        size_t count = 0;
        for (size_t i = 0; i < PAGE_POINTERS; i++) {
            const uint64_t step = next_random(&seed) % 330;
            page[i] = step % 7 == 0 ? 0 : 4800 + 8 * step;
            if (test_bit(slots.words, i) && page[i] != 0 && (step % 3 != 0 || step >= 300))
                expected[count++] = page[i];
        }
        assert_int_equal(cudagen_bit_steps(set_named(*state))
                             ->list_others(others, (uintptr_t)page, slots.words, &test),
                         count);
        assert_memory_equal(others, expected, count * sizeof *others);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_prestate(steps_agree, "avx2"),
        cmocka_unit_test_prestate(steps_agree, "avx512"),
        cmocka_unit_test_prestate(elements_are_told_from_other_addresses, "portable"),
        cmocka_unit_test_prestate(elements_are_told_from_other_addresses, "avx2"),
        cmocka_unit_test_prestate(elements_are_told_from_other_addresses, "avx512"),
        cmocka_unit_test_prestate(other_addresses_are_listed, "portable"),
        cmocka_unit_test_prestate(other_addresses_are_listed, "avx2"),
        cmocka_unit_test_prestate(other_addresses_are_listed, "avx512"),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
