/* Small macros that the other headers and generated code share; not for users. */
#ifndef CUDAGEN_PUBLIC_MACROS_H
#define CUDAGEN_PUBLIC_MACROS_H

/* Takes the parentheses off a macro's argument, which has them because of its commas. */
#define CUDAGEN_ITEMS(...) __VA_ARGS__

/* A library that hides its symbols defines this, to export those of its generated C. */
#ifndef CUDAGEN_EXPORT
#define CUDAGEN_EXPORT
#endif

#define CUDAGEN_PRAGMA(...) _Pragma(#__VA_ARGS__)
#define CUDAGEN_IGNORE(warning) CUDAGEN_PRAGMA(GCC diagnostic ignored warning)

#ifdef __clang__
#define CUDAGEN_IGNORE_FOR_COMPILER                                                                \
    CUDAGEN_IGNORE("-Wbraced-scalar-init")                                                         \
    CUDAGEN_IGNORE("-Wundefined-var-template") CUDAGEN_IGNORE("-Wundefined-internal")
#else
#define CUDAGEN_IGNORE_FOR_COMPILER CUDAGEN_IGNORE("-Wbool-compare")
#endif

#ifdef __cplusplus
#define CUDAGEN_IGNORE_FOR_LANGUAGE                                                                \
    CUDAGEN_IGNORE("-Winvalid-offsetof")                                                           \
    CUDAGEN_IGNORE("-Wnon-virtual-dtor")                                                           \
    CUDAGEN_IGNORE("-Wunused-value") CUDAGEN_IGNORE("-Wparentheses")
#define CUDAGEN_EXTERN extern "C" CUDAGEN_EXPORT
/* Code that only C++ sees, even from within an `extern "C"`. */
#define CUDAGEN_IN_CPP(...)                                                                        \
    extern "C++" {                                                                                 \
    __VA_ARGS__                                                                                    \
    }
/* Code for both languages, which in C++ may hold templates and overloads. */
#define CUDAGEN_LINKED(...)                                                                        \
    extern "C++" {                                                                                 \
    __VA_ARGS__                                                                                    \
    }
#else
#define CUDAGEN_IGNORE_FOR_LANGUAGE                                                                \
    CUDAGEN_IGNORE("-Wmissing-braces") CUDAGEN_IGNORE("-Wmissing-field-initializers")
#define CUDAGEN_EXTERN extern CUDAGEN_EXPORT
#define CUDAGEN_IN_CPP(...)
#define CUDAGEN_LINKED(...) __VA_ARGS__
#endif

#ifdef __NVCC_DIAG_PRAGMA_SUPPORT__
#define CUDAGEN_FOR_NVCC(...) CUDAGEN_PRAGMA(__VA_ARGS__)
#else
#define CUDAGEN_FOR_NVCC(...)
#endif

/*
 * Generated code stands between these two. Its local names avoid all that the IDL mentions, but may
 * hide others, which they do not need. Its conditions may always be true, and its checks do on
 * purpose what compilers warn of.
 */
/* clang-format off */
#define CUDAGEN_BEGIN                                                                              \
    CUDAGEN_PRAGMA(GCC diagnostic push)                                                            \
    CUDAGEN_IGNORE("-Wshadow") CUDAGEN_IGNORE("-Wunused-parameter") CUDAGEN_IGNORE("-Wpedantic")   \
    CUDAGEN_IGNORE("-Waddress-of-packed-member") CUDAGEN_IGNORE("-Wtype-limits")                   \
    CUDAGEN_IGNORE("-Wsign-compare") CUDAGEN_IGNORE("-Wtautological-compare")                      \
    CUDAGEN_IGNORE_FOR_COMPILER CUDAGEN_IGNORE_FOR_LANGUAGE                                        \
    CUDAGEN_FOR_NVCC(nv_diagnostic push) CUDAGEN_FOR_NVCC(nv_diag_suppress 174, 177, 186, 514, 1301, 1427)
/* clang-format on */

#define CUDAGEN_END CUDAGEN_FOR_NVCC(nv_diagnostic pop) CUDAGEN_PRAGMA(GCC diagnostic pop)

#endif
