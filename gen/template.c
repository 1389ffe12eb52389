#include "template.h"

#include <string.h>

static const char *find_value(const hole *holes, const char *name, size_t length)
{
    for (; holes != NULL && holes->name != NULL; holes++)
        if (holes->name[0] == name[0] && strncmp(holes->name, name, length) == 0 &&
            holes->name[length] == '\0')
            return holes->value;
    return NULL;
}

/* The text is made twice: to measure it, and then into memory of that size. */
typedef struct writer {
    char *text;
    size_t length;
} writer;

static void put(writer *out, const char *text, size_t length)
{
    if (out->text != NULL)
        memcpy(out->text + out->length, text, length);
    out->length += length;
}

static void put_indented(writer *out, const char *value, const char *blanks, size_t indentation)
{
    for (const char *end; indentation > 0 && *value != '\0'; value = end) {
        end = strchrnul(value, '\n');
        if (end > value && *value != '#')
            put(out, blanks, indentation);
        end += *end == '\n';
        put(out, value, (size_t)(end - value));
    }
    put(out, value, strlen(value));
}

static bool write_filled(writer *out, const char *text, const hole *holes, const hole *defaults)
{
    bool follows_blank = true;
    while (*text != '\0') {
        const char *line = text, *end = strchrnul(line, '\n');
        const size_t indentation = strspn(line, " "), length_before = out->length;
        for (const char *open; (open = memmem(text, (size_t)(end - text), "${", 2)) != NULL;) {
            const char *close = memchr(open, '}', (size_t)(end - open));
            const size_t length = close != NULL ? (size_t)(close - open) - 2 : 0;
            const char *value = find_value(holes, open + 2, length);
            if (close == NULL ||
                (value == NULL && (value = find_value(defaults, open + 2, length)) == NULL))
                return false;
            const bool starts_line = open == line + indentation;
            if (!starts_line)
                put(out, text, (size_t)(open - text));
            put_indented(out, value, line, starts_line ? indentation : 0);
            text = close + 1;
        }
        put(out, text, (size_t)(end - text));
        const bool is_blank = line == end;
        if (is_blank ? !follows_blank : out->length > length_before) {
            put(out, "\n", 1);
            follows_blank = is_blank;
        }
        text = end + (*end == '\n');
    }
    return true;
}

const char *fill_holes(arena *memory, const char *text, const hole *holes, const hole *defaults)
{
    writer out = {0};
    if (!write_filled(&out, text, holes, defaults))
        return NULL;
    out = (writer){arena_allocate(memory, out.length + 1), 0};
    write_filled(&out, text, holes, defaults);
    while (out.length > 0 && out.text[out.length - 1] == '\n')
        out.text[--out.length] = '\0';
    return out.text;
}
