// Sends random objects of random classes through every call, on the host device. A twin of each,
// which never travels, gets the same changes.
#include "random_classes_cudagen.hpp"

#include <cstdio>

namespace
{
template <class T, class... All> T *make_among(Visitor &visitor, std::tuple<All *...>)
{
    std::vector<T *(*)()> makers = {[] { return new T(); }};
    const auto consider = [&](auto *derived) {
        using Derived = std::remove_pointer_t<decltype(derived)>;
        if constexpr (std::is_polymorphic_v<T> && std::is_base_of_v<T, Derived>)
            makers.push_back([]() -> T * { return new Derived(); });
    };
    (consider(static_cast<All *>(nullptr)), ...);
    return makers[visitor.below(makers.size())]();
}

void expect(bool holds, const char *what)
{
    if (!holds)
        throw std::runtime_error(what);
}

template <class T>
uint64_t visit(Visitor::Job job, uint64_t seed, T &root, const void *copy = nullptr)
{
    Visitor visitor(job, seed, copy);
    visitor(root);
    expect(visitor.strays == 0, "the copy leads outside itself");
    return visitor.digest;
}

template <class T> void try_object(uint64_t seed)
{
    const auto host = std::make_unique<T>(), twin = std::make_unique<T>();
    visit(Visitor::build, seed, *host);
    visit(Visitor::build, seed, *twin);
    const auto equals_twin = [&](T &root, const void *copy = nullptr) {
        return visit(Visitor::read, 0, root, copy) == visit(Visitor::read, 0, *twin);
    };

    cudagen::device_copy<T> copy(host.get());
    expect(equals_twin(*copy.get(), copy), "the copy differs");
    visit(Visitor::change, seed + 1, *copy.get());
    expect(equals_twin(*host), "a kernel has changed the host");
    visit(Visitor::change, seed + 1, *twin);
    expect(equals_twin(*copy.clone()), "the clone differs");
    copy.from_device(host.get());
    expect(equals_twin(*host), "the host differs after a return");

    visit(Visitor::change, seed + 2, *host);
    visit(Visitor::change, seed + 2, *twin);
    seed % 2 == 0 ? copy.update_device(host.get()) : copy.resend(host.get());
    expect(equals_twin(*copy.get(), copy), "the copy differs after an update");
    copy.from_device(host.get());
    expect(equals_twin(*host), "the host differs after a second return");
}

template <class T> bool try_class(T *)
{
    for (uint64_t seed = 0; seed < 40; seed++) {
        try {
            try_object<T>(seed);
        } catch (const std::exception &failure) {
            std::fprintf(stderr, "%s, seed %d: %s\n", typeid(T).name(), static_cast<int>(seed),
                         failure.what());
            return false;
        }
    }
    return true;
}
} // namespace

template <class T> T *make_any(Visitor &visitor)
{
    return make_among<T>(visitor, Classes());
}

int main()
{
    return std::apply([](auto... classes) { return (try_class(classes) && ...) ? 0 : 1; },
                      Classes());
}
