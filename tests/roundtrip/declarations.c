/* What a file may declare, and the C that it becomes. */
#include "declarations_cudagen.h"
#include "harness.h"

int user_order;

FIELD_IS(vertex, successors, struct vertex **);
_Static_assert(offsetof(vertex, vertex_id) == 0 && offsetof(vertex, pagerank) == 4 &&
                   offsetof(vertex, pagerank_next) == 8 && offsetof(vertex, n_successors) == 12 &&
                   offsetof(vertex, successors) == 16 && sizeof(vertex) == 16 + sizeof(vertex **),
               "fields keep their order");

static void a_graph_keeps_its_links(UNUSED_STATE)
{
    vertex *host;
    NEW(host, 3);
    for (unsigned i = 0; i < 3; i++) {
        host[i].n_successors = i + 1;
        NEW(host[i].successors, i + 1);
        for (unsigned j = 0; j <= i; j++)
            host[i].successors[j] = &host[2 - j];
    }
    SEND(vertex, 3);
    for (unsigned j = 0; j < 3; j++) {
        assert_ptr_equal(device[2].successors[j], &device[2 - j]);
        EXPECT_FIELD(BOTH_WAYS, successors[0]->successors[j]->pagerank);
    }
    COME_BACK(vertex);
    assert_ptr_equal(host[1].successors[1], &host[1]);
}

FIELD_IS(bare_vertex, n_successors, size_t);
_Static_assert(offsetof(bare_vertex, n_successors) == 0, "the count comes just before its field");

static void a_count_named_after_its_field_is_implied(UNUSED_STATE)
{
    HOST(bare_vertex, .n_successors = 2);
    NEW(host->successors, 2);
    host->successors[0] = NULL;
    host->successors[1] = host;
    SEND(bare_vertex, 1);
    assert_int_equal(device->n_successors, 2);
    assert_null(device->successors[0]);
    assert_ptr_equal(device->successors[1], device);
    COME_BACK(bare_vertex);
}

static void types_may_be_used_before_they_are_declared(UNUSED_STATE)
{
    HOST(early, .embedded = {.value = 5});
    NEW(host->pointed, 1);
    host->embedded.back = host->pointed->back = host;
    SEND(early, 1);
    assert_ptr_equal(device->embedded.back, device);
    assert_ptr_equal(device->pointed->back, device);
    EXPECT_FIELD(BOTH_WAYS, embedded.value);
    EXPECT_FIELD(BOTH_WAYS, pointed->value);
    COME_BACK(early);
}

_Static_assert(fanout == 8 && half_fanout == 4, "constants are C constants");
_Static_assert(leaf == 0 && inner == 1 && root == 7 && beyond == 8, "enumerators count as in C");
FIELD_IS(constants, which, enum kind);
FIELD_IS(constants, inline_values, double[8]);
FIELD_IS(constants, pointed, real *);

static void constants_enums_and_typedefs(UNUSED_STATE)
{
    HOST(constants, .which = beyond, .inline_values = {[7] = 2.5});
    NEW(host->pointed, 4);
    NEW(host->by_kind, 5);
    SEND(constants, 1);
    EXPECT(BOTH_WAYS, inline_values, 8);
    EXPECT(BOTH_WAYS, pointed, 4);
    EXPECT(BOTH_WAYS, by_kind, 5);
    COME_BACK(constants);
}

/* clang-format off */
#define EACH_SCALAR(X)                                                                             \
    X(c, char) X(sc, signed char) X(uc, unsigned char)                                             \
    X(s, short) X(si, short) X(ss, short) X(us, unsigned short) X(isu, unsigned short)             \
    X(i, int) X(sg, int) X(u, unsigned) X(ui, unsigned)                                            \
    X(l, long) X(li, long) X(ul, unsigned long) X(lui, unsigned long)                              \
    X(ll, long long) X(lil, long long) X(ull, unsigned long long)                                  \
    X(f, float) X(d, double) X(b, _Bool) X(old_b, _Bool)                                           \
    X(i8, int8_t) X(u8, uint8_t) X(i16, int16_t) X(u16, uint16_t) X(i32, int32_t) X(u32, uint32_t) \
    X(i64, int64_t) X(u64, uint64_t) X(least, int_least16_t) X(fast, uint_fast32_t)                \
    X(ip, intptr_t) X(up, uintptr_t) X(im, intmax_t) X(um, uintmax_t)                              \
    X(size, size_t) X(difference, ptrdiff_t) X(wide, wchar_t)
/* clang-format on */

#define CHECK_TYPE(field, type) FIELD_IS(scalars, field, type);
EACH_SCALAR(CHECK_TYPE)

static void every_spelling_of_a_scalar(UNUSED_STATE)
{
    scalars *host;
    NEW(host, 1);
    SEND(scalars, 1);
#define CHECK_TRAVEL(field, type) EXPECT_FIELD(BOTH_WAYS, field);
    EACH_SCALAR(CHECK_TRAVEL)
    COME_BACK(scalars);
}

