/* One test for each way to say how much a pointer points at. */
#include "extents_cudagen.h"
#include "harness.h"

FIELD_IS(one_struct, b, cell *);

static void one_struct_needs_no_extent(UNUSED_STATE)
{
    HOST(one_struct, NULL);
    NEW(host->b, 1);
    SEND(one_struct, 1);
    EXPECT(BOTH_WAYS, b, 1);
    COME_BACK(one_struct);
}

FIELD_IS(counted, x, float *);

static void a_counted_array(UNUSED_STATE)
{
    HOST(counted, .n = 7);
    NEW(host->x, 7);
    SEND(counted, 1);
    EXPECT(BOTH_WAYS, x, 7);
    COME_BACK(counted);
}

FIELD_IS(pointer_table, s, cell **);

static void a_table_of_pointers_to_structs(UNUSED_STATE)
{
    HOST(pointer_table, .n = 4);
    NEW(host->s, 4);
    NEW(host->s[0], 1);
    host->s[1] = NULL;
    host->s[2] = host->s[0];
    NEW(host->s[3], 1);
    SEND(pointer_table, 1);
    assert_null(device->s[1]);
    assert_ptr_equal(device->s[2], device->s[0]);
    EXPECT(BOTH_WAYS, s[0], 1);
    EXPECT(BOTH_WAYS, s[3], 1);
    COME_BACK(pointer_table);
}

FIELD_IS(nested, m, float **);
FIELD_IS(nested, cube, short ***);

static void pointers_nest_to_any_depth(UNUSED_STATE)
{
    HOST(nested, .planes = 2, .rows = 3, .cols = 5);
    NEW(host->m, 3);
    NEW(host->cube, 2);
    NEW(host->cube[0], 3);
    NEW(host->cube[1], 3);
    for (int y = 0; y < 3; y++) {
        NEW(host->m[y], 5);
        NEW(host->cube[0][y], 5);
        NEW(host->cube[1][y], 5);
    }
    SEND(nested, 1);
    for (int y = 0; y < 3; y++) {
        EXPECT(BOTH_WAYS, m[y], 5);
        EXPECT(BOTH_WAYS, cube[0][y], 5);
        EXPECT(BOTH_WAYS, cube[1][y], 5);
    }
    COME_BACK(nested);
}

FIELD_IS(ragged, r, int **);

static void an_index_makes_rows_ragged(UNUSED_STATE)
{
    const int len[] = {4, 1, 9};
    HOST(ragged, .n = 3, .len = copy_of(len, sizeof len));
    NEW(host->r, 3);
    NEW(host->wedge, 3);
    for (int i = 0; i < 3; i++) {
        NEW(host->r[i], len[i]);
        NEW(host->wedge[i], i + 1);
        for (int j = 0; j <= i; j++)
            NEW(host->wedge[i][j], len[i] + j);
    }
    SEND(ragged, 1);
    for (int i = 0; i < 3; i++) {
        EXPECT(BOTH_WAYS, r[i], len[i]);
        for (int j = 0; j <= i; j++)
            EXPECT(BOTH_WAYS, wedge[i][j], len[i] + j);
    }
    COME_BACK(ragged);
}

FIELD_IS(row_major, m, float *);
FIELD_IS(row_major, tiles, cell **);

static void extra_extents_make_a_row_major_block(UNUSED_STATE)
{
    HOST(row_major, .planes = 2, .rows = 3, .cols = 5);
    NEW(host->m, 15);
    NEW(host->cube, 30);
    NEW(host->tiles, 2);
    NEW(host->tiles[0], 15);
    NEW(host->tiles[1], 15);
    SEND(row_major, 1);
    assert_ptr_equal(&row_major_m_row(host, 2)[1], &host->m[11]);
    assert_ptr_equal(&row_major_m_row(device, 2)[1], &device->m[11]);
    assert_ptr_equal(row_major_cube_row(device, 1, 2), &device->cube[25]);
    EXPECT(BOTH_WAYS, m, 15);
    EXPECT(BOTH_WAYS, cube, 30);
    EXPECT(BOTH_WAYS, tiles[0], 15);
    EXPECT(BOTH_WAYS, tiles[1], 15);
    COME_BACK(row_major);
}

FIELD_IS(triples, xyz, double (*)[3]);

static void a_pointer_to_rows_of_three(UNUSED_STATE)
{
    HOST(triples, .n = 4);
    NEW(host->xyz, 4);
    SEND(triples, 1);
    EXPECT(BOTH_WAYS, xyz, 4);
    COME_BACK(triples);
}

