/*
 * libclang names an expression's operator only from version 17 on. Here it is the word before the
 * right operand. If that operand starts with a macro's argument, as in `sizeof(T) * n`, the word is
 * sought in the macro's definition, before each use of the parameter.
 */
#include "clang/tokens.h"

#define BINARY_OPERATORS " + - * / % << >> & | ^ == != < <= > >= && || ," ASSIGNMENT_OPERATORS

enum { MAX_MACRO_DEPTH = 8, MAX_ARGUMENT_WORDS = 256 };

static const file_words *words_of(const parsed_file *file, CXFile which)
{
    static const char by_identity;
    static const file_words none;
    CXFileUniqueID id;
    if (which == NULL || clang_getFileUniqueID(which, &id) != 0)
        return &none;
    static CXFileUniqueID latest_id;
    static file_words *latest;
    if (latest != NULL && memcmp(&id, &latest_id, sizeof id) == 0)
        return latest;
    latest_id = id;
    latest = ENTRY(file_words, &by_identity, TEXT("%llx %llx", id.data[0], id.data[1]));
    if (latest->count > 0)
        return latest;

    size_t size = 0;
    clang_getFileContents(file->unit, which, &size);
    CXToken *tokens = NULL;
    unsigned count = 0;
    clang_tokenize(file->unit,
                   clang_getRange(clang_getLocationForOffset(file->unit, which, 0),
                                  clang_getLocationForOffset(file->unit, which, (unsigned)size)),
                   &tokens, &count);
    for (unsigned i = 0; i < count; i++) {
        const position at = position_of(clang_getTokenLocation(file->unit, tokens[i]));
        const char *text = text_of(clang_getTokenSpelling(file->unit, tokens[i]));
        text += strspn(text, "\\\r\n");
        if (clang_getTokenKind(tokens[i]) != CXToken_Comment)
            ADD(*latest, {text, at.offset, at.line});
    }
    clang_disposeTokens(file->unit, tokens, count);
    return latest;
}

word_place word_from(const parsed_file *file, position at)
{
    const file_words *words = words_of(file, at.file);
    size_t low = 0, high = words->count;
    while (low < high) {
        const size_t middle = (low + high) / 2;
        if (words->items[middle].offset < at.offset)
            low = middle + 1;
        else
            high = middle;
    }
    return (word_place){words, (long)low};
}

/* Of libclang's functions, only clang_tokenize leads into a macro's definition. */
word_place spelled_word(const parsed_file *file, CXSourceLocation location)
{
    CXToken *tokens = NULL;
    unsigned count = 0;
    clang_tokenize(file->unit, clang_getRange(location, location), &tokens, &count);
    const position at =
        count > 0 ? position_of(clang_getTokenLocation(file->unit, tokens[0])) : (position){0};
    clang_disposeTokens(file->unit, tokens, count);
    return word_from(file, at);
}

const char *word_text(word_place from, long distance)
{
    const long index = from.index + distance;
    return index >= 0 && index < (long)from.words->count ? from.words->items[index].text : "";
}

static word_place first_word(const parsed_file *file, CXCursor cursor)
{
    return spelled_word(file, clang_getRangeStart(clang_getCursorExtent(cursor)));
}

typedef struct search {
    const parsed_file *file;
    const char *choices, *found;
    bool is_ambiguous;
} search;

/* The macro that has an argument starting at `at`, or NULL. */
static const CXCursor *macro_around(const parsed_file *file, word_place at, long *argument)
{
    if (!is_among(word_text(at, -1), " ( , "))
        return NULL;
    for (long back = 1, depth = 0; back < MAX_ARGUMENT_WORDS; back++) {
        const char *text = word_text(at, -back);
        depth += equal(text, ")") - equal(text, "(");
        *argument += depth == 0 && equal(text, ",");
        if (depth < 0)
            return find_macro(file, word_text(at, -back - 1));
    }
    return NULL;
}

