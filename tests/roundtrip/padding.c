/* Bytes that no field describes neither travel nor return. Also run under valgrind. */
#include "harness.h"
#include "padding_cudagen.h"

#include <stdlib.h>

#define LENGTH(array) (sizeof(array) / sizeof *(array))

/* The bytes from `begin` to `end` of what `path` points at. */
#define EXPECT_BYTES(travel, path, begin, end)                                                     \
    expect_travel(travel, (const char *)(device path) + (begin),                                   \
                  (const char *)(host path) + (begin), (end) - (begin), __FILE__, __LINE__)

static void expect_padded(enum travel fields, const padded *device, const padded *host)
{
    EXPECT_FIELD(fields, c);
    EXPECT_BYTES(STAYS, , 1, offsetof(padded, x));
    EXPECT_FIELD(fields, x);
    EXPECT_FIELD(fields, s);
    EXPECT_BYTES(STAYS, , offsetof(padded, s) + sizeof(short), sizeof(padded));
}

#define EXPECT_PADDED(fields, path) expect_padded(fields, &device->path, &host->path)

/* The gap between two fields of the root. */
#define EXPECT_GAP(before, after)                                                                  \
    EXPECT_BYTES(STAYS, , (size_t)((const char *)(&host->before + 1) - (const char *)host),        \
                 (size_t)((const char *)&host->after - (const char *)host))

/* Leaves the padding as it is. */
static void fill(padded *items, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        items[i].c = 1;
        items[i].x = (double)i;
        items[i].s = 2;
    }
}

static void assert_filled(const padded *items, size_t count)
{
    padded wanted;
    memset(&wanted, 0, sizeof wanted);
    fill(&wanted, 1);
    for (size_t i = 0; i < count; i++) {
        wanted.x = (double)i;
        assert_memory_equal(&items[i], &wanted, sizeof wanted);
    }
}

static void in_arrays_of_any_length(UNUSED_STATE)
{
    static const size_t counts[] = {1, 3, 50, 700, 50000};
    for (size_t i = 0; i < LENGTH(counts); i++) {
        padded *host;
        fill(NEW(host, counts[i]), counts[i]);
        SEND(padded, counts[i]);
        assert_filled(device, counts[i]);
        expect_padded(BOTH_WAYS, &device[counts[i] - 1], &host[counts[i] - 1]);
        COME_BACK(padded);
    }
}

static void in_nested_structs_and_groups(UNUSED_STATE)
{
    padded_pair *host;
    NEW(host, 1);
    SEND(padded_pair, 1);
    EXPECT_GAP(tag, two);
    EXPECT_PADDED(BOTH_WAYS, two[0]);
    EXPECT_PADDED(BOTH_WAYS, two[1]);
    EXPECT_GAP(named.c, named.n);
    EXPECT_FIELD(BOTH_WAYS, named.n);
    EXPECT_GAP(d, m);
    EXPECT_FIELD(BOTH_WAYS, m);
    COME_BACK(padded_pair);
}

static void in_objects_larger_than_a_page(UNUSED_STATE)
{
    padded_block *host;
    NEW(host, 1)->n = 2;
    NEW(host->data, 2);
    fill(host->many, LENGTH(host->many));
    SEND(padded_block, 1);
    assert_filled(device->many, LENGTH(host->many));
    EXPECT_GAP(c, many);
    EXPECT_PADDED(BOTH_WAYS, many[2999]);
    EXPECT_GAP(n, data);
    EXPECT(BOTH_WAYS, data, 2);
    COME_BACK(padded_block);
}

static void in_large_objects_within_large_objects(UNUSED_STATE)
{
    block_pair *host;
    NEW(host, 1);
    fill(host->blocks[1].many, LENGTH(host->blocks[1].many));
    SEND(block_pair, 1);
    assert_filled(device->blocks[1].many, LENGTH(host->blocks[1].many));
    EXPECT_GAP(blocks[1].c, blocks[1].many);
    EXPECT_PADDED(BOTH_WAYS, blocks[0].many[682]);
    EXPECT_FIELD(BOTH_WAYS, c);
    EXPECT_BYTES(STAYS, , offsetof(block_pair, c) + 1, sizeof *host);
    COME_BACK(block_pair);
}

static void in_embedded_structs_with_pointers(UNUSED_STATE)
{
    padded_owner *host;
    NEW(host, 1)->c = 2;
    NEW(host->first.next, 1)->next = NULL;
    SEND(padded_owner, 1);
    EXPECT_GAP(c, first);
    EXPECT_GAP(first.c, first.next);
    EXPECT_PADDED(SENT, first.inner);
    EXPECT_PADDED(SENT, first.next->inner);
    EXPECT_PADDED(BOTH_WAYS, spares[1]);
    EXPECT_PADDED(STAYS, spares[2]);
    COME_BACK(padded_owner);
}

static void in_and_before_a_flexible_array(UNUSED_STATE)
{
    padded_tail *host = new_block(sizeof *host + 2 * sizeof(padded));
    host->n = 2;
    SEND(padded_tail, 1);
    EXPECT_GAP(c, items[0]);
    EXPECT_PADDED(BOTH_WAYS, items[1]);
    COME_BACK(padded_tail);
}

