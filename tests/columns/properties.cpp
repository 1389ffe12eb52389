// Random data against plain oracles. A failure is preceded by its seed.
#include "accessors.hpp"
#include "oracle.hpp"

namespace
{
using snapshot = std::vector<std::string>;

std::string text_of(const uint8_t *bytes, size_t size)
{
    return bytes != nullptr ? std::string(bytes, bytes + size) : std::string();
}

template <class Trial> void for_seeds(unsigned first, unsigned count, Trial trial)
{
    for (unsigned seed = first; seed < first + count; seed++) {
        std::printf("seed %u\r", seed);
        trial(seed);
    }
}

class world_trial
{
  public:
    world_trial(unsigned seed, int scale) : host_(seed, scale)
    {
        assert_ok(world_to_columns_with(&view_, host_.roots, host_.count, options()));
        values_ = oracle(host_.roots, host_.count, view_).values;
        for (const value_pair &each : values_)
            assert_true(
                text_of(each.device, each.size) ==
                (each.travels & sent ? text_of(each.host, each.size) : std::string(each.size, 0)));
    }

    ~world_trial()
    {
        cudagen_free(view_.copy);
    }

    void check_block()
    {
        const size_t size = cudagen_size(view_.copy);
        const cudagen_schema &schema = world_cudagen_schema;
        for (size_t i = 0; i < schema.n_columns; i++) {
            uintptr_t column;
            std::memcpy(&column, reinterpret_cast<char *>(&view_) + schema.columns[i].in_view,
                        sizeof column);
            assert_int_equal(column % 128, 0);
            assert_true(column - reinterpret_cast<uintptr_t>(view_.copy) < size);
        }
        world_columns again;
        const cudagen_options alone = with_threads(1);
        assert_ok(world_to_columns_with(&again, host_.roots, host_.count, &alone));
        assert_int_equal(cudagen_size(again.copy), size);
        assert_true(std::memcmp(again.copy, view_.copy, size) == 0);
        assert_ok(cudagen_free(again.copy));
    }

    // Both sides change every value that they may, and then some or all columns travel one way.
    void exchange()
    {
        change_values();
        const unsigned way = host_.one_in(2) ? sent : returned;
        std::vector<cudagen_column> chosen;
        const bool all = host_.one_in(2);
        for (int i = 0; i < 6 && !all; i++)
            if (const value_pair &each = values_[host_.below(values_.size())]; each.travels & way)
                chosen.push_back(each.column);
        const bool relinks = all && way == sent;
        for (town *each : relinks ? host_.towns : std::vector<town *>())
            std::swap(each->near[0], each->near[1]);

        const snapshot host = copy_of(&value_pair::host), device = copy_of(&value_pair::device);
        world *const roots = host_.roots;
        const cudagen_options *const with = options(host_.one_in(3));
        if (way == sent)
            assert_ok(
                all ? world_update_columns_with(&view_, roots, with)
                    : world_push_columns_with(&view_, roots, chosen.data(), chosen.size(), with));
        else
            assert_ok(
                all ? world_from_columns_with(roots, &view_, with)
                    : world_pull_columns_with(roots, &view_, chosen.data(), chosen.size(), with));

        for (size_t i = 0; i < values_.size(); i++) {
            const value_pair &each = values_[i];
            const bool moved = each.travels & way &&
                               (all || std::count(chosen.begin(), chosen.end(), each.column) > 0);
            assert_true(text_of(each.host, each.size) ==
                        (moved && way == returned ? device : host)[i]);
            assert_true(text_of(each.device, each.size) ==
                        (moved && way == sent ? host : device)[i]);
        }
        if (relinks)
            assert_int_equal(oracle(roots, host_.count, view_).values.size(), values_.size());
    }

    void change_shape()
    {
        change_values();
        world &changed = host_.roots[host_.below(host_.count)];
        const int edit = host_.below(4);
        if (edit == 0 && changed.tree != nullptr) {
            changed.tree = changed.tree->left;
        } else if (edit == 1) {
            changed.hedge = host_.filled<bush>(1);
            changed.hedge->twigs = nullptr;
        } else if (edit == 2 && changed.width > 0) {
            changed.output = host_.filled<float>(4);
        } else {
            changed.queue[changed.used % 4] = nullptr;
            changed.used = (changed.used + 1) % 5;
        }
        const snapshot host = copy_of(&value_pair::host), device = copy_of(&value_pair::device);
        assert_fails(world_from_columns_with(host_.roots, &view_, options()),
                     CUDAGEN_ERROR_HOST_CHANGED, "nothing was written");
        assert_fails(world_update_columns_with(&view_, host_.roots, options()),
                     CUDAGEN_ERROR_HOST_CHANGED, "nothing was written");
        assert_true(host == copy_of(&value_pair::host) && device == copy_of(&value_pair::device));
    }

  private:
    const cudagen_options *options(bool same_shape = false)
    {
        options_ = with_threads(1 + host_.below(4U));
        options_.shape_unchanged = same_shape;
        return &options_;
    }

    void change_values()
    {
        for (const value_pair &each : values_) {
            if (each.is_writable)
                host_.scramble(each.device, each.size);
            if (!each.is_fixed && each.host != nullptr)
                host_.scramble(each.host, each.size);
        }
    }

    snapshot copy_of(uint8_t *value_pair::*side) const
    {
        snapshot all;
        for (const value_pair &each : values_)
            all.push_back(text_of(each.*side, each.size));
        return all;
    }

