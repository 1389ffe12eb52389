// Measures the columns layout beside pointers, and beside CSR and flat arrays made by hand.
// Usage: cudagen-bench-columns [SCALE [SAMPLES]]
#include "../pool.hpp"
#include "../report.hpp"
#include "../shapes/graphs.hpp"
#include "../timing.hpp"
#include "by_hand.hpp"

#include <atomic>
#include <cstdio>
#include <stdexcept>

namespace
{
constexpr size_t overlapped_stages = 8;

class Comparer
{
  public:
    Comparer(double scale, size_t samples) : scale_(scale), samples_(samples)
    {
    }

    void measure_graph(const std::string &label, double millions);
    void measure_matrix();
    void print() const;

  private:
    struct Row {
        std::string label;
        std::vector<double> figures;
    };

    template <class Sample> double median(Sample sample) const
    {
        return median_of(samples_, sample);
    }

    // The last copy stays.
    double time_send(const Action &release, const Action &send) const
    {
        return median([&] {
            release();
            return time_once(send);
        });
    }

    void add_kernel(const std::string &label, double pointers, double columns, double by_hand)
    {
        kernels_.push_back({label, {pointers, columns, by_hand}});
        targets_.at_most("Column kernel / hand-written kernel", 1.05, label, columns / by_hand);
    }

    void add_transfer(const std::string &label, double columns, double by_hand, double overlapped,
                      double pointers, double back)
    {
        transfers_.push_back({label, {columns, by_hand, overlapped, pointers, back}});
        targets_.at_least("By hand / to_columns", 1, label, by_hand / columns);
    }

