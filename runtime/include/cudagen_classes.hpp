// What generated C++ needs for base classes and virtual functions; not for users.
//
// A description need not say that its class has virtual functions, so all of this is decided when
// it is compiled, and costs other classes nothing.
#ifndef CUDAGEN_CLASSES_HPP
#define CUDAGEN_CLASSES_HPP

#include "cudagen_code.h"
#include "cudagen_members.hpp"

#include <cxxabi.h>
#include <initializer_list>
#include <typeinfo>
#include <utility>

namespace cudagen_detail
{
CUDAGEN_BEGIN

template <class T>
inline constexpr bool has_tables =
    std::is_polymorphic_v<T> || cudagen::description<T>::cudagen_holds_tables;

// A pointer to a virtual base cannot be cast back. These casts ignore access.
template <class Base, class T, class = void> struct is_fixed_base : std::false_type {
};
template <class Base, class T>
struct is_fixed_base<Base, T, std::void_t<decltype((const T *)std::declval<const Base *>())>>
    : std::is_base_of<Base, T> {
};

template <class Base, class T> size_t offset_of_base()
{
    constexpr uintptr_t anywhere = 1 << 20;
    if constexpr (is_fixed_base<Base, T>::value)
        return (uintptr_t)(const Base *)(const T *)anywhere - anywhere;
    else
        return 0;
}

template <class T, class... Bases>
void walk_tables(cudagen_walk *walk, const T *object, type_list<Bases...>)
{
    const auto walk_table = [=](size_t offset) {
        cudagen_virtual_table(walk, (const char *)object + offset,
                              cudagen::description<T>::cudagen_descriptor(), abi::__cxa_demangle);
    };
    walk_table(0);
    for (const size_t offset :
         {size_t{0}, (std::is_polymorphic_v<Bases> ? offset_of_base<Bases, T>() : 0)...})
        if (offset != 0)
            walk_table(offset);
}

// Reports the object's own pointers to virtual tables.
template <class T> void walk_tables(cudagen_walk *walk, const T *object)
{
    if constexpr (std::is_polymorphic_v<T>)
        walk_tables(walk, object, typename cudagen::description<T>::cudagen_bases());
}

// The same for a field, which may be an array, of classes that have nothing else to walk.
template <class T>
void walk_tables_in(cudagen_walk *walk, const char *title, cudagen_direction direction,
                    const void *field, size_t bytes)
{
    if constexpr (has_tables<T>) {
        cudagen_enter(walk, title, direction);
        cudagen_embed(walk, field, (int64_t)(bytes / sizeof(T)),
                      cudagen::description<T>::cudagen_descriptor(), nullptr);
    }
}

template <class T>
void walk_only_tables(cudagen_walk *walk, const void *objects, size_t count, const void *)
{
    for (size_t i = 0; i < count; i++)
        walk_tables(walk, (const T *)objects + i);
}

// The walker of a class that leads nowhere, unless it has virtual functions.
template <class T>
constexpr cudagen_walker *table_walker(cudagen_walker *walker = walk_only_tables<T>)
{
    return has_tables<T> ? walker : nullptr;
}

// Thunks. `File` gives each source file its own, since without -rdc a kernel can call no others.

#ifdef __CUDACC__
template <class File> __device__ void trap()
{
    __trap();
}
template <class File> __device__ void (*trap_address)() = trap<File>;

template <class File, class Class, class Call, class Owner, class Result, class... Parameters>
struct thunk {
    using pointer = Result (*)(Owner *, Parameters...);
    static __device__ Result call(Owner *object, Parameters... arguments)
    {
        return Call::call((Class *)object, static_cast<Parameters &&>(arguments)...);
    }
};
template <class Thunk> __device__ typename Thunk::pointer thunk_address = Thunk::call;

template <class File, class Class, class Owner>
__device__ uintptr_t table_room[CUDAGEN_TABLE_SLOTS];
#endif

// A pointer to a virtual method holds the method's place in the table.
template <class Pointer> size_t slot_of(Pointer method)
{
    size_t words[2];
    static_assert(sizeof words == sizeof method);
    memcpy(words, &method, sizeof words);
#ifdef __aarch64__
    const bool is_virtual = words[1] % 2 != 0;
#else
    const bool is_virtual = words[0] % 2 != 0;
#endif
    return is_virtual ? words[0] / sizeof(void *) : CUDAGEN_NOT_VIRTUAL;
}

template <class File, class Class, class Call, class Owner, class Result, class... Parameters>
cudagen_method method_at(size_t slot)
{
    return {Call::name, offset_of_base<Owner, Class>(), slot,
            CUDAGEN_SYMBOL(thunk_address<thunk<File, Class, Call, Owner, Result, Parameters...>>),
            CUDAGEN_SYMBOL(table_room<File, Class, Owner>)};
}

template <class File, class Class, class Call, class Owner, class Result, class... Parameters>
cudagen_method method(Result (Owner::*pointer)(Parameters...))
{
    return method_at<File, Class, Call, Owner, Result, Parameters...>(slot_of(pointer));
}

template <class File, class Class, class Call, class Owner, class Result, class... Parameters>
cudagen_method method(Result (Owner::*pointer)(Parameters...) const)
{
    return method_at<File, Class, Call, Owner, Result, Parameters...>(slot_of(pointer));
}

template <size_t Count> struct method_list {
    cudagen_method items[Count];
};

template <class... Methods> method_list<sizeof...(Methods)> list_methods(Methods... methods)
{
    return {{methods...}};
}

// Makes a class known as a dynamic type, for as long as its file is loaded.
template <class File, class T> class registration
{
  public:
    registration() : methods_(cudagen::description<T>::template cudagen_methods<File, T>())
    {
#ifdef __cpp_rtti
        code_.name = typeid(T).name();
        code_.host = (uintptr_t) & typeid(T);
#else
        static_assert(sizeof(T) == 0, "a class with virtual functions needs RTTI: drop -fno-rtti");
#endif
        code_.scope = "";
        code_.file = __BASE_FILE__;
        code_.is_relocatable = CUDAGEN_IS_RELOCATABLE;
        code_.type = cudagen::description<T>::cudagen_descriptor();
        if constexpr (!std::is_empty_v<decltype(methods_)>) {
            code_.symbol = CUDAGEN_SYMBOL(trap_address<File>);
            code_.methods = methods_.items;
            code_.n_methods = sizeof methods_ / sizeof(cudagen_method);
        }
        cudagen_register_code(&code_);
    }
    registration(const registration &) = delete;
    registration &operator=(const registration &) = delete;
    ~registration()
    {
        cudagen_unregister_code(&code_);
    }

  private:
    cudagen_code code_ = {};
    decltype(cudagen::description<T>::template cudagen_methods<File, T>()) methods_;
};

template <class File, class T> inline registration<File, T> registered;

template <class File, class T> void register_class()
{
    if constexpr (std::is_polymorphic_v<T> && !std::is_abstract_v<T>)
        (void)&registered<File, T>;
}

CUDAGEN_END
} // namespace cudagen_detail

