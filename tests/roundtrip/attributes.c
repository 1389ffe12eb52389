/* Each attribute, and several at once. */
#include "attributes_cudagen.h"
#include "harness.h"

static series *new_series(int n)
{
    return copy_of(&(series){77, n, new_block((size_t)n * sizeof(float))}, sizeof(series));
}

static void in_is_never_copied_back(UNUSED_STATE)
{
    series *shared = new_series(2);
    HOST(inputs, 5, 0.25, new_block(5 * sizeof(float)), new_series(3), shared, shared);
    SEND(inputs, 1);
    EXPECT_FIELD(SENT, rate);
    EXPECT(SENT, weights, 5);
    EXPECT_FIELD(SENT, only_in->id);
    EXPECT(SENT, only_in->values, 3);
    EXPECT(BOTH_WAYS, also_plain->values, 2);
    COME_BACK(inputs);
}

static void out_starts_as_zero_but_its_tables_and_counts_are_sent(UNUSED_STATE)
{
    HOST(outputs, .n = 5, .total = 3.5, .nested = new_series(3));
    NEW(host->flat, 5);
    NEW(host->rows, 2);
    NEW(host->rows[0], 5);
    NEW(host->rows[1], 5);
    SEND(outputs, 1);
    assert_int_equal(device->nested->n, 3);
    EXPECT_FIELD(RETURNED, total);
    EXPECT(RETURNED, flat, 5);
    EXPECT(RETURNED, rows[1], 5);
    EXPECT_FIELD(RETURNED, nested->id);
    EXPECT(RETURNED, nested->values, 3);
    COME_BACK(outputs);
}

static void bytes_reached_in_two_ways_get_both(UNUSED_STATE)
{
    float *values = new_block(11 * sizeof *values);
    HOST(in_and_out, values, values + 3);
    SEND(in_and_out, 1);
    EXPECT(SENT, source, 3);
    EXPECT(BOTH_WAYS, target, 5);
    for (int i = 5; i < 8; i++)
        EXPECT_FIELD(RETURNED, target[i]);
    COME_BACK(in_and_out);
}

static void scratch_exists_only_on_the_device(UNUSED_STATE)
{
    const workspace both[] = {{3, NULL, junk()}, {3, junk(), junk()}};
    workspace *host = copy_of(both, sizeof both);
    SEND(workspace, 2);
    /* A block shared by two fields would no longer be zero at its second turn. */
    for (int i = 0; i < 2; i++) {
        for (int j = 0; j < 3; j++)
            assert_true(device[i].first[j]++ == 0);
        for (int j = 0; j < 9; j++)
            assert_int_equal(device[i].second[j]++, 0);
    }
    COME_BACK(workspace);
    assert_null(host[0].first);
    assert_ptr_equal(host[1].second, junk());
}

static int compare_nothing(const void *left, const void *right)
{
    return left != right;
}

FIELD_IS(host_only, log, FILE *);
FIELD_IS(host_only, opened, struct tm);
FIELD_IS(host_only, compare, int (*)(const void *, const void *));

static void host_fields_stay_behind(UNUSED_STATE)
{
    HOST(host_only, 1, stderr, {.tm_year = 99}, compare_nothing, 5, junk(), 2);
    SEND(host_only, 1);
    EXPECT_FIELD(BOTH_WAYS, before);
    EXPECT_FIELD(STAYS, log);
    EXPECT_FIELD(STAYS, opened);
    EXPECT_FIELD(STAYS, compare);
    EXPECT_FIELD(STAYS, counter);
    EXPECT_FIELD(STAYS, cache);
    EXPECT_FIELD(BOTH_WAYS, after);
    COME_BACK(host_only);
}

FIELD_IS(raw_bits, on_device, float *[2]);
FIELD_IS(raw_bits, callback, void (*)(int));

static void raw_pointers_travel_as_bits(UNUSED_STATE)
{
    raw_bits *host;
    NEW(host, 1);
    host->handle = host;
    SEND(raw_bits, 1);
    EXPECT_FIELD(BOTH_WAYS, handle);
    EXPECT_FIELD(BOTH_WAYS, on_device);
    EXPECT_FIELD(BOTH_WAYS, callback);
    COME_BACK(raw_bits);
}

