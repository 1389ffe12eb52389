#include "harness.h"

int main(void)
{
    const int failed = test_declarations() + test_extents() + test_expressions() +
                       test_parameters() + test_attributes() + test_unions() + test_existing();
    return failed != 0;
}
