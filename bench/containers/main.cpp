// Times standard containers beside the same data in C structs. Each pair is timed in turns.
// Usage: cudagen-bench-containers [SCALE [SAMPLES]]
#include "owners_cudagen.hpp"
#include "twins_cudagen.h"

#include <cudagen.hpp>

#include <algorithm>
#include <chrono>
#include <cstdio>
#include <cstdlib>
#include <numeric>
#include <random>

namespace
{
using Rows = std::vector<std::vector<float>>;
using Words = std::vector<std::string>;

uint64_t mix(uint64_t digest, uint64_t number)
{
    return (digest ^ number) * 0x9e3779b97f4a7c15U + 1;
}

template <class T> uint64_t digest_of_array(const T *values, size_t count, uint64_t digest)
{
    for (size_t i = 0; i < count; i++)
        digest = mix(digest, static_cast<uint64_t>(values[i]));
    return mix(digest, count);
}

template <class Row> uint64_t digest(const std::vector<Row> &rows)
{
    uint64_t sum = 0;
    for (const Row &row : rows)
        sum = digest_of_array(row.data(), row.size(), sum);
    return sum;
}

uint64_t digest(const float_rows &table)
{
    uint64_t sum = 0;
    for (size_t i = 0; i < table.n_rows; i++)
        sum = digest_of_array(table.rows[i].values, table.rows[i].n_values, sum);
    return sum;
}

uint64_t digest(const word_list &list)
{
    uint64_t sum = 0;
    for (size_t i = 0; i < list.n_words; i++)
        sum = digest_of_array(list.words[i], strlen(list.words[i]), sum);
    return sum;
}

template <class Node> uint64_t digest(const Node &node)
{
    return mix(mix(node.key, node.left ? digest(*node.left) : 0),
               node.right ? digest(*node.right) : 0);
}

// The milliseconds of each run of the three calls.
struct Times {
    std::vector<double> send, update, receive;
};

template <class Call> void add_time(std::vector<double> &times, Call call)
{
    const auto start = std::chrono::steady_clock::now();
    call();
    times.push_back(
        std::chrono::duration<double, std::milli>(std::chrono::steady_clock::now() - start)
            .count());
}

template <class Root> void run_once(Root &root, Times &times)
{
    cudagen::device_copy<Root> copy;
    add_time(times.send, [&] { copy = cudagen::device_copy<Root>(&root); });
    add_time(times.update, [&] { copy.update_device(&root); });
    add_time(times.receive, [&] { copy.from_device(&root); });
}

void print_medians(std::vector<double> plain, std::vector<double> standard)
{
    std::sort(plain.begin(), plain.end());
    std::sort(standard.begin(), standard.end());
    const double in_c = plain[plain.size() / 2], in_cpp = standard[standard.size() / 2];
    std::printf(" %.1f | %.1f (%+.0f%%) |", in_c, in_cpp, 100 * (in_cpp / in_c - 1));
}

template <class Plain, class Standard>
void compare(const char *name, Plain &plain, Standard &standard, int samples)
{
    const cudagen::device_copy<Plain> plain_copy(&plain);
    const cudagen::device_copy<Standard> standard_copy(&standard);
    if (digest(*plain_copy.clone()) != digest(plain) ||
        digest(*standard_copy.clone()) != digest(plain))
        throw std::runtime_error(std::string("the copies of ") + name + " differ");
    Times in_c, in_cpp;
    for (int i = 0; i < samples; i++) {
        run_once(plain, in_c);
        run_once(standard, in_cpp);
    }
    std::printf("| %s | %.0f | %.0f |", name, static_cast<double>(plain_copy.size()) / 1e6,
                static_cast<double>(standard_copy.size()) / 1e6);
    print_medians(in_c.send, in_cpp.send);
    print_medians(in_c.update, in_cpp.update);
    print_medians(in_c.receive, in_cpp.receive);
    std::puts("");
}

// 100,000 rows of 1 to 1,024 numbers, or a million of 1 to 32.
void compare_rows(const char *name, size_t count, size_t longest, int samples)
{
    std::mt19937 random;
    Rows rows(count);
    for (std::vector<float> &row : rows)
        row.assign(1 + random() % longest, static_cast<float>(random() % 1000));
    Rows blocks = rows;
    std::vector<float_row> plain_rows;
    for (std::vector<float> &block : blocks)
        plain_rows.push_back({block.size(), block.data()});
    float_rows table = {count, plain_rows.data()};
    compare(name, table, rows, samples);
}

// A million strings of 4 to 28 letters.
void compare_words(size_t count, int samples)
{
    std::mt19937 random;
    Words words(count);
    for (std::string &word : words)
        word = std::string(4 + random() % 25, static_cast<char>('a' + random() % 26));
    std::vector<std::vector<char>> blocks;
    std::vector<char *> pointers;
    blocks.reserve(count);
    pointers.reserve(count);
    for (const std::string &word : words)
        pointers.push_back(
            blocks.emplace_back(word.c_str(), word.c_str() + word.size() + 1).data());
    word_list list = {count, pointers.data()};
    compare("`vector<string>`", list, words, samples);
}

// Links nodes, which were allocated in turn, into a balanced tree in the random order `places`.
template <class Node, class Link>
Node *link_nodes(const std::vector<Node *> &nodes, const std::vector<size_t> &places, Link link)
{
    for (size_t i = 1; i < places.size(); i++) {
        Node &parent = *nodes[places[(i - 1) / 2]];
        link(i % 2 != 0 ? parent.left : parent.right, nodes[places[i]]);
    }
    return nodes[places[0]];
}

template <class Node> std::vector<Node *> allocate_nodes(size_t count)
{
    std::vector<Node *> nodes(count);
    for (size_t i = 0; i < count; i++)
        nodes[i] = new Node{i, i, nullptr, nullptr};
    return nodes;
}

// Four million nodes.
void compare_trees(size_t count, int samples)
{
    std::vector<size_t> places(count);
    std::iota(places.begin(), places.end(), 0);
    std::shuffle(places.begin(), places.end(), std::mt19937());
    const std::vector<plain_node *> nodes = allocate_nodes<plain_node>(count);
    plain_node *plain =
        link_nodes(nodes, places, [](auto &slot, plain_node *node) { slot = node; });
    const std::unique_ptr<owning_node> owning(
        link_nodes(allocate_nodes<owning_node>(count), places,
                   [](auto &slot, owning_node *node) { slot.reset(node); }));
    compare("`unique_ptr` tree", *plain, *owning, samples);
    for (const plain_node *node : nodes)
        delete node;
}
} // namespace

int main(int argc, char **argv)
try {
    const double scale = argc > 1 ? std::stod(argv[1]) : 1;
    const int samples = std::max(argc > 2 ? std::stoi(argv[2]) : 15, 1);
    const auto scaled = [=](double count) {
        return static_cast<size_t>(std::max(count * scale, 1.0));
    };
    std::puts("| Shape | MB in C | MB in C++ | Send in C | in C++ | Update in C | in C++ | Return "
              "in C | in C++ |\n"
              "|---|--:|--:|--:|--:|--:|--:|--:|--:|");
    // First, since what the others free would scatter its two trees differently.
    compare_trees(scaled(4e6), samples);
    compare_words(scaled(1e6), samples);
    compare_rows("`vector<vector<float>>`", scaled(1e5), 1024, samples);
    compare_rows("The same, short rows", scaled(1e6), 32, samples);
} catch (const std::exception &failure) {
    std::fprintf(stderr, "cudagen-bench-containers: %s\n", failure.what());
    return 1;
}
