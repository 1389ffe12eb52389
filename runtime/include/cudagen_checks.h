/*
 * The compile-time checks of generated code, that what an IDL says of the user's own types is true;
 * not for users. Most have one definition for C++ and one for C.
 */
#ifndef CUDAGEN_PUBLIC_CHECKS_H
#define CUDAGEN_PUBLIC_CHECKS_H

#include "cudagen_macros.h"

#define CUDAGEN_CHECK_TYPE(title, field, ...)                                                      \
    CUDAGEN_CHECK(CUDAGEN_HAS_TYPE(field, __VA_ARGS__),                                            \
                  title " is not of the type " #__VA_ARGS__ ", as in the IDL")
#define CUDAGEN_CHECK_FIRST(title, ...)                                                            \
    CUDAGEN_CHECK(__VA_ARGS__, title " does not come first, as the IDL says it does")
#define CUDAGEN_CHECK_NEXT(title, ...)                                                             \
    CUDAGEN_CHECK(__VA_ARGS__, "the IDL does not list what follows " title                         \
                               ": list every field, and keep the order")

#if defined __cplusplus && __cplusplus >= 201402L

#include <stddef.h>
#include <type_traits>

namespace cudagen_detail
{
CUDAGEN_BEGIN

/* A class with a virtual base already holds a table's address, so one more costs it nothing. */
template <class T> struct with_table : T {
    virtual void cudagen_added();
};

template <class T, bool = std::is_class<T>::value && !__is_standard_layout(T) &&
                          !std::is_final<T>::value && !std::is_polymorphic<T>::value>
struct has_virtual_base : std::false_type {
};
template <class T>
struct has_virtual_base<T, true>
    : std::integral_constant<bool, sizeof(with_table<T>) == sizeof(T) && !std::is_empty<T>::value> {
};

/* An enum may be private, so it meets none of the library's traits: see CUDAGEN_COUNT_NESTED_NAMES.
 */
template <class T, bool = __is_enum(T)> struct is_integer : std::is_integral<T> {
};
template <class T> struct is_integer<T, true> : std::true_type {
};

template <class T>
struct is_number_or_array
    : std::integral_constant<bool,
                             is_integer<T>::value ||
                                 std::is_same<const volatile T, const volatile float>::value ||
                                 std::is_same<const volatile T, const volatile double>::value> {
};
template <class T, size_t Count> struct is_number_or_array<T[Count]> : is_number_or_array<T> {
};

/* Never defined: only its address is used. */
template <class T> struct specimen {
    static const T object;
};

/* Whether a pointer to the Base in a Derived is also one to the whole. The cast ignores access. */
template <class Base, class Derived, bool = std::is_base_of<Base, Derived>::value>
struct starts_with_base : std::true_type {
};
template <class Base, class Derived>
struct starts_with_base<Base, Derived, true>
    : std::integral_constant<bool,
                             static_cast<const void *>((const Base *)&specimen<Derived>::object) ==
                                 static_cast<const void *>(&specimen<Derived>::object)> {
};

constexpr const char *find_text(const char *text, const char *wanted)
{
    for (; *text != '\0'; text++) {
        int same = 0;
        while (wanted[same] != '\0' && text[same] == wanted[same])
            same++;
        if (wanted[same] == '\0')
            return text;
    }
    return nullptr;
}

/*
 * Whether T is a standard class over pointers or references, or one that refers to memory
 * elsewhere. The compiler's name for T shows both, through any alias, and with no header for each
 * class.
 */
template <class T> constexpr bool shows_pointers()
{
    const char *const name = find_text(__PRETTY_FUNCTION__, "T = ");
    const char *const signs[] = {"*",
                                 "&",
                                 "_view<",
                                 "::span<",
                                 "::mdspan<",
                                 "::initializer_list<",
                                 "::reference_wrapper<",
                                 "_iterator",
                                 "::ranges::",
                                 "::pmr::",
                                 "::error_co",
                                 "::type_index",
                                 "::source_location",
                                 "::coroutine_handle<",
                                 "_chars_result",
                                 "::_Bit_reference",
                                 "::function_ref<"};
    const char *const prefixes[] = {" std::", "<std::", " __gnu_cxx::"};
    for (const char *prefix : prefixes) {
        const char *const standard = std::is_class<T>::value ? find_text(name, prefix) : nullptr;
        for (const char *sign : signs)
            if (standard != nullptr && find_text(standard, sign) != nullptr)
                return true;
    }
    return false;
}

template <class T, class Element = std::remove_cv_t<std::remove_all_extents_t<T>>>
constexpr bool is_bits = std::is_trivially_destructible<Element>::value &&
                         !std::is_polymorphic<Element>::value && !has_virtual_base<Element>::value;

CUDAGEN_END
} /* namespace cudagen_detail */

/* A function of checks hides this, so that a member that is not there fails no further check. */
constexpr bool cudagen_lacks_member = false;

#define CUDAGEN_CHECK(...) static_assert(cudagen_lacks_member || __VA_ARGS__)
#define CUDAGEN_HAS_TYPE(field, ...)                                                               \
    std::is_same<const volatile __typeof__(field), std::add_cv_t<__VA_ARGS__>>::value
#define CUDAGEN_IS_ARRAY(field)                                                                    \
    (!std::is_class<__typeof__(field)>::value && !std::is_pointer<__typeof__(field)>::value)
#define CUDAGEN_IS_INTEGER(T) cudagen_detail::is_integer<T>::value
#define CUDAGEN_IS_NUMBERS(T) cudagen_detail::is_number_or_array<T>::value
#define CUDAGEN_STARTS_WITH_BASE(...) cudagen_detail::starts_with_base<__VA_ARGS__>::value

#define CUDAGEN_CHECK_RAW(title, advice, ...)                                                      \
    static_assert(cudagen_detail::is_bits<__VA_ARGS__>,                                            \
                  title " is @raw, but its bits alone are not a copy of it" advice);               \
    static_assert(!cudagen_detail::shows_pointers<std::remove_all_extents_t<__VA_ARGS__>>(),       \
                  title " is @raw, but it holds pointers, which would stay the host's" advice)

#define CUDAGEN_CHECK_BASES(title, ...)                                                            \
    static_assert(!cudagen_detail::has_virtual_base<__VA_ARGS__>::value,                           \
                  title " has a virtual base, which is found through a host address that the "     \
                        "device cannot use")

#define CUDAGEN_CHECK_CLASS(title, ...)                                                            \
    static_assert(!std::is_polymorphic<__VA_ARGS__>::value,                                        \
                  title " has virtual functions, so it needs --lang=c++");                         \
    CUDAGEN_CHECK_BASES(title, __VA_ARGS__)

#define CUDAGEN_COUNT_VALUES(title, T, ...) (void)0

#elif !defined __cplusplus

#define CUDAGEN_CHECK _Static_assert
#define CUDAGEN_HAS_TYPE(field, ...) __builtin_types_compatible_p(__typeof__(field), __VA_ARGS__)
#define CUDAGEN_IS_ARRAY(field) (!CUDAGEN_HAS_TYPE(((void)0, field), __typeof__(field)))
/* The element of an array type; any other type as it is. */
#define CUDAGEN_ELEMENT(T)                                                                         \
    __typeof__(**__builtin_choose_expr(CUDAGEN_IS_ARRAY(*(T *)0), (T *)0, (T **)0))
#define CUDAGEN_CLASS(T) __builtin_classify_type(*(T *)0)
#define CUDAGEN_IS_INTEGER(T) (CUDAGEN_CLASS(T) >= 1 && CUDAGEN_CLASS(T) <= 4)
#define CUDAGEN_IS_NUMBER(T)                                                                       \
    (CUDAGEN_IS_INTEGER(T) || (CUDAGEN_CLASS(T) == 8 && sizeof(T) <= 8) ||                         \
     (CUDAGEN_CLASS(T) == 9 && sizeof(T) <= 16))
#define CUDAGEN_IS_NUMBERS(T)                                                                      \
    CUDAGEN_IS_NUMBER(CUDAGEN_ELEMENT(CUDAGEN_ELEMENT(CUDAGEN_ELEMENT(T))))

/* An initializer for a field of any type, and whether an array has no length. */
#ifdef __clang__
#define CUDAGEN_ANY(field)                                                                         \
    {                                                                                              \
        0                                                                                          \
    }
#define CUDAGEN_IS_FLEXIBLE(field) CUDAGEN_HAS_TYPE(field, __typeof__(field[0])[12345])
#else
#define CUDAGEN_ANY(field)                                                                         \
    (__typeof__(field))                                                                            \
    {                                                                                              \
        0                                                                                          \
    }
#define CUDAGEN_IS_FLEXIBLE(field) CUDAGEN_HAS_TYPE(field, __typeof__(field[0])[0])
#endif

#define CUDAGEN_STARTS_WITH_BASE(...) 1
#define CUDAGEN_CHECK_RAW(title, advice, T) _Static_assert(sizeof(T) > 0, title " has no size")
#define CUDAGEN_CHECK_CLASS(title, T) (void)0

/* One value more than the fields listed starts a second object, unless one was left out. */
#define CUDAGEN_COUNT_VALUES(title, T, ...)                                                        \
    do {                                                                                           \
        static T cudagen_probe[] = {__VA_ARGS__, {0}};                                             \
        _Static_assert(sizeof cudagen_probe == 2 * sizeof cudagen_probe[0],                        \
                       title " has a field that the IDL does not list");                           \
    } while (0)

#endif

/*
 * C++ can count the fields of a class, by naming each, unless some are inherited or out of reach.
 * `uses` reads each from cudagen_it, and is in parentheses.
 */
#if defined __cplusplus && __cplusplus >= 201703L
extern "C++" {
namespace cudagen_detail
{
/* Under -fno-access-control private fields seem within reach, but still cannot be counted. */
class with_private_field
{
    [[maybe_unused]] int field;
};
template <class T, class = void> inline constexpr bool reaches_field = false;
template <class T> inline constexpr bool reaches_field<T, decltype((void)&T::field)> = true;
inline constexpr bool checks_access = !reaches_field<with_private_field>;
} // namespace cudagen_detail
}
/* clang-format off */
#define CUDAGEN_COUNT_NAMES(pointer, first, uses, ...)                                             \
    [](auto *cudagen_object) {                                                                     \
        using cudagen_class = std::remove_cv_t<std::remove_pointer_t<decltype(cudagen_object)>>;   \
        const auto cudagen_use = [](auto *cudagen_it)                                              \
            -> decltype((void)uses, &std::remove_pointer_t<decltype(cudagen_it)>::first) { return {}; }; \
        if constexpr (cudagen_detail::checks_access &&                                             \
                      std::is_invocable_v<decltype(cudagen_use), cudagen_class *>) {               \
            if constexpr (std::is_same_v<decltype(cudagen_use((cudagen_class *)nullptr)),          \
                                         decltype(cudagen_class::first) cudagen_class::*>) {       \
                [[maybe_unused]] auto &[__VA_ARGS__] = *cudagen_object; /* the IDL must list every field */ \
            }                                                                                      \
        }                                                                                          \
    }(pointer)
/* clang-format on */
#else
#define CUDAGEN_COUNT_NAMES(pointer, first, uses, ...) (void)0
#endif

/* nvcc 13.0 never ends if a trait such as std::remove_pointer_t yields a private type here. */
#ifdef __NVCC__
#define CUDAGEN_COUNT_NESTED_NAMES(...) (void)0
#else
#define CUDAGEN_COUNT_NESTED_NAMES CUDAGEN_COUNT_NAMES
#endif

#endif
