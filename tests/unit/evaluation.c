/* What generated expressions come to where C's own rules, or a careless translation, would differ.
 */
#include <stdint.h>

#define NONE (-1)
typedef double real;
typedef uint64_t wide;
typedef uint16_t small;

/* The generated source needs the definitions above. */
#include "evaluation_cudagen.c" /* NOLINT(bugprone-suspicious-include) */

#include <setjmp.h>
#include <stdarg.h>

#include <cmocka.h>

enum { BUFFER_BYTES = 64 };

static char buffers[8][BUFFER_BYTES];

/* The address just past an object has a match on the device too. */
static size_t bytes_copied(const void *device, const void *host)
{
    size_t count = 0;
    while (cudagen_device_pointer(device, (const char *)host + count + 1) != NULL)
        count++;
    return count;
}

#define assert_copied(device, host, bytes) assert_int_equal(bytes_copied(device, host), bytes)

static void uint64_values_keep_their_top_bit_and_compare_as_in_c(void **state)
{
    (void)state;
    unsigned_numbers *device;
    const unsigned_numbers host = {UINT64_MAX, 3,          63,         -1,        buffers[0],
                                   buffers[1], buffers[2], buffers[3], buffers[4]};
    assert_int_equal(unsigned_numbers_to_device(&device, &host, 1), CUDAGEN_OK);
    assert_copied(device, host.top_bit, 1);
    assert_copied(device, host.one_shifted, 1);
    assert_copied(device, host.hash, 5);
    assert_copied(device, host.converted, 4);
    assert_copied(device, host.below_zero, 2);
    cudagen_free(device);

    too_large *none;
    assert_int_equal(too_large_to_device(&none, &(too_large){UINT64_MAX, buffers[0]}, 1),
                     CUDAGEN_ERROR_HOST_DATA);
    assert_non_null(strstr(cudagen_last_error(), "18446744073709551615"));
}

static void minus_one_ends_unsigned_arrays_as_in_c(void **state)
{
    (void)state;
    static unsigned narrow[8] = {1, UINT32_MAX};
    static size_t sizes[8] = {UINT32_MAX, 2, SIZE_MAX};
    static wide foreign[8] = {UINT64_MAX - 1, UINT64_MAX};
    sentinels *device;
    assert_int_equal(sentinels_to_device(&device, &(sentinels){narrow, sizes, foreign}, 1),
                     CUDAGEN_OK);
    assert_copied(device, narrow, 2 * sizeof *narrow);
    assert_copied(device, sizes, 3 * sizeof *sizes);
    assert_copied(device, foreign, 2 * sizeof *foreign);
    cudagen_free(device);
}

static void fractions_are_not_cut_to_integers(void **state)
{
    (void)state;
    fractions *device;
    const fractions host = {0.1F, 0.5, buffers[0], buffers[1], buffers[2], buffers[3], buffers[4]};
    assert_int_equal(fractions_to_device(&device, &host, 1), CUDAGEN_OK);
    assert_copied(device, host.tiny, 1);
    assert_copied(device, host.as_float, 1);
    assert_copied(device, host.as_double, 0);
    assert_copied(device, host.foreign, 1);
    assert_copied(device, host.scaled, 1);
    cudagen_free(device);
}

static void constants_fold_as_in_c(void **state)
{
    (void)state;
    constants *device;
    assert_int_equal(
        constants_to_device(&device, &(constants){buffers[0], buffers[1], buffers[2]}, 1),
        CUDAGEN_OK);
    assert_copied(device, buffers[0], 34);
    assert_copied(device, buffers[2], (1 + 4 + 16) + (10 + 16 + 7 + 3));
    assert_copied(device, buffers[1], 2 + sizeof(char *) + 3 + 8);
    cudagen_free(device);
}

static void arrays_in_a_struct_parameter_reach_each_element(void **state)
{
    (void)state;
    row rows[] = {{buffers[0]}, {buffers[1]}};
    char *table[] = {NULL, buffers[2], buffers[3]};
    owner *device, host = {{2, 0, {5, 7, 9}}, {rows, table}};
    assert_int_equal(owner_to_device(&device, &host, 1), CUDAGEN_OK);
    assert_copied(device, buffers[0], 5);
    assert_copied(device, buffers[1], 7);
    assert_copied(device, buffers[2], 8);
    assert_copied(device, buffers[3], 10);

    device->w.of[2]++;
    assert_int_equal(owner_from_device(&host, device), CUDAGEN_ERROR_DEVICE_DATA);
    cudagen_free(device);

    ragged *root;
    assert_int_equal(ragged_to_device(&root, &host.inner, 1, (widths){1, 0, {3, 1, 2}}),
                     CUDAGEN_OK);
    assert_copied(root, buffers[0], 3);
    assert_copied(root, buffers[1], 0);
    assert_copied(root, buffers[3], 3);
    cudagen_free(root);

    assert_int_equal(ragged_to_device(&root, &(ragged){(row[4]){[3] = {buffers[0]}}, NULL}, 1,
                                      (widths){4, 0, {0}}),
                     CUDAGEN_ERROR_HOST_DATA);
}

