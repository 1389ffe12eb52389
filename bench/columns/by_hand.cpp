#include "by_hand.hpp"

#include "../pool.hpp"
#include "../shapes/shape.hpp"

#include <cstring>
#include <numeric>

namespace
{
constexpr size_t chunk_vertices = 1024;

// Each array starts on a multiple of 128 bytes.
Csr csr_at(char *block, size_t count)
{
    const size_t stride = (count + 32) / 32 * 32;
    auto *const words = reinterpret_cast<uint32_t *>(block);
    return {words, reinterpret_cast<float *>(words + stride),
            reinterpret_cast<float *>(words + 2 * stride), words + 3 * stride, words + 4 * stride};
}

void convert(Csr csr, const vertex *vertices, size_t begin, size_t end, uint32_t edge)
{
    for (size_t i = begin; i < end; i++) {
        if (i + lookahead < end) {
            __builtin_prefetch(vertices[i + lookahead].successors);
            __builtin_prefetch(reinterpret_cast<const void *>(
                reinterpret_cast<uintptr_t>(vertices[i + lookahead].successors) + 64));
        }
        const vertex v = vertices[i];
        csr.id[i] = v.id;
        csr.rank[i] = v.rank;
        csr.next_rank[i] = v.next_rank;
        csr.offsets[i] = edge;
        uint32_t *const successors = csr.successors + edge;
        for (size_t j = 0; j < v.n_successors; j++)
            successors[j] = static_cast<uint32_t>(v.successors[j] - vertices);
        edge += v.n_successors;
    }
}
} // namespace

void HandConverter::start_copy(const void *begin, const void *end)
{
    const char *const source = static_cast<const char *>(begin);
    char *const target = device_.get() + (source - staging_.get());
    const auto bytes = static_cast<size_t>(static_cast<const char *>(end) - source);
    if (on_gpu())
        require(cudaMemcpyAsync(target, source, bytes, cudaMemcpyHostToDevice, nullptr));
    else
        std::memcpy(target, source, bytes);
}

Csr HandConverter::send(const vertex *vertices, size_t count, size_t stages)
{
    const size_t chunks = (count + chunk_vertices - 1) / chunk_vertices;
    const auto first_of = [=](size_t chunk) { return std::min(chunk * chunk_vertices, count); };
    std::vector<uint32_t> edges(chunks + 1);
    share_out(processors(), chunks, [&](size_t, size_t begin, size_t end) {
        for (size_t chunk = begin; chunk < end; chunk++)
            edges[chunk + 1] =
                std::accumulate(vertices + first_of(chunk), vertices + first_of(chunk + 1), 0U,
                                [](uint32_t sum, const vertex &v) { return sum + v.n_successors; });
    });
    std::partial_sum(edges.begin(), edges.end(), edges.begin());

    const Csr csr = csr_at(staging_.get(), count);
    csr.offsets[count] = edges.back();
    device_ = device_buffer(static_cast<size_t>(csr.successors + edges.back() - csr.id) * 4);
    for (size_t stage = 0; stage < stages; stage++) {
        const size_t first = chunks * stage / stages, last = chunks * (stage + 1) / stages;
        share_out(processors(), last - first, [&](size_t, size_t begin, size_t end) {
            convert(csr, vertices, first_of(first + begin), first_of(first + end),
                    edges[first + begin]);
        });
        if (stages == 1)
            break;
        const size_t begin = first_of(first), end = first_of(last);
        start_copy(csr.id + begin, csr.id + end);
        start_copy(csr.rank + begin, csr.rank + end);
        start_copy(csr.next_rank + begin, csr.next_rank + end);
        start_copy(csr.offsets + begin, csr.offsets + end + (end == count));
        start_copy(csr.successors + edges[first], csr.successors + edges[last]);
    }
    if (stages == 1)
        start_copy(csr.id, csr.successors + edges.back());
    wait_for_device();
    return csr_at(device_.get(), count);
}

FlatMatrix HandConverter::send(const matrix &host, size_t stages)
{
    int *const cells = reinterpret_cast<int *>(staging_.get());
    device_ = device_buffer(host.height * host.width * sizeof(int));
    for (size_t stage = 0; stage < stages; stage++) {
        const size_t first = host.height * stage / stages,
                     last = host.height * (stage + 1) / stages;
        share_out(processors(), last - first, [&](size_t, size_t begin, size_t end) {
            for (size_t y = first + begin; y < first + end; y++)
                std::copy_n(host.m[y], host.width, cells + y * host.width);
        });
        start_copy(cells + first * host.width, cells + last * host.width);
    }
    wait_for_device();
    return {reinterpret_cast<int *>(device_.get()), host.width};
}