static void search_before(search *state, word_place at, int depth)
{
    long argument = 0;
    const CXCursor *macro = macro_around(state->file, at, &argument);
    if (macro == NULL || !clang_Cursor_isMacroFunctionLike(*macro)) {
        const char *text = word_text(at, -1);
        if (is_among(text, state->choices)) {
            state->is_ambiguous |= state->found[0] != '\0' && !equal(state->found, text);
            state->found = text;
        }
        return;
    }
    state->is_ambiguous |= depth == MAX_MACRO_DEPTH;
    word_place use = word_from(state->file, begin_of(*macro));
    const long end = word_from(state->file, end_of(*macro)).index;
    const char *parameter = word_text(use, 2 + 2 * argument);
    while (use.index < end && !equal(word_text(use, 0), ")"))
        use.index++;
    for (const long body = ++use.index; use.index < end && !state->is_ambiguous; use.index++) {
        if (!equal(word_text(use, 0), parameter))
            continue;
        /* What comes before the macro's first word is not in its definition. */
        state->is_ambiguous |= use.index == body && depth > 0;
        search_before(state, use, depth + 1);
    }
}

const char *word_before(const parsed_file *file, CXCursor expression, const char *choices)
{
    search state = {file, choices, "", false};
    search_before(&state, first_word(file, expression), 0);
    return state.is_ambiguous ? "" : state.found;
}

/* The operator just before `location`, if it stands in the file between there and `left`. */
static const char *operator_between(const parsed_file *file, CXCursor left, position right)
{
    const word_place after = word_from(file, end_of(left)), before = word_from(file, right);
    const char *text = word_text(before, -1);
    return after.words == before.words && after.index < before.index && !equal(text, ",") &&
                   is_among(text, BINARY_OPERATORS)
               ? text
               : "";
}

/* For `(n) * SIZE` within a macro, where the right operand starts with another macro. */
static const char *operator_after_parentheses(const parsed_file *file, CXCursor left)
{
    while (left.kind == CXCursor_UnexposedExpr && expressions_in(left).count == 1)
        left = expressions_in(left).items[0];
    if (left.kind != CXCursor_ParenExpr)
        return "";
    const word_place open = first_word(file, left);
    for (long ahead = 0, depth = 0; ahead < MAX_ARGUMENT_WORDS; ahead++) {
        depth += equal(word_text(open, ahead), "(") - equal(word_text(open, ahead), ")");
        const char *next = word_text(open, ahead + 1);
        if (depth == 0)
            return is_among(next, BINARY_OPERATORS) && !equal(next, ",") &&
                           open.words->items[open.index + ahead].line ==
                               open.words->items[open.index + ahead + 1].line
                       ? next
                       : "";
    }
    return "";
}

const char *binary_operator(const parsed_file *file, CXCursor left, CXCursor right)
{
    position expansion = {0};
    clang_getExpansionLocation(clang_getRangeStart(clang_getCursorExtent(right)), &expansion.file,
                               NULL, NULL, &expansion.offset);
    const char *text = operator_between(file, left, expansion);
    if (text[0] == '\0')
        text = operator_between(file, left, begin_of(right));
    if (text[0] == '\0')
        text = operator_after_parentheses(file, left);
    return text[0] != '\0' ? text : word_before(file, right, BINARY_OPERATORS);
}

const char *unary_operator(const parsed_file *file, CXCursor whole, CXCursor operand)
{
    if (!clang_equalLocations(clang_getRangeStart(clang_getCursorExtent(whole)),
                              clang_getRangeStart(clang_getCursorExtent(operand))))
        return word_text(first_word(file, whole), 0);
    const char *last = word_text(word_from(file, end_of(whole)), -1);
    return equal(last, "++") ? "x++" : equal(last, "--") ? "x--" : "";
}

static bool expands_to(const parsed_file *file, const char *name, const char *wanted, int depth)
{
    const CXCursor *macro = find_macro(file, name);
    if (equal(name, wanted) || macro == NULL || depth == MAX_MACRO_DEPTH)
        return equal(name, wanted);
    const file_words *words = words_of(file, begin_of(*macro).file);
    for (size_t i = 1; i < words->count; i++) {
        if (!equal(words->items[i].text, name) || !equal(words->items[i - 1].text, "define"))
            continue;
        for (size_t k = i + 1; k < words->count && words->items[k].line == words->items[i].line;
             k++)
            if (expands_to(file, words->items[k].text, wanted, depth + 1))
                return true;
    }
    return false;
}

bool may_expand_to(const parsed_file *file, const char *name, const char *wanted)
{
    return expands_to(file, name, wanted, 0);
}
