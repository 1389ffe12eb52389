// Classes and templates, through --lang=c++.
#include "classes_cudagen.hpp"
#include "harness.h"

template <int Degree> static PPolynomial<Degree> new_piecewise(size_t count)
{
    PPolynomial<Degree> result = {count, nullptr};
    NEW(result.polys, count);
    return result;
}

template <int Degree> static void send_piecewise()
{
    PPolynomial<Degree> piecewise = new_piecewise<Degree>(3), *host = &piecewise;
    SEND(PPolynomial, 1);
    EXPECT(BOTH_WAYS, polys, 3);
    COME_BACK(PPolynomial);
}

static void a_template_works_for_any_argument(UNUSED_STATE)
{
    send_piecewise<0>();
    send_piecewise<7>();
}

static void template_arguments_are_extents_and_expressions(UNUSED_STATE)
{
    Stencil<2, 5> stencil = {}, *host = &stencil;
    NEW(host->rows[0], 5);
    NEW(host->rows[1], 5);
    NEW(host->fit, 1);
    SEND(Stencil, 1);
    EXPECT(BOTH_WAYS, rows[0], 5);
    EXPECT(BOTH_WAYS, rows[1], 5);
    EXPECT(BOTH_WAYS, fit->coefficients, 2);
    COME_BACK(Stencil);
}

static void qualified_names_and_methods(UNUSED_STATE)
{
    geometry::flat::Point points[] = {{1, 2}, {3, 4}};
    geometry::flat::Path path = {2, points}, *host = &path;
    SEND(Path, 1);
    assert_true(device->last().y == 4);
    EXPECT(BOTH_WAYS, points, 2);
    COME_BACK(Path);
}

static void private_fields_travel_and_no_constructor_runs(UNUSED_STATE)
{
    Account first(3), second(6), *host = &first, *clone;
    first.partner = &second;
    second.partner = &first;
    second.data()[5] = 42;
    Account::lifetime_events = 0;

    SEND(Account, 1);
    assert_ptr_equal(device->partner->partner, device);
    OK(Account_clone_from_device(&clone, device));
    assert_int_equal(clone->partner->data()[5], 42);
    OK(cudagen_free(clone));
    EXPECT(BOTH_WAYS, data(), 3);
    EXPECT(BOTH_WAYS, partner->data(), 6);
    COME_BACK(Account);
    assert_int_equal(Account::lifetime_events, 0);
}

static void inherited_fields_are_listed_first(UNUSED_STATE)
{
    Weighted weighted = {{5, nullptr}, nullptr}, *host = &weighted;
    NEW(host->values, 5);
    NEW(host->weights, 5);
    SEND(Weighted, 1);
    EXPECT(BOTH_WAYS, values, 5);
    EXPECT(BOTH_WAYS, weights, 5);
    COME_BACK(Weighted);
}

static void containers_may_stay_behind(UNUSED_STATE)
{
    Annotated annotated = {{1, 2, 3}, 4, nullptr, "label"}, *host = &annotated;
    NEW(host->values, 4);
    SEND(Annotated, 1);
    EXPECT_FIELD(STAYS, history);
    EXPECT_FIELD(STAYS, label);
    EXPECT(BOTH_WAYS, values, 4);
    COME_BACK(Annotated);
}

static void unlisted_members_may_stay_behind(UNUSED_STATE)
{
    Partial partial = {"label", 9}, *host = &partial;
    SEND(Partial, 1);
    EXPECT_FIELD(STAYS, label);
    EXPECT_FIELD(BOTH_WAYS, id);
    COME_BACK(Partial);
}

static void a_new_struct_holds_classes(UNUSED_STATE)
{
    PPolynomial<2> curve = new_piecewise<2>(4);
    curve_set set = {1, &curve, nullptr, {}}, *host = &set;
    set.key.name = new_string("spline");
    NEW(host->samples, 6);
    SEND(curve_set, 1, 3);
    EXPECT(BOTH_WAYS, curve->polys, 4);
    EXPECT(RETURNED, samples, 6);
    EXPECT_STRING(BOTH_WAYS, key.name);
    COME_BACK(curve_set);
}

static void an_alias_names_a_template_over_types(UNUSED_STATE)
{
    ShortBuffer buffer = {11, nullptr}, *host = &buffer;
    NEW(host->data, 11);
    SEND(ShortBuffer, 1);
    EXPECT(BOTH_WAYS, data, 11);
    COME_BACK(ShortBuffer);
}

static void a_derived_member_in_tail_padding_stays_behind(UNUSED_STATE)
{
    static_assert(sizeof(SharedItem) == sizeof(Item));
    SharedItem item;
    item.id = item.references = 1;
    Item *host = &item;
    SEND(Item, 1);
    expect_travel(STAYS, &device->id + 1, &item.references, sizeof(int), __FILE__, __LINE__);
    EXPECT_FIELD(BOTH_WAYS, id);
    COME_BACK(Item);
}

int main()
{
    const CMUnitTest classes[] = {
        ROUND_TRIP(a_template_works_for_any_argument),
        ROUND_TRIP(template_arguments_are_extents_and_expressions),
        ROUND_TRIP(qualified_names_and_methods),
        ROUND_TRIP(private_fields_travel_and_no_constructor_runs),
        ROUND_TRIP(inherited_fields_are_listed_first),
        ROUND_TRIP(a_derived_member_in_tail_padding_stays_behind),
        ROUND_TRIP(containers_may_stay_behind),
        ROUND_TRIP(unlisted_members_may_stay_behind),
        ROUND_TRIP(a_new_struct_holds_classes),
        ROUND_TRIP(an_alias_names_a_template_over_types),
    };
    return cmocka_run_group_tests(classes, nullptr, nullptr) != 0;
}
