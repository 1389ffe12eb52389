// With the runtime's kernel, digests decide whether only data has to move. These tests force the
// kernel on, and try to change a shape without changing its digest.
#include "harness.hpp"

#include <sys/mman.h>
#include <unistd.h>
#include <utility>

#define DIGEST_TEST(name)                                                                          \
    static void name##_body();                                                                     \
    TEST(name)                                                                                     \
    {                                                                                              \
        const setting kernel("CUDAGEN_KERNEL", "always");                                          \
        name##_body();                                                                             \
    }                                                                                              \
    static void name##_body()

// Whether the call succeeds, and its trace shows that it marked nothing.
template <class Call> bool moves_only_data(Call call)
{
    const setting trace("CUDAGEN_TRACE", "1");
    int ends[2];
    assert_int_equal(pipe(ends), 0);
    const int errors = dup(STDERR_FILENO);
    dup2(ends[1], STDERR_FILENO);
    const cudagen_status status = call();
    dup2(errors, STDERR_FILENO);
    close(errors);
    close(ends[1]);
    char line[1024] = {};
    const ssize_t length = read(ends[0], line, sizeof line - 1);
    close(ends[0]);
    return status == CUDAGEN_OK && length > 0 && std::strstr(line, ", data ") != nullptr &&
           std::strstr(line, "mark") == nullptr;
}

#define assert_moves_only_data(call) assert_true(moves_only_data([&] { return call; }))

// Siblings are linked both ways, and the first one's `previous` is the last.
inline member *family(heap &memory, member *parent, int depth)
{
    member *first = nullptr;
    for (int i = 0; i < 7; i++) {
        member *const added = memory.of<member>({{nullptr, nullptr, nullptr, parent, nullptr, 0}});
        added->name = memory.string(std::string(size_t(i * depth), 'x').c_str());
        added->child = depth > 1 ? family(memory, added, depth - 1) : nullptr;
        if (first == nullptr)
            first = added;
        else
            (added->previous = first->previous)->next = added;
        first->previous = added;
    }
    return first;
}

DIGEST_TEST(links_that_lead_back_do_not_stop_data_from_moving_alone)
{
    heap memory;
    member root = {};
    root.child = family(memory, &root, 5);
    member &deep = *root.child->previous->child->next->child;
    for (const unsigned threads : {1u, 4u}) {
        const cudagen_options options = with_threads(threads);
        SEND(member, d, options, &root);
        KERNEL(member *own = d->child->previous->child->next->child; own->age += 5;
               own->next->name[0] = 'k');
        const int before = deep.age;
        assert_moves_only_data(member_from_device_with(&root, d, &options));
        assert_true(deep.age == before + 5 && std::strcmp(deep.next->name, "kxx") == 0);
        deep.parent->age = -int(threads);
        assert_moves_only_data(member_update_device_with(d, &root, &options));
        assert_on_device(d->child->previous->child->next->age == -int(threads));
    }
}

DIGEST_TEST(graphs_move_data_alone_from_an_array_or_a_list_of_vertices)
{
    heap memory;
    const int count = 20000;
    vertex *const graph = ring_graph(memory, count);
    SEND(vertex, d, graph, count);
    KERNEL(d[count - 1].rank = 2);
    assert_moves_only_data(vertex_from_device(graph, d));
    assert_true(graph[count - 1].rank == 2);

    network listed = {count, memory.array<vertex *>(count)};
    for (int i = 0; i < count; i++)
        listed.vertices[i] = &graph[i * 7919 % count];
    SEND(network, e, &listed);
    graph[0].rank = 3;
    assert_moves_only_data(network_update_device(e, &listed));
    assert_on_device(e->vertices[0]->rank == 3);
}

DIGEST_TEST(a_list_moves_data_alone_whichever_link_is_declared_first)
{
    heap memory;
    backward *const first = memory.array<backward>(1);
    backward *last = first;
    for (int i = 0; i < 3000; i++)
        last = last->next = memory.of<backward>({{last, nullptr, i}});
    first->previous = last;
    backward root = {nullptr, first, 0};
    SEND(backward, d, &root);
    last->age = -1;
    assert_moves_only_data(backward_update_device(d, &root));
    assert_on_device(d->next->previous->age == -1);
}

inline fork_node *linked_leaves(heap &memory, int depth, fork_node *&next_leaf)
{
    fork_node *const made = memory.array<fork_node>(1);
    made->n = depth > 0 ? 4 : 0;
    for (int i = made->n; i-- > 0;)
        made->children[i] = linked_leaves(memory, depth - 1, next_leaf);
    if (depth == 0)
        made->next_leaf = std::exchange(next_leaf, made);
    return made;
}

DIGEST_TEST(a_tree_with_linked_leaves_moves_data_alone)
{
    heap memory;
    fork_node *leaf = nullptr, *const root = linked_leaves(memory, 7, leaf);
    SEND(fork_node, d, root);
    KERNEL(fork_node *at = d; while (at->n > 0) at = at->children[0]; at->next_leaf->age = 8);
    assert_moves_only_data(fork_node_from_device(root, d));
    assert_int_equal(leaf->next_leaf->age, 8);
}

DIGEST_TEST(a_ring_moves_data_alone)
{
    heap memory;
    chain ring = {0, &ring};
    for (long i = 1; i < 5000; i++)
        ring.next = memory.of<chain>({{i, ring.next}});
    SEND(chain, d, &ring);
    KERNEL(d->next->value = -1);
    assert_moves_only_data(chain_from_device(&ring, d));
    assert_int_equal(ring.next->value, -1);
}

