// Measures allocation in kernels beside CUDA's malloc, and the return of the new nodes beside a
// host loop that makes them. Usage: cudagen-bench-growth [NODES [SAMPLES]]
#include "../device.hpp"
#include "../report.hpp"
#include "../timing.hpp"
#include "kernels.hpp"

#include <cudagen.hpp>

#include <algorithm>
#include <cstdio>
#include <malloc.h>
#include <stdexcept>

namespace
{
// Checks that node i has the key i, and returns how many nodes it freed.
size_t free_tree(branch *node, size_t index)
{
    if (node == nullptr)
        return 0;
    if (node->key != long(index))
        throw std::runtime_error("a node has the wrong key");
    const size_t count =
        1 + free_tree(node->left, 2 * index + 1) + free_tree(node->right, 2 * index + 2);
    free(node);
    return count;
}

class Grower
{
  public:
    explicit Grower(size_t count)
        : count_(count), table_(device_buffer(count * sizeof(branch *))), nodes_(count)
    {
    }

    // Whether each sample finds a host heap that has to grow, or one with freed nodes to reuse.
    bool trims_heap = true;

    double time_cuda_malloc()
    {
        const double time = time_once([&] { allocate_from_cuda(table(), count_); });
        check_table();
        free_to_cuda(table(), count_);
        return time;
    }

    double time_reserve()
    {
        const cudagen::device_copy<branch> copy = send_root();
        const cudagen_heap heap = copy.heap();
        const double time = time_once([&] { allocate_from_reserve(table(), count_, heap); });
        check_table();
        return time;
    }

    // The nodes are made children first, so that one pass fills them.
    double time_host_loop()
    {
        const double time = time_once([&] {
            for (size_t i = count_; i-- > 0;) {
                nodes_[i] = static_cast<branch *>(malloc(sizeof(branch)));
                *nodes_[i] = {long(i), 2 * i + 1 < count_ ? nodes_[2 * i + 1] : nullptr,
                              2 * i + 2 < count_ ? nodes_[2 * i + 2] : nullptr};
            }
        });
        release_tree(nodes_[0]);
        return time;
    }

    double time_return()
    {
        const cudagen::device_copy<branch> copy = send_root();
        allocate_from_reserve(table(), count_, copy.heap());
        link_tree(copy, table(), count_);
        const double time = time_once([&] { copy.from_device(&root_); });
        release_tree(root_.left);
        return time;
    }

  private:
    branch **table() const
    {
        return reinterpret_cast<branch **>(table_.get());
    }

    cudagen::device_copy<branch> send_root()
    {
        cudagen_options options = {};
        options.reserve = count_ * 2 * sizeof(branch);
        root_ = {};
        return cudagen::device_copy<branch>(options, &root_);
    }

    void check_table()
    {
        copy_from_device(nodes_.data(), table(), count_ * sizeof(branch *));
        if (std::count(nodes_.begin(), nodes_.end(), nullptr) > 0)
            throw std::runtime_error("an allocation failed");
    }

    void release_tree(branch *tree) const
    {
        if (free_tree(tree, 0) != count_)
            throw std::runtime_error("nodes are missing");
        if (trims_heap)
            malloc_trim(0);
    }

    size_t count_;
    Buffer table_;
    std::vector<branch *> nodes_;
    branch root_ = {};
};

void measure(size_t count, size_t samples)
{
    printf("%s\n", start_device().c_str());
    if (on_gpu())
        require(cudaDeviceSetLimit(cudaLimitMallocHeapSize, count * 256 + (8 << 20)));
    Grower grower(count);
    const auto median = [&](double (Grower::*sample)()) {
        return median_of(samples, [&] { return (grower.*sample)(); });
    };
    const double back = median(&Grower::time_return), host_loop = median(&Grower::time_host_loop);
    grower.trims_heap = false;
    const double back_reusing = median(&Grower::time_return),
                 loop_reusing = median(&Grower::time_host_loop);
    const double reserve = median(&Grower::time_reserve), cuda = median(&Grower::time_cuda_malloc);

    print_heading("Growth", "Milliseconds.", {"Step", "cudagen", "Baseline"});
    print_row("Allocate in a kernel, beside CUDA's `malloc`", {reserve, cuda});
    print_row("Return the new nodes, beside a host loop", {back, host_loop});
    print_row("The same, into freed host memory", {back_reusing, loop_reusing});
    Targets targets;
    targets.at_least("CUDA's malloc / cudagen_malloc", 10, "tree", cuda / reserve);
    targets.at_most("from_device / host loop", 2, "new memory", back / host_loop);
    targets.at_most("from_device / host loop", 2, "freed memory", back_reusing / loop_reusing);
    targets.print();
}
} // namespace

int main(int argc, char **argv)
try {
    measure(std::max(argc > 1 ? std::stoul(argv[1]) : 1000000, 1ul),
            std::max(argc > 2 ? std::stoul(argv[2]) : 7, 1ul));
} catch (const std::exception &failure) {
    fprintf(stderr, "error: %s\n", failure.what());
    return 1;
}
