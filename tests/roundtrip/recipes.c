/* The descriptions in docs/recipes.md do what that page says. */
#include "harness.h"
#include "recipes_cudagen.h"

int n_groups;

#define ARRAY(T, ...) copy_of((T[]){__VA_ARGS__}, sizeof((T[]){__VA_ARGS__}))

static void a_csr_matrix(UNUSED_STATE)
{
    HOST(csr, 2, ARRAY(int, 0, 1, 3), ARRAY(int, 1, 0, 1), ARRAY(double, 5, 6, 7));
    SEND(csr, 1);
    csr view = {0};
    OK(csr_device_view(&view, device));
    assert_ptr_equal(view.value, cudagen_device_pointer(device, host->value));
    EXPECT(SENT, column, 3);
    EXPECT(BOTH_WAYS, value, 3);
    COME_BACK(csr);

    host->row_start[2] = -1;
    REFUSED(csr, "column: the count is negative (-1)");
}

static void ragged_rows_may_overlap(UNUSED_STATE)
{
    float *const shared = ARRAY(float, 1, 2, 3);
    HOST(ragged, 3, ARRAY(int, 3, 2, 1), ARRAY(float *, shared, shared + 1, ARRAY(float, 4)));
    SEND(ragged, 1);
    assert_ptr_equal(device->row[1], device->row[0] + 1);
    EXPECT(BOTH_WAYS, row[0], 3);
    EXPECT(BOTH_WAYS, row[2], 1);
    COME_BACK(ragged);
}

static void rows_may_end_with_a_sentinel(UNUSED_STATE)
{
    HOST(adjacency, 2, ARRAY(int *, ARRAY(int, 1, 0, -1), ARRAY(int, -1)),
         ARRAY(char *, new_string("first"), new_string("second")));
    SEND(adjacency, 1);
    assert_memory_equal(device->neighbours[0], host->neighbours[0], 3 * sizeof(int));
    assert_int_equal(device->neighbours[1][0], -1);
    EXPECT_STRING(BOTH_WAYS, names[1]);
    COME_BACK(adjacency);
}

static void a_hash_table_with_chains(UNUSED_STATE)
{
    entry *const last = ARRAY(entry, {new_string("last"), 2, NULL});
    entry *const first = ARRAY(entry, {new_string("first"), 1, last});
    HOST(chained_table, 2, ARRAY(entry *, NULL, first));
    SEND(chained_table, 1);
    assert_null(device->buckets[0]);
    EXPECT_STRING(BOTH_WAYS, buckets[1]->next->key);
    EXPECT_FIELD(BOTH_WAYS, buckets[1]->next->value);
    COME_BACK(chained_table);
}

static void a_hash_table_with_stale_slots(UNUSED_STATE)
{
    HOST(open_table, 2, ARRAY(slot, {deleted, junk(), 0}, {filled, new_string("key"), 1}));
    SEND(open_table, 1);
    EXPECT_STAND_IN(device->slots[0].key);
    EXPECT_STRING(BOTH_WAYS, slots[1].key);
    COME_BACK(open_table);
}

static void any_node_brings_its_whole_tree(UNUSED_STATE)
{
    HOST(tree_node, .key = 2);
    tree_node *const sibling = ARRAY(tree_node, {.key = 3});
    tree_node **const children = ARRAY(tree_node *, host, sibling);
    host->parent = sibling->parent = ARRAY(tree_node, {1, 2, NULL, children});
    SEND(tree_node, 1);
    assert_ptr_equal(device->parent->children[0], device);
    EXPECT_FIELD(BOTH_WAYS, parent->children[1]->key);
    COME_BACK(tree_node);
}

static void a_subtree_leaves_its_parent_behind(UNUSED_STATE)
{
    branch *const above = ARRAY(branch, {.key = 1});
    HOST(branch, 2, 1, above, NULL);
    branch *const child = ARRAY(branch, {3, 0, host, NULL});
    host->children = ARRAY(branch *, child);
    SEND(branch, 1);
    assert_ptr_equal(device->children[0]->parent, device);
    EXPECT_STAND_IN(device->parent);
    COME_BACK(branch);
    assert_ptr_equal(host->parent, above);
}

static void a_length_behind_a_pointer(UNUSED_STATE)
{
    HOST(cell, ARRAY(settings, {3}), ARRAY(double, 1, 2, 3));
    SEND(cell, 1);
    EXPECT(BOTH_WAYS, density, 3);
    COME_BACK(cell);
}

static void a_length_in_the_owner(UNUSED_STATE)
{
    HOST(cloud, 3, 2, ARRAY(point, {ARRAY(double, 1, 2, 3)}, {ARRAY(double, 4, 5, 6)}));
    SEND(cloud, 1);
    EXPECT(BOTH_WAYS, points[1].position, 3);
    COME_BACK(cloud);
}

static void a_length_from_the_caller(UNUSED_STATE)
{
    HOST(point, ARRAY(double, 1, 2));
    SEND(point, 1, 2);
    EXPECT(BOTH_WAYS, position, 2);
    COME_BACK(point);
}

static void a_length_in_a_global(UNUSED_STATE)
{
    n_groups = 4;
    HOST(spectrum, ARRAY(double, 1, 2, 3, 4));
    SEND(spectrum, 1);
    EXPECT(BOTH_WAYS, flux, 4);
    COME_BACK(spectrum);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        ROUND_TRIP(a_csr_matrix),
        ROUND_TRIP(ragged_rows_may_overlap),
        ROUND_TRIP(rows_may_end_with_a_sentinel),
        ROUND_TRIP(a_hash_table_with_chains),
        ROUND_TRIP(a_hash_table_with_stale_slots),
        ROUND_TRIP(any_node_brings_its_whole_tree),
        ROUND_TRIP(a_subtree_leaves_its_parent_behind),
        ROUND_TRIP(a_length_behind_a_pointer),
        ROUND_TRIP(a_length_in_the_owner),
        ROUND_TRIP(a_length_from_the_caller),
        ROUND_TRIP(a_length_in_a_global),
    };
    return cmocka_run_group_tests_name("recipes", tests, NULL, NULL) != 0;
}
