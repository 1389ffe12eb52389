// Graphs large enough for the engine to mark their tables of edges without reading them.
#include "harness.hpp"

// In one array, or with a block for each vertex and a table that lists them.
class large_graph
{
  public:
    static constexpr int count = 20000;

    explicit large_graph(bool separate)
    {
        vertex *const array = memory_.array<vertex>(count);
        for (int i = 0; i < count; i++)
            list.vertices[i] = separate ? memory_.array<vertex>(1) : &array[i];
        uint32_t seed = 1;
        for (int i = 0; i < count; i++) {
            vertex **const edges = memory_.array<vertex *>(degree);
            // Edges lead only to early vertices, so any walk meets the late ones late.
            for (unsigned j = 0; j < degree; j++)
                edges[j] = list.vertices[(seed = seed * 1103515245 + 12345) / 65536 % 2000];
            *list.vertices[i] = {i, 1, degree, edges};
        }
    }

    vertex *&late_edge()
    {
        return list.vertices[count - 500]->successors[3];
    }

    // A vertex that is not listed, and that leads to another.
    vertex *stray()
    {
        vertex *const further = memory_.of<vertex>({{-2, 1, 0, nullptr}});
        return memory_.of<vertex>({{-1, 1, 1, memory_.of<vertex *>({further})}});
    }

  private:
    static constexpr unsigned degree = 6;
    heap memory_;

  public:
    network list = {count, memory_.array<vertex *>(count)};
};

TEST(one_stray_edge_in_a_large_array_is_followed)
{
    for (const unsigned threads : {1U, 4U}) {
        large_graph graph(false);
        graph.late_edge() = graph.stray();
        SEND(vertex, d, with_threads(threads), graph.list.vertices[0], large_graph::count);
        KERNEL(d[large_graph::count - 500].successors[3]->successors[0]->rank = 7);
        d_owner.from_device(graph.list.vertices[0], with_threads(threads));
        assert_true(graph.late_edge()->successors[0]->rank == 7);
    }
}

TEST(one_stray_edge_among_listed_vertices_is_followed)
{
    for (const unsigned threads : {1U, 4U}) {
        large_graph graph(true);
        graph.late_edge() = graph.stray();
        SEND(network, d, with_threads(threads), &graph.list);
        assert_on_device(d->vertices[large_graph::count - 500]->successors[3]->successors[0]->id ==
                         -2);
        const auto clone = d_owner.clone();
        assert_int_equal(
            clone->vertices[large_graph::count - 500]->successors[3]->successors[0]->id, -2);
    }
}

TEST(an_edge_to_bytes_that_are_sent_anyway_is_still_walked)
{
    for (const bool separate : {false, true}) {
        large_graph graph(separate);
        graph.late_edge() = graph.stray();
        const annotated host = {
            {sizeof(vertex), reinterpret_cast<unsigned char *>(graph.late_edge())}, graph.list};
        SEND(annotated, d, with_threads(1), &host);
        assert_on_device(
            d->graph.vertices[large_graph::count - 500]->successors[3]->successors[0]->id == -2);
    }
}

TEST(one_wild_edge_in_a_large_graph_is_refused_by_field)
{
    for (const bool separate : {false, true}) {
        large_graph graph(separate);
        graph.late_edge() = junk<vertex>();
        network *d;
        assert_fails(network_to_device(&d, &graph.list, 1), CUDAGEN_ERROR_HOST_DATA,
                     "vertex.successors");
    }
}

TEST(one_new_edge_in_a_large_graph_is_noticed_before_anything_is_written)
{
    large_graph graph(false);
    vertex *const host = graph.list.vertices[0];
    SEND(vertex, d, with_threads(1), host, large_graph::count);
    KERNEL(d[0].rank = 7);
    graph.late_edge() = graph.stray();
    assert_fails(vertex_from_device(host, d), CUDAGEN_ERROR_HOST_CHANGED, "vertex.successors");
    assert_true(host[0].rank == 1);
    assert_fails(vertex_update_device(d, host), CUDAGEN_ERROR_HOST_CHANGED, "vertex.successors");
    assert_on_device(d[0].rank == 7);
}

TEST(a_global_may_change_what_the_edges_of_a_large_graph_lead_to)
{
    heap memory;
    const int count = 20000;
    cell *const array = memory.array<cell>(count + 1);
    for (int i = 0; i < count; i++)
        array[i] = {nullptr, 2, memory.of<cell *>({&array[0], &array[i]})};
    array[count / 2].edges[1] = &array[count];
    array[count].values = memory.array<float>(64);
    const cells host = {count, count + 1, array, array};
    order = 1;
    SEND(cells, d, with_threads(1), &host);
    order = 64;
    assert_fails(cells_update_device(d, &host), CUDAGEN_ERROR_HOST_CHANGED, "cell.values");
}
