// Kernels count words in a trie, and allocate its nodes. After each round the nodes are the host's,
// which checks them, changes the trie itself, and at last frees it node by node.
#include "../launch.cuh"
#include "trie_cudagen.h"

#include <map>
#include <string>

constexpr size_t rounds = 4, words_per_round = 20000, longest_word = 5, letters = 26;

using word_counts = std::map<std::string, unsigned>;

// Spells word number `index` of a made-up text, in which early letters are the common ones.
static CUDAGEN_HOST_DEVICE void spell(size_t index, char (&word)[longest_word + 1])
{
    uint64_t bits = (index + 1) * 0x9e3779b97f4a7c15;
    bits = (bits ^ bits >> 29) * 0xbf58476d1ce4e5b9;
    const size_t length = 1 + (bits >> 60) % longest_word;
    for (size_t i = 0; i < length; i++, bits >>= 10)
        word[i] = char('a' + bits % 32 * (bits / 32 % 32) / 38);
    word[length] = '\0';
}

// Returns the node that ends up in the link, which another thread may have put there first.
static CUDAGEN_HOST_DEVICE trie *link_once(trie **link, trie *node)
{
#ifdef __CUDA_ARCH__
    trie *const earlier = reinterpret_cast<trie *>(atomicCAS(
        reinterpret_cast<unsigned long long *>(link), 0, reinterpret_cast<uintptr_t>(node)));
    return earlier != nullptr ? earlier : node;
#else
    return *link = node;
#endif
}

static CUDAGEN_HOST_DEVICE void insert(size_t index, size_t first_word, trie *node,
                                       cudagen_heap heap)
{
    char word[longest_word + 1];
    spell(first_word + index, word);
    for (const char *letter = word; *letter != '\0'; letter++) {
        trie **const link = &node->child[*letter - 'a'];
        // A node that loses the race is never linked, so it never reaches the host.
        if ((node = *link) == nullptr)
            node = link_once(link, static_cast<trie *>(cudagen_malloc(heap, sizeof(trie))));
        if (node == nullptr)
            return;
    }
#ifdef __CUDA_ARCH__
    atomicAdd(&node->count, 1);
#else
    node->count++;
#endif
}

static void collect_words(const trie *node, const std::string &prefix, word_counts &found)
{
    if (node->count > 0)
        found[prefix] = node->count;
    for (size_t i = 0; i < letters; i++)
        if (node->child[i] != nullptr)
            collect_words(node->child[i], prefix + char('a' + i), found);
}

static void insert_on_host(trie *node, const std::string &word)
{
    for (const char letter : word) {
        trie *&link = node->child[letter - 'a'];
        if (link == nullptr)
            link = static_cast<trie *>(calloc(1, sizeof(trie)));
        require((node = link) != nullptr, "out of memory");
    }
    node->count++;
}

// Returns how many nodes there were. It makes no difference who allocated them.
static size_t free_trie(trie *node)
{
    if (node == nullptr)
        return 0;
    size_t count = 1;
    for (trie *child : node->child)
        count += free_trie(child);
    free(node);
    return count;
}

int main()
{
    start_device();
    trie *const root = static_cast<trie *>(calloc(1, sizeof(trie))), *device;
    require(root != nullptr, "out of memory");
    cudagen_options options = {};
    options.reserve = 64 << 20;
    check(trie_to_device_with(&device, root, 1, &options));

    word_counts expected;
    for (size_t round = 0; round < rounds; round++) {
        launch<insert>(words_per_round, round * words_per_round, device, cudagen_heap_of(device));
        cudagen_usage usage;
        check(cudagen_heap_usage(device, &usage));
        require(usage.wanted == usage.used, "the reserve is too small");
        check(trie_from_device(root, device));

        for (size_t i = 0; i < words_per_round; i++) {
            char word[longest_word + 1];
            spell(round * words_per_round + i, word);
            expected[word]++;
        }
        word_counts found;
        collect_words(root, "", found);
        require(found == expected, "the trie has other words than the text");
        printf("Round %zu: %zu different words, in %zu KiB of the reserve.\n", round + 1,
               found.size(), usage.used >> 10);

        // The first time, this word needs nodes that the copy has no room for, so `device` changes.
        if (round > 0) {
            insert_on_host(root, "interlude");
            expected["interlude"]++;
            check(trie_resend(&device, root));
        }
    }

    check(cudagen_free(device));
    printf("Freed %zu nodes.\n", free_trie(root));
    cudagen_release_caches();
}
