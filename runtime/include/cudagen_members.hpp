// How generated C++ finds the members of a class, private or not; not for users.
//
// C++ does not check access in an explicit instantiation. So generated code names each member in
// one, which defines a friend function whose result type has the member's type and offset. That
// works for one class at a time: a template's other instances are asked through their description,
// and need public members or CUDAGEN_FRIEND.
#ifndef CUDAGEN_MEMBERS_HPP
#define CUDAGEN_MEMBERS_HPP

#include "cudagen_checks.h"
#include "cudagen_layout.h"

namespace cudagen_detail
{
CUDAGEN_BEGIN
#ifndef __clang__
#pragma GCC diagnostic ignored "-Wnon-template-friend"
#endif

template <class T, size_t Offset> struct found_member {
    using declared = T;
    static constexpr size_t offset = Offset;
    static constexpr bool exists = true;
};

// Stands in for a member that has already caused an error, and lets the rest compile.
struct lost_value {
    template <class T> operator T() const;
    lost_value operator[](size_t) const;
};
struct lost_member : found_member<lost_value, 0> {
    static constexpr bool exists = false;
};

template <class Class, class Name> struct secret {
    friend auto reveal(secret);
};

template <class Secret, class Answer> struct keeper {
    friend auto reveal(Secret)
    {
        return Answer();
    }
};

// `Unique` lets several headers expose the same thing.
template <int Unique, class Class, class Name, class T, size_t Offset>
struct expose : keeper<secret<Class, Name>, found_member<T, Offset>> {
};

template <class Class, class Name, class = void> struct is_exposed : std::false_type {
};
template <class Class, class Name>
struct is_exposed<Class, Name, std::void_t<decltype(reveal(secret<Class, Name>()))>>
    : std::true_type {
};

template <class Class, class Name, bool = is_exposed<Class, Name>::value>
struct member : decltype(reveal(secret<Class, Name>())) {
};
template <class Class, class Name>
struct member<Class, Name, false>
    : decltype(cudagen::description<Class>::cudagen_member(static_cast<Name *>(nullptr),
                                                           static_cast<Class *>(nullptr))) {
};

template <class Class, class... Names>
inline constexpr bool has_members = (member<Class, Names>::exists && ...);

// A member's type is deduced below, and never named by an alias: nvcc would write that alias in
// place of a private type, even before the alias means anything.

template <class Expected, class T, size_t Offset>
constexpr bool is_declared_as(found_member<T, Offset>)
{
    return std::is_same_v<const volatile T, const volatile Expected>;
}

// What lies in the object: a pointer for a reference, and some length for a flexible array.
template <class T> struct __attribute__((may_alias)) holder {
    T value;
};
template <class T> struct __attribute__((may_alias)) holder<T &> {
    T *value;
};
template <class T> struct __attribute__((may_alias)) holder<T[]> {
    T value[1];
};
#pragma pack(push, 1)
template <class T> struct __attribute__((may_alias)) packed_holder {
    decltype(holder<T>::value) value;
};
#pragma pack(pop)

template <class Class, class T, size_t Offset>
CUDAGEN_HOST_DEVICE auto holder_at(const volatile Class *object, found_member<T, Offset>)
{
    const uintptr_t address = reinterpret_cast<uintptr_t>(object) + Offset;
    if constexpr ((Offset | alignof(Class)) % alignof(holder<T>) == 0)
        return reinterpret_cast<const holder<T> *>(address);
    else
        return reinterpret_cast<const packed_holder<T> *>(address);
}

template <class Name, class Class> CUDAGEN_HOST_DEVICE auto holder_in(const volatile Class *object)
{
    return holder_at(object, member<Class, Name>());
}

// The value of a std::unique_ptr whose deleter has no state.
template <class Owner> CUDAGEN_HOST_DEVICE auto address_in(const Owner &owner)
{
    static_assert(sizeof owner == sizeof(void *),
                  "a std::unique_ptr<T[]> whose deleter has state cannot travel: use a deleter "
                  "that is an empty class, or mark the field @host");
    return *reinterpret_cast<typename Owner::element_type *const *>(&owner);
}

constexpr size_t round_up(size_t size, size_t alignment)
{
    return (size + alignment - 1) / alignment * alignment;
}

// Where the fields of T start at the latest: after its table's pointer, and after its bases.
template <class T, class... Bases>
inline constexpr size_t start_of_fields =
    ((std::is_polymorphic_v<T> && !(std::is_polymorphic_v<Bases> || ...) ? sizeof(void *) : 0) +
     ... + (std::is_empty_v<Bases> ? 0 : round_up(sizeof(Bases), alignof(T))));

// Whether a first field at `offset` leaves no room for another before it.
template <class T, class... Bases> constexpr bool comes_first(size_t offset)
{
    return offset <= round_up(start_of_fields<T, Bases...>, alignof(T));
}

inline constexpr size_t unknown_offset = SIZE_MAX;

// Where a reference starts and ends, given the end of the member before it.
constexpr size_t place_reference(size_t end)
{
    return end == unknown_offset ? end : round_up(end, sizeof(void *));
}
constexpr size_t after_reference(size_t end)
{
    return end == unknown_offset ? end : place_reference(end) + sizeof(void *);
}

CUDAGEN_END
} // namespace cudagen_detail

