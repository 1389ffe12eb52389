/* Declares and finds the names at file scope, and refuses those that C, C++ or CUDA reserve. */
#include "names/names.h"

#include <string.h>

static const struct {
    const char *what, *words;
    name_role from;
} reserved[] = {
    {"a keyword in C",
     " auto break case continue default do else for goto if inline register return static switch"
     " while asm typeof typeof_unqual _Alignas _Alignof _Atomic _Generic _Imaginary _Noreturn"
     " _Static_assert _Thread_local _Pragma __attribute__ __asm__ __inline__ __typeof__ ",
     NAMES_FIELD},
    {"a keyword in C++",
     " alignas alignof and and_eq bitand bitor catch char8_t char16_t char32_t compl concept"
     " consteval constexpr constinit const_cast co_await co_return co_yield decltype delete"
     " dynamic_cast explicit export false friend mutable namespace new noexcept not not_eq nullptr"
     " operator or or_eq private protected public reinterpret_cast requires static_assert"
     " static_cast this thread_local throw true try typeid typename using virtual wchar_t xor"
     " xor_eq ",
     NAMES_FIELD},
    {"a keyword in CUDA",
     " __device__ __global__ __host__ __shared__ __constant__ __managed__ __noinline__"
     " __forceinline__ __grid_constant__ __launch_bounds__ __align__ ",
     NAMES_FIELD},
    {"a macro in C", " NULL errno linux unix ", NAMES_FIELD},
    {"a type that generated code uses", " int64_t uint64_t uintptr_t size_t max_align_t ",
     NAMES_FIELD},
    {"built into CUDA", " threadIdx blockIdx blockDim gridDim warpSize ", NAMES_LOCAL},
    {"used by generated code", " std offsetof max_align_t memcpy memset ", NAMES_LOCAL},
    {"declared by <string.h>, which generated code includes",
     " basename bcmp bcopy bzero ffs index locale_t memchr memcmp memmove rindex strcat strchr"
     " strcmp strcpy strdup strerror strlen strstr strtok ",
     NAMES_GLOBAL},
    {"the name of a program's entry point", " main ", NAMES_GLOBAL},
};

/* INT32_MAX and its kin. */
static bool is_limit_macro(const char *name)
{
    static const char *const starts[] = {"INT",    "UINT",  "SIZE_",      "PTRDIFF_",
                                         "WCHAR_", "WINT_", "SIG_ATOMIC_"};
    const char *suffix = strrchr(name, '_');
    if (suffix == NULL || !is_among(suffix, " _MIN _MAX _WIDTH "))
        return false;
    for (size_t i = 0; i < LENGTH(starts); i++) {
        if (!starts_with(name, starts[i]))
            continue;
        const char *rest = name + strlen(starts[i]);
        if (rest >= suffix || strchr("1368_", *rest) || starts_with(rest, "PTR_") ||
            starts_with(rest, "MAX_"))
            return true;
    }
    return false;
}

const char *why_reserved(const char *name, name_role role, bool is_extern)
{
    for (size_t i = 0; i < LENGTH(reserved); i++)
        if (role >= reserved[i].from && is_among(name, reserved[i].words))
            return reserved[i].what;
    if (starts_with(name, "CUDAGEN_") ||
        (role != NAMES_FIELD && (starts_with(name, "cudagen") || strstr(name, "_cudagen") != NULL)))
        return "reserved for cudagen";
    if (!is_extern && is_limit_macro(name))
        return "a macro in C";
    if (!is_extern && starts_with(name, "__"))
        return "reserved for compilers";
    return NULL;
}

bool check_name(lowering *l, ast_name name, name_role role, bool is_extern)
{
    const bool names_type = role != NAMES_FIELD && find_builtin(l, name.text) != NULL;
    const bool is_own_scalar = role == NAMES_GLOBAL && is_extern &&
                               (names_type || is_among(name.text, " char8_t char16_t char32_t "));
    const char *why = is_own_scalar ? NULL : why_reserved(name.text, role, is_extern);
    if (why == NULL && names_type && !is_own_scalar)
        why = "a built-in type";
    if (why != NULL) {
        report(l->log, name.place, "'%s' is %s, so it cannot be a name here", name.text, why);
        advise(l->log, "choose another name");
        return false;
    }
    if (strstr(name.text, "::") != NULL && (!is_extern || l->program->language != LANGUAGE_CPP)) {
        report(l->log, name.place, "a qualified name needs %s--lang=c++",
               is_extern ? "" : "'extern' and ");
        return false;
    }
    if (role != NAMES_FIELD)
        program_note_name(l->program, name.text);
    return true;
}

/* Two files may each say what the user's own code declares. */
static bool may_repeat(const lowering *l, const symbol *earlier, const symbol *later)
{
    return earlier->unit != l->unit && earlier->declared.kind == later->declared.kind &&
           earlier->declared.is_extern && later->declared.is_extern &&
           later->declared.kind != DECLARED_RECORD;
}

symbol *declare(lowering *l, const ast_item *item, declaration_kind kind)
{
    const ast_name name = item->name;
    symbol *added = NEW(l->memory, symbol,
                        {kind, name.text, item->comment, name.place, .is_extern = item->is_extern,
                         .is_raw = item->is_raw},
                        .syntax = item, .unit = l->unit);
    APPEND(l->memory, l->symbols, added);
    if (name.text == NULL)
        return added;

    if (!check_name(l, name, NAMES_GLOBAL, item->is_extern))
        added->progress = BROKEN;
    symbol *earlier = dictionary_add(l->memory, &l->globals, name.text, added);
    if (earlier != NULL && !may_repeat(l, earlier, added)) {
        report_duplicate(l, name, earlier->declared.place);
        added->progress = BROKEN;
    }
    return added;
}

symbol *find_symbol(lowering *l, const char *name)
{
    symbol *found = dictionary_find(l->memory, &l->globals, name);
    return found != NULL ? found : find_builtin(l, name);
}
