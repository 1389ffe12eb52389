/* What a header states about a length, and what its comments and names suggest. */
#include "outline/outline.h"
#include "clang/tokens.h"

#include <ctype.h>

#define NAME_CHARACTERS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_"

static const code_field *integer_named(const member *entry, const char *name)
{
    const code_field *found = dictionary_find(&heap, entry->field->owner, name);
    return found != NULL && found->type->kind == CODE_INTEGER ? found : NULL;
}

/* Only recent versions of clang know the attribute, so headers hide it behind a macro. */
const char *stated_count(const description *whole, const member *entry)
{
    const word_place name =
        word_from(whole->from->file, position_of(clang_getCursorLocation(entry->cursor)));
    long at = 0;
    if (!equal(word_text(name, 0), entry->name))
        return NULL;
    while (strchr(";,{", *word_text(name, at - 1)) == NULL)
        at--;
    for (; strchr(";,{", *word_text(name, at)) == NULL; at++)
        if (equal(word_text(name, at + 1), "(") && equal(word_text(name, at + 3), ")") &&
            matches(word_text(name, at), "[a-z0-9_]*counted_by(_or_null)?_*") &&
            integer_named(entry, word_text(name, at + 2)) != NULL)
            return word_text(name, at + 2);
    return NULL;
}

const char *comment_of(const member *entry)
{
    const char *comment = text_of(clang_Cursor_getBriefCommentText(entry->cursor));
    return printable(&heap, comment, strcspn(comment, "\r\n"));
}

/* The longest expression over numbers and the struct's integers at the start of `text`, or "". */
static const char *leading_expression(const member *entry, const char *text, const char **end)
{
    const char *at = *end = text;
    bool wants_operand = true;
    for (int depth = 0; depth >= 0; at += strspn(at, " ")) {
        const size_t length = strspn(at, NAME_CHARACTERS);
        const char *name = substring(&heap, at, length);
        if (wants_operand && length > 0 &&
            (strspn(name, "0123456789") == length || integer_named(entry, name) != NULL))
            wants_operand = false;
        else if (*at == (wants_operand ? '(' : ')'))
            depth += wants_operand ? 1 : -1;
        else if (!wants_operand && *at != '\0' && strchr("+-*/", *at) != NULL)
            wants_operand = true;
        else
            break;
        at += length > 0 ? length : 1;
        *end = !wants_operand && depth == 0 ? at : *end;
    }
    /* `n x m` and `n * stride` go on with what is no field, and their start alone is too short. */
    const char *rest = *end + strspn(*end, " ");
    const bool goes_on =
        (*rest != '\0' && strchr("+-*/^", *rest) != NULL) || matches(rest, "(x|by|times) .*");
    return goes_on ? "" : substring(&heap, text, (size_t)(*end - text));
}

/* Where a length would start, if the words at `at` announce one. */
static const char *after_announcement(const char *comment, const char *at)
{
    static const char *const starts[] = {"size", "length", "len", "dimension", "array of"};
    if (*at == '[')
        return at + 1;
    for (size_t i = 0; i < LENGTH(starts) && (at == comment || !isalnum((unsigned char)at[-1]));
         i++) {
        if (strncasecmp(at, starts[i], strlen(starts[i])) != 0)
            continue;
        const char *rest = at + strlen(starts[i]);
        if (strchr(" =:", *rest) == NULL)
            continue;
        rest += strspn(rest, " =:");
        return rest + (starts_with(rest, "of ") || starts_with(rest, "is ") ? 3 : 0);
    }
    return NULL;
}

typedef struct comment_lengths {
    strings lengths;
    bool is_unclear;
} comment_lengths;

static comment_lengths read_comment(const member *entry)
{
    const char *comment = comment_of(entry), *end = comment;
    comment_lengths found = {0};
    for (const char *at = comment; *at != '\0'; at = at < end ? end : at + 1) {
        const char *start = after_announcement(comment, at);
        const bool starts_word = *at != ' ' && (at == comment || strchr(" (", at[-1]) != NULL);
        if (start == NULL && !starts_word)
            continue;
        const char *length = leading_expression(entry, start != NULL ? start : at, &end);
        const bool is_counted = matches(end, " (long|elements|entries|items|values)\\b.*");
        if (start != NULL && (length[0] == '\0' || (*at == '[' && *end != ']')))
            found.is_unclear |= strncasecmp(at, "array", 5) != 0 && *start != '\0';
        else if (length[0] != '\0' && (start != NULL || is_counted))
            ADD(found.lengths, length);
        else
            found.is_unclear |= length[0] == '\0' && end > at && matches(end, " ?([*^]|x |by ).*");
    }
    return found;
}

/* In lower case, without underscores or a member's prefix, so that `m_numEdges` meets `edges`. */
static const char *plain_name(const char *name)
{
    if (starts_with(name, "m_") ||
        (strchr("mf", name[0]) != NULL && isupper((unsigned char)name[1])))
        name++;
    for (; *name != '\0'; name++)
        arena_add_text(&heap, &(char){(char)tolower((unsigned char)*name)}, *name != '_');
    return arena_finish_text(&heap);
}

