// The oracle for random classes: one visitor that builds, changes or digests any of them. It uses
// the standard library's own methods, so it runs only where the copy is in host memory.
#pragma once

#include <cudagen.hpp>

#include <map>
#include <random>
#include <tuple>
#include <typeindex>

inline const long constants[4] = {11, 22, 33, 44};

class Visitor;

// A new T, or an object of a random class that is derived from it.
template <class T> T *make_any(Visitor &visitor);

template <class T, int N> class Shelf
{
    T first[N]{};
    int n = 0;
    std::unique_ptr<T[]> more;
    friend class Visitor;
};

class Visitor
{
  public:
    enum Job { build, change, read };

    // With a copy, all that is visited must lie in it.
    Visitor(Job job, uint64_t seed, const void *copy = nullptr)
        : job_(job), random_(seed), copy_(copy)
    {
    }

    uint64_t digest = 0;
    size_t strays = 0;

    size_t below(size_t limit)
    {
        return random_() % limit;
    }

    template <class T> void operator()(T &value)
    {
        strays += copy_ != nullptr && cudagen_host_pointer(copy_, &value) == nullptr;
        depth_++;
        visit(value);
        depth_--;
    }

  private:
    void note(uint64_t number)
    {
        digest = (digest ^ number) * 0x9e3779b97f4a7c15U + 1;
    }

    size_t some(size_t limit)
    {
        return depth_ < 7 ? below(limit + 1) : 0;
    }

    template <class T> void visit(T &value)
    {
        if constexpr (std::is_class_v<T>) {
            value.visit_fields(*this);
        } else {
            if constexpr (!std::is_const_v<T>)
                value = job_ != read ? static_cast<T>('a' + below(26)) : value;
            note(static_cast<uint64_t>(value));
        }
    }

    template <class Range> void visit_all(Range &&elements)
    {
        note(elements.size());
        for (auto &element : elements)
            (*this)(element);
    }

    template <class T> void visit(std::vector<T> &vector)
    {
        if (job_ == build) {
            vector = std::vector<T>(some(4));
            for (size_t spare = below(vector.size() + 1) / 2; spare > 0; spare--)
                vector.pop_back();
        }
        if constexpr (std::is_arithmetic_v<T>)
            if (job_ == change)
                below(2) == 0 ? cudagen::view(vector).push_back(T())
                              : cudagen::view(vector).pop_back();
        if (job_ == change && vector.size() > 1)
            swap_if_possible(vector.front(), vector.back());
        note(vector.capacity());
        visit_all(vector);
    }

    template <class T> void swap_if_possible(T &, T &)
    {
    }
    template <class T> void swap_if_possible(std::unique_ptr<T> &a, std::unique_ptr<T> &b)
    {
        a.swap(b);
    }
    template <class T> void swap_if_possible(std::vector<T> &a, std::vector<T> &b)
    {
        a.swap(b);
    }
    void swap_if_possible(std::string &a, std::string &b)
    {
        a.swap(b);
    }

    void visit(std::vector<bool> &bits)
    {
        if (job_ == build)
            bits.resize(some(130));
        note(bits.size());
        for (auto bit : bits)
            note(bit = job_ != read ? below(2) != 0 : bit);
    }

    template <class T> void visit(std::basic_string<T> &text)
    {
        if (job_ == build)
            text.resize(some(40));
        if (job_ == change)
            text.resize(below(text.capacity() + 1));
        note(text.capacity() + static_cast<size_t>(*(text.c_str() + text.size())));
        visit_all(text);
    }

    void visit(std::string_view &text)
    {
        if (job_ == build)
            text = std::string_view("a literal, which is read-only").substr(below(10), below(10));
        visit_all(text);
    }

    template <class T, size_t N> void visit(std::array<T, N> &array)
    {
        visit_all(array);
    }

    template <class A, class B> void visit(std::pair<A, B> &pair)
    {
        (*this)(pair.first);
        (*this)(pair.second);
    }

    template <class T> void visit(std::optional<T> &value)
    {
        if (job_ == build && some(2) > 0)
            value.emplace();
        note(value.has_value());
        if (value)
            (*this)(*value);
    }

    template <class T, int N> void visit(Shelf<T, N> &shelf)
    {
        if (job_ == build)
            shelf.more =
                std::make_unique<T[]>(static_cast<size_t>(shelf.n = static_cast<int>(some(2))));
        visit_all(cudagen::element_view<T>(shelf.first, N));
        visit_all(cudagen::element_view<T>(shelf.more.get(), static_cast<size_t>(shelf.n)));
    }

    // Each object once. Its number in the order of visits goes into the digest, and shows sharing.
    template <class T> void visit_target(T *target)
    {
        const auto [known, is_new] = numbers_.insert({{target, typeid(T)}, numbers_.size()});
        note(known->second + (target == nullptr));
        if (target == nullptr || !is_new)
            return;
        if constexpr (std::is_polymorphic_v<T>) {
            note(static_cast<uint64_t>(target->number()));
            depth_++;
            target->visit_whole(*this);
            depth_--;
        } else {
            (*this)(*target);
        }
    }

    template <class T> void visit(std::unique_ptr<T> &pointer)
    {
        if (job_ == build && some(3) > 0)
            pointer.reset(make_any<T>(*this));
        visit_target(pointer.get());
    }

    template <class T> void visit(std::shared_ptr<T> &pointer)
    {
        if (job_ == build && some(3) > 0) {
            // Only finished objects are shared, so that no cycle keeps itself alive.
            pointer = std::static_pointer_cast<T>(latest_[typeid(T)]);
            if (!pointer || below(2) == 0)
                pointer.reset(make_any<T>(*this));
            visit_target(pointer.get());
            latest_[typeid(T)] = pointer;
        }
        visit_target(pointer.get());
    }

    // One that is not to a shared object expires at once, and later objects may take its address.
    template <class T> void visit(std::weak_ptr<T> &pointer)
    {
        if (job_ == build && below(2) == 0)
            pointer = std::static_pointer_cast<T>(latest_[typeid(T)]);
        else if (job_ == build)
            pointer = std::shared_ptr<T>(new T());
        visit_target(cudagen::get(pointer));
    }

    Job job_;
    std::mt19937_64 random_;
    const void *copy_;
    int depth_ = 0;
    std::map<std::pair<const void *, std::type_index>, size_t> numbers_;
    std::map<std::type_index, std::shared_ptr<void>> latest_;
};