static void if_follows_when_its_condition_holds(UNUSED_STATE)
{
    series *parts[] = {new_series(2), junk(), new_series(6)};
    HOST(conditional, 3, 1, new_block(3 * sizeof(float)), copy_of(parts, sizeof parts),
         *new_series(4));
    SEND(conditional, 1);
    EXPECT_STAND_IN(device->parts[1]);
    EXPECT(BOTH_WAYS, values, 3);
    EXPECT(BOTH_WAYS, parts[0]->values, 2);
    EXPECT(BOTH_WAYS, parts[2]->values, 6);
    EXPECT(BOTH_WAYS, embedded.values, 4);
    COME_BACK(conditional);
    assert_ptr_equal(host->parts[1], junk());
}

static void if_does_not_follow_otherwise(UNUSED_STATE)
{
    HOST(conditional, 3, 0, junk(), NULL, {1, 4, junk()});
    SEND(conditional, 1);
    EXPECT_STAND_IN(device->values);
    assert_null(device->embedded.values);
    COME_BACK(conditional);
    assert_ptr_equal(host->values, junk());
    assert_ptr_equal(host->embedded.values, junk());
}

/* One element of four is in use. The others hold pointers that must not be followed. */
static capacities *new_capacities(void)
{
    series *table[] = {new_series(2), junk(), junk(), junk()};
    HOST(capacities, 4, 1, new_block(4 * sizeof(float)), copy_of(table, sizeof table),
         {new_series(3), junk(), junk(), junk()});
    return host;
}

static void used_reads_only_the_first_elements(UNUSED_STATE)
{
    capacities *host = new_capacities();
    SEND(capacities, 1);
    assert_null(device->table[3]);
    assert_null(device->slots[1]);
    assert_ptr_equal(cudagen_host_pointer(device, &device->values[3]), &host->values[3]);
    EXPECT(BOTH_WAYS, values, 1);
    EXPECT(BOTH_WAYS, table[0]->values, 2);
    EXPECT(BOTH_WAYS, slots[0]->values, 3);
    COME_BACK(capacities);
    assert_ptr_equal(host->table[3], junk());
    assert_ptr_equal(host->slots[1], junk());
}

static void kernels_may_append_under_used(UNUSED_STATE)
{
    capacities *host = new_capacities();
    SEND(capacities, 1);
    for (; device->n < 4; device->n++) {
        device->values[device->n] = (float)device->n;
        device->table[device->n] = device->slots[0];
        device->slots[device->n] = device->table[0];
    }
    COME_BACK(capacities);
    assert_int_equal(host->n, 4);
    assert_true(host->values[3] == 3);
    assert_ptr_equal(host->table[3], host->slots[0]);
    assert_ptr_equal(host->slots[3], host->table[0]);
}

static void more_used_than_there_is_room_for_is_an_error(UNUSED_STATE)
{
    HOST(capacities, .capacity = 2, .n = 3, .values = junk());
    REFUSED(capacities, "values: 3 elements are used, but the capacity is 2");
    *host = (capacities){.n = 5};
    REFUSED(capacities, "slots: 5 elements are used, but the capacity is 4");
}

static void *new_circle(void)
{
    return copy_of(&(circle){0, 1.5}, sizeof(circle));
}

static void *new_polygon(void)
{
    return copy_of(&(polygon){1, 6, new_block(6 * sizeof(float))}, sizeof(polygon));
}

static void expect_circle(const void *copy, const void *original)
{
    const circle *device = copy, *host = original;
    EXPECT_FIELD(BOTH_WAYS, radius);
}

static void expect_polygon(const void *copy, const void *original)
{
    const polygon *device = copy, *host = original;
    EXPECT(BOTH_WAYS, corners, 6);
}

FIELD_IS(casts, one, void *);
FIELD_IS(casts, by_prefix, shape **);

