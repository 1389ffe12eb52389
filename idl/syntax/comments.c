/* Finds the comments that belong to a declaration among those that the lexer passed over. */
#include "syntax/syntax.h"

#include <ctype.h>
#include <string.h>

/* Whether only blanks, `punctuation` and at most `newlines` lie between two offsets. */
static bool is_close(const syntax *s, size_t begin, size_t end, const char *punctuation,
                     int newlines)
{
    for (size_t i = begin; i < end; i++) {
        const char c = s->file->text[i];
        if (c == '\n' ? newlines-- == 0 : c != ' ' && c != '\t' && strchr(punctuation, c) == NULL)
            return false;
    }
    return true;
}

static bool starts_line(const syntax *s, size_t offset)
{
    while (offset > 0 && isblank((unsigned char)s->file->text[offset - 1]))
        offset--;
    return offset == 0 || s->file->text[offset - 1] == '\n';
}

static size_t first_comment_from(const syntax *s, size_t offset)
{
    size_t low = 0, high = s->comments.count;
    while (low < high) {
        const size_t middle = (low + high) / 2;
        if (s->comments.items[middle].begin < offset)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

/* Adds the comment's lines, less the markers, the column of stars and the blanks around them. */
static void add_lines(syntax *s, span comment, strings *lines)
{
    const char *text = s->file->text + comment.begin;
    const bool is_block = text[1] == '*';
    char *rest = printable(s->memory, text + 2, comment.end - comment.begin - (is_block ? 4 : 2));
    while (rest != NULL) {
        char *line = strsep(&rest, "\n");
        line += strspn(line, " \t");
        line += strspn(line, is_block ? "*" : "/");
        line += strspn(line, " \t");
        for (size_t end = strlen(line); end > 0 && isblank((unsigned char)line[end - 1]); end--)
            line[end - 1] = '\0';
        if (*line != '\0' || (lines->count > 0 && rest != NULL))
            APPEND(s->memory, *lines, line);
    }
}

static const char *comment_about(syntax *s, span place)
{
    const span *comments = s->comments.items;
    const size_t above_end = first_comment_from(s, place.begin);
    size_t above = above_end;
    for (size_t begin = place.begin; above > 0 &&
                                     is_close(s, comments[above - 1].end, begin, "", 1) &&
                                     starts_line(s, comments[above - 1].begin);)
        begin = comments[--above].begin;

    strings lines = {0};
    for (; above < above_end; above++)
        add_lines(s, comments[above], &lines);
    for (size_t beside = first_comment_from(s, place.end), end = place.end;
         beside < s->comments.count && is_close(s, end, comments[beside].begin, ",;<", 0);
         end = comments[beside++].end)
        add_lines(s, comments[beside], &lines);
    return lines.count > 0 ? join(s->memory, lines, "\n") : NULL;
}

void want_comment(syntax *s, const char **comment, span place)
{
    APPEND(s->memory, s->wanted_comments, {comment, place});
}

void attach_comments(syntax *s)
{
    for (size_t i = 0; i < s->wanted_comments.count; i++)
        *s->wanted_comments.items[i].comment = comment_about(s, s->wanted_comments.items[i].place);
}
