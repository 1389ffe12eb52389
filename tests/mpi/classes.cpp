// Class templates with private fields, and the C++ owner of a clone.
#include "classes_cudagen_mpi.hpp"
#include "tests.h"

#include <cudagen.hpp>

namespace
{

struct Labelled : Piece<2> {
    int label;
};

// The receiver hears of the refusal, and does not wait for ever.
void send_derived_roots()
{
    const Labelled pieces[] = {{{{1, 2}}, 3}, {{{4, 5}}, 6}};
    Piece<2> *received = nullptr;
    size_t count = 0;
    const auto pass = [&](size_t sent) {
        return own_rank() == 0
                   ? Piece_mpi_send(pieces, sent, 1, 0, MPI_COMM_WORLD)
                   : Piece_mpi_recv(&received, &count, 0, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    };
    CHECK_FAILS(pass(2), CUDAGEN_ERROR_ARGUMENT, "the roots are derived objects of 12 bytes");
    CHECK_OK(pass(1));
    const cudagen::clone_ptr<Piece<2>> owner(received);
    CHECK(own_rank() == 0 || (received != nullptr && received->coefficients[1] == 2));
}

void broadcast_containers()
{
    Letter own = {{"short", std::string(50, 'x'), ""}, std::make_shared<int>(7), nullptr};
    Letter *letter = &own;
    size_t count = 1;
    CHECK_OK(Letter_mpi_bcast(&letter, &count, 0, MPI_COMM_WORLD));
    const cudagen::clone_ptr<Letter> owner(own_rank() != 0 ? letter : nullptr);
    CHECK((letter == &own) == (own_rank() == 0) && letter->lines == own.lines &&
          *letter->stamp == 7);

    own.speaker = std::make_unique<Speaker>();
    letter = &own;
    CHECK_FAILS(Letter_mpi_bcast(&letter, &count, 0, MPI_COMM_WORLD), CUDAGEN_ERROR_HOST_DATA,
                "means nothing in another process");
}

} // namespace

void test_classes()
{
    if (own_rank() < 2)
        send_derived_roots();
    broadcast_containers();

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
