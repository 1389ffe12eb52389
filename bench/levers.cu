// Measures what three changes to the engine could gain, each in its most favourable case.
// Usage: cudagen-bench-levers [SCALE]
#include "pool.hpp"
#include "report.hpp"
#include "shapes_cudagen.h"
#include "trial.hpp"

#include <cstdio>
#include <stdexcept>
#include <thread>

namespace
{
constexpr size_t samples = 9, slices = 16;

double median_of(const Action &action)
{
    std::vector<double> times(samples);
    std::generate(times.begin(), times.end(), [&] { return time_once(action); });
    std::sort(times.begin(), times.end());
    return times[samples / 2];
}

// Two callers with half of the threads each: one marks while the other has the link.
void measure_overlap(const Shape &shape, double scale)
{
    Trial trial(shape, scale, samples);
    Generated whole(trial.workload(), 0), half(trial.workload(), (processors() + 1) / 2);
    trial.time_send(whole);
    trial.time_send(half);
    const double in_turn = trial.time_update(whole);

    constexpr int rounds = 6;
    const auto update_often = [&](const Generated &generated) {
        for (int i = 0; i < rounds; i++)
            trial.workload().update_device(generated.device(), half.options);
    };
    const double overlapped = median_of([&] {
        std::thread other(update_often, std::cref(whole));
        update_often(half);
        other.join();
    });
    print_row(std::string("Overlap marking with sending: ") + shape.name,
              {in_turn, overlapped / (2 * rounds)});
}

__global__ void widen(const uint32_t *offsets, uint64_t *pointers, size_t count, uint64_t base)
{
    const size_t i = size_t{blockIdx.x} * blockDim.x + threadIdx.x;
    if (i < count)
        pointers[i] = base + offsets[i];
}

// Only the graph's edges, packed by hand with nothing to mark, a slice ahead of the link.
template <class Word> double time_edges(const Workload &graph, size_t count)
{
    const auto *const vertices = reinterpret_cast<const vertex *>(graph.host());
    std::vector<size_t> starts(count + 1);
    for (size_t i = 0; i < count; i++)
        starts[i + 1] = starts[i] + vertices[i].n_successors;
    const size_t edges = starts[count];
    const Buffer pinned = pinned_buffer(edges * sizeof(Word)), wide = device_buffer(edges * 8);
    const Buffer narrow = device_buffer(edges * sizeof(Word));
    auto *const staged = reinterpret_cast<Word *>(pinned.get());
    auto *const pointers = reinterpret_cast<uint64_t *>(wide.get());
    constexpr bool is_narrow = sizeof(Word) < 8;
    auto *const sent = reinterpret_cast<Word *>(is_narrow ? narrow.get() : wide.get());
    const auto base = reinterpret_cast<uint64_t>(wide.get());
    const uint64_t shift = (is_narrow ? 0 : base) - reinterpret_cast<uint64_t>(vertices);

    const double time = median_of([&] {
        for (size_t slice = 0; slice < slices; slice++) {
            const size_t first = count * slice / slices, end = count * (slice + 1) / slices;
            share_out(processors(), end - first, [&](size_t, size_t low, size_t high) {
                for (size_t i = first + low; i < first + high; i++)
                    for (size_t j = 0; j < vertices[i].n_successors; j++)
                        staged[starts[i] + j] =
                            Word(reinterpret_cast<uint64_t>(vertices[i].successors[j]) + shift);
            });
            require(cudaMemcpyAsync(sent + starts[first], staged + starts[first],
                                    (starts[end] - starts[first]) * sizeof(Word),
                                    cudaMemcpyHostToDevice));
        }
        if constexpr (is_narrow)
            widen<<<unsigned(edges / 256 + 1), 256>>>(sent, pointers, edges, base);
        wait_for_device();
    });

    std::vector<uint64_t> arrived(edges);
    copy_from_device(arrived.data(), pointers, edges * 8);
    for (size_t i = 0; i < count; i++)
        for (size_t j = 0; j < vertices[i].n_successors; j++)
            if (arrived[starts[i] + j] !=
                base + size_t(vertices[i].successors[j] - vertices) * sizeof(vertex))
                throw std::runtime_error("an edge is wrong");
    return time;
}

void measure_pinned_source(double scale)
{
    const auto count = size_t(scale * 64e6);
    const Buffer values = pinned_buffer(count * 8), block = device_buffer(count * 8);
    std::memset(values.get(), 1, count * 8);
    const row host = {count, reinterpret_cast<uint64_t *>(values.get())};
    row *device;
    require(row_to_device(&device, &host, 1));
    const double staged = median_of([&] { require(row_update_device(device, &host)); });
    require(cudagen_free(device));
    const double direct = median_of([&] { copy_to_device(block.get(), values.get(), count * 8); });
    print_row("Send pinned runs without staging: one array", {staged, direct});
}
} // namespace

int main(int argc, char **argv)
try {
    const double scale = argc > 1 ? std::stod(argv[1]) : 1;
    std::printf("Measured on %s.\n", start_device().c_str());
    print_heading("Levers", "Milliseconds for one transfer.", {"Lever", "Without", "With"});
    for (const Shape &shape : all_shapes)
        for (const char *name : {"graph", "boxes", "rows"})
            if (std::strcmp(shape.name, name) == 0)
                measure_overlap(shape, scale);

    const std::unique_ptr<Workload> graph = all_shapes.front().build(scale);
    const auto count = size_t(scale * 1e6);
    print_row("Send pointers as 32 bits: the graph's edges, by hand",
              {time_edges<uint64_t>(*graph, count), time_edges<uint32_t>(*graph, count)});
    measure_pinned_source(scale);
} catch (const std::exception &error) {
    std::fprintf(stderr, "%s\n", error.what());
    return 1;
}