FIELD_IS(strings, name, char *);
FIELD_IS(strings, argv, char **);

static void strings_end_at_their_nul(UNUSED_STATE)
{
    char *argv[] = {new_string("seventeen letters"), new_string(""), NULL, NULL};
    argv[3] = argv[0] + 10;
    HOST(strings, 4, new_string("name"), copy_of(argv, sizeof argv));
    SEND(strings, 1);
    assert_string_equal(device->argv[1], "");
    assert_null(device->argv[2]);
    assert_ptr_equal(device->argv[3], device->argv[0] + 10);
    EXPECT_STRING(BOTH_WAYS, name);
    EXPECT_STRING(BOTH_WAYS, argv[0]);
    COME_BACK(strings);
}

static void until_includes_the_last_element(UNUSED_STATE)
{
    const cell x[] = {{3, 1}, {0, 2}, {-1, 3}};
    const short numbers[] = {0, -1, 5, 77};
    char *environment[] = {new_string("A=1"), new_string("BB=22"), NULL};
    HOST(terminated, 77, copy_of(x, sizeof x), copy_of(numbers, sizeof numbers),
         copy_of(environment, sizeof environment));
    SEND(terminated, 1);
    assert_memory_equal(device->x, x, sizeof x);
    assert_memory_equal(device->numbers, numbers, sizeof numbers);
    assert_null(device->environment[2]);
    EXPECT(BOTH_WAYS, x, 2);
    EXPECT_FIELD(BOTH_WAYS, x[2].value);
    EXPECT(BOTH_WAYS, numbers, 3);
    EXPECT_STRING(BOTH_WAYS, environment[1]);
    COME_BACK(terminated);
}

FIELD_IS(inline_arrays, a, float[3][3]);
FIELD_IS(inline_arrays, child, inline_arrays *[8]);

static void leading_constants_are_inline_arrays(UNUSED_STATE)
{
    inline_arrays *child = copy_of(&(inline_arrays){.a = {[2] = {7, 8, 9}}}, sizeof *child);
    HOST(inline_arrays, .a = {{1, 2, 3}}, .child = {[7] = child}, .members = {[1] = {.n = 3}});
    child->child[0] = host;
    NEW(host->members[1].x, 3);
    SEND(inline_arrays, 1);
    assert_null(device->child[6]);
    assert_ptr_equal(device->child[7]->child[0], device);
    EXPECT_FIELD(BOTH_WAYS, a);
    EXPECT_FIELD(BOTH_WAYS, child[7]->a);
    EXPECT(BOTH_WAYS, members[1].x, 3);
    COME_BACK(inline_arrays);
}

FIELD_IS(three_pointers, xyz, float *[3]);
FIELD_IS(three_pointers, rows, char *[2]);

static void inline_pointers_each_have_an_extent(UNUSED_STATE)
{
    HOST(three_pointers, .n = 5, .lengths = {3, 20}, .rows = {new_block(3), new_block(20)});
    for (int axis = 0; axis < 3; axis++)
        NEW(host->xyz[axis], 5);
    SEND(three_pointers, 1);
    for (int axis = 0; axis < 3; axis++)
        EXPECT(BOTH_WAYS, xyz[axis], 5);
    EXPECT(BOTH_WAYS, rows[0], 3);
    EXPECT(BOTH_WAYS, rows[1], 20);
    COME_BACK(three_pointers);
}

FIELD_IS(target_only, p, float *);

static void a_colon_describes_the_target(UNUSED_STATE)
{
    HOST(target_only, NULL, NULL);
    NEW(host->p, 3);
    NEW(host->one, 1);
    SEND(target_only, 1);
    EXPECT(BOTH_WAYS, p, 3);
    EXPECT(BOTH_WAYS, one, 1);
    COME_BACK(target_only);
}

static void a_section_need_not_start_at_zero(UNUSED_STATE)
{
    enum { n = 2 };
    HOST(sections, .n = n);
    NEW(host->v, n + 3);
    host->v++;
    host->from_one = (double *)((uintptr_t)new_block(n * sizeof(double)) - sizeof(double));
    NEW(host->grid, n + 2);
    host->grid++;
    for (int y = -1; y <= n; y++) {
        NEW(host->grid[y], y + 3);
        host->grid[y]++;
    }
    SEND(sections, 1);
    for (int i = -1; i <= n + 1; i++)
        EXPECT_FIELD(BOTH_WAYS, v[i]);
    for (int i = 1; i <= n; i++)
        EXPECT_FIELD(BOTH_WAYS, from_one[i]);
    for (int y = -1; y <= n; y++) {
        for (int x = -1; x <= y + 1; x++)
            EXPECT_FIELD(BOTH_WAYS, grid[y][x]);
    }
    COME_BACK(sections);
}

