/* Fills a template line by line, so that each value takes the indentation of its hole. */
#include "text/template.h"

#include <string.h>

/* `name` ends at a closing brace. */
static const char *find_value(const hole *holes, const char *name)
{
    for (; holes != NULL && holes->name != NULL; holes++) {
        size_t same = 0;
        while (holes->name[same] == name[same])
            same++;
        if (holes->name[same] == '\0' && name[same] == '}')
            return holes->value;
    }
    return NULL;
}

static void add_between(arena *memory, const char *begin, const char *end)
{
    arena_add_text(memory, begin, (size_t)(end - begin));
}

static void add_indented(arena *memory, const char *value, const char *blanks, size_t indentation)
{
    for (const char *end; indentation > 0 && *value != '\0'; value = end) {
        end = strchrnul(value, '\n');
        if (end > value && *value != '#')
            arena_add_text(memory, blanks, indentation);
        end += *end == '\n';
        add_between(memory, value, end);
    }
    arena_add_text(memory, value, strlen(value));
}

static bool add_line(arena *memory, const char *line, const char *end, const hole *holes,
                     const hole *defaults)
{
    const char *text = line, *first_word = line;
    while (*first_word == ' ')
        first_word++;
    for (const char *open; (open = memchr(text, '$', (size_t)(end - text))) != NULL;) {
        const char *name = open + strlen("${"), *close = memchr(open, '}', (size_t)(end - open));
        if (open[1] != '{' || close == NULL)
            return false;
        const char *value = find_value(holes, name);
        if (value == NULL && (value = find_value(defaults, name)) == NULL)
            return false;
        if (open != first_word)
            add_between(memory, text, open);
        add_indented(memory, value, line, open == first_word ? (size_t)(open - line) : 0);
        text = close + 1;
    }
    add_between(memory, text, end);
    return true;
}

const char *fill_holes(arena *memory, const char *text, const hole *holes, const hole *defaults)
{
    bool is_filled = true, follows_blank = true;
    for (const char *end; *text != '\0' && is_filled; text = end + (*end == '\n')) {
        const size_t length_before = arena_text_length(memory);
        end = strchrnul(text, '\n');
        is_filled = add_line(memory, text, end, holes, defaults);
        if (text == end ? !follows_blank : arena_text_length(memory) > length_before) {
            arena_add_text(memory, "\n", 1);
            follows_blank = text == end;
        }
    }

    size_t length = arena_text_length(memory);
    char *filled = arena_finish_text(memory);
    while (length > 0 && filled[length - 1] == '\n')
        filled[--length] = '\0';
    return is_filled ? filled : NULL;
}
