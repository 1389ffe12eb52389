// Goes through the host's worlds and their view in step. It checks every length and link, and lists
// each value with what the description says should happen to it.
#ifndef COLUMNS_ORACLE_HPP
#define COLUMNS_ORACLE_HPP

#include "random.hpp"

#include <deque>
#include <functional>
#include <map>
#include <set>

enum : unsigned { sent = 1, returned = 2, both_ways = sent | returned };

struct value_pair {
    uint8_t *host, *device;
    size_t size;
    cudagen_column column;
    unsigned travels;
    // A count, or something const.
    bool is_fixed, is_writable;
};

class oracle
{
  public:
    oracle(world *roots, size_t count, const world_columns &view)
    {
        for (size_t i = 0; i < count; i++) {
            assert_int_equal(cudagen::row_of(view[i]), i);
            link(&roots[i], view[i]);
        }
        for (; !pending_.empty(); pending_.pop_front())
            pending_.front()();
        assert_int_equal(view.count.world, count);
        assert_int_equal(view.world_rows().size(), count);
        assert_int_equal(view.town_rows().size(), numbering<town>().rows.size());
        assert_int_equal(view.count.cargo, numbering<cargo>().rows.size());
        assert_int_equal(view.count.branch, numbering<branch>().rows.size());
        assert_int_equal(view.count.bush, numbering<bush>().rows.size());
        for (auto &[device, pair] : by_device_)
            values.push_back(pair);
    }

    std::vector<value_pair> values;

  private:
    struct numbers {
        std::map<const void *, cudagen_row> rows;
        std::set<cudagen_row> taken;
        std::set<std::pair<const void *, unsigned>> visits;
    };

    template <class T> numbers &numbering()
    {
        static const char key = 0;
        return numberings_[&key];
    }

    void note(value_pair pair)
    {
        const auto [known, is_new] = by_device_.emplace(pair.device, pair);
        assert_true(is_new || known->second.host == pair.host);
        known->second.travels |= pair.travels;
    }

    static uint8_t *bytes_of(const void *value)
    {
        return static_cast<uint8_t *>(const_cast<void *>(value));
    }

    template <class T>
    void value(T &host, T &device, cudagen_column column, unsigned travels = both_ways)
    {
        static_assert(!std::is_const_v<T>);
        note({bytes_of(&host), bytes_of(&device), sizeof(T), column, travels, false, true});
    }

    template <class T, class Entry>
    void read_only(const T &host, Entry &device, cudagen_column column, bool is_fixed = true)
    {
        static_assert(std::is_same_v<Entry, const T>);
        note({bytes_of(&host), bytes_of(&device), sizeof(T), column, sent, is_fixed, false});
    }

    template <class T, class Integer, class Array, class Each>
    void array(T *host, Integer length, const Array &device, Each each)
    {
        const size_t expected = host != nullptr ? static_cast<size_t>(length) : 0;
        assert_int_equal(device.size(), expected);
        size_t i = 0;
        for (auto &&element : device)
            each(host[i++], element);
        assert_int_equal(i, expected);
    }

    template <class T, class Integer, class Array>
    void numbers_in(T *host, Integer length, const Array &device, cudagen_column column,
                    unsigned travels = both_ways)
    {
        array(host, length, device, [&](T &one, T &entry) { value(one, entry, column, travels); });
        assert_true(device.size() == 0 || device.data() == &device[0]);
    }

    template <class T, class Link>
    void link(T *host, const Link &device, unsigned travels = both_ways)
    {
        const cudagen_row row = cudagen::row_of(device);
        assert_int_equal(row == CUDAGEN_NO_ROW, host == nullptr);
        assert_int_equal(bool(device), host != nullptr);
        if (host == nullptr)
            return;
        numbers &known = numbering<T>();
        const auto [entry, is_new] = known.rows.emplace(host, row);
        assert_int_equal(entry->second, row);
        assert_int_equal(known.taken.insert(row).second, is_new);
        if (known.visits.emplace(host, travels).second)
            pending_.emplace_back(
                [this, host, own = *device, travels] { visit(*host, own, travels); });
    }

    template <class Row>
    void point(spot &host, const Row &row, cudagen_column x, cudagen_column y,
               unsigned travels = both_ways)
    {
        value(host.x, row.x, x, travels);
        value(host.y, row.y, y, travels);
    }

    void visit(cargo &host, const world_columns::cargo_row &row, unsigned)
    {
        value(host.bytes, row.bytes, world_column_cargo_bytes);
    }

    void visit(parcel &host, const world_columns::parcel_row &row, unsigned travels)
    {
        read_only(host.n, row.n, world_column_parcel_n);
        numbers_in(host.items, host.n, row.items, world_column_parcel_items, travels);
        array(host.ends, 2, row.ends, [&](spot &end, const auto &own) {
            point(end, own, world_column_parcel_ends_x, world_column_parcel_ends_y, travels);
        });
    }

    void visit(branch &host, const world_columns::branch_row &row, unsigned)
    {
        numbers_in(host.position, dimensions_, row.position, world_column_branch_position);
        link(host.left, row.left);
        link(host.right, row.right);
    }

