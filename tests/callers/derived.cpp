// Derived objects as the roots of their base: one is a base, but several are no array of bases.
#include "cudagen.hpp"
#include "derived_cudagen.hpp"

#include <csetjmp>
#include <cstdarg>
#include <cstring>

extern "C" {
#include <cmocka.h>
}

namespace
{

void assert_refused(cudagen_status status, const char *call)
{
    assert_int_equal(status, CUDAGEN_ERROR_ARGUMENT);
    assert_non_null(std::strstr(cudagen_last_error(), call));
    assert_non_null(std::strstr(cudagen_last_error(), "the roots are derived objects of"));
}

template <class Send> cudagen_status status_of(Send send)
{
    try {
        send();
        return CUDAGEN_OK;
    } catch (const cudagen::error &failure) {
        return failure.status();
    }
}

void an_array_of_larger_objects_is_refused(void **)
{
    larger host[2] = {};
    base *device = host;
    assert_refused(base_to_device(&device, host, 2), "base_to_device");
    assert_null(device);
    assert_refused(base_to_device_with(&device, host, 2, NULL), "16 bytes");

    base_columns columns = {};
    columns.copy = host;
    assert_refused(base_to_columns(&columns, host, 2), "base_to_columns");
    assert_null(columns.copy);
    assert_refused(base_to_columns_with(&columns, host, 2, nullptr), "base_to_columns");

    using copy = cudagen::device_copy<base>;
    assert_refused(status_of([&] { const copy made(host, 2); }), "base_to_device");
    assert_refused(status_of([&] { const copy made(cudagen_options(), host, 2); }),
                   "base_to_device");
}

void so_is_one_of_a_template(void **)
{
    larger_sized host[2] = {};
    sized<2> *device = nullptr;
    assert_refused(sized_to_device(&device, host, 2, 0), "sized_to_device");
    assert_refused(status_of([&] { const cudagen::device_copy<sized<2>> made(host, 2, 0); }),
                   "sized");
    assert_int_equal(sized_to_device(&device, host, 1, 0), CUDAGEN_OK);
    cudagen_free(device);
}

void one_derived_object_is_a_root(void **)
{
    second host = {{1}, {2}};
    base *device = nullptr;
    assert_int_equal(base_to_device(&device, &host, 1), CUDAGEN_OK);
    assert_int_equal(device->n++, 2);
    assert_int_equal(base_from_device(&host, device), CUDAGEN_OK);
    assert_int_equal(host.first, 1);
    assert_int_equal(host.n, 3);
    cudagen_free(device);

    const cudagen::device_copy<base> copy(&host);
    assert_int_equal(copy.get()->n, 3);
}

void derived_objects_that_add_nothing_are_an_array_of_bases(void **)
{
    const same_size host[2] = {{{1}}, {{2}}};
    const cudagen::device_copy<base> copy(host, 2);
    assert_int_equal(copy.get()[1].n, 2);
}

} // namespace

int main()
{
    const CMUnitTest tests[] = {
        cmocka_unit_test(an_array_of_larger_objects_is_refused),
        cmocka_unit_test(so_is_one_of_a_template),
        cmocka_unit_test(one_derived_object_is_a_root),
        cmocka_unit_test(derived_objects_that_add_nothing_are_an_array_of_bases),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
