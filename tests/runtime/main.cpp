#include "checks.hpp"
#include "cudagen_walk.h"

std::vector<CMUnitTest> &all_tests()
{
    static std::vector<CMUnitTest> tests;
    return tests;
}

// An argument is a pattern for the tests to run, or with a leading - for those to leave out.
int main(int argc, char **argv)
{
    if (argc > 1 && argv[1][0] == '-')
        cmocka_set_skip_filter(argv[1] + 1);
    else if (argc > 1)
        cmocka_set_test_filter(argv[1]);

    static const cudagen_type bytes = CUDAGEN_PLAIN(char);
    char *probe;
    if (cudagen_to_device(&bytes, &probe, nullptr, 0, nullptr, nullptr) ==
        CUDAGEN_ERROR_NO_DEVICE) {
        std::printf("skipped: %s\n", cudagen_last_error());
        return 77;
    }
    cudagen_free(probe);
    const int failures = _cmocka_run_group_tests("promises", all_tests().data(), all_tests().size(),
                                                 nullptr, nullptr);
    cudagen_release_caches();
    return failures != 0;
}