static void a_cursor_owns_nothing(UNUSED_STATE)
{
    float *values = new_block(8 * sizeof *values);
    HOST(cursors, values, values + 8, values + 3);
    SEND(cursors, 1);
    assert_ptr_equal(device->end, device->begin + 8);
    assert_ptr_equal(device->at, device->begin + 3);
    device->at = device->end;
    EXPECT(BOTH_WAYS, begin, 8);
    COME_BACK(cursors);
    assert_ptr_equal(host->at, values + 8);
}

FIELD_IS(bytes, blob, void *);

static void a_void_pointer_counts_bytes(UNUSED_STATE)
{
    HOST(bytes, 19, new_block(19));
    SEND(bytes, 1);
    expect_travel(BOTH_WAYS, device->blob, host->blob, 19, __FILE__, __LINE__);
    COME_BACK(bytes);
}

_Static_assert(sizeof(flexible) == offsetof(flexible, tail), "a flexible member takes no room");

static flexible *new_flexible(short n)
{
    flexible *result = new_block(sizeof *result + (size_t)n * sizeof *result->tail);
    result->n = n;
    return result;
}

static void a_flexible_member_of_a_root(UNUSED_STATE)
{
    flexible *host = new_flexible(9);
    SEND(flexible, 1);
    EXPECT(BOTH_WAYS, tail, 9);
    COME_BACK(flexible);
}

static void a_flexible_member_of_pointers(UNUSED_STATE)
{
    flexible_links *host = new_block(sizeof *host + 2 * sizeof *host->links);
    host->n = 2;
    host->packet = NULL;
    host->links[0] = host;
    host->links[1] = copy_of(&(flexible_links){0, new_flexible(5)}, sizeof *host);
    SEND(flexible_links, 1);
    assert_ptr_equal(device->links[0], device);
    EXPECT(BOTH_WAYS, links[1]->packet->tail, 5);
    COME_BACK(flexible_links);
}

static void null_stays_null_and_its_extents_are_not_evaluated(UNUSED_STATE)
{
    float *rows[2] = {NULL, NULL};
    HOST(unevaluated, .n = 1, .zero = 0, .x = NULL, .m = copy_of(rows, sizeof rows));
    SEND(unevaluated, 1);
    assert_null(device->x);
    assert_ptr_not_equal(device->m, host->m);
    assert_null(device->m[1]);
    COME_BACK(unevaluated);
    assert_null(host->x);
}

static void a_count_of_zero_allows_junk(UNUSED_STATE)
{
    float *values = new_block(4 * sizeof *values);
    const counted all[] = {{4, values}, {0, junk()}, {0, values + 1}, {0, values + 4}};
    counted *host = copy_of(all, sizeof all);
    SEND(counted, 4);
    EXPECT_STAND_IN(device[1].x);
    assert_ptr_equal(device[2].x, device->x + 1);
    assert_ptr_equal(device[3].x, device->x + 4);
    COME_BACK(counted);
    for (int i = 0; i < 4; i++)
        assert_ptr_equal(host[i].x, all[i].x);
}

int test_extents(void)
{
    const struct CMUnitTest extents[] = {
        ROUND_TRIP(one_struct_needs_no_extent),
        ROUND_TRIP(a_counted_array),
        ROUND_TRIP(a_table_of_pointers_to_structs),
        ROUND_TRIP(pointers_nest_to_any_depth),
        ROUND_TRIP(an_index_makes_rows_ragged),
        ROUND_TRIP(extra_extents_make_a_row_major_block),
        ROUND_TRIP(a_pointer_to_rows_of_three),
        ROUND_TRIP(strings_end_at_their_nul),
        ROUND_TRIP(until_includes_the_last_element),
        ROUND_TRIP(leading_constants_are_inline_arrays),
        ROUND_TRIP(inline_pointers_each_have_an_extent),
        ROUND_TRIP(a_colon_describes_the_target),
        ROUND_TRIP(a_section_need_not_start_at_zero),
        ROUND_TRIP(a_cursor_owns_nothing),
        ROUND_TRIP(a_void_pointer_counts_bytes),
        ROUND_TRIP(a_flexible_member_of_a_root),
        ROUND_TRIP(a_flexible_member_of_pointers),
        ROUND_TRIP(null_stays_null_and_its_extents_are_not_evaluated),
        ROUND_TRIP(a_count_of_zero_allows_junk),
    };
    return cmocka_run_group_tests(extents, NULL, NULL);
}
