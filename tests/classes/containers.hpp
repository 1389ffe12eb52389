// Standard containers, smart pointers and references.
#pragma once

#include "harness.hpp"
#include "library_cudagen.hpp"

using cudagen::device_copy;
using cudagen::get;
using cudagen::view;

inline const std::string long_text(40, 'x');

inline void fill(Containers &c, int (&per_word)[3], float (&cells)[3])
{
    c.zones = {{1, {2, 4}}, {2, {}}};
    c.rows = {{1, 2, 3}, {}, {4}};
    c.rows[1].reserve(2);
    c.words = {"", "short", long_text};
    c.words[2].reserve(100);
    c.name = "fifteen letters";
    c.motto = std::string_view("a literal").substr(2);
    c.flags.assign(70, false);
    c.flags[69] = true;
    c.halves[1] = {7};
    c.tagged = {'t', {8, 9}};
    c.spare = Zone{3, {5}};
    c.phase = {1, 2};
    c.hits = 6;
    c.favourites = {&c.zones[1], nullptr};
    c.sides = {2, 3};
    c.grid.reset(new float[6]{0, 1, 2, 3, 4, 5});
    c.per_word = per_word;
    c.table = {{cells}};
    c.index[1] = "stays";
}

inline void containers_go_there_and_back(void **)
{
    Containers c{};
    int per_word[3] = {0, 0, 11};
    float cells[3] = {0, 0, 12};
    fill(c, per_word, cells);
    const device_copy<Containers> copy(&c);
    Containers *d = copy;
    run(KERNEL {
        view(view(d->zones)[0].heat)[1] += view(get(d->spare)->heat)[0];
        view(d->favourites)[0]->id =
            view(d->flags)[69] + 10 * view(d->flags)[68] + static_cast<int>(view(d->flags).size());
        view(view(d->words)[1])[0] = view(d->motto)[0];
        view(view(d->words)[2])[39] = view(d->name)[14];
        view(view(d->halves)[1])[0] =
            static_cast<short>(view(d->tagged.second)[1] + d->per_word[2]);
        Containers_grid_row(d, 1)[2] += view(d->table)[0].cells[2];
        d->tagged.first = get(d->answer) == nullptr ? 'n' : 'y';
    });
    copy.from_device(&c);
    assert_true(c.zones[0].heat == std::vector<double>({2, 9}));
    assert_int_equal(c.zones[1].id, 71);
    assert_true(c.words == std::vector<std::string>({"", "lhort", long_text.substr(1) + "s"}));
    assert_true(c.halves[1][0] == 20 && c.grid[5] == 17 && c.tagged.first == 'n');
    assert_true(c.phase.imag() == 2 && c.hits == 6 && c.index.at(1) == "stays");
}

inline void kernels_push_pop_and_swap(void **)
{
    Containers c{};
    int per_word[3] = {};
    float cells[3] = {};
    fill(c, per_word, cells);
    const device_copy<Containers> copy(&c);
    Containers *d = copy;
    run(KERNEL {
        const auto rows = view(d->rows);
        for (int value = 5; view(rows[1]).push_back(value); value++)
            continue;
        view(rows[0]).pop_back();
        cudagen::swap(rows[0], rows[2]);
        cudagen::swap(view(d->zones)[0].heat, view(d->zones)[1].heat);
    });
    copy.from_device(&c);
    assert_true(c.rows == std::vector<std::vector<int>>({{4}, {5, 6}, {1, 2}}));
    assert_true(c.rows[2].capacity() == 3 && c.zones[0].heat.empty() && c.zones[1].heat[1] == 4);
    c.rows[1].push_back(7);
}

inline void containers_in_every_call(void **)
{
    Containers c{};
    int per_word[3] = {};
    float cells[3] = {};
    fill(c, per_word, cells);
    device_copy<Containers> copy(&c);
    c.rows[1].push_back(21);
    c.name = "new";
    c.words[2] += "more";
    c.answer = 42;
    copy.update_device(&c);
    c.rows[0][2] = 30;
    copy.push(&c.rows[0][2]);
    Containers *d = copy;
    run(KERNEL { view(view(d->rows)[2])[0] = view(view(d->rows)[1])[0] + *get(d->answer); });
    copy.pull(c.rows[2].data());
    assert_int_equal(c.rows[2][0], 63);

    const auto clone = copy.clone();
    assert_true(clone->rows == c.rows && clone->words == c.words && clone->flags == c.flags);
    assert_true(clone->name == "new" && clone->name.data() != c.name.data() &&
                clone->motto == "literal");
    assert_true(clone->favourites[0] == &clone->zones[1] && clone->spare->heat[0] == 5);

    c.rows[0].resize(1000);
    assert_refused(CUDAGEN_ERROR_HOST_CHANGED, "no room", [&] { copy.update_device(&c); });
    c.name = long_text;
    copy.resend(&c);
    assert_true(copy.clone()->rows == c.rows && copy.clone()->name == long_text);
}

inline void containers_take_attributes(void **)
{
    Directions host = {0, {1, 2}, {3, 4}, {5}, {"ab", long_text}};
    const device_copy<Directions> copy(&host);
    Directions *d = copy;
    run(KERNEL {
        view(d->output)[0] += view(d->input)[1] + static_cast<int>(view(d->mask).size());
        view(d->input)[0] = -1;
        view(view(d->labels)[1])[0] = 'y';
    });
    copy.from_device(&host);
    assert_true(host.input == std::vector<int>({1, 2}) && host.output == std::vector<int>({2, 0}));
    assert_true(host.mask[0] == 5 && host.labels[0] == std::string(2, '\0'));
    assert_true(host.labels[1] == 'y' + std::string(39, '\0') && host.labels[1].capacity() == 40);
}