static void bit_fields_travel_and_count(UNUSED_STATE)
{
    HOST(bit_fields, .ready = 0, .n = 15, .delta = -8);
    NEW(host->values, 15);
    SEND(bit_fields, 1);
    assert_true(device->ready == 0 && device->n == 15 && device->delta == -8);
    device->ready = 1;
    device->delta = 7;
    EXPECT(BOTH_WAYS, values, 15);
    COME_BACK(bit_fields);
    assert_true(host->ready == 1 && host->n == 15 && host->delta == 7);
}

FIELD_IS(qualified, table, const int *);
FIELD_IS(qualified, also, const int *);
FIELD_IS(qualified, names, const char *const *);
FIELD_IS(qualified, shared, const late *);

static void const_data_may_lie_in_read_only_memory(UNUSED_STATE)
{
    static const int table[] = {4, 5, 6};
    static const char *const names[] = {"one", "three"};
    static const late shared = {9, NULL};
    HOST(qualified, table, table + 1, names, &shared);
    SEND(qualified, 1);
    assert_ptr_equal(cudagen_host_pointer(device, device->table), table);
    assert_memory_equal(device->table, table, sizeof table);
    assert_ptr_equal(device->also, device->table + 1);
    assert_ptr_equal(cudagen_host_pointer(device, device->names[1]), names[1]);
    assert_string_equal(device->names[1], "three");
    assert_int_equal(device->shared->value, 9);
    COME_BACK(qualified);
}

FIELD_IS(fixed, n, const int);
FIELD_IS(fixed, values, float *const);

static void const_fields(UNUSED_STATE)
{
    HOST(fixed, 3, new_block(3 * sizeof(float)));
    SEND(fixed, 1);
    EXPECT(BOTH_WAYS, values, 3);
    COME_BACK(fixed);
}

FIELD_IS(user_names, inline_values, float[3][2]);

static void names_from_the_users_code(UNUSED_STATE)
{
    HOST(user_names, .inline_values = {[2] = {1, 2}}, .power = user_on, .position = {1, 2, 3},
         .when = 1234567);
    NEW(host->path, 3);
    /* The global is read at each transfer. */
    for (user_order = 1; user_order < 40; user_order *= 6) {
        NEW(host->coefficients, user_order + 1);
        SEND(user_names, 1);
        assert_int_equal(device->power, user_on);
        EXPECT_FIELD(BOTH_WAYS, inline_values);
        EXPECT_FIELD(BOTH_WAYS, position);
        EXPECT_FIELD(BOTH_WAYS, when);
        EXPECT(BOTH_WAYS, path, 3);
        EXPECT(BOTH_WAYS, coefficients, user_order + 1);
        COME_BACK(user_names);
    }
}

static void imported_types_constants_and_enums(UNUSED_STATE)
{
    HOST(drawing, .pen = green, .outline = {.n = 5});
    NEW(host->outline.points, 10);
    NEW(host->holes, 2);
    for (int i = 0; i < 2; i++) {
        host->holes[i].n = i + 3;
        NEW(host->holes[i].points, 2 * (i + 3));
    }
    SEND(drawing, 1);
    assert_int_equal(device->pen, green);
    EXPECT(BOTH_WAYS, outline.points, 10);
    EXPECT(BOTH_WAYS, holes[0].points, 6);
    EXPECT(BOTH_WAYS, holes[1].points, 8);
    COME_BACK(drawing);
}

static void soft_keywords_are_field_names(UNUSED_STATE)
{
    HOST(soft_keywords, .until = 1, .string = 2, .it = 3, .import = 4, .scalar = 5, .until_now = 6);
    NEW(host->sum, 18);
    SEND(soft_keywords, 1);
    EXPECT_FIELD(BOTH_WAYS, until);
    EXPECT_FIELD(BOTH_WAYS, string);
    EXPECT(BOTH_WAYS, sum, 18);
    COME_BACK(soft_keywords);
}

int test_declarations(void)
{
    const struct CMUnitTest declarations[] = {
        ROUND_TRIP(a_graph_keeps_its_links),
        ROUND_TRIP(a_count_named_after_its_field_is_implied),
        ROUND_TRIP(types_may_be_used_before_they_are_declared),
        ROUND_TRIP(constants_enums_and_typedefs),
        ROUND_TRIP(every_spelling_of_a_scalar),
        ROUND_TRIP(bit_fields_travel_and_count),
        ROUND_TRIP(const_data_may_lie_in_read_only_memory),
        ROUND_TRIP(const_fields),
        ROUND_TRIP(names_from_the_users_code),
        ROUND_TRIP(imported_types_constants_and_enums),
        ROUND_TRIP(soft_keywords_are_field_names),
    };
    return cmocka_run_group_tests(declarations, NULL, NULL);
}