// clang-format off

// Within a description: calls a class's own version of a method, without its virtual table.
#define CUDAGEN_VIRTUAL(method)                                                                    \
    struct cudagen_call_##method {                                                                 \
        static constexpr const char *name = #method;                                               \
        template <class cudagen_class, class... cudagen_types>                                     \
        static CUDAGEN_ON_DEVICE(__device__) decltype(auto)                                        \
        call(cudagen_class *cudagen_object, cudagen_types &&...cudagen_values)                     \
        {                                                                                          \
            return cudagen_object->cudagen_class::method(static_cast<cudagen_types &&>(cudagen_values)...); \
        }                                                                                          \
    };

// The slot that the method has in the table of the class that follows: this one, or a base.
#define CUDAGEN_METHOD(name, ...)                                                                  \
    cudagen_detail::method<cudagen_file, cudagen_class, cudagen_call_##name>(&__VA_ARGS__::name)
#define CUDAGEN_METHODS(...)                                                                       \
    template <class cudagen_file, class cudagen_class> static auto cudagen_methods()               \
    {                                                                                              \
        return cudagen_detail::list_methods(__VA_ARGS__);                                          \
    }

#define CUDAGEN_CHECK_BASE(title, base, ...)                                                       \
    static_assert(std::is_base_of_v<__VA_ARGS__>, base " is not a base of " title ", as in the IDL"); \
    static_assert(!std::is_base_of_v<__VA_ARGS__> || cudagen_detail::is_fixed_base<__VA_ARGS__>::value, \
                  base " is a virtual base of " title ", or is there twice, which the device cannot follow")

#define CUDAGEN_CHECK_ROW(title, ...)                                                              \
    static_assert(!std::is_polymorphic_v<__VA_ARGS__>,                                             \
                  title " has virtual functions, so it cannot go into columns: use the pointer layout")

// The instance of a template that a root is, or derives from. `finder` is only declared.
#define CUDAGEN_BASE_IN(finder)                                                                    \
    std::remove_pointer_t<decltype(finder(std::declval<const cudagen_root *>()))>

// Has the description of a template's instance compiled, so that it is known as a dynamic type.
#define CUDAGEN_INSTANCE(name, ...)                                                                \
    [[maybe_unused]] static constexpr auto name = cudagen_layout_of<__VA_ARGS__>;

// clang-format on

#endif