inline void containers_are_roots(void **)
{
    using Rows =
        std::vector<std::pair<std::optional<std::string>, std::array<std::vector<Zone>, 1>>>;
    Rows rows(2);
    rows[1] = {long_text, {std::vector<Zone>{{1, {2}}}}};
    const device_copy<Rows> copy(&rows);
    Rows *d = copy;
    run(KERNEL {
        auto &row = view(*d)[1];
        view(view(view(row.second)[0])[0].heat)[0] +=
            static_cast<double>(view(*get(row.first)).size());
    });
    copy.from_device(&rows);
    assert_true(rows[1].second[0][0].heat[0] == 42 && !rows[0].first);
}

inline void a_broken_vector_does_not_return(void **)
{
    Zone zone = {1, {2, 3}};
    const device_copy<Zone> copy(&zone);
    Zone *d = copy;
    run(KERNEL {
        d->id = 2;
        cudagen_detail::word_at<double *>(&d->heat,
                                          cudagen_detail::words<std::vector<double>>::end)++;
    });
    assert_refused(CUDAGEN_ERROR_DEVICE_DATA, "Zone.heat", [&] { copy.from_device(&zone); });
    assert_true(zone.id == 1 && zone.heat.size() == 2);
}

inline std::unique_ptr<Tree> make_tree(int first, int count)
{
    if (count == 0)
        return nullptr;
    const int half = count / 2;
    return std::make_unique<Tree>(
        Tree{first + half, make_tree(first, half), make_tree(first + half + 1, count - half - 1)});
}

inline void unique_pointers_move(void **)
{
    const std::unique_ptr<Tree> root = make_tree(0, 7);
    const device_copy<Tree> copy(root.get());
    Tree *d = copy;
    run(KERNEL {
        cudagen::swap(d->left, d->right);
        get(get(d->left)->right)->key *= 10;
    });
    copy.from_device(root.get());
    assert_true(root->left->key == 5 && root->left->right->key == 60 &&
                root->right->left->key == 0);
}

inline void shared_pointers_keep_their_counts(void **)
{
    int deletions = 0;
    {
        auto watched = std::make_shared<Peer>();
        Owners owners = {
            std::make_shared<Peer>(), nullptr, watched, {new Zone{7, {}}, {&deletions}}};
        owners.second = owners.first;
        watched->value = 5;
        watched->back = owners.first;
        device_copy<Owners> copy(&owners);
        Owners *d = copy;
        const auto add = KERNEL
        {
            const Peer *other = get(d->watched);
            get(d->first)->value +=
                other != nullptr ? other->value + (get(other->back) == get(d->second)) : 100;
            get(d->second)->value += get(d->counted)->id;
        };
        run(add);
        copy.from_device(&owners);
        assert_true(owners.first->value == 13 && owners.first.use_count() == 2 &&
                    watched.use_count() == 1);
        assert_true(owners.first->shared_from_this() == owners.second);

        watched.reset();
        copy.update_device(&owners);
        run(add);
        copy.from_device(&owners);
        assert_true(owners.first->value == 120 && owners.watched.expired());
        assert_true(get(copy.clone()->watched) == nullptr);

        run(KERNEL { cudagen_detail::word_at<Peer *>(&d->second, 0) = nullptr; });
        assert_refused(CUDAGEN_ERROR_DEVICE_DATA, "Owners.second was changed",
                       [&] { copy.from_device(&owners); });
        assert_true(owners.second == owners.first);
    }
    assert_int_equal(deletions, 1);
}

inline void references_lead_to_their_objects(void **)
{
    const Zone zone = {2, {4}};
    int total = 1;
    float per_id[2] = {0, 8};
    Lookup lookup = {zone, 'a', total, per_id};
    const device_copy<Lookup> copy(&lookup);
    Lookup *d = copy;
    run(KERNEL { d->total += static_cast<int>(view(d->zone.heat)[0] + d->per_id[1]) + d->tag; });
    assert_int_equal(total, 1);
    copy.from_device(&lookup);
    assert_int_equal(total, 13 + 'a');
}

inline void vectors_and_strings_go_into_columns(void **)
{
    Survey surveys[2] = {{"a", {1, 2}, {{3}, {}, {4, 5}}, {"b", long_text}, make_tree(0, 3)},
                         {long_text, {6}, {}, {}, nullptr}};
    surveys[1].marks.reserve(9);
    Survey_columns g;
    cudagen::check(Survey_to_columns(&g, surveys, 2));
    run(KERNEL {
        g[0].marks[1] += static_cast<float>(g[0].answers[2][1] + g[0].tree->right->key);
        g[0].answers[0][0] = g[0].title[0] + g[0].notes[1][39];
        g[1].marks[0] = static_cast<float>(g[1].marks.size() + g[1].title.size());
    });
    cudagen::check(Survey_from_columns(surveys, &g));
    cudagen::check(cudagen_free(g.copy));
    assert_true(surveys[0].marks[1] == 9 && surveys[0].answers[0][0] == 'a' + 'x' &&
                surveys[1].marks[0] == 42);
}
