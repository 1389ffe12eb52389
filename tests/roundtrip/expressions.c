/* What an extent may compute, and what happens when it cannot. */
#include "expressions_cudagen.h"
#include "harness.h"

/* Pairs of a field and the count that its extent must come to. */
#define ALLOCATE(field, count) NEW(host->field, count);
#define EXPECT_COUNT(field, count) EXPECT(BOTH_WAYS, field, count);

static void operators_work_as_in_c(UNUSED_STATE)
{
    /* clang-format off */
#define OPERATORS(X)                                                                               \
    X(sum, 18) X(grouped, 32) X(left_to_right, 9) X(quotient, 5) X(negated, 13) X(shifted, 26)     \
    X(bits, 22) X(literals, 27) X(compared, 5) X(logical, 2) X(chosen, 2) X(sized, 26)
    /* clang-format on */
    HOST(arithmetic, .a = 13, .b = 3);
    OPERATORS(ALLOCATE)
    SEND(arithmetic, 1);
    OPERATORS(EXPECT_COUNT)
    COME_BACK(arithmetic);
}

static dimensions *new_dimensions(int n, dimensions *next)
{
    return copy_of(&(dimensions){.n = n, .next = next}, sizeof(dimensions));
}

static void paths_lead_through_members_pointers_and_arrays(UNUSED_STATE)
{
#define PATHS(X) X(by_dot, 2) X(by_arrow, 21) X(by_inline_index, 35) X(by_pointer_index, 40)
    const int offsets[] = {10, 11, 50};
    HOST(paths, .inside = {2, {1, 1, 35}, NULL},
         .outside = new_dimensions(1, new_dimensions(21, NULL)),
         .offsets = copy_of(offsets, sizeof offsets));
    PATHS(ALLOCATE)
    SEND(paths, 1);
    PATHS(EXPECT_COUNT)
    COME_BACK(paths);
}

static void a_null_test_guards_what_follows_it(UNUSED_STATE)
{
#define GUARDED(X) X(by_test, n ? n : 1) X(by_comparison, n ? 4 : 2) X(by_negation, n ? 6 : 3)
    for (int n = 0; n <= 5; n += 5) {
        HOST(guarded, .maybe = n ? new_dimensions(n, NULL) : NULL);
        GUARDED(ALLOCATE)
        SEND(guarded, 1);
        GUARDED(EXPECT_COUNT)
        COME_BACK(guarded);
    }
}

static void arithmetic_has_64_bits(UNUSED_STATE)
{
#define WIDENED(X) X(triangle, 10) X(signed_difference, 6)
    HOST(widened, .k = 100000, .small = 1, .large = 5);
    WIDENED(ALLOCATE)
    SEND(widened, 1);
    WIDENED(EXPECT_COUNT)
    COME_BACK(widened);
}

/* A T with these initializers is refused. */
#define BAD(T, message, ...)                                                                       \
    do {                                                                                           \
        HOST(T, .x = junk(), __VA_ARGS__);                                                         \
        REFUSED(T, message);                                                                       \
    } while (0)

static void a_negative_count_is_an_error(UNUSED_STATE)
{
    BAD(negative, "x: the count is negative (-3)", .n = -3);
    BAD(negative_factors, "x: the count is negative (-2)", .rows = -2, .cols = -2);
    BAD(backwards, "x: the count is negative (-2)",
        .end = (float *)((uintptr_t)junk() - 2 * sizeof(float)));
}

static void an_overflow_is_an_error(UNUSED_STATE)
{
    BAD(product, "x: its extent overflows in 4294967296 * 4294967296", .a = INT64_C(1) << 32,
        .b = INT64_C(1) << 32);
    BAD(too_many_bytes,
        "x: 2305843009213693952 elements of 8 bytes are more than any memory holds; is the count "
        "uninitialised?",
        .n = INT64_C(1) << 61);
    BAD(unsigned_count,
        "x: 18446744073709551615 overflows a count; is it uninitialised or negative?",
        .n = UINT64_MAX);
    BAD(quotient, "x: its extent overflows in -9223372036854775808 / -1", .a = INT64_MIN, .b = -1);
    BAD(shift, "x: its extent overflows in 1 << 64", .a = 1, .b = 64);
}

static void a_division_by_zero_is_an_error(UNUSED_STATE)
{
    BAD(quotient, "x: its extent has a division by zero in 6 / 0", .a = 6, .b = 0);
    BAD(remainder_of, "x: its extent has a division by zero in 6 % 0", .a = 6, .b = 0);
}

static void a_null_on_the_way_is_an_error(UNUSED_STATE)
{
    BAD(through_null, "x: its extent reads through a NULL pointer", .size = NULL);
    BAD(backwards, "x: its extent subtracts 0x200000 from (nil), and only one of them is NULL",
        .end = NULL);

    char *rows[] = {junk(), junk()};
    HOST(null_lengths, NULL, copy_of(rows, sizeof rows));
    REFUSED(null_lengths, "x: its extent reads through a NULL pointer");
}

static void an_index_outside_an_inline_array_is_an_error(UNUSED_STATE)
{
    BAD(past_inline, "x: its extent reads element 3 of an array of 3", .which = 3);
    BAD(past_inline, "x: its extent reads element -1 of an array of 3", .which = -1);
}

int test_expressions(void)
{
    const struct CMUnitTest expressions[] = {
        ROUND_TRIP(operators_work_as_in_c),
        ROUND_TRIP(paths_lead_through_members_pointers_and_arrays),
        ROUND_TRIP(a_null_test_guards_what_follows_it),
        ROUND_TRIP(arithmetic_has_64_bits),
        ROUND_TRIP(a_negative_count_is_an_error),
        ROUND_TRIP(an_overflow_is_an_error),
        ROUND_TRIP(a_division_by_zero_is_an_error),
        ROUND_TRIP(a_null_on_the_way_is_an_error),
        ROUND_TRIP(an_index_outside_an_inline_array_is_an_error),
    };
    return cmocka_run_group_tests(expressions, NULL, NULL);
}