static void in_a_union_where_no_member_has_a_field(UNUSED_STATE)
{
    padded_union *host;
    NEW(host, 1)->tag = 0;
    SEND(padded_union, 1);
    EXPECT_GAP(tag, as);
    EXPECT_BYTES(BOTH_WAYS, , offsetof(padded_union, as), sizeof *host - 6);
    EXPECT_BYTES(STAYS, , sizeof *host - 6, sizeof *host);
    COME_BACK(padded_union);
}

static void in_a_union_where_only_a_host_member_lies(UNUSED_STATE)
{
    host_union *host;
    NEW(host, 1);
    SEND(host_union, 1);
    EXPECT_FIELD(BOTH_WAYS, id);
    EXPECT_BYTES(STAYS, , sizeof host->id, sizeof *host);
    COME_BACK(host_union);
}

/* Byte 0 is c, byte 1 is a and b, bytes 2 and 3 have no name, and byte 4 is n. */
static void expect_bits(const padded_bits *device, const padded_bits *host)
{
    assert_int_equal(device->n, host->n);
    EXPECT_BYTES(STAYS, , 2, 4);
    EXPECT_BYTES(STAYS, , 5, offsetof(padded_bits, data));
    EXPECT(BOTH_WAYS, data, 3);
    EXPECT_BYTES(STAYS, , offsetof(padded_bits, data) + sizeof(int *), sizeof *host);
}

static padded_bits *new_bits(void)
{
    padded_bits *bits;
    NEW(bits, 1)->n = 3;
    NEW(bits->data, 3);
    return bits;
}

static void around_bit_fields(UNUSED_STATE)
{
    padded_bits *host = new_bits();
    SEND(padded_bits, 1);
    assert_true(device->a == host->a && device->b == host->b);
    device->b = 5;
    host->b = 0;
    expect_bits(device, host);
    COME_BACK(padded_bits);
    assert_int_equal(host->b, 5);
}

static void behind_pointers(UNUSED_STATE)
{
    HOST(padded_lists, .n = 2, .bits = new_bits(), .text = new_block(3));
    NEW(host->items, 2);
    NEW(host->rows, 2);
    fill(NEW(host->ended, 3), 3);
    host->ended[2].s = -1;
    SEND(padded_lists, 1);
    EXPECT_PADDED(BOTH_WAYS, items[1]);
    EXPECT_PADDED(BOTH_WAYS, rows[1][1]);
    EXPECT_FIELD(BOTH_WAYS, ended[2].x);
    EXPECT_BYTES(STAYS, ->ended + 2, 1, offsetof(padded, x));
    expect_bits(device->bits, host->bits);
    EXPECT(BOTH_WAYS, text, 3);
    COME_BACK(padded_lists);
}

static void an_update_keeps_results_that_are_padding_in_another_view(UNUSED_STATE)
{
    long_view *derived;
    NEW(derived, 1);
    HOST(both_views, (short_view *)derived, derived);
    SEND(both_views, 1);
    device->derived->result = 7;
    derived->id = 8;
    OK(both_views_update_device(device, host));
    assert_int_equal(device->base->id, 8);
    COME_BACK(both_views);
    assert_int_equal(derived->result, 7);
}

/* Valgrind reports any decision that depends on what malloc left in the padding. */
static void uninitialised_padding_is_never_used(UNUSED_STATE)
{
    enum { COUNT = 2000 };
    padded_table *host = malloc(sizeof *host), *clone;
    host->n = COUNT;
    fill(host->items = malloc(COUNT * sizeof(padded)), COUNT);
    SEND(padded_table, 1);
    assert_filled(device->items, COUNT);
    OK(padded_table_update_device(device, host));
    OK(cudagen_push(device, &host->items[7], sizeof(padded)));
    OK(padded_table_clone_from_device(&clone, device));
    assert_filled(clone->items, COUNT);
    device->items[7].s = 3;
    OK(cudagen_pull(device, &host->items[7], sizeof(padded)));
    device->n--;
    COME_BACK(padded_table);
    assert_true(host->n == COUNT - 1 && host->items[7].s == 3);

    padded_table_columns view;
    OK(padded_table_to_columns(&view, host, 1));
    view.padded_table.items.values.s[8] = 4;
    OK(padded_table_from_columns(host, &view));
    assert_int_equal(host->items[8].s, 4);
    OK(cudagen_free(view.copy));
    OK(cudagen_free(clone));
    free(host->items);
    free(host);
}

int test_padding(void)
{
    const struct CMUnitTest padding[] = {
        ROUND_TRIP(in_arrays_of_any_length),
        ROUND_TRIP(in_nested_structs_and_groups),
        ROUND_TRIP(in_objects_larger_than_a_page),
        ROUND_TRIP(in_large_objects_within_large_objects),
        ROUND_TRIP(in_embedded_structs_with_pointers),
        ROUND_TRIP(in_and_before_a_flexible_array),
        ROUND_TRIP(in_a_union_where_no_member_has_a_field),
        ROUND_TRIP(in_a_union_where_only_a_host_member_lies),
        ROUND_TRIP(around_bit_fields),
        ROUND_TRIP(behind_pointers),
        ROUND_TRIP(an_update_keeps_results_that_are_padding_in_another_view),
        ROUND_TRIP(uninitialised_padding_is_never_used),
    };
    return cmocka_run_group_tests(padding, NULL, NULL);
}