    random_worlds host_;
    world_columns view_;
    cudagen_options options_;
    std::vector<value_pair> values_;
};

void try_worlds(unsigned seed, int scale)
{
    world_trial trial(seed, scale);
    trial.check_block();
    for (int i = 0; i < 3; i++)
        trial.exchange();
    trial.change_shape();
}

unsigned repeats()
{
    const char *const setting = std::getenv("REPEATS");
    return setting != nullptr ? unsigned(std::strtoul(setting, nullptr, 10)) : 1;
}
} // namespace

TEST(random_small_worlds)
{
    for_seeds(1, 60 * repeats(), [](unsigned seed) { try_worlds(seed, 8); });
}

// Their tables have many chunks, and some of their columns many parts.
TEST(random_large_worlds)
{
    for_seeds(1, repeats(), [](unsigned seed) { try_worlds(seed, 2000); });
}

// In every other graph one link leaves the array, often too late for the first guess to be tested.
TEST(random_graphs_are_csr)
{
    for_seeds(1, 12 * repeats(), [](unsigned seed) {
        dice random(seed);
        heap memory;
        const uint32_t count = 1 + random.below(seed % 3 == 0 ? 20U : 4000U);
        page *const pages = memory.array<page>(count + 2), *const stray = &pages[count + 1];
        std::vector<uint32_t> offsets{0}, targets;
        for (uint32_t i = 0; i < count; i++) {
            pages[i] = {float(i), random.below(40), nullptr};
            pages[i].links = memory.array<page *>(size_t(pages[i].n_links));
            for (int j = 0; j < pages[i].n_links; j++) {
                targets.push_back(random.one_in(30) ? CUDAGEN_NO_ROW : random.below(count));
                pages[i].links[j] =
                    targets.back() != CUDAGEN_NO_ROW ? &pages[targets.back()] : nullptr;
            }
            offsets.push_back(uint32_t(targets.size()));
        }
        const uint32_t owner = random.below(count);
        if (seed % 2 == 0 && pages[owner].n_links > 0) {
            pages[owner].links[0] = stray;
            targets[offsets[owner]] = count;
            offsets.push_back(offsets.back());
        }

        const cudagen_options options = with_threads(1 + random.below(4U));
        const auto check_and_change = [&](const auto &view) {
            assert_int_equal(view.count.page, offsets.size() - 1);
            assert_int_equal(view.page.links.n_values, targets.size());
            assert_true(std::equal(offsets.begin(), offsets.end(), view.page.links.offsets));
            assert_true(std::equal(targets.begin(), targets.end(), view.page.links.values));
            for (auto row : view.page_rows())
                row.rank += 0.25F;
        };
        page_columns as_roots;
        assert_ok(page_to_columns_with(&as_roots, pages, count, &options));
        check_and_change(as_roots);
        assert_ok(page_from_columns_with(pages, &as_roots, &options));

        site holder = {count, pages, &pages[owner]};
        site_columns in_root;
        assert_ok(site_to_columns_with(&in_root, &holder, 1, &options));
        check_and_change(in_root);
        assert_int_equal(cudagen::row_of(in_root[0].start), owner);
        assert_int_equal(cudagen::row_of(in_root[0].pages[owner]), owner);
        assert_ok(site_from_columns_with(&holder, &in_root, &options));

        for (uint32_t i = 0; i < count; i++)
            assert_true(pages[i].rank == float(i) + 0.5F);
        assert_true(stray->rank == (as_roots.count.page > count ? 0.5F : 0));
        holder.start = memory.array<page>(1);
        assert_fails(site_from_columns(&holder, &in_root), CUDAGEN_ERROR_HOST_CHANGED,
                     "has changed on the host");
        assert_ok(cudagen_free(as_roots.copy));
        assert_ok(cudagen_free(in_root.copy));
    });
}

// Windows onto one pool are refused exactly if a byte that can be written lies in two of them.
TEST(random_overlaps)
{
    unsigned refusals = 0;
    const unsigned trials = 400 * repeats();
    for_seeds(1, trials, [&](unsigned seed) {
        dice random(seed);
        const size_t unit = size_t{1} << random.below(14), pool_units = 40;
        std::vector<char> pool(pool_units * unit);
        std::vector<int> writers(pool_units), users(pool_units);
        const auto cut = [&](size_t &length, char *&begin, int writes) {
            const size_t units = random.below(size_t{7}),
                         first = random.below(pool_units - units + 1);
            length = units * unit;
            begin = pool.data() + first * unit;
            for (size_t i = first; i < first + units; i++) {
                writers[i] += writes;
                users[i]++;
            }
        };
        std::vector<windows> roots(1 + random.below(size_t{4}));
        for (windows &each : roots) {
            cut(each.n_written, each.written, 1);
            cut(each.n_read, each.read, 0);
        }
        bool overlaps = false;
        for (size_t i = 0; i < pool_units; i++)
            overlaps |= writers[i] > 0 && users[i] > 1;

        windows_columns view;
        assert_int_equal(windows_to_columns(&view, roots.data(), roots.size()),
                         overlaps ? CUDAGEN_ERROR_HOST_DATA : CUDAGEN_OK);
        assert_ok(cudagen_free(view.copy));
        refusals += overlaps;
    });
    assert_in_range(refusals, trials / 4, trials * 3 / 4);
}
