/* Runs the description of an earlier release against the current runtime, on the host device. */
#include "frozen_cudagen.h"

#include <setjmp.h>
#include <stdarg.h>
#include <stdlib.h>

#include <cmocka.h>

static int lengths[] = {1, 2}, first_row[] = {1}, second_row[] = {2, 3};
static int *ragged[] = {first_row, second_row};
static float block[] = {0, 1, 2, 3, 4, 5}, halo[] = {6, 7, 8, 9}, results[] = {-1, -1};
static int queue[] = {10, -1}, range[] = {11, 12, 13};
static entry sparse[] = {{0, 14}, {-1, 15}}, hidden = {16, 17};
static double positions[2][2] = {{18, 19}, {20, 21}};
static branch tip = {positions[1], NULL}, root = {positions[0], &tip};
static char text[] = "frozen";
static frozen host, *neighbours[] = {&host, NULL};
static frozen host = {
    .n = 2,
    .n_used = 1,
    .lengths = lengths,
    .ragged = ragged,
    .block = block,
    .halo = halo + 1,
    .results = results,
    .queue = queue,
    .begin = range,
    .end = range + 3,
    .sparse = sparse,
    .optional = &hidden,
    .hidden = &hidden,
    .neighbours = neighbours,
    .root = &root,
    .label = {.tag = 1, .as.text = text},
    .sizes = {0, 4},
    .bytes = text + 1,
    .handle = &host,
};

static void assert_is_copy(const frozen *copy)
{
    assert_ptr_not_equal(copy->ragged[1], second_row);
    assert_int_equal(copy->ragged[1][1], 3);
    assert_true(frozen_block_row(copy, 1)[2] == 5);
    assert_int_equal(copy->queue[0], 10);
    assert_int_equal(copy->end - copy->begin, 3);
    assert_true(copy->sparse[1].value == 15);
    /* Its @if does not hold, and it leads to what `hidden` does. */
    assert_ptr_equal(copy->optional, copy->hidden);
    assert_int_equal(((const entry *)copy->hidden)->index, 16);
    assert_ptr_equal(copy->neighbours[0], copy);
    assert_true(copy->root->left->position[1] == 21);
    assert_int_equal(copy->last->samples[1], 22);
    assert_ptr_not_equal(copy->label.as.text, text);
    assert_string_equal(copy->label.as.text, "frozen");
    assert_ptr_equal(copy->bytes, copy->label.as.text + 1);
    assert_null(copy->handle);
}

static void every_call_works(void **state)
{
    (void)state;
    host.last = calloc(1, sizeof(packet) + 2 * sizeof(short));
    host.last->length = 2;
    host.last->samples[1] = 22;

    frozen *device = NULL, *clone = NULL, view = {0};
    assert_int_equal(frozen_to_device(&device, &host, 1), CUDAGEN_OK);
    assert_is_copy(device);
    assert_true(device->halo[-1] == 6 && device->halo[2] == 9);
    assert_true(device->results[1] == 0 && device->work[3] == 0);
    assert_int_equal(frozen_device_view(&view, device), CUDAGEN_OK);
    assert_ptr_equal(view.block, device->block);

    device->halo[0] = 30;
    device->results[1] = 31;
    device->queue[device->n_used++] = 32;
    assert_int_equal(frozen_from_device(&host, device), CUDAGEN_OK);
    assert_true(halo[1] == 7 && results[1] == 31 && queue[1] == 32);
    assert_ptr_equal(host.handle, &host);

    first_row[0] = 33;
    assert_int_equal(frozen_update_device(device, &host), CUDAGEN_OK);
    assert_int_equal(frozen_clone_from_device(&clone, device), CUDAGEN_OK);
    assert_is_copy(clone);
    assert_int_equal(clone->ragged[0][0], 33);

    assert_int_equal(cudagen_free(clone), CUDAGEN_OK);
    assert_int_equal(cudagen_free(device), CUDAGEN_OK);
    free(host.last);
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(every_call_works)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
