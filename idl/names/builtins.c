/* The types that need no declaration. Each is made when it is first named. */
#include "names/names.h"

#include <string.h>

#define SIGNED(n)                                                                                  \
    {                                                                                              \
        .value = VALUE_SIGNED, .bits = (n)                                                         \
    }
#define UNSIGNED(n)                                                                                \
    {                                                                                              \
        .value = (n) == 64 ? VALUE_UNSIGNED : VALUE_SIGNED, .bits = (n), .is_unsigned = true       \
    }
#define SIZED(n)                                                                                   \
    {"int" #n "_t", SIGNED(n)}, {"uint" #n "_t", UNSIGNED(n)}, {"int_least" #n "_t", SIGNED(n)},   \
        {"uint_least" #n "_t", UNSIGNED(n)}, {"int_fast" #n "_t", SIGNED((n) == 8 ? 8 : 64)},      \
    {                                                                                              \
        "uint_fast" #n "_t", UNSIGNED((n) == 8 ? 8 : 64)                                           \
    }
#define HALF(name, from, raw)                                                                      \
    {                                                                                              \
        name,                                                                                      \
        {                                                                                          \
            .header = (from), .c_stand_in = (raw)                                                  \
        }                                                                                          \
    }

static const struct {
    const char *name;
    builtin facts;
} scalars[] = {
    {"void", {0}},
    {"bool", {VALUE_SIGNED, 1, .is_unsigned = true, .header = HEADER_BOOL}},
    {"char", SIGNED(8)},
    {"signed char", SIGNED(8)},
    {"unsigned char", UNSIGNED(8)},
    {"short", SIGNED(16)},
    {"unsigned short", UNSIGNED(16)},
    {"int", SIGNED(32)},
    {"unsigned int", UNSIGNED(32)},
    {"long", SIGNED(64)},
    {"unsigned long", UNSIGNED(64)},
    {"long long", SIGNED(64)},
    {"unsigned long long", UNSIGNED(64)},
    {"float", {.value = VALUE_FLOATING}},
    {"double", {.value = VALUE_FLOATING}},
    {"long double", {0}},
    {"float _Complex", {0}},
    {"double _Complex", {0}},
    {"size_t", UNSIGNED(64)},
    {"ptrdiff_t", SIGNED(64)},
    {"wchar_t", SIGNED(32)},
    {"intptr_t", SIGNED(64)},
    {"uintptr_t", UNSIGNED(64)},
    {"intmax_t", SIGNED(64)},
    {"uintmax_t", UNSIGNED(64)},
    SIZED(8),
    SIZED(16),
    SIZED(32),
    SIZED(64),
    HALF("__half", HEADER_HALF, "__half_raw"),
    HALF("half", HEADER_HALF, "__half_raw"),
    HALF("__half2", HEADER_HALF, "__half2_raw"),
    HALF("half2", HEADER_HALF, "__half2_raw"),
    HALF("__half_raw", HEADER_HALF, NULL),
    HALF("__half2_raw", HEADER_HALF, NULL),
    HALF("__nv_bfloat16", HEADER_BFLOAT, "__nv_bfloat16_raw"),
    HALF("nv_bfloat16", HEADER_BFLOAT, "__nv_bfloat16_raw"),
    HALF("__nv_bfloat162", HEADER_BFLOAT, "__nv_bfloat162_raw"),
    HALF("nv_bfloat162", HEADER_BFLOAT, "__nv_bfloat162_raw"),
    HALF("__nv_bfloat16_raw", HEADER_BFLOAT, NULL),
    HALF("__nv_bfloat162_raw", HEADER_BFLOAT, NULL),
};

/* A vector's name is its prefix and one of its suffixes, which starts with its length if it can. */
static const struct {
    const char *prefix, *suffixes, *component;
    header header;
} vectors[] = {
    {"char", " 1 2 3 4 ", "signed char", HEADER_VECTORS},
    {"uchar", " 1 2 3 4 ", "unsigned char", HEADER_VECTORS},
    {"short", " 1 2 3 4 ", "short", HEADER_VECTORS},
    {"ushort", " 1 2 3 4 ", "unsigned short", HEADER_VECTORS},
    {"int", " 1 2 3 4 ", "int", HEADER_VECTORS},
    {"uint", " 1 2 3 4 ", "unsigned int", HEADER_VECTORS},
    {"long", " 1 2 3 4 4_16a 4_32a ", "long", HEADER_VECTORS},
    {"ulong", " 1 2 3 4 4_16a 4_32a ", "unsigned long", HEADER_VECTORS},
    {"longlong", " 1 2 3 4 4_16a 4_32a ", "long long", HEADER_VECTORS},
    {"ulonglong", " 1 2 3 4 4_16a 4_32a ", "unsigned long long", HEADER_VECTORS},
    {"float", " 1 2 3 4 ", "float", HEADER_VECTORS},
    {"double", " 1 2 3 4 4_16a 4_32a ", "double", HEADER_VECTORS},
    {"dim", " 3 ", "unsigned int", HEADER_VECTORS},
    {"cu", " Complex FloatComplex ", "float", HEADER_COMPLEX},
    {"cu", " DoubleComplex ", "double", HEADER_COMPLEX},
};

const char *builtin_name(size_t index)
{
    return index < LENGTH(scalars) ? scalars[index].name : NULL;
}

const type *named_type(lowering *l, const symbol *named)
{
    return NEW(l->memory, type, TYPE_NAMED, .named = &named->declared);
}

static const group *make_components(lowering *l, const char *component, size_t count)
{
    static const char *const names[] = {"x", "y", "z", "w"};
    group *components = NEW(l->memory, group, 0);
    for (size_t i = 0; i < count; i++) {
        draft *member = NEW(l->memory, draft, .is_laid_out = true);
        member->field = (field){.name = names[i],
                                .parent = components,
                                .position = i,
                                .type = named_type(l, find_builtin(l, component))};
        APPEND(l->memory, components->fields, &member->field);
        add_field_name(l, &member->field);
    }
    return components;
}

static bool find_facts(lowering *l, const char *name, builtin *facts)
{
    for (size_t i = 0; i < LENGTH(scalars); i++) {
        if (equal(scalars[i].name, name)) {
            *facts = scalars[i].facts;
            return true;
        }
    }
    for (size_t i = 0; i < LENGTH(vectors); i++) {
        if (!starts_with(name, vectors[i].prefix))
            continue;
        const char *suffix = name + strlen(vectors[i].prefix);
        if (is_among(suffix, vectors[i].suffixes)) {
            const size_t count = vectors[i].header == HEADER_COMPLEX ? 2 : (size_t)(*suffix - '0');
            *facts = (builtin){.header = vectors[i].header,
                               .components = make_components(l, vectors[i].component, count)};
            return true;
        }
    }
    return false;
}

symbol *find_builtin(lowering *l, const char *name)
{
    if (starts_with(name, "std::") && strstr(name, "_t") != NULL)
        name += strlen("std::");
    symbol *found = dictionary_find(l->memory, &l->builtins, name);
    builtin facts;
    if (found == NULL && find_facts(l, name, &facts)) {
        found = NEW(l->memory, symbol, {DECLARED_BUILTIN, name, .builtin = facts},
                    .progress = RESOLVED);
        dictionary_add(l->memory, &l->builtins, name, found);
    }
    return found;
}

static size_t count_word(strings words, const char *word)
{
    size_t count = 0;
    for (size_t i = 0; i < words.count; i++)
        count += equal(words.items[i], word);
    return count;
}

/* C takes the words in any order and lets some go unsaid. This gives the table's spelling. */
static const char *usual_spelling(arena *memory, strings words)
{
    static const char *const order[] = {"unsigned", "signed", "short", "long",    "char",
                                        "float",    "double", "void",  "_Complex"};
    const size_t ints = count_word(words, "int"), signs = count_word(words, "signed");
    const size_t sizes = count_word(words, "short") + count_word(words, "long");
    const size_t unsigneds = count_word(words, "unsigned");
    const bool is_int = ints + signs + sizes + unsigneds == words.count;
    if (ints > is_int || signs + unsigneds > 1)
        return "";
    if (count_word(words, "bool") + count_word(words, "_Bool") > 0)
        return words.count == 1 ? "bool" : "";

    strings usual = {0};
    for (size_t i = 0; i < LENGTH(order); i++)
        for (size_t n = count_word(words, order[i]); n > 0; n--)
            if (!is_int || !equal(order[i], "signed"))
                APPEND(memory, usual, order[i]);
    if (is_int && sizes == 0)
        APPEND(memory, usual, "int");
    return join(memory, usual, " ");
}

symbol *builtin_of_words(lowering *l, const ast_type *written)
{
    symbol *found = written->words.count == 1 ? find_builtin(l, written->words.items[0]) : NULL;
    if (found == NULL)
        found = find_builtin(l, usual_spelling(l->memory, written->words));
    if (found == NULL)
        report(l->log, written->place, "'%s' is not a type", span_text(l->memory, written->place));
    return found;
}
