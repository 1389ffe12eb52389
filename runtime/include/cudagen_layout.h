/*
 * How one source file lays a type out; not for users.
 *
 * Macros and flags can give a struct one layout where it is used and another where its descriptor
 * was compiled. So a generated header gives each file that includes it a private record of every
 * type's sizes and offsets, the descriptor leads to that of its own file, and a call compares them.
 */
#ifndef CUDAGEN_PUBLIC_LAYOUT_H
#define CUDAGEN_PUBLIC_LAYOUT_H

#include "cudagen_macros.h"
#include "cudagen_walk.h"

#ifdef __cplusplus
extern "C" {
#endif

#pragma GCC visibility push(default)

typedef struct cudagen_layout cudagen_layout;

enum {
    CUDAGEN_MEASURES_TYPE,     /* `first` is its alignment */
    CUDAGEN_MEASURES_VIEW,     /* the same for the view of columns, which no message holds */
    CUDAGEN_MEASURES_FIELD,    /* `first` is its offset */
    CUDAGEN_MEASURES_CONSTANT, /* `first` is its value */
    CUDAGEN_MEASURES_REACHED   /* another struct, which has its own layout */
};

/* These two structs have no padding, so that `#pragma pack` cannot change them as well. */
typedef struct cudagen_measure {
    const char *name;
    uint64_t kind, first, size;
    cudagen_layout *(*reached)(void);
} cudagen_measure;

struct cudagen_layout {
    const cudagen_type *type;
    const char *file;
    /* A hash of what the IDL says of the type. */
    uint64_t description;
    /* The first is of the type itself. */
    const cudagen_measure *measures;
    size_t n_measures;
    /* The runtime's: whether this and all that it reaches were found to agree, and a queue. */
    uint64_t is_checked;
    cudagen_layout *next;
};

/*
 * Whether a file that sees `own` may call `function` with `count` roots that lie `stride` bytes
 * apart. If not, this sets the last error and zeroes the call's result, which may be NULL.
 */
int cudagen_accept_roots(cudagen_layout *own, const char *function, size_t stride, size_t count,
                         void *result, size_t result_size);

/* The same for a call that has no new roots and no result. */
static inline int cudagen_accept(cudagen_layout *own, const char *function)
{
    return cudagen_accept_roots(own, function, 0, 0, NULL, 0);
}

#pragma GCC visibility pop

#ifdef __cplusplus
}

/* Apart from namespace cudagen, where generated code would find these names before the user's. */
namespace cudagen_detail
{
/* Another type in each file, so that the linker merges no template that takes it. */
namespace
{
struct this_file;
}

template <class...> struct type_list {
};

/* What a cudagen::description says, unless it says otherwise. */
struct cudagen_defaults {
    /* Of an object's bytes within another's. */
    static constexpr cudagen_role cudagen_member_role = CUDAGEN_EMBEDDED;
    static constexpr size_t cudagen_arguments_size = 0;
    /* Whether some member that is otherwise plain has virtual functions. */
    static constexpr bool cudagen_holds_tables = false;
    using cudagen_bases = type_list<>;
    template <class, class> static type_list<> cudagen_methods()
    {
        return {};
    }
};
} /* namespace cudagen_detail */

template <class T> static inline cudagen_layout *cudagen_layout_of()
{
    return cudagen::description<T>::template cudagen_layout_in<cudagen_detail::this_file>();
}

#define CUDAGEN_OWN_LAYOUT(stem, T) cudagen_layout_of<CUDAGEN_ITEMS T>()
#else
#define CUDAGEN_OWN_LAYOUT(stem, T) stem##cudagen_layout()
#endif

/* The measures of a layout. */
/* clang-format off */
#define CUDAGEN_OFFSET(field)                                                                      \
    {#field, CUDAGEN_MEASURES_FIELD, __builtin_offsetof(cudagen_self, field),                      \
     sizeof(__typeof__(((cudagen_self *)0)->field)), NULL}
#define CUDAGEN_PLACE(field, ...) {#field, CUDAGEN_MEASURES_FIELD, __VA_ARGS__, NULL}
#define CUDAGEN_FLEXIBLE(field)                                                                    \
    {#field, CUDAGEN_MEASURES_FIELD, __builtin_offsetof(cudagen_self, field), 0, NULL}
#define CUDAGEN_SIZE(T) {#T, CUDAGEN_MEASURES_TYPE, CUDAGEN_ALIGNOF(T), sizeof(T), NULL}
#define CUDAGEN_VIEW(T) {#T, CUDAGEN_MEASURES_VIEW, CUDAGEN_ALIGNOF(T), sizeof(T), NULL}
#define CUDAGEN_VALUE(...) {#__VA_ARGS__, CUDAGEN_MEASURES_CONSTANT, (uint64_t)(__VA_ARGS__), 0, NULL}
#define CUDAGEN_REACHES(name) {NULL, CUDAGEN_MEASURES_REACHED, 0, 0, name##_cudagen_layout}
#define CUDAGEN_REACHES_CLASS(...) {NULL, CUDAGEN_MEASURES_REACHED, 0, 0, cudagen_layout_of<__VA_ARGS__>}

#define CUDAGEN_LAYOUT_BODY(descriptor, T, hash, ...)                                              \
    {                                                                                              \
        typedef CUDAGEN_ITEMS T cudagen_self;                                                      \
        static const cudagen_measure cudagen_all[] = {CUDAGEN_SIZE(cudagen_self), __VA_ARGS__};    \
        static cudagen_layout cudagen_own = {&descriptor, __BASE_FILE__, hash, cudagen_all,        \
                                             sizeof cudagen_all / sizeof *cudagen_all, 0, NULL};   \
        return &cudagen_own;                                                                       \
    }

/* For a type that an earlier one reaches. */
#define CUDAGEN_DECLARE_LAYOUT(name) static inline cudagen_layout *name##_cudagen_layout(void);

/* clang-format off */

/* Declares the descriptor of the struct `T`, and defines name_cudagen_layout. */
#define CUDAGEN_LAYOUT(name, T, hash, ...)                                                         \
    CUDAGEN_BEGIN                                                                                  \
    CUDAGEN_EXTERN const cudagen_type name##_cudagen_type;                                         \
    static inline cudagen_layout *name##_cudagen_layout(void)                                      \
        CUDAGEN_LAYOUT_BODY(name##_cudagen_type, (T), hash, __VA_ARGS__)                           \
    CUDAGEN_IN_CPP(template <> struct cudagen::description<T> : cudagen_detail::cudagen_defaults { \
        static constexpr const cudagen_type *cudagen_descriptor() { return &name##_cudagen_type; } \
        template <class> static cudagen_layout *cudagen_layout_in()                                \
        {                                                                                          \
            return name##_cudagen_layout();                                                        \
        }                                                                                          \
    };) CUDAGEN_END

/* The same within cudagen::description<T>. `T` is in parentheses. */
#define CUDAGEN_CLASS_LAYOUT(name, T, hash, ...)                                                   \
    static const cudagen_type name##_cudagen_type;                                                 \
    static constexpr const cudagen_type *cudagen_descriptor() { return &name##_cudagen_type; }     \
    static cudagen_detail::lost_member cudagen_member(...);                                        \
    template <class cudagen_file> static cudagen_layout *cudagen_layout_in()                       \
    {                                                                                              \
        cudagen_detail::register_class<cudagen_file, CUDAGEN_ITEMS T>();                           \
        CUDAGEN_LAYOUT_BODY(name##_cudagen_type, T, hash, __VA_ARGS__)                             \
    }

/* clang-format on */

#endif