/* A struct's integers that say "a count" and no more. It is also the scope of all their names. */
static const strings *counts_of(const code_record *structure)
{
    strings *known = ENTRY(strings, structure, "its counts");
    if (!is_first(known, "is filled in"))
        return known;
    EACH (entry, structure->fields) {
        if (entry->type->kind != CODE_INTEGER)
            continue;
        dictionary_add(&heap, known, plain_name(entry->name), entry);
        if (matches(plain_name(entry->name), "count|len|length|size|n|num|cap|capacity"))
            ADD(*known, entry->name);
        const char *counted =
            ends_with(entry->name, "_count")
                ? substring(&heap, entry->name, strlen(entry->name) - strlen("_count"))
            : strchr(entry->name, '_') != NULL ? strchr(entry->name, '_') + 1
                                               : "";
        if (matches(plain_name(entry->name),
                    "[lmn].*|.*(count|len|size|dim|rows|cols|width|height).*") &&
            dictionary_find(&heap, structure, counted) == NULL)
            is_first(known, "has a loose count");
    }
    return known;
}

/* The integer that is named after the field, as `n_edges` is after `edges`. */
static const char *count_named_after(const member *entry)
{
    static const char *const before[] = {"max",   "n",     "nr",  "num",    "numberof",
                                         "numof", "count", "len", "length", "size"};
    static const char *const after[] = {"capacity", "cap", "max",    "count", "cnt",
                                        "num",      "len", "length", "size"};
    const strings *known = counts_of(entry->field->owner);
    const char *name = plain_name(entry->name);
    const char *stems[] = {name, substring(&heap, name, strlen(name) - ends_with(name, "s")),
                           TEXT("%ss", name)};
    for (size_t i = 0; i < LENGTH(before); i++) {
        for (size_t k = 0; k < LENGTH(stems); k++) {
            const code_field *found =
                dictionary_find(&heap, known, TEXT("%s%s", before[i], stems[k]));
            if (found == NULL && i < LENGTH(after))
                found = dictionary_find(&heap, known, TEXT("%s%s", stems[k], after[i]));
            /* `nodes_count` counts `nodes`, and not a `node` beside it. */
            if (found != NULL && (k < 2 || dictionary_find(&heap, entry->field->owner,
                                                           TEXT("%ss", entry->name)) == NULL))
                return found->name;
        }
    }
    return NULL;
}

/* A pointer that is named after its type, or that none of its struct's integers could count. */
static bool is_one_by_elimination(const member *entry)
{
    const code_record *owner = entry->field->owner;
    const strings *general = counts_of(owner);
    return !entry->field->uses.is_indexed &&
           (ends_with(plain_name(entry->target->name), plain_name(entry->name)) ||
            (general->count == 0 && dictionary_find(&heap, general, "has a loose count") == NULL));
}

static const char *guess_from_names(const member *entry, bool is_outermost, bool is_innermost)
{
    const char *tied = is_outermost ? count_named_after(entry) : NULL;
    const strings *general = counts_of(entry->field->owner);
    const bool is_many =
        entry->field->uses.is_indexed ||
        matches(entry->name, ".*[^sua]s_?|.*(data|array|list|items|buf|buffer|table)_?") ||
        matches(comment_of(entry), ".*\\b(array|list|table|each)\\b.*");
    const bool is_counted = is_many && is_outermost && general->count > 0;
    if (tied != NULL)
        return tied;
    if (is_innermost && entry->kind == BASE_CHARACTER && !is_counted)
        return "string";
    if (is_innermost && entry->target != NULL && entry->target->record->sentinel != NULL &&
        entry->target->record->is_in_arrays)
        return TEXT("until %s", entry->target->record->sentinel);
    if (is_innermost && entry->target != NULL &&
        (!is_many || !is_outermost || is_one_by_elimination(entry)))
        return ":1";
    return is_outermost && general->count == 1 ? general->items[0] : NULL;
}

void guess_extents(member *entry, bool may_use_names)
{
    const comment_lengths said = read_comment(entry);
    size_t n_extents = 0, next = 0;
    EACH (one, entry->levels)
        n_extents += one.needs_extent;
    if (entry->kind == BASE_VOID && matches(entry->name, ".*(user|opaque|priv|context|ctx).*")) {
        entry->guessed_attribute = "@host";
        return;
    }
    /* A guess must not contradict the comment that is quoted beside it. */
    if (said.is_unclear || said.lengths.count > n_extents)
        return;
    for (size_t i = 0; i < entry->levels.count; i++) {
        level *one = &entry->levels.items[i];
        if (!one->needs_extent)
            continue;
        const char *stated = next < said.lengths.count ? said.lengths.items[next] : NULL;
        const bool is_pointer = one->type == NULL || one->type->kind == TYPE_POINTER;
        next++;
        if (stated != NULL)
            one->guess = TEXT("%s%s", is_pointer && matches(stated, "[^a-z_]*") ? ":" : "", stated);
        else if (one->guess == NULL && may_use_names)
            one->guess = guess_from_names(entry, i == 0, is_pointer && next == n_extents);
    }
}