static void a_parameter_that_nothing_reads_is_not_passed(void **state)
{
    (void)state;
    ring *device, host = {&host};
    assert_int_equal(ring_to_device(&device, &host, 1, 0), CUDAGEN_OK);
    assert_ptr_equal(device->next, device);
    cudagen_free(device);
}

static void arguments_are_evaluated_only_for_objects_that_exist(void **state)
{
    (void)state;
    row unread = {buffers[0]};
    lazy *device, host = {0, NULL, &unread, {NULL, NULL}, {buffers[1]}};
    assert_int_equal(lazy_to_device(&device, &host, 1), CUDAGEN_OK);
    assert_null(device->guarded.bytes);
    cudagen_free(device);

    host.n = 1;
    assert_int_equal(lazy_to_device(&device, &host, 1), CUDAGEN_ERROR_HOST_DATA);
    assert_non_null(strstr(cudagen_last_error(), "lazy.rows"));

    host.up = &host;
    assert_int_equal(lazy_to_device(&device, &host, 1), CUDAGEN_OK);
    assert_copied(device, buffers[0], 1);
    assert_copied(device, buffers[1], 1);
    cudagen_free(device);
}

static void the_target_of_an_empty_pointer_is_not_read(void **state)
{
    (void)state;
    prefixed *device;
    assert_int_equal(prefixed_to_device(&device, &(prefixed){0, (header *)8}, 1), CUDAGEN_OK);
    assert_ptr_equal(device->items, 8);
    cudagen_free(device);

    static char letters[8] = "abc";
    text item = {1, letters};
    assert_int_equal(prefixed_to_device(&device, &(prefixed){1, (header *)&item}, 1), CUDAGEN_OK);
    assert_copied(device, item.bytes, 4);
    cudagen_free(device);
}

static void a_struct_in_a_union_is_followed_only_when_active(void **state)
{
    (void)state;
    variant *device, host[] = {{1, {.list = {6, buffers[0]}}}, {0, {.list = {6, buffers[1]}}}};
    assert_int_equal(variant_to_device(&device, host, 2), CUDAGEN_OK);
    assert_copied(device, buffers[0], 6);
    assert_copied(device, buffers[1], 0);
    assert_ptr_equal(device[0].list.bytes, cudagen_device_pointer(device, buffers[0]));
    assert_int_equal(device[1].list.n, 6);
    cudagen_free(device);
}

static void rows_are_found_in_blocks_behind_a_table(void **state)
{
    (void)state;
    char *planes[] = {buffers[0], buffers[1]};
    blocks *device, host = {2, {3, 4}, planes};
    assert_int_equal(blocks_to_device(&device, &host, 1, 5), CUDAGEN_OK);
    assert_copied(device, buffers[1], 2 * 4 * 5);
    assert_ptr_equal(blocks_planes_row(&host, 1, 1, 2, 5), buffers[1] + (1 * 4 + 2) * 5);
    cudagen_free(device);
}

static void arguments_and_captures_keep_apart_what_shares_a_name(void **state)
{
    (void)state;
    static text items[2] = {{0, NULL}, {1, "abcde"}};
    char *table[] = {buffers[1]};
    conversions *device, host = {.low = 5,
                                 .high = 16,
                                 .a = {1, 0, {0, 8}},
                                 .b = {.n = 2},
                                 .inner = {buffers[0]},
                                 .table = table,
                                 .begin = buffers[2],
                                 .end = buffers[2] + 7,
                                 .shifted = items,
                                 .it_is_text = true,
                                 .last = 9,
                                 .raw = buffers[3]};
    assert_int_equal(conversions_to_device(&device, &host, 1), CUDAGEN_OK);
    assert_copied(device, buffers[0], 1 + 5 + 1 + 2);
    assert_copied(device, buffers[1], 1 + 2 + 8);
    assert_copied(device, buffers[2], 7);
    assert_copied(device, buffers[3], 9);
    assert_string_equal(((const text *)device->shifted)[1].bytes, "abcde");

    device->last++;
    assert_int_equal(conversions_from_device(&host, device), CUDAGEN_ERROR_DEVICE_DATA);
    cudagen_free(device);
}

static void a_row_function_reads_what_the_walker_reads(void **state)
{
    (void)state;
    int width = 3;
    rows_through_pointers *device, host = {&width, "", host.margin + 2, buffers[0]};
    assert_int_equal(rows_through_pointers_to_device(&device, &host, 1), CUDAGEN_OK);
    assert_copied(device, buffers[0], 2 * 5);
    assert_ptr_equal(rows_through_pointers_block_row(device, 1), device->block + 5);
    cudagen_free(device);
}

