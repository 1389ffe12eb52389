/* The types of C++'s standard library that can travel, and what to do about the others. */
#include "names/names.h"

static const standard_type standard_types[] = {
    {"std::complex", STANDARD_NUMBER, false, 1, 0},
    {"std::atomic", STANDARD_NUMBER, false, 1, 0},
    {"std::byte", STANDARD_NUMBER, false, 0, 0},
    {"std::array", STANDARD_ARRAY, true, 1, 1},
    {"std::pair", STANDARD_PAIR, false, 2, 0},
    {"std::optional", STANDARD_OPTIONAL, false, 1, 0},
    {"std::vector", STANDARD_VECTOR, false, 1, 1},
    {"std::pmr::vector", STANDARD_VECTOR, false, 1, 0},
    {"std::basic_string", STANDARD_STRING, false, 1, 2},
    {"std::string", STANDARD_STRING, false, 0, 0},
    {"std::wstring", STANDARD_STRING, false, 0, 0},
    {"std::u16string", STANDARD_STRING, false, 0, 0},
    {"std::u32string", STANDARD_STRING, false, 0, 0},
    {"std::pmr::string", STANDARD_STRING, false, 0, 0},
    {"std::basic_string_view", STANDARD_VIEW, false, 1, 1},
    {"std::string_view", STANDARD_VIEW, false, 0, 0},
    {"std::wstring_view", STANDARD_VIEW, false, 0, 0},
    {"std::span", STANDARD_VIEW, true, 1, 1},
    {"std::unique_ptr", STANDARD_UNIQUE, false, 1, 1},
    {"std::shared_ptr", STANDARD_SHARED, false, 1, 0},
    {"std::weak_ptr", STANDARD_SHARED, false, 1, 0},
    {"std::enable_shared_from_this", STANDARD_BASE, false, 1, 0},
};

const standard_type *find_standard(const char *name)
{
    for (size_t i = 0; i < LENGTH(standard_types); i++)
        if (equal(standard_types[i].name, name))
            return &standard_types[i];
    return NULL;
}

void need_deduction(lowering *l)
{
    add_once(l->memory, &l->unit->includes, "\"cudagen_standard.hpp\"");
}

const symbol *standard_symbol(lowering *l, const standard_type *facts)
{
    need_deduction(l);
    if (equal(facts->name, "std::complex"))
        add_once(l->memory, &l->unit->includes, "<complex>");
    symbol *made = NEW(l->memory, symbol, {DECLARED_STANDARD, facts->name, .form = facts->form},
                       .progress = RESOLVED);
    const symbol *earlier = dictionary_add(l->memory, standard_types, facts->name, made);
    return earlier != NULL ? earlier : made;
}

void report_unsupported_standard(const lowering *l, const ast_type *written)
{
    static const struct {
        const char *names, *instead;
    } alternatives[] = {
        {" std::map std::multimap std::unordered_map std::unordered_multimap ",
         "keep what kernels need in a sorted std::vector of std::pair"},
        {" std::list std::forward_list std::deque std::queue std::stack std::priority_queue "
         "std::set std::multiset std::unordered_set std::unordered_multiset std::valarray ",
         "keep what kernels need in a std::vector"},
        {" std::function ", "use a function pointer with @functions, or a virtual method"},
        {" std::tuple ", "use a struct, or a std::pair"},
        {" std::variant std::any ", "use a union with a tag, or a pointer to a base class"},
        {" std::reference_wrapper ", "use a pointer"},
    };
    const char *instead = "@raw if it holds only numbers";
    for (size_t i = 0; i < LENGTH(alternatives); i++)
        if (is_among(written->name.text, alternatives[i].names))
            instead = alternatives[i].instead;
    report(l->log, written->place, "'%s' may hold host pointers that cudagen cannot see",
           span_text(l->memory, written->place));
    advise(l->log, "mark the field @host, or %s", instead);
}
