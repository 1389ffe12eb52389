/* Unions whose members hold pointers. */
#include "harness.h"
#include "unions_cudagen.h"

FIELD_IS(value, as.text, char *);
FIELD_IS(value, as.items, value *);
_Static_assert(offsetof(value, as.number) == offsetof(value, as.items), "members overlap");

static void the_tag_picks_the_member(UNUSED_STATE)
{
    const value inner[] = {{1, 0, {.text = new_string("deep")}}};
    const value items[] = {
        {0, 0, {.number = 2.5}},
        {1, 0, {.text = new_string("shallow")}},
        {2, 1, {.items = copy_of(inner, sizeof inner)}},
    };
    HOST(value, 2, 3, {.items = copy_of(items, sizeof items)});
    SEND(value, 1);
    EXPECT_FIELD(BOTH_WAYS, as.items[0].as.number);
    EXPECT_STRING(BOTH_WAYS, as.items[1].as.text);
    EXPECT_STRING(BOTH_WAYS, as.items[2].as.items[0].as.text);
    COME_BACK(value);
}

static void an_inactive_member_leaves_the_bytes_alone(UNUSED_STATE)
{
    variant *host;
    NEW(host, 1);
    host->tag = 0;
    SEND(variant, 1);
    EXPECT_FIELD(BOTH_WAYS, as.raw_text);
    COME_BACK(variant);
}

static void members_may_be_structs_arrays_or_raw(UNUSED_STATE)
{
    variant numbers = {1, {.numbers = {9, new_block(9 * sizeof(short))}}};
    variant cookie = {3, {.cookie = junk()}};
    HOST(variant, 2, {.pair = {&numbers, &cookie}});
    SEND(variant, 1);
    EXPECT(BOTH_WAYS, as.pair[0]->as.numbers.data, 9);
    EXPECT_FIELD(BOTH_WAYS, as.pair[1]->as.cookie);
    COME_BACK(variant);
}

static void a_union_without_pointers_needs_no_tag(UNUSED_STATE)
{
    HOST(plain_union, {.bytes = "hello"});
    SEND(plain_union, 1);
    EXPECT_FIELD(BOTH_WAYS, view.bytes);
    COME_BACK(plain_union);
}

static void a_host_member_hides_no_other_member(UNUSED_STATE)
{
    HOST(handle_union, 0, {.id = -7});
    SEND(handle_union, 1);
    EXPECT_FIELD(BOTH_WAYS, as.id);
    COME_BACK(handle_union);
}

static void groups_nest_and_may_be_anonymous(UNUSED_STATE)
{
    HOST(token, .tag = 1, .list = {4, new_block(4 * sizeof(short))}, .spelling = {3, new_block(3)});
    SEND(token, 1);
    EXPECT(BOTH_WAYS, list.data, 4);
    EXPECT(BOTH_WAYS, spelling.text, 3);
    COME_BACK(token);
}

int test_unions(void)
{
    const struct CMUnitTest unions[] = {
        ROUND_TRIP(the_tag_picks_the_member),
        ROUND_TRIP(an_inactive_member_leaves_the_bytes_alone),
        ROUND_TRIP(members_may_be_structs_arrays_or_raw),
        ROUND_TRIP(a_union_without_pointers_needs_no_tag),
        ROUND_TRIP(a_host_member_hides_no_other_member),
        ROUND_TRIP(groups_nest_and_may_be_anonymous),
    };
    return cmocka_run_group_tests(unions, NULL, NULL);
}
