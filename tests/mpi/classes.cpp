// Class templates with private fields, and the C++ owner of a clone.
#include "classes_cudagen_mpi.hpp"
#include "tests.h"

#include <cudagen.hpp>

void test_classes()
{
    Piece<2> pieces[] = {{{1, 2}}, {{3, 4}}};
    Curve<1> own(2, pieces), *line = &own;
    size_t count = 1;
    CHECK_OK(Curve_mpi_bcast(&line, &count, 0, MPI_COMM_WORLD));
    const cudagen::clone_ptr<Curve<1>> owner(own_rank() != 0 ? line : nullptr);
    CHECK((line == &own) == (own_rank() == 0) && line->last() == 4);

    Curve<2> *parabola = nullptr;
    CHECK_FAILS(own_rank() == 1 ? Curve_mpi_bcast(&parabola, &count, 0, MPI_COMM_WORLD)
                                : Curve_mpi_bcast(&line, &count, 0, MPI_COMM_WORLD),
                CUDAGEN_ERROR_ARGUMENT, "Curve has other sizes, offsets or constants");
}