    double scale_;
    size_t samples_;
    std::vector<Row> kernels_, transfers_;
    Targets targets_;
};

template <class Holds> void expect_all(size_t count, const char *failure, Holds holds)
{
    std::atomic<bool> all{true};
    share_out(processors(), count, [&](size_t, size_t begin, size_t end) {
        for (size_t i = begin; i < end; i++)
            if (!holds(i))
                all = false;
    });
    if (!all)
        throw std::runtime_error(failure);
}

void Comparer::measure_graph(const std::string &label, double millions)
{
    Builder builder(scale_ * millions);
    const Built<vertex> built = Graph::build(builder);
    vertex *const host = built.roots, *pointers = nullptr;
    const size_t count = built.count;
    vertex_columns columns{};
    Csr csr{};
    HandConverter hand(builder.bytes() + 1024);

    const auto time_hand = [&](size_t stages) {
        return time_send([&] { hand.release(); }, [&] { csr = hand.send(host, count, stages); });
    };
    const double by_hand = time_hand(1), overlapped = time_hand(overlapped_stages);
    const double to_device = time_send([&] { require(cudagen_free(pointers)); },
                                       [&] { require(vertex_to_device(&pointers, host, count)); });
    const double to_columns = time_send([&] { require(cudagen_free(columns.copy)); },
                                        [&] { require(vertex_to_columns(&columns, host, count)); });

    std::vector<float> ranks(count);
    const auto has_those_ranks = [&](size_t i) {
        return std::abs(host[i].rank - ranks[i]) <= 1e-4F * ranks[i] && host[i].id == i;
    };
    for (const Step step : {Step::push, Step::pull}) {
        const auto time_round = [&](auto graph) {
            return median([&] {
                const double time = run_step(step, graph, count);
                return time + run_step(Step::advance, graph, count);
            });
        };
        const std::string name = label + (step == Step::push ? " push" : " pull");
        const double with_pointers = time_round(pointers), in_columns = time_round(columns);
        add_kernel(name, with_pointers, in_columns, time_round(csr));
        if (millions > 1)
            targets_.at_least("PageRank with pointers / in columns", 2, name,
                              with_pointers / in_columns);

        copy_from_device(ranks.data(), csr.rank, count * sizeof(float));
        require(vertex_from_columns(host, &columns));
        expect_all(count, "the ranks in columns differ from those in CSR", has_those_ranks);
        require(vertex_from_device(host, pointers));
        expect_all(count, "the ranks with pointers differ from those in CSR", has_those_ranks);
    }

    const double back = median([&] {
        run_step(Step::pull, columns, count);
        run_step(Step::advance, columns, count);
        return time_once([&] { require(vertex_from_columns(host, &columns)); });
    });
    add_transfer(label, to_columns, by_hand, overlapped, to_device, back);
    require(cudagen_free(pointers));
    require(cudagen_free(columns.copy));
}

void Comparer::measure_matrix()
{
    const size_t side =
        std::clamp<size_t>(static_cast<size_t>(16384 * std::sqrt(scale_)), 1, 65535);
    Builder builder(1);
    matrix host{side, side, builder.allocate<int *>(side)}, *pointers = nullptr, rows;
    for (size_t y = 0; y < side; y++)
        std::fill_n(host.m[y] = builder.allocate<int>(side), side, static_cast<int>(y));
    matrix_columns columns{};
    FlatMatrix flat{};
    HandConverter hand(builder.bytes());

    const auto time_hand = [&](size_t stages) {
        return time_send([&] { hand.release(); }, [&] { flat = hand.send(host, stages); });
    };
    const double by_hand = time_hand(1), overlapped = time_hand(overlapped_stages);
    const double to_device = time_send([&] { require(cudagen_free(pointers)); },
                                       [&] { require(matrix_to_device(&pointers, &host, 1)); });
    const double to_columns = time_send([&] { require(cudagen_free(columns.copy)); },
                                        [&] { require(matrix_to_columns(&columns, &host, 1)); });
    require(matrix_device_view(&rows, pointers));

    const auto time_kernel = [&](auto view) {
        return median([&] { return add_to_cells(view, side, side); });
    };
    add_kernel("matrix", time_kernel(rows), time_kernel(columns), time_kernel(flat));

    const auto expect_sums = [&](size_t rounds, const char *failure) {
        expect_all(side, failure, [&](size_t y) {
            size_t x = 0;
            while (x < side &&
                   host.m[y][x] == static_cast<int>(y) + static_cast<int>(rounds) * increment(y, x))
                x++;
            return x == side;
        });
    };
    for (size_t y = 0; y < side; y++)
        copy_from_device(host.m[y], flat.cells + y * side, side * sizeof(int));
    expect_sums(samples_, "the flat matrix is wrong");
    const double back = median([&] {
        add_to_cells(columns, side, side);
        return time_once([&] { require(matrix_from_columns(&host, &columns)); });
    });
    expect_sums(2 * samples_, "the matrix in columns is wrong");
    require(matrix_from_device(&host, pointers));
    expect_sums(samples_, "the matrix with pointers is wrong");

    add_transfer("matrix", to_columns, by_hand, overlapped, to_device, back);
    require(cudagen_free(pointers));
    require(cudagen_free(columns.copy));
}

void Comparer::print() const
{
    print_heading(
        "Kernels",
        "Milliseconds for a round of PageRank (0 to 32 random successors), and for adding "
        "to each cell of a 16384 by 16384 matrix.",
        {"Kernel", "Pointers", "Columns", "CSR or flat, by hand"});
    for (const Row &each : kernels_)
        print_row(each.label, each.figures);
    print_heading(
        "Transfers",
        "Milliseconds, with the allocation on the device. By hand, all threads convert "
        "into a ready pinned buffer; one copy follows, or eight overlap the conversion.",
        {"Shape", "to_columns", "By hand", "By hand, overlapped", "to_device", "from_columns"});
    for (const Row &each : transfers_)
        print_row(each.label, each.figures);
    targets_.print();
}

double number_at(int argc, char **argv, int index, double fallback, double least, double most)
{
    if (index >= argc)
        return fallback;
    char *end = nullptr;
    const double number = std::strtod(argv[index], &end);
    if (argc > 3 || *end != '\0' || !(number >= least && number <= most))
        throw std::invalid_argument("Usage: cudagen-bench-columns [SCALE [SAMPLES]]");
    return number;
}
} // namespace

int main(int argc, char **argv)
try {
    const double scale = number_at(argc, argv, 1, 1, 1e-9, 8);
    Comparer comparer(scale, static_cast<size_t>(number_at(argc, argv, 2, 15, 1, 1000)));
    std::printf("Measured on %s, %zu cores, at scale %g. All three forms give the same results.\n",
                start_device().c_str(), processors(), scale);
    comparer.measure_graph("1M", 1);
    comparer.measure_graph("8M", 8);
    comparer.measure_matrix();
    comparer.print();
    return 0;
} catch (const std::invalid_argument &error) {
    std::fprintf(stderr, "%s\n", error.what());
    return 2;
} catch (const std::exception &error) {
    std::fprintf(stderr, "cudagen-bench-columns: %s\n", error.what());
    return 1;
}
