/*
 * Words that lead to code: function pointers, and the pointers to C++'s virtual tables; not for
 * users.
 *
 * Each file that includes a generated header registers what it knows of that code: the host's
 * addresses, and under nvcc the __device__ variables that hold the device's.
 */
#ifndef CUDAGEN_PUBLIC_CODE_H
#define CUDAGEN_PUBLIC_CODE_H

#include "cudagen_macros.h"
#include "cudagen_walk.h"

#ifdef __cplusplus
extern "C" {
#endif

#pragma GCC visibility push(default)

enum { CUDAGEN_TABLE_SLOTS = 256 };

#define CUDAGEN_NOT_VIRTUAL SIZE_MAX

/* A virtual method that kernels may call. The symbols are NULL outside nvcc. */
typedef struct cudagen_method {
    const char *name;
    /* Where in the object its table's pointer lies, and its place in that table. */
    size_t offset, slot;
    /* A variable that holds its address, and one with room for a table. */
    const void *symbol, *table_symbol;
} cudagen_method;

/* A function or a class, as one file sees it. It has no padding, for the sake of `#pragma pack`. */
typedef struct cudagen_code {
    /* A function's name and the description that lists it. A class has its mangled name, and "". */
    const char *name, *scope;
    const char *file;
    /* Whether kernels in other files may call the device's side. */
    uint64_t is_relocatable;
    /* The function, or the class's std::type_info. */
    uintptr_t host;
    /* A variable that holds the function's address, or that of a trap for a class's other methods.
     */
    const void *symbol;
    /* NULL for a function. */
    const cudagen_type *type;
    const cudagen_method *methods;
    size_t n_methods;
    struct cudagen_code *next;
} cudagen_code;

void cudagen_register_code(cudagen_code *code);
void cudagen_unregister_code(cudagen_code *code);

/* The pointer is NULL or one of the functions in `listed`, which reads "relu, sigmoid". */
void cudagen_function(cudagen_walk *walk, const void *slot, const char *scope, const char *listed);

/* Whether the value of such a pointer is the function `name`. */
int cudagen_is_function(cudagen_walk *walk, const void *value, const char *scope,
                        const char *listed, const char *name);

typedef char *cudagen_demangler(const char *name, char *buffer, size_t *length, int *status);

/*
 * The slot holds the pointer to a virtual table, and is part of an `own`. If the whole object is of
 * another class, all of that is reached too.
 */
void cudagen_virtual_table(cudagen_walk *walk, const void *slot, const cudagen_type *own,
                           cudagen_demangler *demangle);

#pragma GCC visibility pop

#ifdef __cplusplus
}
#endif

#if defined __CUDACC_RDC__ || defined __CLANG_RDC__
#define CUDAGEN_IS_RELOCATABLE 1
#else
#define CUDAGEN_IS_RELOCATABLE 0
#endif

#ifdef __CUDACC__
#define CUDAGEN_ON_DEVICE(...) __VA_ARGS__
#define CUDAGEN_SYMBOL(...) (&__VA_ARGS__)
#else
#define CUDAGEN_ON_DEVICE(...)
#define CUDAGEN_SYMBOL(...) NULL
#endif

/* C++ checks the function's type as it picks among overloads. */
#ifdef __cplusplus
#define CUDAGEN_CHECK_FUNCTION(function, pointer)
#else
#define CUDAGEN_CHECK_FUNCTION(function, pointer)                                                  \
    _Static_assert(__builtin_types_compatible_p(__typeof__(&function), pointer),                   \
                   #function " is not of the type of the field that lists it");
#endif

/* Registers a function under @functions for as long as this file is loaded. Its pointer's type is
 * last. */
/* clang-format off */
#define CUDAGEN_LISTED_FUNCTION(id, scope, function, ...)                                          \
    typedef __typeof__(__VA_ARGS__) id##_pointer;                                                  \
    CUDAGEN_CHECK_FUNCTION(function, id##_pointer)                                                 \
    CUDAGEN_ON_DEVICE(static __device__ id##_pointer id##_on_device = function;)                   \
    static cudagen_code id;                                                                        \
    __attribute__((constructor)) static void id##_register(void)                                   \
    {                                                                                              \
        const id##_pointer cudagen_host = function;                                                \
        const cudagen_code cudagen_own = {#function, scope, __BASE_FILE__, CUDAGEN_IS_RELOCATABLE, \
            (uintptr_t)cudagen_host, CUDAGEN_SYMBOL(id##_on_device), NULL, NULL, 0, NULL};         \
        id = cudagen_own;                                                                          \
        cudagen_register_code(&id);                                                                \
    }                                                                                              \
    __attribute__((destructor)) static void id##_unregister(void)                                  \
    {                                                                                              \
        cudagen_unregister_code(&id);                                                              \
    }
/* clang-format on */

#endif
