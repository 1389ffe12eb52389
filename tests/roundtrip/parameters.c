/* Lengths that live outside the struct. */
#include "harness.h"
#include "parameters_cudagen.h"

_Static_assert(sizeof(kdnode) == 3 * sizeof(double *), "a parameter adds nothing to the struct");

static kdnode *new_kdnode(size_t dim, kdnode *left, kdnode *right)
{
    return copy_of(&(kdnode){new_block(dim * sizeof(double)), left, right}, sizeof(kdnode));
}

static void a_length_is_handed_down_from_the_root(UNUSED_STATE)
{
    HOST(kdtree, 5, new_kdnode(5, NULL, new_kdnode(5, new_kdnode(5, NULL, NULL), NULL)));
    SEND(kdtree, 1);
    EXPECT(BOTH_WAYS, root->pos, 5);
    EXPECT(BOTH_WAYS, root->right->left->pos, 5);
    COME_BACK(kdtree);
}

static void the_copy_remembers_a_roots_arguments(UNUSED_STATE)
{
    kdnode *host = new_kdnode(7, new_kdnode(7, NULL, NULL), NULL), *clone;
    SEND(kdnode, 1, 7);
    host->left->pos[6] = 42;
    OK(kdnode_update_device(device, host));
    OK(kdnode_clone_from_device(&clone, device));
    assert_true(clone->left->pos[6] == 42);
    OK(cudagen_free(clone));
    EXPECT(BOTH_WAYS, left->pos, 7);
    COME_BACK(kdnode);
}

static layer new_layer(size_t row_length)
{
    float *rows[] = {new_block(row_length * sizeof(float)), new_block(row_length * sizeof(float))};
    return (layer){copy_of(rows, sizeof rows)};
}

static void a_struct_is_passed_by_value(UNUSED_STATE)
{
    const layer back = new_layer(15);
    HOST(layers, {2, 5}, new_layer(10), copy_of(&back, sizeof back));
    SEND(layers, 1);
    EXPECT(BOTH_WAYS, front.cells[1], 10);
    EXPECT(BOTH_WAYS, back->cells[1], 15);
    COME_BACK(layers);
}

static void a_root_takes_a_struct(UNUSED_STATE)
{
    HOST(layer, new_layer(12).cells);
    SEND(layer, 1, (grid_size){2, 3}, 4);
    EXPECT(BOTH_WAYS, cells[1], 12);
    COME_BACK(layer);
}

static void an_argument_is_an_expression(UNUSED_STATE)
{
    level coarsest = {new_block(10), NULL}, coarser = {new_block(20), &coarsest};
    HOST(level, new_block(40), &coarser);
    SEND(level, 1, 40);
    EXPECT(BOTH_WAYS, bits, 40);
    EXPECT(BOTH_WAYS, coarser->bits, 20);
    EXPECT(BOTH_WAYS, coarser->coarser->bits, 10);
    COME_BACK(level);
}

static void one_object_under_two_arguments_gets_both(UNUSED_STATE)
{
    span_of span = {new_block(40 * sizeof(short))};
    HOST(two_views, &span, &span);
    SEND(two_views, 1);
    assert_ptr_equal(device->narrow, device->wide);
    EXPECT(BOTH_WAYS, narrow->values, 40);
    COME_BACK(two_views);
}

static void an_argument_may_use_an_index(UNUSED_STATE)
{
    HOST(staircase, .n = 12);
    NEW(host->steps, 12);
    for (int i = 0; i < 12; i++)
        NEW(host->steps[i].values, i + 1);
    SEND(staircase, 1);
    for (int i = 0; i < 12; i++)
        EXPECT(BOTH_WAYS, steps[i].values, i + 1);
    COME_BACK(staircase);
}

static void a_row_function_takes_the_parameters_it_needs(UNUSED_STATE)
{
    HOST(sheet, 3, new_block(15 * sizeof(float)));
    SEND(sheet, 1, 5);
    assert_ptr_equal(sheet_cells_row(device, 2, 5), device->cells + 10);
    EXPECT(BOTH_WAYS, cells, 15);
    COME_BACK(sheet);
}

int test_parameters(void)
{
    const struct CMUnitTest parameters[] = {
        ROUND_TRIP(a_length_is_handed_down_from_the_root),
        ROUND_TRIP(the_copy_remembers_a_roots_arguments),
        ROUND_TRIP(a_struct_is_passed_by_value),
        ROUND_TRIP(a_root_takes_a_struct),
        ROUND_TRIP(an_argument_is_an_expression),
        ROUND_TRIP(one_object_under_two_arguments_gets_both),
        ROUND_TRIP(an_argument_may_use_an_index),
        ROUND_TRIP(a_row_function_takes_the_parameters_it_needs),
    };
    return cmocka_run_group_tests(parameters, NULL, NULL);
}
