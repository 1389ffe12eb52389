// Measures T_mpi_bcast beside one MPI_Bcast of as many bytes.
#include "report.hpp"
#include "shapes/all.hpp"
#include "shapes_cudagen_mpi.h"

#include <climits>
#include <cstdio>
#include <functional>
#include <malloc.h>

namespace
{
int own_rank, n_ranks;

void require(bool holds, const char *complaint)
{
    if (!holds) {
        std::fprintf(stderr, "cudagen-bench-mpi: %s\n", complaint);
        MPI_Abort(MPI_COMM_WORLD, 1);
        std::abort();
    }
}

// The median of the slowest rank's milliseconds, after one run that does not count.
double median(size_t samples, const std::function<void()> &action,
              const std::function<void()> &afterwards)
{
    std::vector<double> times(samples + 1);
    for (double &time : times) {
        MPI_Barrier(MPI_COMM_WORLD);
        const double start = MPI_Wtime();
        action();
        time = (MPI_Wtime() - start) * 1e3;
        MPI_Allreduce(MPI_IN_PLACE, &time, 1, MPI_DOUBLE, MPI_MAX, MPI_COMM_WORLD);
        afterwards();
    }
    std::sort(times.begin() + 1, times.end());
    return times[1 + samples / 2];
}

double time_raw_broadcast(size_t bytes, size_t samples, bool into_new_memory)
{
    require(bytes <= INT_MAX, "one MPI_Bcast cannot carry that much; use a smaller scale");
    char *buffer = static_cast<char *>(std::malloc(bytes));
    require(buffer != nullptr, "out of memory");
    std::memset(buffer, own_rank == 0, bytes);
    const double time = median(
        samples, [&] { MPI_Bcast(buffer, static_cast<int>(bytes), MPI_BYTE, 0, MPI_COMM_WORLD); },
        [&] {
            require(buffer[bytes - 1] == 1, "MPI_Bcast did not deliver");
            if (into_new_memory && own_rank != 0) {
                std::free(buffer);
                buffer = static_cast<char *>(std::malloc(bytes));
                require(buffer != nullptr, "out of memory");
            }
        });
    std::free(buffer);
    return time;
}

template <class Shape> uint64_t digest_of(typename Shape::Root *roots, size_t items)
{
    uint64_t sum = 0;
    for (size_t item = 0; item < items; item++) {
        Visitor visitor{item, items, false};
        Shape::visit(visitor, roots);
        sum += visitor.digest;
    }
    return sum;
}

template <class Shape, auto broadcast> void measure(Targets &targets, double scale, size_t samples)
{
    malloc_trim(0);
    Builder builder(scale);
    Built<typename Shape::Root> data = {};
    if (own_rank == 0)
        data = Shape::build(builder);
    struct {
        uint64_t bytes, items, digest;
    } facts = {builder.bytes(), data.items, digest_of<Shape>(data.roots, data.items)};
    MPI_Bcast(&facts, sizeof facts, MPI_BYTE, 0, MPI_COMM_WORLD);

    const double reused = time_raw_broadcast(facts.bytes, samples, false);
    const double fresh = time_raw_broadcast(facts.bytes, samples, true);
    const double generated = median(
        samples,
        [&] {
            const cudagen_status status = broadcast(&data.roots, &data.count, 0, MPI_COMM_WORLD);
            require(status == CUDAGEN_OK, cudagen_last_error());
        },
        [&] {
            if (own_rank == 0)
                return;
            require(digest_of<Shape>(data.roots, facts.items) == facts.digest, "a clone is wrong");
            cudagen_free(data.roots);
        });
    if (own_rank == 0)
        print_row(Shape::name, {static_cast<double>(facts.bytes) / 1e6, reused, fresh, generated,
                                generated / reused, generated / fresh});
    targets.at_most("T_mpi_bcast over MPI_Bcast into a reused buffer", 1.5, Shape::name,
                    generated / reused);
}

double parse_number(const char *text, double least, double most)
{
    char *end = nullptr;
    const double number = std::strtod(text, &end);
    require(*end == '\0' && number >= least && number <= most,
            "usage: mpiexec -n RANKS cudagen-bench-mpi [SCALE [SAMPLES]]");
    return number;
}
} // namespace

int main(int argc, char **argv)
{
    int provided;
    MPI_Init_thread(&argc, &argv, MPI_THREAD_FUNNELED, &provided);
    MPI_Comm_rank(MPI_COMM_WORLD, &own_rank);
    MPI_Comm_size(MPI_COMM_WORLD, &n_ranks);
    const double scale = parse_number(argc > 1 ? argv[1] : "1", 1e-9, 100);
    const auto samples = static_cast<size_t>(parse_number(argc > 2 ? argv[2] : "5", 1, 1e6));
    require(n_ranks > 1, "this needs two ranks or more: start it with mpiexec");

    if (own_rank == 0)
        print_heading(
            ("Broadcast to " + std::to_string(n_ranks) + " ranks").c_str(),
            "Milliseconds on the slowest rank. MPI_Bcast carries as many bytes, into a "
            "buffer that it has used before or into a new one from malloc. Every clone is "
            "new memory, and is checked by following every pointer.",
            {"Shape", "MB", "MPI_Bcast, reused", "MPI_Bcast, new", "T_mpi_bcast", "Over reused",
             "Over new"});
    Targets targets;
    measure<Graph, vertex_mpi_bcast>(targets, scale, samples);
    measure<Rows, row_mpi_bcast>(targets, scale, samples);
    if (own_rank == 0)
        targets.print();
    MPI_Finalize();
    return 0;
}