static void a_raw_flexible_array_travels_unchanged(void **state)
{
    (void)state;
    raw_tail *device, *host = test_calloc(1, sizeof *host + 2 * sizeof(void *));
    host->n = 2;
    host->addresses[1] = host;
    assert_int_equal(raw_tail_to_device(&device, host, 1), CUDAGEN_OK);
    assert_ptr_equal(device->addresses[1], host);
    cudagen_free(device);
    test_free(host);
}

static void a_declared_name_starts_a_comparison(void **state)
{
    (void)state;
    char *rows[] = {buffers[4], buffers[5]};
    comparisons *device, host = {3, 5, buffers[0], buffers[1], buffers[2], buffers[3], rows};
    assert_int_equal(comparisons_to_device(&device, &host, 1, 0), CUDAGEN_OK);
    assert_copied(device, host.chosen, 9);
    assert_copied(device, host.least, 3);
    assert_copied(device, host.truth, 1);
    assert_copied(device, host.section + 1, 3);
    assert_copied(device, rows[0], 4);
    assert_copied(device, rows[1], 5);
    cudagen_free(device);
}

static void unsigned_numbers_wrap_but_a_count_is_never_cut_short(void **state)
{
    (void)state;
    counters *device, host = {.head = UINT32_MAX - 1, .tail = 3, .rows = 1, .tenth = 0.1F};
    host.queued = buffers[0];
    host.halo = buffers[1] + 1;
    host.inverted = buffers[2];
    assert_int_equal(counters_to_device(&device, &host, 1), CUDAGEN_OK);
    assert_copied(device, host.queued, 5);
    assert_ptr_equal(cudagen_device_pointer(device, buffers[1]), device->halo - 1);
    assert_copied(device, host.inverted, 1);
    cudagen_free(device);

    host = (counters){.rows = 1 << 16, .columns = 1 << 17, .large = buffers[0]};
    assert_int_equal(counters_to_device(&device, &host, 1), CUDAGEN_OK);
    assert_copied(device, host.large, 8);
    cudagen_free(device);
    host.area = buffers[1];
    assert_int_equal(counters_to_device(&device, &host, 1), CUDAGEN_ERROR_HOST_DATA);
    assert_non_null(strstr(cudagen_last_error(), "counters.area: its extent reaches 8589934592"));
}

static void arguments_take_the_types_of_their_parameters(void **state)
{
    (void)state;
    counters *device, host = {.head = 9, .rows = 1, .passed = &(unsigned_argument){buffers[0]}};
    assert_int_equal(counters_to_device(&device, &host, 1), CUDAGEN_OK);
    assert_copied(device, buffers[0], 9 + 1 - 1);
    cudagen_free(device);

    host.head = 256;
    assert_int_equal(counters_to_device(&device, &host, 1), CUDAGEN_ERROR_HOST_DATA);
    assert_non_null(strstr(cudagen_last_error(), "reaches 256 in a type that ends at 255"));
}

static void a_narrow_unsigned_type_is_not_compared_with_minus_one(void **state)
{
    (void)state;
    narrow_sentinel *device, host = {(small[]){1, UINT16_MAX}};
    assert_int_equal(narrow_sentinel_to_device(&device, &host, 1), CUDAGEN_ERROR_HOST_DATA);
    assert_non_null(strstr(cudagen_last_error(), "with -1, which it can never be"));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(uint64_values_keep_their_top_bit_and_compare_as_in_c),
        cmocka_unit_test(minus_one_ends_unsigned_arrays_as_in_c),
        cmocka_unit_test(fractions_are_not_cut_to_integers),
        cmocka_unit_test(constants_fold_as_in_c),
        cmocka_unit_test(arrays_in_a_struct_parameter_reach_each_element),
        cmocka_unit_test(a_parameter_that_nothing_reads_is_not_passed),
        cmocka_unit_test(arguments_are_evaluated_only_for_objects_that_exist),
        cmocka_unit_test(the_target_of_an_empty_pointer_is_not_read),
        cmocka_unit_test(a_struct_in_a_union_is_followed_only_when_active),
        cmocka_unit_test(rows_are_found_in_blocks_behind_a_table),
        cmocka_unit_test(arguments_and_captures_keep_apart_what_shares_a_name),
        cmocka_unit_test(a_row_function_reads_what_the_walker_reads),
        cmocka_unit_test(a_raw_flexible_array_travels_unchanged),
        cmocka_unit_test(a_declared_name_starts_a_comparison),
        cmocka_unit_test(unsigned_numbers_wrap_but_a_count_is_never_cut_short),
        cmocka_unit_test(arguments_take_the_types_of_their_parameters),
        cmocka_unit_test(a_narrow_unsigned_type_is_not_compared_with_minus_one),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
