#include "sections.hpp"

#include "trial.hpp"

#include <array>
#include <cmath>
#include <malloc.h>
#include <optional>
#include <stdexcept>
#include <thread>
#include <unistd.h>

namespace
{
double megabytes(size_t bytes)
{
    return static_cast<double>(bytes) / 1e6;
}

bool is_one_of(const std::string &name, std::initializer_list<const char *> names)
{
    return std::find(names.begin(), names.end(), name) != names.end();
}

// A failure costs one row, not the run.
void try_shape(Run &run, const Shape &shape, const std::function<void(const Shape &)> &measure)
{
    try {
        measure(shape);
    } catch (const std::exception &error) {
        std::printf("| %s | FAILED: %s |\n", shape.name, error.what());
        run.failed = true;
    }
}

void each_shape(Run &run, const std::function<void(const Shape &)> &measure)
{
    for (const Shape &shape : run.shapes.empty() ? all_shapes : run.shapes)
        try_shape(run, shape, measure);
}

struct RoundTrip {
    Comparison send, fetch;
};

// Leaves cudagen's copy on the device.
RoundTrip compare(Trial &trial, Generated &generated, bool with_pageable)
{
    HandPacker hand(trial.workload(), generated.options.threads);
    const Trial::BothWays pinned = trial.time_copies(hand.image().host, hand.image().device);
    Trial::BothWays pageable{NAN, NAN};
    if (with_pageable) {
        std::vector<char> bytes(trial.workload().bytes(), 1);
        pageable = trial.time_copies(bytes.data(), hand.image().device);
    }
    const double packing = trial.time_send(hand), unpacking = trial.time_fetch(hand);
    const double sending = trial.time_send(generated), fetching = trial.time_fetch(generated);
    return {{pinned.send, pageable.send, packing, sending},
            {pinned.fetch, pageable.fetch, unpacking, fetching}};
}

struct Speedups {
    const char *shape;
    double send, update, fetch;
};

void print_speedups(const std::vector<Speedups> &rows)
{
    print_heading("Against hand packing",
                  "The hand packer's time over cudagen's, from the warm table.",
                  {"Shape", "`to_device`", "`update_device`", "`from_device`"});
    Speedups logarithms{};
    for (const Speedups &row : rows) {
        print_row(row.shape, {row.send, row.update, row.fetch});
        logarithms.send += std::log(row.send);
        logarithms.update += std::log(row.update);
        logarithms.fetch += std::log(row.fetch);
    }
    const auto mean = [&](double sum) { return std::exp(sum / static_cast<double>(rows.size())); };
    print_row("Geometric mean",
              {mean(logarithms.send), mean(logarithms.update), mean(logarithms.fetch)});
}

void print_warm(Run &run)
{
    print_heading("Warm",
                  "Milliseconds. The link is one pinned copy of as many bytes. Hand packing uses "
                  "all threads and buffers that are ready, and assumes that no block is shared; "
                  "`to_device` allocates. \"Same shape\" sets `shape_unchanged`.",
                  {"Shape", "MB", "Link", "Pageable copy", "Hand packing", "`to_device`",
                   "`update_device`", "same shape", "Link back", "Pageable copy", "Hand unpacking",
                   "`from_device`", "same shape", "Clone"});
    std::vector<Speedups> speedups;
    each_shape(run, [&](const Shape &shape) {
        Trial trial(shape, run.scale, run.samples);
        Generated generated(trial.workload(), run.threads);
        const auto [send, fetch] = compare(trial, generated, true);
        const double update = trial.time_update(generated), clone = trial.time_clone(generated);
        generated.options.shape_unchanged = 1;
        const double same_update = trial.time_update(generated);
        const double same_fetch = trial.time_fetch(generated);

        const double size = megabytes(trial.workload().bytes());
        print_row(shape.name,
                  {size, send.pinned, send.pageable, send.hand, send.generated, update, same_update,
                   fetch.pinned, fetch.pageable, fetch.hand, fetch.generated, same_fetch, clone});
        run.chart.push_back({shape.name, size, send, fetch});
        speedups.push_back({shape.name, send.hand / send.generated, send.hand / update,
                            fetch.hand / fetch.generated});
        if (is_one_of(shape.name, {"graph", "boxes", "rows", "flat"}))
            run.targets.at_least("`to_device`, speed-up over a pageable copy", 4, shape.name,
                                 send.pageable / send.generated);
        run.targets.at_most("`update_device` of the same shape, time over the link's", 1.2,
                            shape.name, same_update / send.pinned);
        run.targets.at_most("`from_device` of the same shape, time over the link's", 1.2,
                            shape.name, same_fetch / fetch.pinned);
    });
    print_speedups(speedups);
}

void print_one_thread(Run &run)
{
    print_heading("One thread", "Milliseconds.",
                  {"Shape", "Hand packing", "`to_device`", "Hand unpacking", "`from_device`"});
    each_shape(run, [&](const Shape &shape) {
        Trial trial(shape, run.scale, run.samples);
        Generated generated(trial.workload(), 1);
        const auto [send, fetch] = compare(trial, generated, false);
        print_row(shape.name, {send.hand, send.generated, fetch.hand, fetch.generated});
        run.targets.at_least("`to_device` on one thread, speed-up over hand packing", 1, shape.name,
                             send.hand / send.generated);
        run.targets.at_least("`from_device` on one thread, speed-up over hand unpacking", 1,
                             shape.name, fetch.hand / fetch.generated);
    });
}

// In the order of the table's columns.
using FirstCalls = std::array<double, 6>;

FirstCalls run_first_calls(const Run &run, const Shape &shape)
{
    char command[128];
    std::snprintf(command, sizeof command, "/proc/%d/exe --first-call -s %s -x %.17g -t %zu",
                  getpid(), shape.name, run.scale, run.threads);
    FILE *child = popen(command, "r");
    if (child == nullptr)
        throw std::runtime_error("cannot start a process");
    FirstCalls times{};
    char line[64];
    for (double &time : times)
        time = std::fgets(line, sizeof line, child) != nullptr ? std::strtod(line, nullptr) : NAN;
    if (pclose(child) != 0)
        throw std::runtime_error("the fresh process failed");
    return times;
}

void print_first(Run &run)
{
    print_heading("First call",
                  "Milliseconds, for one call of each in a fresh process whose CUDA context exists "
                  "and has copied a byte. The hand packer allocates and pins its buffers, but is "
                  "told the size and has its threads.",
                  {"Shape", "Hand packing", "`to_device`", "`update_device`", "Hand unpacking",
                   "`from_device`", "Clone"});
    each_shape(run, [&](const Shape &shape) {
        const FirstCalls times = run_first_calls(run, shape);
        print_row(shape.name, {times.begin(), times.end()});
        run.targets.at_least("The first call, speed-up over hand packing", 3, shape.name,
                             times[0] / times[1]);
    });
}

void print_per_pointer(Run &run)
{
    print_heading("A copy for each pointer",
                  "Milliseconds to the device, for shapes of **1/200 of the size**, because these "
                  "peers take seconds at full size. The batch's device buffer is ready.",
                  {"Shape", "MB", "Blocks", "`cudaMalloc` and `cudaMemcpy`",
                   "`cudaMemcpyBatchAsync`", "`to_device`"});
    each_shape(run, [&](const Shape &shape) {
        Trial trial(shape, run.scale / 200, run.samples);
        const Workload &workload = trial.workload();
        Generated generated(workload, run.threads);
        MallocEach each(workload);
        Batch batch(workload);
        print_row(shape.name,
                  {megabytes(workload.bytes()), static_cast<double>(workload.blocks()),
                   trial.time_send(each), can_copy_in_batches() ? trial.time_send(batch) : NAN,
                   trial.time_send(generated)});
    });
}

void print_tiny(Run &run)
{
    print_heading("48 bytes",
                  "Microseconds for a struct and its array. By hand is two each of `cudaMalloc`, "
                  "`cudaMemcpy` and `cudaFree`, which are quicker beside a small block that stays.",
                  {"Shape", "Send and free by hand", "beside a block", "`to_device` and free",
                   "`update_device`", "`from_device`", "Clone"});
    try_shape(run, tiny_shape, [&](const Shape &shape) {
        cudagen_release_caches();
        Trial trial(shape, 1, 20 * run.samples + 1);
        MallocEach each(trial.workload());
        const double alone = trial.time_send_and_release(each);
        Buffer neighbour = device_buffer(1);
        const double beside = trial.time_send_and_release(each);
        neighbour.reset();

        Generated generated(trial.workload(), run.threads);
        const double send = trial.time_send_and_release(generated);
        generated.send();
        print_row(shape.name,
                  {1e3 * alone, 1e3 * beside, 1e3 * send, 1e3 * trial.time_update(generated),
                   1e3 * trial.time_fetch(generated), 1e3 * trial.time_clone(generated)});
        run.targets.at_least("48 bytes sent and freed, speed-up over the calls by hand", 4,
                             shape.name, alone / send);
    });
}

void sweep(Run &run, const Shape &shape)
{
    double last_size = 0, growth = 0;
    RoundTrip last{};
    // The top step takes the rows past 4 GiB.
    for (const double step : {11e-5, 11e-4, 11e-3, 0.11, 1.1, 11.0}) {
        Trial trial(shape, run.scale * step, run.samples);
        Generated generated(trial.workload(), run.threads);
        const auto [send, fetch] = compare(trial, generated, false);
        const double size = megabytes(trial.workload().bytes());
        print_row(shape.name,
                  {size, send.pinned, send.hand, send.generated, trial.time_update(generated),
                   fetch.hand, fetch.generated, trial.time_clone(generated)});
        if (last_size > 0 && size > 5 * last_size)
            growth = std::max(growth, 10 * last_size / size *
                                          std::max(send.generated / last.send.generated,
                                                   fetch.generated / last.fetch.generated));
        last_size = size;
        last = {send, fetch};
    }
    run.targets.at_most("Ten times the data, the worst growth of `to_device` or `from_device`", 12,
                        shape.name, growth);
}

void print_sizes(Run &run)
{
    print_heading("Sizes", "Milliseconds, warm.",
                  {"Shape", "MB", "Link", "Hand packing", "`to_device`", "`update_device`",
                   "Hand unpacking", "`from_device`", "Clone"});
    each_shape(run, [&](const Shape &shape) {
        if (!run.shapes.empty() || is_one_of(shape.name, {"graph", "rows", "tree"}))
            sweep(run, shape);
    });
}

double resident_megabytes()
{
    char line[128] = "";
    if (FILE *statm = std::fopen("/proc/self/statm", "r")) {
        if (std::fgets(line, sizeof line, statm) == nullptr)
            line[0] = '\0';
        std::fclose(statm);
    }
    const char *resident = std::strchr(line, ' ');
    if (resident == nullptr)
        return NAN;
    return megabytes(std::strtoul(resident, nullptr, 10) * static_cast<size_t>(getpagesize()));
}

double peak_megabytes_during(const Action &action)
{
    struct Sampler {
        std::atomic<bool> done{false};
        std::atomic<double> peak{resident_megabytes()};
        std::thread thread{[this] {
            while (!done)
                peak = std::max(peak.load(), resident_megabytes());
        }};
        ~Sampler()
        {
            done = true;
            thread.join();
        }
    } sampler;
    action();
    return std::max(sampler.peak.load(), resident_megabytes());
}

void print_memory(Run &run)
{
    print_heading("Extra host memory",
                  "Growth of the resident set in MB, from empty caches, sampled through "
                  "`to_device`, `from_device` and `update_device`. The targets allow 64 MiB of "
                  "pinned slabs, plus 30% of the data during a call and 10% between calls.",
                  {"Shape", "MB", "Peak", "Between calls"});
    each_shape(run, [&](const Shape &shape) {
        Trial trial(shape, run.scale, 1);
        Generated generated(trial.workload(), run.threads);
        // The first launch loads the kernel, which takes memory too.
        trial.time_send(generated);
        generated.release();
        cudagen_release_caches();
        malloc_trim(0);

        double before = resident_megabytes();
        const double highest = peak_megabytes_during([&] {
            trial.time_send(generated);
            trial.time_fetch(generated);
            trial.time_update(generated);
        });
        if (!on_gpu())
            before += megabytes(cudagen_size(generated.device()));
        const double peak = highest - before, between = resident_megabytes() - before;
        const double size = megabytes(trial.workload().bytes()), slabs = megabytes(64 << 20);
        print_row(shape.name, {size, peak, between});
        run.targets.at_most("Extra memory during a call, over its allowance", 1, shape.name,
                            peak / (slabs + 0.3 * size));
        run.targets.at_most("Extra memory between calls, over its allowance", 1, shape.name,
                            between / (slabs + 0.1 * size));
    });
}
} // namespace

void print_first_calls(const Run &run, const Shape &shape)
{
    Trial trial(shape, run.scale, 1);
    Generated generated(trial.workload(), run.threads);
    const double send = trial.time_send(generated), fetch = trial.time_fetch(generated);
    const double update = trial.time_update(generated), clone = trial.time_clone(generated);

    std::optional<HandPacker> hand;
    const double pinning = time_once([&] { hand.emplace(trial.workload(), run.threads); });
    const double packing = pinning + trial.time_send(*hand), unpacking = trial.time_fetch(*hand);
    for (const double time : FirstCalls{packing, send, update, unpacking, fetch, clone})
        std::printf("%g\n", time);
}

const std::vector<Section> all_sections = {
    {"warm", "every call against the link and hand packing; the chart's figures", print_warm},
    {"one-thread", "the same on one thread", print_one_thread},
    {"first", "each call as the first of a fresh process", print_first},
    {"per-pointer", "a copy for each pointer, on smaller shapes", print_per_pointer},
    {"tiny", "48 bytes", print_tiny},
    {"memory", "extra host memory", print_memory},
    {"sizes", "six sizes of graph, rows and tree, or of the chosen shapes", print_sizes},
};
