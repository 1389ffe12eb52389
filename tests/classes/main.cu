#include "containers.hpp"
#include "dispatch.hpp"
#include "inheritance.hpp"

int main()
{
#ifdef __CUDACC__
    int gpus = 0;
    if (!on_host_device() && (cudaGetDeviceCount(&gpus) != cudaSuccess || gpus == 0))
        return 77;
#endif
    const CMUnitTest tests[] = {
        cmocka_unit_test(containers_go_there_and_back),
        cmocka_unit_test(kernels_push_pop_and_swap),
        cmocka_unit_test(containers_in_every_call),
        cmocka_unit_test(containers_take_attributes),
        cmocka_unit_test(containers_are_roots),
        cmocka_unit_test(a_broken_vector_does_not_return),
        cmocka_unit_test(unique_pointers_move),
        cmocka_unit_test(shared_pointers_keep_their_counts),
        cmocka_unit_test(references_lead_to_their_objects),
        cmocka_unit_test(vectors_and_strings_go_into_columns),
        cmocka_unit_test(one_description_serves_all_instances),
        cmocka_unit_test(private_members_need_no_edit),
        cmocka_unit_test(kernels_call_virtual_methods),
        cmocka_unit_test(a_root_follows_its_dynamic_type),
        cmocka_unit_test(a_resend_takes_new_dynamic_types),
        cmocka_unit_test(other_dynamic_types_are_named),
        cmocka_unit_test(an_overwritten_table_does_not_return),
        cmocka_unit_test(kernels_call_and_change_function_pointers),
        cmocka_unit_test(a_function_chooses_the_type),
        cmocka_unit_test(links_lead_into_the_middle),
        cmocka_unit_test(extents_read_global_arrays),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
