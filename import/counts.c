#include "counts.h"

#include <string.h>

static bool is_integer(CXCursor field)
{
    const enum CXTypeKind kind = clang_getCanonicalType(clang_getCursorType(field)).kind;
    return kind >= CXType_Char_U && kind <= CXType_LongLong;
}

static const char *first_integer(const cursors *fields, const char *expression, const char *taken)
{
    for (size_t i = 0; i < fields->count; i++) {
        const char *name = name_of(fields->items[i]);
        if (is_integer(fields->items[i]) && strcmp(name, taken) != 0 && matches(name, expression))
            return name;
    }
    return NULL;
}

static unsigned offset_of(CXSourceLocation location)
{
    unsigned offset = 0;
    clang_getExpansionLocation(location, NULL, NULL, NULL, &offset);
    return offset;
}

static bool is_sibling(const char *name, const cursors *siblings)
{
    for (size_t i = 0; i < siblings->count; i++)
        if (strcmp(name_of(siblings->items[i]), name) == 0)
            return true;
    return false;
}

/*
 * Reads the declarator's tokens, since only recent versions of clang know the attribute and headers
 * hide it behind a macro that is empty for the others.
 */
const char *stated_count(CXCursor field, const cursors *siblings)
{
    CXTranslationUnit unit = clang_Cursor_getTranslationUnit(field);
    CXToken *tokens = NULL;
    unsigned count = 0;
    clang_tokenize(unit, clang_getCursorExtent(clang_getCursorSemanticParent(field)), &tokens,
                   &count);
    const char **words = allocate(count * sizeof *words);
    for (unsigned i = 0; i < count; i++)
        words[i] = text_of(clang_getTokenSpelling(unit, tokens[i]));

    const unsigned name_offset = offset_of(clang_getCursorLocation(field));
    const char *argument = NULL;
    bool is_this_field = false;
    for (unsigned i = 0; i < count; i++) {
        if (strchr(";,{", words[i][0]) != NULL) {
            if (is_this_field)
                break;
            argument = NULL;
        } else if (i + 3 < count && words[i + 1][0] == '(' && words[i + 3][0] == ')' &&
                   matches(words[i], "[a-z0-9_]*counted_by(_or_null)?_*")) {
            argument = words[i + 2];
        } else if (offset_of(clang_getTokenLocation(unit, tokens[i])) == name_offset) {
            is_this_field = strcmp(words[i], name_of(field)) == 0;
        }
    }
    clang_disposeTokens(unit, tokens, count);
    return is_this_field && argument != NULL && is_sibling(argument, siblings) ? argument : NULL;
}

const char *count_tied_to(CXCursor field, const cursors *siblings)
{
    const char *name = name_of(field);
    const size_t length = strlen(name);
    const bool is_plural = length > 2 && name[length - 1] == 's';
    const char *stem = format("%.*ss?", (int)(is_plural ? length - 1 : length), name);
    const char *count = first_integer(siblings,
                                      format("(n|nr|num|number_of|count|len|size|max|avail)_?%s|"
                                             "%s_?(count|cnt|num|len|length|size|max|capacity)",
                                             stem, stem),
                                      "");

    const char *comment = text_of(clang_Cursor_getBriefCommentText(field));
    for (size_t i = 0; count == NULL && i < siblings->count; i++) {
        const char *sibling = name_of(siblings->items[i]);
        if (is_integer(siblings->items[i]) && sibling[0] != '\0' &&
            matches(comment, format(".*((size|length)( of| is)? |\\[)%s\\b.*", sibling)))
            count = sibling;
    }
    return count;
}

const char *likeliest_count(const cursors *siblings, const char *taken)
{
    static const char *const best_first[] = {
        "count|len|length|size|n|l|num|nnz|nzmax",
        ".*(count|len|length|size|dim|rows|cols|columns|width|height)[0-9]?|(n|nr|num)_.*",
        "[mn].*",
    };
    const char *name = NULL;
    for (size_t i = 0; name == NULL && i < COUNT_OF(best_first); i++)
        name = first_integer(siblings, best_first[i], taken);
    return name;
}
