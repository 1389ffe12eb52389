/* Tells the < and > around a template's arguments from those around fields, and from operators. */
#include "base/bounds.h"
#include "parser.h"

#include <string.h>

/* Follows the nesting of text between angle brackets. Within other brackets, < and > do not count.
 */
typedef struct nesting {
    int angles, brackets;
} nesting;

static void pass_character(nesting *depth, char c)
{
    depth->brackets += (c == '(' || c == '[') - (c == ')' || c == ']');
    if (depth->brackets == 0)
        depth->angles += (c == '<') - (c == '>');
}

/* Up to and including the > that matches the latest <, on the same line. 0 if there is none. */
static size_t length_to_match(const syntax *s)
{
    const char *text = s->file->text + s->offset;
    nesting depth = {.angles = 1};
    for (size_t i = 0; i < 4 * (size_t)MAX_NAME_LENGTH && s->offset + i < s->end; i++) {
        if (strchr(";\n\\\"'#@", text[i]) || starts_with(text + i, "//") ||
            starts_with(text + i, "/*"))
            break;
        pass_character(&depth, text[i]);
        if (depth.brackets < 0)
            break;
        if (depth.angles == 0)
            return i + 1;
    }
    return 0;
}

size_t angle_arguments_left(const syntax *s, bool follows_name, bool is_in_expression)
{
    const size_t length = follows_name ? length_to_match(s) : 0;
    if (length == 0)
        return 0;
    const char *text = s->file->text + s->offset;
    const char *next = text + length + strspn(text + length, " \t");
    /* No operand starts with one of these, so the > before it is no operator. */
    if (is_in_expression)
        return *next != '\0' && strchr("):,&*", *next) != NULL ? length : 0;
    if (s->bodies > 0)
        return length;
    const bool is_blank = strspn(text, " \t") + 1 == length;
    const bool is_instance =
        s->line_start.kind == TOKEN_EXTERN && *next == ';' && s->latest.place.end + 1 == s->offset;
    return !is_blank && (s->in_bases || is_instance || s->line_start.kind == TOKEN_TYPEDEF) ? length
                                                                                            : 0;
}

spans split_arguments(arena *memory, span brackets)
{
    const char *text = brackets.file->text;
    spans parts = {0};
    nesting depth = {0};
    size_t begin = brackets.begin + 1;
    for (size_t at = begin; at < brackets.end; at++) {
        if (at + 1 == brackets.end || (text[at] == ',' && depth.angles + depth.brackets == 0)) {
            begin += strspn(text + begin, " \t");
            if (begin < at || parts.count > 0)
                APPEND(memory, parts, {brackets.file, begin, at});
            begin = at + 1;
        }
        pass_character(&depth, text[at]);
    }
    return parts;
}
