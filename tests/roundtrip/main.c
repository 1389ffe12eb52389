#include "harness.h"

int main(int argc, char **argv)
{
    if (argc == 2 && strcmp(argv[1], "padding") == 0)
        return test_padding() != 0;
    const int failed = test_declarations() + test_extents() + test_expressions() +
                       test_parameters() + test_attributes() + test_unions() + test_padding() +
                       test_existing();
    return failed != 0;
}
