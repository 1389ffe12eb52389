// The descriptions of numbers, pointers and standard types, which no IDL gives; not for users.
//
// rules<T> says what a T's own bytes are, and walks one T. From that, cudagen::description<T> gets
// the same descriptor and layout as a class that is described in an IDL.
#ifndef CUDAGEN_STANDARD_HPP
#define CUDAGEN_STANDARD_HPP

#include "cudagen_calls.h"
#include "cudagen_containers.hpp"
#include "cudagen_members.hpp"

#include <atomic>

namespace cudagen_detail
{
CUDAGEN_BEGIN

template <class T> constexpr const cudagen_type *descriptor_of()
{
    return cudagen::description<T>::cudagen_descriptor();
}

template <class T>
inline constexpr cudagen_role role_of = cudagen::description<T>::cudagen_member_role;

template <class T> constexpr cudagen_span span_of_member(size_t offset)
{
    return {offset,
            sizeof(T),
            role_of<T>,
            CUDAGEN_INHERIT,
            role_of<T> != CUDAGEN_DATA ? descriptor_of<T>() : nullptr,
            nullptr};
}

// Does for a member with that span what its owner's walker has to.
template <class T> void walk_member(cudagen_walk *walk, const void *member, const void *arguments)
{
    if constexpr (role_of<T> == CUDAGEN_INLINED)
        cudagen::description<T>::cudagen_rules::walk_one(walk, member, arguments);
    else if constexpr (role_of<T> == CUDAGEN_EMBEDDED)
        cudagen_embed(walk, member, 1, descriptor_of<T>(), arguments);
}

inline uintptr_t load_word(const void *object, size_t offset)
{
    uintptr_t word;
    memcpy(&word, (const char *)object + offset, sizeof word);
    return word;
}

inline const void *byte_at(const void *object, size_t offset)
{
    return (const char *)object + offset;
}

// Bits

template <class T, class = void> inline constexpr bool is_complex = false;
template <class T>
inline constexpr bool
    is_complex<T, std::void_t<decltype(std::declval<T>().real() + std::declval<T>().imag()),
                              typename T::value_type>> =
        sizeof(T) == 2 * sizeof(typename T::value_type) &&
        sizeof(T) <= 2 * sizeof(double) && std::is_arithmetic_v<typename T::value_type>;

#define CUDAGEN_COMPONENT(name)                                                                    \
    template <class T, class = void> inline constexpr size_t bytes_in_##name = 0;                  \
    template <class T>                                                                             \
    inline constexpr size_t                                                                        \
        bytes_in_##name<T, std::enable_if_t<std::is_arithmetic_v<decltype(T::name)> &&             \
                                            std::is_member_pointer_v<decltype(&T::name)>>> =       \
            sizeof(T::name);
CUDAGEN_COMPONENT(x)
CUDAGEN_COMPONENT(y)
CUDAGEN_COMPONENT(z)
CUDAGEN_COMPONENT(w)
#undef CUDAGEN_COMPONENT

// Whether T certainly holds no pointer: a number, one of CUDA's vectors, or too small for one.
template <class T> constexpr bool is_numbers()
{
    if constexpr (std::is_class_v<T> || std::is_union_v<T>)
        return is_exposed<T, void>::value ||
               (std::is_trivially_destructible_v<T> &&
                (sizeof(T) < sizeof(void *) || is_complex<T> ||
                 (std::is_class_v<T> &&
                  sizeof(T) == bytes_in_x<T> + bytes_in_y<T> + bytes_in_z<T> + bytes_in_w<T>)));
    else
        return !std::is_member_pointer_v<T> && !std::is_same_v<T, long double>;
}

template <class... Elements> struct holding {
    static constexpr bool is_one_pointer = false;
    using elements = type_list<std::remove_cv_t<Elements>...>;
    // Refusals stand here, since one in the class itself would cause further errors.
    static void check()
    {
    }
};

struct bits_rules : holding<> {
    static constexpr const char *name = "data";
    static constexpr std::array<cudagen_span, 0> spans = {};
};

template <class T> struct rules : bits_rules {
    static void check()
    {
        static_assert(
            is_numbers<T>(),
            "cudagen cannot see what this type holds: describe it in an IDL file and include "
            "the generated header, or use a std::vector in place of another container");
    }
};

template <class T> struct rules<std::atomic<T>> : bits_rules {
    static void check()
    {
        static_assert(std::is_arithmetic_v<T> || std::is_enum_v<T>,
                      "only a std::atomic of a number can travel");
    }
};

// The descriptor of a struct from C output does not tell the C++ compiler of its parameters.
template <class T> const cudagen_type *element_type(cudagen_walk *walk)
{
    const cudagen_type *const type = descriptor_of<T>();
    if (type->arguments_size != cudagen::description<T>::cudagen_arguments_size)
        cudagen_reject(walk, "its elements take parameters, so describe its owner in the IDL");
    return type;
}

// Members

template <class T, size_t Count, bool = role_of<T> == CUDAGEN_DATA>
struct array_rules : bits_rules {
    using elements = type_list<std::remove_cv_t<T>>;
};

template <class T, size_t Count> struct array_rules<T, Count, false> : holding<T> {
    static constexpr const char *name = "std::array";
    static constexpr std::array<cudagen_span, 1> spans = {
        {CUDAGEN_SPAN(0, Count * sizeof(T), CUDAGEN_EMBEDDED)}};
    static void walk_one(cudagen_walk *walk, const void *array, const void *arguments)
    {
        cudagen_embed(walk, array, Count, element_type<T>(walk), arguments);
    }
};

template <class T, size_t Count> struct rules<std::array<T, Count>> : array_rules<T, Count> {
};
template <class T, size_t Count> struct rules<T[Count]> : array_rules<T, Count> {
};

template <class A, class B> struct rules<std::pair<A, B>> : holding<A, B> {
    static constexpr const char *name = "std::pair";
    static constexpr size_t second = __builtin_offsetof(std::pair<A, B>, second);
    static constexpr std::array<cudagen_span, 2> spans = {span_of_member<A>(0),
                                                          span_of_member<B>(second)};
    static void walk_one(cudagen_walk *walk, const void *pair, const void *)
    {
        static_assert(cudagen::description<A>::cudagen_arguments_size +
                              cudagen::description<B>::cudagen_arguments_size ==
                          0,
                      "a std::pair cannot pass parameters on");
        walk_member<A>(walk, pair, nullptr);
        walk_member<B>(walk, byte_at(pair, second), nullptr);
    }
};

template <class T> struct rules<std::optional<T>> : holding<T> {
    static constexpr const char *name = "std::optional";
    static constexpr size_t flag = words<std::optional<T>>::is_engaged;
    static constexpr std::array<cudagen_span, 3> spans = {
        {CUDAGEN_SPAN(0, sizeof(T), CUDAGEN_EMBEDDED), CUDAGEN_SPAN(flag, 1, CUDAGEN_DATA),
         CUDAGEN_SPAN(flag, 1, CUDAGEN_COUNT)}};
    static void walk_one(cudagen_walk *walk, const void *value, const void *arguments)
    {
        cudagen_embed_used(walk, value, 1, word_at<unsigned char>(value, flag),
                           element_type<T>(walk), arguments);
    }
};

// Pointers to one object

template <class T, size_t Offset> struct pointer_rules : holding<T> {
    static void check()
    {
        static_assert(!std::is_array_v<T> && !std::is_void_v<T> && !std::is_function_v<T>,
                      "this pointer does not say how much it points at: use a std::vector");
    }
    static constexpr std::array<cudagen_span, 1> spans = {
        {CUDAGEN_SPAN(Offset, sizeof(void *), CUDAGEN_POINTERS)}};
    static void walk_one(cudagen_walk *walk, const void *owner, const void *arguments)
    {
        if (cudagen_present(walk, byte_at(owner, Offset)))
            cudagen_follow(walk, byte_at(owner, Offset), 0, 1, element_type<T>(walk), arguments);
    }
};

template <class T> struct rules<T *> : pointer_rules<T, 0> {
    static void check()
    {
        static_assert(!std::is_scalar_v<T>,
                      "this pointer does not say how much it points at: use a std::vector");
        pointer_rules<T, 0>::check();
    }
    static constexpr const char *name = "a pointer in a container";
    static constexpr bool is_one_pointer = true;
};

// A deleter's state stays on the host, and must stay with its own object.
template <class T, class Deleter>
struct rules<std::unique_ptr<T, Deleter>>
    : pointer_rules<T, words<std::unique_ptr<T, Deleter>>::pointer> {
    static constexpr const char *name = "std::unique_ptr";
    static constexpr size_t slot = words<std::unique_ptr<T, Deleter>>::pointer;
    static constexpr bool is_one_pointer = slot == 0;
    static void walk_one(cudagen_walk *walk, const void *owner, const void *arguments)
    {
        if (slot != 0)
            cudagen_fix(walk, byte_at(owner, slot));
        pointer_rules<T, slot>::walk_one(walk, owner, arguments);
    }
};

template <class T>
struct rules<std::shared_ptr<T>> : pointer_rules<T, words<std::shared_ptr<T>>::pointer> {
    static constexpr const char *name = "std::shared_ptr";
    static void walk_one(cudagen_walk *walk, const void *owner, const void *arguments)
    {
        cudagen_fix(walk, owner);
        pointer_rules<T, 0>::walk_one(walk, owner, arguments);
    }
};

template <class T> struct rules<std::weak_ptr<T>> : rules<std::shared_ptr<T>> {
    static constexpr const char *name = "std::weak_ptr";
    static void walk_one(cudagen_walk *walk, const void *owner, const void *arguments)
    {
        if (walk->image == 0 && cudagen_present(walk, owner) &&
            cudagen::get(*(const std::weak_ptr<T> *)owner) == nullptr)
            cudagen_fix_expired(walk, owner);
        else
            rules<std::shared_ptr<T>>::walk_one(walk, owner, arguments);
    }
};

// Sequences

// cudagen_follow is the quicker of the two.
inline void follow_within(cudagen_walk *walk, const void *slot, int64_t capacity, int64_t used,
                          const cudagen_type *element, const void *arguments)
{
    if (capacity == used)
        cudagen_follow(walk, slot, 0, used, element, arguments);
    else
        cudagen_follow_used(walk, slot, 0, capacity, used, element, arguments);
}

// An allocator's state stays on the host, and must stay with its own memory.
template <class Allocator> void fix_for_allocator(cudagen_walk *walk, const void *slot)
{
    static_assert(std::is_pointer_v<typename std::allocator_traits<Allocator>::pointer>,
                  "a container whose allocator has pointers of its own cannot travel");
    if constexpr (!std::is_empty_v<Allocator>)
        cudagen_fix(walk, slot);
}

// The last two pointers lie in or just past the elements, where they are translated like the first.
template <class T, class Vector>
void walk_vector(cudagen_walk *walk, const void *vector, int64_t more_used, const void *arguments)
{
    using at = words<Vector>;
    constexpr auto size = (int64_t)sizeof(T);
    const uintptr_t first = load_word(vector, at::pointer);
    const auto used = (int64_t)(load_word(vector, at::end) - first);
    const auto room = (int64_t)(load_word(vector, at::limit) - first);
    fix_for_allocator<typename Vector::allocator_type>(walk, byte_at(vector, at::pointer));
    if (used < 0 || used > room || used % size != 0 || room % size != 0 ||
        (first == 0 && room != 0))
        cudagen_reject(walk, "the pointers of this std::vector do not belong together");
    if (room != 0) {
        follow_within(walk, byte_at(vector, at::pointer), room / size, used / size + more_used,
                      element_type<T>(walk), arguments);
    } else if (first != 0) {
        for (const size_t offset : {at::pointer, at::end, at::limit})
            cudagen_cursor(walk, byte_at(vector, offset));
    }
}

template <class T, class Allocator> struct rules<std::vector<T, Allocator>> : holding<T> {
    static constexpr const char *name = "std::vector";
    static constexpr std::array<cudagen_span, 1> spans = {{CUDAGEN_SPAN(
        (words<std::vector<T, Allocator>>::pointer), 3 * sizeof(void *), CUDAGEN_POINTERS)}};
    static void walk_one(cudagen_walk *walk, const void *vector, const void *arguments)
    {
        walk_vector<T, std::vector<T, Allocator>>(walk, vector, 0, arguments);
    }
};

template <class Allocator> struct rules<std::vector<bool, Allocator>> : holding<unsigned long> {
    using at = words<std::vector<bool, Allocator>>;
    static constexpr const char *name = "std::vector<bool>";
    static constexpr std::array<cudagen_span, 5> spans = {
        {CUDAGEN_SPAN(at::pointer, sizeof(void *), CUDAGEN_POINTERS),
         CUDAGEN_SPAN(at::end, sizeof(void *), CUDAGEN_POINTERS),
         CUDAGEN_SPAN(at::limit, sizeof(void *), CUDAGEN_POINTERS),
         CUDAGEN_SPAN(at::bits, sizeof(unsigned), CUDAGEN_DATA),
         CUDAGEN_SPAN(at::bits, sizeof(unsigned), CUDAGEN_COUNT)}};
    static void walk_one(cudagen_walk *walk, const void *vector, const void *)
    {
        const auto bits = cudagen_index(walk, word_at<unsigned>(vector, at::bits), 64);
        walk_vector<unsigned long, std::vector<bool, Allocator>>(walk, vector, bits != 0, nullptr);
    }
};

template <class T, class Traits, class Allocator>
struct rules<std::basic_string<T, Traits, Allocator>> : holding<T> {
    using at = words<std::basic_string<T, Traits, Allocator>>;
    static constexpr const char *name = "std::string";
    static constexpr std::array<cudagen_span, 3> spans = {
        {CUDAGEN_SPAN(at::pointer, sizeof(void *), CUDAGEN_POINTERS),
         CUDAGEN_SPAN(at::size, sizeof(size_t) + at::buffer_size, CUDAGEN_DATA),
         CUDAGEN_SPAN(at::size, sizeof(size_t), CUDAGEN_COUNT)}};
    static void walk_one(cudagen_walk *walk, const void *text, const void *)
    {
        const void *const slot = byte_at(text, at::pointer), *const buffer =
                                                                 byte_at(text, at::buffer);
        const uintptr_t first = load_word(slot, 0), size = load_word(text, at::size);
        const bool is_short = first == (uintptr_t)cudagen_pointer_to(walk, buffer);
        const uintptr_t capacity =
            is_short ? at::buffer_size / sizeof(T) - 1 : load_word(buffer, 0);
        if (first == 0 || size > capacity || capacity >= PTRDIFF_MAX)
            cudagen_reject(
                walk, "the pointer, size and capacity of this std::string do not belong together");
        fix_for_allocator<Allocator>(walk, slot);
        if (!is_short)
            cudagen_keep_count(walk, buffer, sizeof capacity);
        else if (!walk->lists_arrays)
            return;
        follow_within(walk, slot, (int64_t)(is_short ? size : capacity) + 1, (int64_t)size + 1,
                      descriptor_of<T>(), nullptr);
    }
};

template <class T, class View> struct view_rules : holding<T> {
    using at = words<View>;
    static constexpr size_t size_bytes = at::fixed_size == SIZE_MAX ? sizeof(size_t) : 0;
    static constexpr std::array<cudagen_span, 3> spans = {
        {CUDAGEN_SPAN(at::pointer, sizeof(void *), CUDAGEN_POINTERS),
         CUDAGEN_SPAN(at::size, size_bytes, CUDAGEN_DATA),
         CUDAGEN_SPAN(at::size, size_bytes, CUDAGEN_COUNT)}};
    static void walk_one(cudagen_walk *walk, const void *view, const void *arguments)
    {
        if (cudagen_present(walk, byte_at(view, at::pointer)))
            cudagen_follow(walk, byte_at(view, at::pointer), 0, (int64_t)size_of_view<View>(view),
                           element_type<T>(walk), arguments);
    }
};

template <class T, class Traits>
struct rules<std::basic_string_view<T, Traits>> : view_rules<T, std::basic_string_view<T, Traits>> {
    static constexpr const char *name = "std::string_view";
};

#ifdef __cpp_lib_span
template <class T, size_t Extent>
struct rules<std::span<T, Extent>> : view_rules<T, std::span<T, Extent>> {
    static constexpr const char *name = "std::span";
};
#endif

// For `.size()` in an extent.
template <class Container> int64_t size_in(const Container &container)
{
    return (int64_t)cudagen::view(container).size();
}

// From rules to a description

template <class T, class Elements = typename rules<T>::elements> struct deduced;

template <class T, class... Elements> struct deduced<T, type_list<Elements...>> : cudagen_defaults {
    using cudagen_rules = rules<T>;
    static constexpr bool is_bits = rules<T>::spans.size() == 0;
    static constexpr cudagen_role cudagen_member_role = is_bits ? CUDAGEN_DATA : CUDAGEN_INLINED;
    static constexpr size_t cudagen_arguments_size =
        (size_t{0} + ... + cudagen::description<Elements>::cudagen_arguments_size);

    static void walk_all(cudagen_walk *walk, const void *objects, size_t count,
                         const void *arguments)
    {
        if constexpr (rules<T>::is_one_pointer) {
            cudagen_follow_each(walk, objects, count, element_type<Elements>(walk)..., arguments);
        } else if constexpr (!is_bits) {
            for (size_t i = 0; i < count; i++)
                rules<T>::walk_one(walk, byte_at(objects, i * sizeof(T)), arguments);
        }
    }

    static const cudagen_type type;
    static constexpr const cudagen_type *cudagen_descriptor()
    {
        return &type;
    }

    // Numbers of one size share a name, so this tells them apart.
    static constexpr uint64_t kind = std::is_floating_point_v<T> + 2 * std::is_signed_v<T>;
    template <class> static cudagen_layout *cudagen_layout_in()
    {
        rules<T>::check();
        CUDAGEN_LAYOUT_BODY(type, (T), kind, CUDAGEN_REACHES_CLASS(Elements)...)
    }
};

template <class T, class... Elements>
inline const cudagen_type deduced<T, type_list<Elements...>>::type = {
    rules<T>::name,
    sizeof(T),
    alignof(T),
    rules<T>::spans.data(),
    rules<T>::spans.size(),
    is_bits ? nullptr : walk_all,
    cudagen_arguments_size,
    rules<T>::is_one_pointer ? CUDAGEN_IS_PART_OF_FIELD
    : is_bits                ? 0
                             : CUDAGEN_HAS_COUNTED_POINTER,
    cudagen_layout_of<T>};

CUDAGEN_END
} // namespace cudagen_detail

template <class T> struct cudagen::description : cudagen_detail::deduced<T> {
};
template <class T> struct cudagen::description<const T> : cudagen::description<T> {
};

// Lets such a type be the root of a cudagen::device_copy.
template <class T, class = typename cudagen::description<T>::cudagen_rules>
static inline cudagen_status cudagen_send_roots(T **device, const T *host, size_t stride,
                                                size_t count, const cudagen_options *options)
{
    static_assert(cudagen::description<T>::cudagen_arguments_size == 0,
                  "these elements take parameters, so describe a struct that holds the container");
    return cudagen_send(cudagen_layout_of<T>(), device, host, stride, count, nullptr, options);
}

#endif