static void as_names_the_real_target(UNUSED_STATE)
{
    series *one = new_series(3);
    HOST(casts, .n = 4, .one = one, .many = new_block(4 * sizeof(double)));
    SEND(casts, 1);
    expect_travel(BOTH_WAYS, ((series *)device->one)->values, one->values, 3 * sizeof(float),
                  __FILE__, __LINE__);
    expect_travel(BOTH_WAYS, device->many, host->many, 4 * sizeof(double), __FILE__, __LINE__);
    COME_BACK(casts);
}

static void as_chooses_by_a_field(UNUSED_STATE)
{
    const casts both[] = {{.is_circle = 1, .either = new_circle()}, {.either = new_polygon()}};
    casts *host = copy_of(both, sizeof both);
    SEND(casts, 2);
    expect_circle(device[0].either, host[0].either);
    expect_polygon(device[1].either, host[1].either);
    COME_BACK(casts);
}

static void as_chooses_for_each_element(UNUSED_STATE)
{
    shape *by_prefix[] = {new_circle(), NULL, new_polygon()};
    void *by_index[] = {new_polygon(), new_circle(), NULL};
    HOST(casts, .n = 3, .by_prefix = by_prefix, .by_index = by_index);
    SEND(casts, 1);
    assert_null(device->by_prefix[1]);
    expect_circle(device->by_prefix[0], by_prefix[0]);
    expect_polygon(device->by_prefix[2], by_prefix[2]);
    expect_polygon(device->by_index[0], by_index[0]);
    expect_circle(device->by_index[1], by_index[1]);
    COME_BACK(casts);
}

static combined *new_combined(size_t width, combined *next)
{
    const int lengths[] = {0, 5, 1000};
    short *rows[] = {junk(), new_block(5 * width * sizeof(short)), junk()};
    HOST(combined, 3, 2, copy_of(lengths, sizeof lengths), copy_of(rows, sizeof rows),
         {NULL, new_string("second")}, next);
    return host;
}

static void attributes_combine_with_indices_and_parameters(UNUSED_STATE)
{
    combined *host = new_combined(2, new_combined(3, NULL));
    SEND(combined, 1, 2);
    EXPECT_STAND_IN(device->rows[0]);
    assert_null(device->next->rows[2]);
    EXPECT(RETURNED, rows[1], 10);
    EXPECT(RETURNED, next->rows[1], 15);
    EXPECT_STRING(SENT, next->labels[1]);
    COME_BACK(combined);
}

static void a_direction_belongs_to_its_own_field(UNUSED_STATE)
{
    series *table[] = {new_series(2)}, *later[] = {new_series(3)};
    HOST(neighbours, table, NULL, later, NULL);
    NEW(host->before, 1);
    NEW(host->after, 1);
    SEND(neighbours, 1);
    EXPECT(BOTH_WAYS, table[0]->values, 2);
    EXPECT(BOTH_WAYS, later[0]->values, 3);
    EXPECT(SENT, before, 1);
    EXPECT(RETURNED, after, 1);
    COME_BACK(neighbours);
}

int test_attributes(void)
{
    const struct CMUnitTest attributes[] = {
        ROUND_TRIP(in_is_never_copied_back),
        ROUND_TRIP(out_starts_as_zero_but_its_tables_and_counts_are_sent),
        ROUND_TRIP(bytes_reached_in_two_ways_get_both),
        ROUND_TRIP(scratch_exists_only_on_the_device),
        ROUND_TRIP(host_fields_stay_behind),
        ROUND_TRIP(raw_pointers_travel_as_bits),
        ROUND_TRIP(if_follows_when_its_condition_holds),
        ROUND_TRIP(if_does_not_follow_otherwise),
        ROUND_TRIP(used_reads_only_the_first_elements),
        ROUND_TRIP(kernels_may_append_under_used),
        ROUND_TRIP(more_used_than_there_is_room_for_is_an_error),
        ROUND_TRIP(as_names_the_real_target),
        ROUND_TRIP(as_chooses_by_a_field),
        ROUND_TRIP(as_chooses_for_each_element),
        ROUND_TRIP(attributes_combine_with_indices_and_parameters),
        ROUND_TRIP(a_direction_belongs_to_its_own_field),
    };
    return cmocka_run_group_tests(attributes, NULL, NULL);
}