// clang-format off

// Each takes a member's name, and then its class, which may have commas in it.
#define CUDAGEN_EXPOSE_AT(tag, name, offset, ...)                                                  \
    template struct cudagen_detail::expose<__COUNTER__, __VA_ARGS__, struct tag,                   \
                                           decltype(__VA_ARGS__::name), offset>;
#define CUDAGEN_EXPOSE(name, ...)                                                                  \
    CUDAGEN_EXPOSE_AT(cudagen_is_##name, name, (__builtin_offsetof(__VA_ARGS__, name)), __VA_ARGS__)

// Within the description of a template, whose tags are declared before it.
#define CUDAGEN_ASK_AT(tag, name, offset)                                                          \
    template <class cudagen_class>                                                                 \
    static cudagen_detail::found_member<decltype(cudagen_class::name), offset>                     \
    cudagen_member(tag *, cudagen_class *);
#define CUDAGEN_ASK(name) CUDAGEN_ASK_AT(cudagen_is_##name, name, __builtin_offsetof(cudagen_class, name))

// nvcc has no offsetof for a reference, which therefore follows the end of what is before it.
#ifdef __NVCC__
#define CUDAGEN_REFERENCE_OFFSET(name, after, ...) cudagen_detail::place_reference(after)
#else
#define CUDAGEN_REFERENCE_OFFSET(name, after, ...) (__builtin_offsetof(__VA_ARGS__, name))
#endif
#define CUDAGEN_EXPOSE_REFERENCE(name, after, ...)                                                 \
    CUDAGEN_EXPOSE_AT(cudagen_is_##name, name, CUDAGEN_REFERENCE_OFFSET(name, after, __VA_ARGS__), __VA_ARGS__)
#define CUDAGEN_ASK_REFERENCE(name, after)                                                         \
    CUDAGEN_ASK_AT(cudagen_is_##name, name, CUDAGEN_REFERENCE_OFFSET(name, after, cudagen_class))

// Gives a type that is nested in a class, and may be private, the name `alias`.
#define CUDAGEN_EXPOSE_TYPE(alias, ...)                                                            \
    template struct cudagen_detail::expose<__COUNTER__, void, struct alias##_tag, __VA_ARGS__, 0>; \
    using alias = cudagen_detail::member<void, alias##_tag>::declared;

// Lets the bytes of an `extern scalar T @raw` travel in containers.
#define CUDAGEN_EXPOSE_RAW(...)                                                                    \
    template struct cudagen_detail::expose<__COUNTER__, __VA_ARGS__, void, void, 0>;

#define CUDAGEN_OFFSET_OF(name, ...) (cudagen_detail::member<__VA_ARGS__, cudagen_is_##name>::offset)
#define CUDAGEN_TYPE_OF(name, ...) CUDAGEN_STORED(cudagen_is_##name, __VA_ARGS__)
#define CUDAGEN_STORED(tag, ...) decltype(cudagen_detail::holder_in<tag>((__VA_ARGS__ *)nullptr)->value)
#define CUDAGEN_AT(name, ...) cudagen_detail::holder_in<cudagen_is_##name>(__VA_ARGS__)->value

#define CUDAGEN_CLASS_SPAN(name, role, ...)                                                        \
    CUDAGEN_SPAN((cudagen_detail::member<__VA_ARGS__, cudagen_is_##name>::offset),                 \
                 sizeof(CUDAGEN_STORED(cudagen_is_##name, __VA_ARGS__)), CUDAGEN_##role)
#define CUDAGEN_CLASS_OFFSET(name)                                                                 \
    {#name, CUDAGEN_MEASURES_FIELD, cudagen_detail::member<cudagen_self, cudagen_is_##name>::offset, \
     sizeof(CUDAGEN_STORED(cudagen_is_##name, cudagen_self)), NULL}

// These start a function of checks, and take the class and the tags of all its members.
#define CUDAGEN_CHECK_MEMBERS(...)                                                                 \
    [[maybe_unused]] constexpr bool cudagen_lacks_member = !cudagen_detail::has_members<__VA_ARGS__>
#define CUDAGEN_CHECK_TEMPLATE(title, ...)                                                         \
    CUDAGEN_CHECK_MEMBERS(__VA_ARGS__);                                                            \
    static_assert(!cudagen_lacks_member,                                                           \
                  "a field of this " title " is private, or is not there: name the instance in "   \
                  "the IDL, as in 'extern " title "<float>;'")

#define CUDAGEN_CHECK_MEMBER(title, name, owner, ...)                                             \
    CUDAGEN_CHECK(cudagen_detail::is_declared_as<__VA_ARGS__>(                                     \
                      cudagen_detail::member<CUDAGEN_ITEMS owner, cudagen_is_##name>()),           \
                  title " is not of the type " #__VA_ARGS__ ", as in the IDL")
#define CUDAGEN_CHECK_REFERENCE(title, offset)                                                     \
    CUDAGEN_CHECK(offset != cudagen_detail::unknown_offset,                                        \
                  "nvcc cannot tell where the reference " title " lies: make it a pointer, or "    \
                  "include the generated header only in files that nvcc does not compile")

// clang-format on

#endif
