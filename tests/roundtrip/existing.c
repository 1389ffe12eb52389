/* Structs that the user's code defines. */
#include "existing_cudagen.h"
#include "harness.h"

static struct svm_problem new_problem(void)
{
    const struct svm_node full[] = {{1, 0.5}, {4, 1.5}, {-1, 9}}, empty[] = {{-1, 7}};
    struct svm_node *x[] = {copy_of(full, sizeof full), copy_of(empty, sizeof empty)};
    return (struct svm_problem){2, new_block(2 * sizeof(double)), copy_of(x, sizeof x)};
}

static void structs_from_a_header(UNUSED_STATE)
{
    struct svm_problem problem = new_problem(), *host = &problem;
    SEND(svm_problem, 1);
    assert_int_equal(device->x[0][2].index, -1);
    EXPECT(BOTH_WAYS, y, 2);
    EXPECT_FIELD(BOTH_WAYS, x[0][0].value);
    EXPECT_FIELD(BOTH_WAYS, x[0][1].value);
    assert_int_equal(device->x[0][1].index, host->x[0][1].index);
    EXPECT_FIELD(BOTH_WAYS, x[0][2].value);
    EXPECT_FIELD(BOTH_WAYS, x[1][0].value);
    COME_BACK(svm_problem);
}

static void a_new_struct_holds_existing_ones(UNUSED_STATE)
{
    HOST(model, new_problem(), NULL);
    host->bias = &host->problem.x[0][1];
    SEND(model, 1);
    assert_ptr_equal(device->bias, &device->problem.x[0][1]);
    EXPECT(BOTH_WAYS, problem.y, 2);
    COME_BACK(model);
}

static void a_typedef_without_a_tag(UNUSED_STATE)
{
    HOST(untagged, 0, 5, 'u', new_block(sizeof(struct svm_node)), {{1, 2}, {3, 4}});
    SEND(untagged, 1);
    assert_int_equal(device->degree, 5);
    device->visited = 1;
    EXPECT_FIELD(BOTH_WAYS, initial);
    EXPECT_FIELD(BOTH_WAYS, best->index);
    EXPECT_FIELD(BOTH_WAYS, best->value);
    EXPECT_FIELD(BOTH_WAYS, weights);
    COME_BACK(untagged);
    assert_true(host->visited == 1 && host->degree == 5);
}

static void pointers_that_can_lead_back_need_no_extent(UNUSED_STATE)
{
    HOST(struct owner, NULL);
    chain last = {host, NULL}, first = {host, &last};
    host->first = &first;
    SEND(owner, 1);
    assert_ptr_equal(device->first->next, cudagen_device_pointer(device, &last));
    assert_ptr_equal(device->first->next->owner, device);
    COME_BACK(owner);
}

static void close_nothing(void)
{
}

static void unlisted_fields_may_stay_behind(UNUSED_STATE)
{
    HOST(struct session, stderr, 3, "hush", new_block(3 * sizeof(float)), close_nothing);
    SEND(session, 1);
    EXPECT_FIELD(STAYS, log);
    EXPECT_FIELD(STAYS, secret);
    EXPECT_FIELD(STAYS, on_close);
    EXPECT(BOTH_WAYS, samples, 3);
    COME_BACK(session);
}

static void a_packed_struct_has_unaligned_pointers(UNUSED_STATE)
{
    const struct wire both[] = {{3, new_block(6)}, {5, new_block(10)}};
    struct wire *host = copy_of(both, sizeof both);
    SEND(wire, 2);
    EXPECT(BOTH_WAYS, values, 3);
    expect_travel(BOTH_WAYS, device[1].values, host[1].values, 10, __FILE__, __LINE__);
    COME_BACK(wire);
}

static void a_union_an_aligned_target_and_a_flexible_member(UNUSED_STATE)
{
    struct line line = {12};
    struct message *host = new_block(sizeof *host + 7 * sizeof *host->payload);
    *host = (struct message){1, 7, {.text = new_string("hello")}, &line};
    SEND(message, 1);
    assert_int_equal((uintptr_t)device->line % 64, 0);
    EXPECT_STRING(BOTH_WAYS, body.text);
    EXPECT_FIELD(BOTH_WAYS, line->id);
    EXPECT(BOTH_WAYS, payload, 7);
    COME_BACK(message);
}

static void a_last_array_of_one_may_be_flexible(UNUSED_STATE)
{
    struct old_style *host = new_block(offsetof(struct old_style, text) + 30);
    host->n = 30;
    SEND(old_style, 1);
    EXPECT(BOTH_WAYS, text, 30);
    COME_BACK(old_style);
}

static void a_raw_type_travels_without_its_fields(UNUSED_STATE)
{
    sampler *host;
    NEW(host, 1);
    host->n = 3;
    NEW(host->others, 3);
    SEND(sampler, 1);
    assert_int_equal(device->spares[2].state[4], 0);
    EXPECT_FIELD(BOTH_WAYS, first);
    EXPECT(BOTH_WAYS, others, 3);
    COME_BACK(sampler);
}

struct local {
    int n;
    double *x;
};

#include "local_cudagen.c" /* NOLINT(bugprone-suspicious-include) */

static void a_struct_defined_in_a_source_file(UNUSED_STATE)
{
    HOST(struct local, 3, new_block(3 * sizeof(double)));
    SEND(local, 1);
    EXPECT(BOTH_WAYS, x, 3);
    COME_BACK(local);
}

int test_existing(void)
{
    const struct CMUnitTest existing[] = {
        ROUND_TRIP(structs_from_a_header),
        ROUND_TRIP(a_new_struct_holds_existing_ones),
        ROUND_TRIP(a_typedef_without_a_tag),
        ROUND_TRIP(pointers_that_can_lead_back_need_no_extent),
        ROUND_TRIP(unlisted_fields_may_stay_behind),
        ROUND_TRIP(a_packed_struct_has_unaligned_pointers),
        ROUND_TRIP(a_union_an_aligned_target_and_a_flexible_member),
        ROUND_TRIP(a_struct_defined_in_a_source_file),
        ROUND_TRIP(a_last_array_of_one_may_be_flexible),
        ROUND_TRIP(a_raw_type_travels_without_its_fields),
    };
    return cmocka_run_group_tests(existing, NULL, NULL);
}