    void visit(bush &host, const world_columns::bush_row &row, unsigned)
    {
        value(host.value, row.value, world_column_bush_value);
        read_only(host.n, row.n, world_column_bush_n);
        array(host.twigs, host.n, row.twigs,
              [&](bush &twig, const auto &own) { link(&twig, own); });
    }

    void visit(packet &host, const world_columns::packet_row &row, unsigned)
    {
        value(host.look, row.look, world_column_packet_look);
        read_only(host.n, row.n, world_column_packet_n);
        numbers_in(+host.tail, host.n, row.tail, world_column_packet_tail);
    }

    void visit(town &host, const world_columns::town_row &row, unsigned)
    {
        read_only(host.id, row.id, world_column_town_id);
        point(host.centre, row.centre, world_column_town_centre_x, world_column_town_centre_y);
        array(host.corners, 2, row.corners, [&](spot &corner, const auto &own) {
            point(corner, own, world_column_town_corners_x, world_column_town_corners_y);
        });
        value(host.grid, row.grid, world_column_town_grid);
        array(host.names, 2, row.names, [&](signpost &name, const auto &own) {
            value(name.code, own.code, world_column_town_names_code);
            array(name.text, name.text ? std::strlen(name.text) + 1 : 0, own.text,
                  [&](char &letter, auto &entry) {
                      read_only(letter, entry, world_column_town_names_text);
                  });
        });
        read_only(host.n_roads, row.n_roads, world_column_town_n_roads);
        array(host.roads, host.n_roads, row.roads, [&](road &way, const auto &own) {
            link(way.to, own.to);
            value(way.length, own.length, world_column_town_roads_length);
        });
        towns_in(host.near, 2, row.near);
        link(host.id % 2 == 0 ? host.partner : nullptr, row.partner);
        link(host.load, row.load);
    }

    template <class Integer, class Array>
    void towns_in(town **host, Integer length, const Array &device)
    {
        array(host, length, device, [&](town *target, const auto &own) { link(target, own); });
    }

    void visit_grids(world &host, const world_columns::world_row &row)
    {
        read_only(host.height, row.height, world_column_height);
        read_only(host.width, row.width, world_column_width);
        read_only(host.depth, row.depth, world_column_depth);
        array(host.cube, host.height, row.cube, [&](short **plane, const auto &own) {
            array(plane, host.width, own, [&](short *line, const auto &cells) {
                numbers_in(line, host.depth, cells, world_column_cube);
            });
        });
        array(host.lengths, host.height, row.lengths,
              [&](int &length, auto &entry) { read_only(length, entry, world_column_lengths); });
        array(host.ragged, host.height, row.ragged, [&](int *&line, const auto &own) {
            numbers_in(line, host.lengths[&line - host.ragged], own, world_column_ragged);
        });
        array(host.pair, 2, row.pair, [&](float *line, const auto &own) {
            numbers_in(line, host.width, own, world_column_pair);
        });
        numbers_in(host.triples, host.height, row.triples, world_column_triples);
        array(host.constants, host.width, row.constants, [&](const float &one, auto &entry) {
            read_only(one, entry, world_column_constants);
        });
        array(host.input, host.width, row.input, [&](float &one, auto &entry) {
            read_only(one, entry, world_column_input, host.input == host.constants);
        });
        numbers_in(host.output, host.width, row.output, world_column_output, returned);
        assert_int_equal(row.work.size(), host.width);
        for (float &entry : row.work)
            note({nullptr, bytes_of(&entry), sizeof entry, world_column_work, 0, false, true});
    }

    void visit(world &host, const world_columns::world_row &row, unsigned)
    {
        visit_grids(host, row);
        read_only(host.n_towns, row.n_towns, world_column_n_towns);
        array(host.towns, host.n_towns, row.towns,
              [&](town &one, const auto &own) { link(&one, own); });
        towns_in(host.villages, host.n_villages, row.villages);
        read_only(host.dimensions, row.dimensions, world_column_dimensions);
        dimensions_ = host.dimensions;
        link(host.tree, row.tree);
        link(host.hedge, row.hedge);
        value(host.total, row.total, world_column_total, returned);
        read_only(host.used, row.used, world_column_used);
        numbers_in(host.stack, host.used, row.stack, world_column_stack);
        towns_in(host.queue, host.used, row.queue);
        numbers_in(host.vector, host.used, row.vector, world_column_vector);
        array(host.terms, host.terms ? host.terms->index + 2 : 0, row.terms,
              [&](term &one, const auto &own) {
                  read_only(one.index, own.index, world_column_terms_index);
                  value(one.value, own.value, world_column_terms_value);
              });
        link(host.message, row.message);
        link(host.source, row.source, sent);
        link(host.result, row.result, returned);
        link(host.either, row.either);
        link(host.peer, row.peer);
        value(host.handle, row.handle, world_column_handle);
        value(host.group.inner, row.group.inner, world_column_group_inner);
    }

    std::map<const void *, numbers> numberings_;
    std::map<uint8_t *, value_pair> by_device_;
    std::deque<std::function<void()>> pending_;
    int dimensions_ = 0;
};

#endif