// Each leaves the sum and the exclusive or of all pointers, and of all counts, as they were.
CUDAGEN_HOST_DEVICE inline void shuffle_slices(slice *s, int way)
{
    const slice first = s[0];
    if (way == 0) {
        s[0].values = s[1].values, s[1].values = first.values;
    } else if (way == 1) {
        s[0] = s[1], s[1] = s[2], s[2] = first;
    } else if (way == 2) {
        s[0].n = s[3].n, s[3].n = first.n;
    } else {
        s[0].values += 4, s[1].values -= 4;
    }
}

DIGEST_TEST(swaps_rotations_and_changes_that_cancel_are_seen_on_either_side)
{
    for (int way = 0; way < 4; way++) {
        alignas(64) int pool[32];
        for (int i = 0; i < 32; i++)
            pool[i] = i;
        const slice sent[] = {
            {4, pool}, {4, pool + 12}, {4, pool + 16}, {2, pool + 20}, {32, pool}};
        slice host[5], wanted[5];
        std::copy_n(sent, 5, host);
        std::copy_n(sent, 5, wanted);
        shuffle_slices(wanted, way);

        SEND(slice, d, host, 5);
        KERNEL(shuffle_slices(d, way));
        assert_ok(slice_from_device(host, d));
        for (int i = 0; i < 5; i++)
            assert_true(host[i].n == wanted[i].n && host[i].values == wanted[i].values);

        std::copy_n(sent, 5, host);
        SEND(slice, e, host, 5);
        shuffle_slices(host, way);
        assert_ok(slice_update_device(e, host));
        for (int i = 0; i < 5; i++) {
            const int n = wanted[i].n, value = wanted[i].values[0];
            assert_on_device(e[i].n == n && e[i].values[0] == value);
        }
    }
}

DIGEST_TEST(a_change_in_a_link_that_is_not_followed_is_seen)
{
    heap memory;
    member root = {}, stranger = {};
    root.child = family(memory, &root, 3);
    SEND(member, d, &root);
    assert_moves_only_data(member_update_device(d, &root));
    root.child->child->parent = &stranger;
    assert_fails(member_update_device(d, &root), CUDAGEN_ERROR_HOST_CHANGED, "member.parent");
}

DIGEST_TEST(a_subtree_that_was_unlinked_and_unmapped_is_not_read)
{
    const size_t bytes = 1 << 16;
    auto *const far = static_cast<node *>(
        mmap(nullptr, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0));
    far[1000] = {2, &far[2000], nullptr};
    node root = {1, &far[1000], far};
    SEND(node, d, &root);
    assert_moves_only_data(node_update_device(d, &root));
    root = {3, nullptr, far};
    assert_int_equal(munmap(reinterpret_cast<char *>(far) + 4096, bytes - 4096), 0);
    assert_ok(node_update_device(d, &root));
    assert_on_device(d->key == 3 && d->left == nullptr);
    munmap(far, 4096);
}

DIGEST_TEST(a_string_that_changes_its_length_is_seen)
{
    alignas(16) char text[32] = "abc\0\0\0\0\0defgh";
    label host[] = {{text}, {text + 8}, {text + 16}};
    {
        SEND(label, d, host, 3);
        text[0] = 'A';
        assert_moves_only_data(label_update_device(d, host));
        KERNEL(d[0].s[3] = 'd');
        assert_int_equal(label_from_device(host, d), CUDAGEN_ERROR_DEVICE_DATA);
    }
    for (const int grown : {3, 16}) {
        SEND(label, d, host, 3);
        text[grown] = 'x';
        text[std::strlen(text + 8) + 7] = '\0';
        assert_fails(label_update_device(d, host), CUDAGEN_ERROR_HOST_CHANGED, "label.s");
    }
}

DIGEST_TEST(a_global_that_changes_an_extent_is_seen)
{
    heap memory;
    order = 2;
    cell some = {memory.array<float>(64), 0, nullptr};
    cells host = {1, 0, &some, nullptr};
    SEND(cells, d, &host);
    order = 64;
    assert_fails(cells_update_device(d, &host), CUDAGEN_ERROR_HOST_CHANGED, "cell.values");
    order = 2;
}

DIGEST_TEST(results_stay_on_the_device_when_data_is_updated_alone)
{
    heap memory;
    const int count = 20000;
    results host = {count, memory.array<float>(count), memory.array<float>(count)};
    SEND(results, d, &host);
    KERNEL(d->output[0] = d->output[count - 1] = d->input[1] = 7);
    host.input[count - 1] = 1;
    assert_moves_only_data(results_update_device(d, &host));
    assert_on_device(d->input[count - 1] == 1 && d->input[1] == 0 && d->output[0] == 7);
    KERNEL(d->input[1] = 9);
    assert_moves_only_data(results_from_device(&host, d));
    assert_true(host.output[0] == 7 && host.output[count - 1] == 7 && host.input[1] == 0);
}

// In each, the two sides come to differ while the device has the shape that was first sent.
DIGEST_TEST(a_promised_shape_is_that_of_the_last_transfer_and_not_the_first)
{
    const cudagen_options promise = same_shape();
    for (int way = 0; way < 3; way++) {
        node leaves[] = {{1, nullptr, nullptr}, {2, nullptr, nullptr}};
        node root = {0, &leaves[0], &leaves[1]};
        SEND(node, d, &root);
        if (way == 0) {
            KERNEL(node *const left = d->left; d->left = d->right; d->right = left);
            assert_ok(node_from_device_with(&root, d, &promise));
        } else {
            std::swap(root.left, root.right);
            assert_ok(way == 1 ? node_update_device(d, &root)
                               : cudagen_push(d, &root, sizeof root));
        }
        KERNEL(node *const left = d->left; d->left = d->right; d->right = left);
        assert_ok(node_from_device_with(&root, d, &promise));
        assert_true(root.left == &leaves[0] && root.right == &leaves[1]);
    }
}
