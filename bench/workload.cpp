#include "workload.hpp"

#include "shapes/all.hpp"

#include <malloc.h>

namespace
{
template <class S> class ShapeWorkload final : public Workload
{
    using Root = typename S::Root;

  public:
    explicit ShapeWorkload(double scale) : builder_(scale), built_(S::build(builder_))
    {
    }

    size_t bytes() const override
    {
        return builder_.bytes();
    }

    size_t blocks() const override
    {
        return builder_.blocks();
    }

    Roots *host() const override
    {
        return erased(built_.roots);
    }

    Roots *to_device(const cudagen_options &options) const override
    {
        Root *device = nullptr;
        require(S::to_device(&device, built_.roots, built_.count, &options));
        return erased(device);
    }

    void update_device(Roots *device, const cudagen_options &options) const override
    {
        require(S::update_device(typed(device), built_.roots, &options));
    }

    void from_device(Roots *device, const cudagen_options &options) const override
    {
        require(S::from_device(built_.roots, typed(device), &options));
    }

    Roots *clone(Roots *device, const cudagen_options &options) const override
    {
        Root *result = nullptr;
        require(S::clone(&result, typed(device), &options));
        return erased(result);
    }

    Roots *pack(Team<Packer> team) const override
    {
        return move(team, nullptr);
    }

    Roots *list(Team<Lister> team) const override
    {
        return move(team, nullptr);
    }

    void unpack(Team<Unpacker> team, Roots *device) const override
    {
        move(team, typed(device));
    }

    uint64_t visit_host(Roots *roots, bool changes) const override
    {
        std::atomic<uint64_t> total{0};
        share_out(processors(), built_.items, [&](size_t, size_t begin, size_t end) {
            uint64_t sum = 0;
            for (size_t item = begin; item < end; item++) {
                Visitor visitor{item, built_.items, changes};
                S::visit(visitor, typed(roots));
                sum += visitor.digest;
            }
            total += sum;
        });
        return total;
    }

    uint64_t visit_device(Roots *roots, bool changes) const override
    {
        return on_gpu() ? visit_on_gpu<S>(typed(roots), built_.items, changes)
                        : visit_host(roots, changes);
    }

  private:
    static Root *typed(Roots *roots)
    {
        return reinterpret_cast<Root *>(roots);
    }

    static Roots *erased(Root *roots)
    {
        return reinterpret_cast<Roots *>(roots);
    }

    template <class Mover> Roots *move(Team<Mover> &team, Root *device) const
    {
        Root *image = team.lead().follow(device, built_.count);
        S::move(team, built_.roots, image, device, built_.count);
        return erased(device);
    }

    Builder builder_;
    Built<Root> built_;
};

template <class S> std::unique_ptr<Workload> build(double scale)
{
    // Merges what the last shape freed, whose free lists would scatter this one.
    malloc_trim(0);
    return std::make_unique<ShapeWorkload<S>>(scale);
}
} // namespace

#define ENTRY(S) {S::name, build<S>},
const std::vector<Shape> all_shapes = {BENCH_SHAPES(ENTRY)};
const Shape tiny_shape = {Tiny::name, build<Tiny>};
